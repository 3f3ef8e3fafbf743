"""What the writers of text files share."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import IO

import polars as pl
from xopen import xopen

_ROWS = 200_000


def batches(rows: pl.LazyFrame) -> Iterator[pl.DataFrame]:
    return iter(rows.collect_batches(chunk_size=_ROWS, engine="streaming"))


def text_output(path: Path) -> AbstractContextManager[IO[bytes]]:
    """Compressed if the name ends in .gz, .bz2 or .xz."""
    return xopen(path, "wb", threads=0)
