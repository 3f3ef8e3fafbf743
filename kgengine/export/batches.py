"""What the writers of text files share."""

import io
from collections.abc import Iterable
from pathlib import Path

import polars as pl
from xopen import xopen

_ROWS = 200_000


def write_lines(out: Path, header: str, parts: Iterable[pl.LazyFrame]) -> None:
    """Rows with tabs between their cells. Compressed if the name ends in .gz, .bz2 or .xz."""
    with xopen(out, "wb", threads=0) as file:
        file.write(header.encode())
        for part in parts:
            for batch in part.collect_batches(chunk_size=_ROWS, engine="streaming"):
                # Given the file itself, polars would write past its compressor.
                text = io.BytesIO()
                batch.write_csv(text, separator="\t", quote_style="never", include_header=False)
                file.write(text.getbuffer())
