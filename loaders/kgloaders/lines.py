"""Line-oriented files as a stream of columns."""

import codecs
import re
from collections.abc import Callable, Generator, Iterator, Sequence
from functools import partial
from typing import Any

import polars as pl

from kgloaders.errors import LoadError
from kgloaders.files import InputFile
from kgloaders.streams import chunks, prefetched

# Small enough to stay in the processor's cache while it is completed to a whole line.
BLOCK_BYTES = 4 << 20
MAX_LINE_BYTES = 64 << 20
_BLOCKS_PER_FRAME = 16


def line_blocks(file: InputFile) -> Iterator[bytes]:
    """Blocks of whole lines. The next ones are decompressed while the caller works on this one."""
    return prefetched(_line_blocks(file), _BLOCKS_PER_FRAME)


def _line_blocks(file: InputFile) -> Generator[bytes]:
    with file.open() as data:
        block = data.read(len(codecs.BOM_UTF8)).removeprefix(codecs.BOM_UTF8)
        while block := block + data.read(BLOCK_BYTES):
            rest = data.readline(MAX_LINE_BYTES)
            if len(rest) == MAX_LINE_BYTES:
                raise LoadError(f"{file} has a line of more than {MAX_LINE_BYTES >> 20} MB.")
            yield block + rest
            block = b""


def line_frames(file: InputFile, whole_row: str) -> Iterator[pl.DataFrame]:
    """Frames of the lines that are not blank, in the column `line`."""
    for lines in _frames(file, whole_row, pl.read_lines):
        yield lines.filter(pl.col("line").str.contains(r"\S"))


def tab_frames(
    file: InputFile, names: list[str], whole_row: str, unused: Sequence[str] = ()
) -> Iterator[pl.DataFrame]:
    """Frames of the rows that are not blank, split at tabs, with no quoting.

    An empty or missing cell is null. `extra` is the cell after the last name.
    """
    parse = partial(
        pl.scan_csv,
        separator="\t",
        quote_char=None,
        has_header=False,
        schema=dict.fromkeys([*names, "extra"], pl.String),
        truncate_ragged_lines=True,
        missing_columns="insert",
        extra_columns="ignore",
    )
    blank = pl.all_horizontal(pl.all().str.strip_chars().fill_null("") == "")

    def filled_rows(blocks: Any) -> pl.DataFrame:
        rows = parse(blocks).drop(unused).collect()
        # Only all of a row's cells tell whether it is blank.
        if rows[:, 1].has_nulls():
            return parse(blocks).remove(blank).drop(unused).collect()
        return rows

    return _frames(file, whole_row, filled_rows)


def _frames(
    file: InputFile, whole_row: str, parse: Callable[[Any], pl.DataFrame]
) -> Iterator[pl.DataFrame]:
    """A last line with no line break must match `whole_row`, or the file counts as cut off."""
    for blocks in chunks(line_blocks(file), _BLOCKS_PER_FRAME):
        last = blocks[-1][blocks[-1].rfind(b"\n") + 1 :].decode(errors="replace").strip(" \r")
        if last and not re.search(whole_row, last):
            raise LoadError(f"{file} is cut off in the middle of a row: {last[-60:]!r}.")
        try:
            frame = parse(blocks)
        except pl.exceptions.ComputeError as error:
            raise file.not_utf8() from error
        yield frame
