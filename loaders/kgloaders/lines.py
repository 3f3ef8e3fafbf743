"""Line-oriented files as a stream of columns."""

import codecs
import re
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import IO

import polars as pl

from kgloaders.errors import LoadError
from kgloaders.files import InputFile

BLOCK_BYTES = 16 << 20
MAX_LINE_BYTES = 64 << 20
BATCH_ROWS = 500_000


def line_blocks(file: InputFile) -> Iterator[bytes]:
    """Blocks of whole lines. The next is decompressed while the caller works on this one."""
    with file.open() as data, ThreadPoolExecutor(1) as reader:
        block = _read_block(file, data).removeprefix(codecs.BOM_UTF8)
        while block:
            coming = reader.submit(_read_block, file, data)
            yield block
            block = coming.result()


def _read_block(file: InputFile, data: IO[bytes]) -> bytes:
    block = data.read(BLOCK_BYTES)
    rest = data.readline(MAX_LINE_BYTES)
    if len(rest) == MAX_LINE_BYTES:
        raise LoadError(f"{file} has a line of more than {MAX_LINE_BYTES >> 20} MB.")
    return block + rest


def line_frames(file: InputFile, whole_row: str = "") -> Iterator[pl.DataFrame]:
    """Frames of the lines that are not blank, in the column `line`.

    A last line with no line break must match `whole_row`, or the file counts as cut off.
    """
    for block in line_blocks(file):
        try:
            lines = pl.read_lines(block)
        except pl.exceptions.ComputeError as error:
            raise file.not_utf8() from error
        last = lines["line"][-1].strip(" ")
        if last and not block.endswith(b"\n") and not re.search(whole_row, last):
            raise LoadError(f"{file} is cut off in the middle of a row: {last[-60:]!r}.")
        yield lines.filter(pl.col("line").str.contains(r"\S"))


def tab_columns(lines: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    """Split lines at tabs, with no quoting. `malformed` marks those with too many or too few."""
    cells = pl.col("line").str.split_exact("\t", len(names)).struct.rename_fields([*names, "extra"])
    return (
        lines.select(cells.struct.unnest())
        .with_columns(malformed=pl.col(names[-1]).is_null() | pl.col("extra").is_not_null())
        .drop("extra")
    )


def rebatched(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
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
