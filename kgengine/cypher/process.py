"""The parent's side of a worker process: requests, and the limits that kill it."""

import contextlib
import subprocess
import sys
import threading
import time
import weakref
from pathlib import Path
from typing import IO, Any, cast

from kgengine.cypher import worker
from kgengine.errors import QueryError

_CHECK_SECONDS = 0.1
_MEMORY_SHARE = 0.5


class EngineError(Exception):
    """ladybug refused a request, in its own words."""


class Worker:
    def __init__(self, folder: Path | None = None) -> None:
        # -P keeps the script's neighbours, such as tokens.py, from shadowing real modules.
        self._process = subprocess.Popen(
            [sys.executable, "-P", worker.__file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=folder,
            start_new_session=True,  # Ctrl-C is the parent's to handle.
        )
        self.stop = weakref.finalize(self, _stop, self._process)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def request(self, message: dict[str, Any], timeout: float | None = None) -> dict[str, Any]:
        """Send a request and wait. With a timeout, time and memory are both limited."""
        done, breaches = threading.Event(), list[str]()
        if timeout is not None:
            threading.Thread(
                target=self._watch, args=(timeout, done, breaches), daemon=True
            ).start()
        try:
            with contextlib.suppress(BrokenPipeError):
                worker.send(cast(IO[bytes], self._process.stdin), message)
            reply: dict[str, Any] | None = worker.receive(cast(IO[bytes], self._process.stdout))
        except BaseException:
            self.stop()
            raise
        finally:
            done.set()
        if reply is None or breaches:
            self.stop()
            raise QueryError(
                breaches[0]
                if breaches
                else f"The Cypher engine crashed (exit status {self._process.returncode})."
            )
        if "error" in reply:
            raise EngineError(reply["error"])
        return reply

    def _watch(self, timeout: float, done: threading.Event, breaches: list[str]) -> None:
        deadline = time.monotonic() + timeout
        while not done.wait(min(_CHECK_SECONDS, deadline - time.monotonic())):
            if time.monotonic() >= deadline:
                breaches.append(timed_out(timeout))
            elif self._uses_too_much_memory():
                breaches.append("The query was stopped: it took too much of this machine's memory.")
            if breaches:
                self._process.kill()
                return

    def memory(self) -> int:
        import psutil

        with contextlib.suppress(psutil.NoSuchProcess):
            return int(psutil.Process(self._process.pid).memory_info().rss)
        return 0

    def _uses_too_much_memory(self) -> bool:
        import psutil

        machine = psutil.virtual_memory()
        # Several may run at once, so none may hold more than is left either.
        return bool(self.memory() > min(_MEMORY_SHARE * machine.total, machine.available))


_started_early: list[Worker] = []


def start_early() -> None:
    """Let a worker import ladybug while this process is still importing the rest."""
    _started_early.append(Worker())


def new_worker() -> Worker:
    return _started_early.pop() if _started_early else Worker()


def timed_out(timeout: float) -> str:
    return (
        f"The query was stopped after {timeout:g} seconds. Narrow it, for instance by starting "
        "from an id or bounding a path's length, or raise --timeout."
    )


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    with contextlib.suppress(BrokenPipeError), process:
        pass
