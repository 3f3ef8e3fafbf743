"""OpenAI-compatible servers on this machine: a scripted one, and a real one with a small model."""

import json
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from huggingface_hub import snapshot_download

SMALL_CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


class Scripted(ThreadingHTTPServer):
    """`script` turns a request into a text, (text, log-probabilities) or (status, message)."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.requests, self.keys = f"http://127.0.0.1:{self.server_port}/v1", [], set()
        self.script = lambda request: "A"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(200, {"object": "list", "data": [{"id": "only", "object": "model"}]})

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request["prompt"] = request["messages"][0]["content"]
        self.server.requests.append(request)
        self.server.keys.add(self.headers["Authorization"])
        reply = self.server.script(request)
        text, more = (reply, None) if isinstance(reply, str) else reply
        if isinstance(text, int):
            return self._send(text, {"error": {"message": more}})
        top = [{"token": token, "logprob": log} for token, log in (more or {}).items()]
        choice = {
            "message": {"role": "assistant", "content": text},
            "logprobs": more and {"content": [top[0] | {"top_logprobs": top}]},
            "finish_reason": "length" if text.startswith("<think>") else "stop",
        }
        usage = {"prompt_tokens": 10, "completion_tokens": 2}
        return self._send(200, {"choices": [choice], "usage": usage})

    def _send(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@contextmanager
def real_server():
    """Its address, and the name that it knows the model by."""
    model = snapshot_download(SMALL_CHAT_MODEL, allow_patterns=["*.json", "model.safetensors"])
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", model, "--dtype=float32"]
    with subprocess.Popen([*command, "--host=127.0.0.1", f"--port={port}"]) as process:
        try:
            while process.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1", model
        finally:
            process.kill()
