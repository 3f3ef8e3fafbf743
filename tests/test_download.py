import dataclasses
import gzip
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import kgengine
from kgloaders.catalog import SOURCES, Download
from support import SAMPLE

RELEASE = gzip.compress((SAMPLE / "conceptnet/assertions.csv").read_bytes())
PAGES = {
    "/good": RELEASE,
    "/short": RELEASE[:-10],
    "/altered": RELEASE[:-1] + b"!",
    "/login": b"<!DOCTYPE html>".ljust(len(RELEASE)),
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        body = PAGES.get(self.path, b"")
        self.send_response(200 if body else 404)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def publish(monkeypatch, tmp_path):
    """Point ConceptNet's addresses at a local server, and return the list of its requests."""
    monkeypatch.setenv("KGENGINE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.requests = []
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

    def at(*pages):
        urls = tuple(f"http://127.0.0.1:{server.server_port}{page}" for page in pages)
        file = Download(
            "assertions.csv.gz", urls, len(RELEASE), hashlib.sha256(RELEASE).hexdigest()
        )
        source = dataclasses.replace(SOURCES["conceptnet"], downloads=(file,))
        monkeypatch.setitem(SOURCES, "conceptnet", source)
        return server.requests

    yield at
    server.shutdown()
    server.server_close()


def test_tries_each_address_then_uses_the_cache(publish, tmp_path, capsys):
    requests = publish("/gone", "/short", "/good")
    for name in ("first", "second"):
        graph = kgengine.build("conceptnet", graph=tmp_path / name)
        assert graph.info()["sources"]["conceptnet"]["kept"] == 153
    assert requests == ["/gone", "/short", "/good"]
    assert "100%" in capsys.readouterr().err


def test_a_damaged_cache_is_fetched_again(publish, tmp_path):
    requests = publish("/good")
    kgengine.build("conceptnet", graph=tmp_path / "graph")
    (tmp_path / "cache/downloads/assertions.csv.gz").write_bytes(PAGES["/altered"])
    kgengine.build("conceptnet", graph=tmp_path / "graph")
    assert requests == ["/good", "/good"]


@pytest.mark.parametrize(
    ("page", "cause"),
    [("/gone", "404"), ("/short", "size"), ("/altered", "SHA256"), ("/login", "web page")],
)
def test_a_failure_says_which_file_to_get_and_how_to_pass_it(publish, tmp_path, page, cause):
    publish(page)
    with pytest.raises(kgengine.BuildError, match=cause) as failure:
        kgengine.build("conceptnet", graph=tmp_path / "graph")
    assert "kgengine build conceptnet=PATH/assertions.csv.gz" in str(failure.value)
    assert not list((tmp_path / "cache").rglob("*.gz"))
