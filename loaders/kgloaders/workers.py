"""Pieces of work that run here, or inside `on_ray` on a cluster. Both give results in order."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

_ray: ContextVar[Any] = ContextVar("ray", default=None)
_PIECES_FOR_A_WORKER = 2
# A copy of a model for each core would not fit in memory.
_CORES_FOR_A_MODEL = 4


class ClusterError(Exception):
    """Ray cannot be reached, or lost its workers."""


@contextmanager
def on_ray(address: str) -> Iterator[None]:
    """A connection that the caller has made is used, and left open."""
    import ray

    is_ours = not ray.is_initialized()
    try:
        if is_ours:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError, ray.exceptions.RayError) as error:
        raise ClusterError(f"Cannot join the Ray cluster at {address!r}: {error}") from error
    token = _ray.set(ray)
    try:
        yield
    finally:
        _ray.reset(token)
        if is_ours:
            ray.shutdown()


def is_spread() -> bool:
    return _ray.get() is not None


def spread[Piece, Outcome](
    work: Callable[[Piece], Outcome], pieces: Iterable[Piece], uses_model: bool = False
) -> Iterator[Outcome]:
    """Only a few pieces for each worker are under way, so memory does not grow with the job."""
    if (ray := _ray.get()) is None:
        yield from map(work, pieces)
        return
    machines = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    resource, share = "CPU", 1
    if uses_model and any(each.get("GPU") for each in machines):
        resource = "GPU"
    elif uses_model:
        share = int(min(_CORES_FOR_A_MODEL, max(each.get("CPU", 1) for each in machines)))
    most = _PIECES_FOR_A_WORKER * max(1, sum(each.get(resource, 0) // share for each in machines))
    # Left alone, Ray ends a process after each task on a GPU, and the model would be loaded again.
    task = ray.remote(num_cpus=share, num_gpus=int(resource == "GPU"), max_calls=0)(_call)
    under_way: deque[Any] = deque()
    try:
        for piece in pieces:
            under_way.append(task.remote(work, piece))
            if len(under_way) >= most:
                yield ray.get(under_way.popleft())
        while under_way:
            yield ray.get(under_way.popleft())
    except ray.exceptions.RayTaskError as error:
        raise error.cause from error
    except ray.exceptions.RayError as error:
        raise ClusterError(f"Ray could not finish the job: {error}") from error
    finally:
        for each in under_way:
            ray.cancel(each)


def _call(work: Callable[[Any], Any], piece: Any) -> Any:
    return work(piece)
