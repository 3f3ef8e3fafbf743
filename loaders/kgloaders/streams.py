"""Grouping a stream's items, and making them ahead of their use."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice

import polars as pl

BATCH_ROWS = 500_000


def chunks[T](rows: Iterable[T], size: int = 100_000) -> Iterator[list[T]]:
    remaining = iter(rows)
    while chunk := list(islice(remaining, size)):
        yield chunk


def prefetched[T](items: Generator[T], ahead: int = 1) -> Iterator[T]:
    """The same items, made in another thread while the caller works on earlier ones."""

    def make_next() -> T | None:
        return next(items, None)

    with closing(items), ThreadPoolExecutor(1) as maker:
        coming = deque(maker.submit(make_next) for _ in range(ahead))
        while (item := coming.popleft().result()) is not None:
            coming.append(maker.submit(make_next))
            yield item


def rebatched(frames: Iterable[pl.DataFrame]) -> Generator[pl.DataFrame]:
    """Join small frames into batches that are worth a Parquet file."""
    waiting: list[pl.DataFrame] = []
    rows = 0
    for frame in frames:
        waiting.append(frame)
        rows += frame.height
        if rows >= BATCH_ROWS:
            yield pl.concat(waiting)
            waiting, rows = [], 0
    if rows:
        yield pl.concat(waiting)
