"""All cores, for work that releases the interpreter's lock."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

CORES = os.process_cpu_count() or 1


def in_parallel[Job, Outcome](work: Callable[[Job], Outcome], jobs: Sequence[Job]) -> list[Outcome]:
    # No pool outlives the call, so a process may fork, as a DataLoader does.
    if len(jobs) < 2:
        return list(map(work, jobs))
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(work, jobs))
