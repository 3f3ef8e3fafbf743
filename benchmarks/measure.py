"""Timing whole processes, with the peak memory of each and its children together."""

import platform
import statistics
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

WORK = Path(__file__).parent / "work"
WORK.mkdir(exist_ok=True)
KGENGINE = Path(sys.executable).with_name("kgengine")


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.gigabytes:.2f} GB"


def run(*command: object, cwd: Path | None = None) -> Cost:
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, cwd=cwd)
    family, rounds = [process], 0
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            # Finding children reads all of /proc, which would slow what is being timed.
            if rounds % 20 == 0:
                family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_info().rss for each in family if each.is_running()))
        rounds += 1
        time.sleep(0.05)
    if process.returncode:
        sys.exit(f"Failed: {command}")
    return Cost(time.perf_counter() - start, peak / 1e9)


def median_seconds(commands: dict[str, list[object]], rounds: int) -> dict[str, float]:
    """For short commands. They take turns, so that a slow moment of the machine hits all alike."""
    times: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(rounds + 1):
        for name, command in commands.items():
            start = time.perf_counter()
            subprocess.run(list(map(str, command)), capture_output=True, check=True)
            times[name].append(time.perf_counter() - start)
    return {name: statistics.median(each[1:]) for name, each in times.items()}


def machine() -> str:
    memory = psutil.virtual_memory().total / 1e9
    return f"{psutil.cpu_count()} cores, {memory:.0f} GB, Python {platform.python_version()}"
