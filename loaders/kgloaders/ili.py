"""The interlingual index: each line pairs a concept's ILI id with a Princeton synset's offset."""

import re

import polars as pl

from kgloaders.errors import LoadError
from kgloaders.files import InputFile
from kgloaders.lines import tab_frames
from kgloaders.output import Output

FORMATS = "the interlingual index (ili-map-pwn30.tab and ili-map-pwn31.tab)"

_OFFSET = r"\d{8}-[nvasr]"


def wants(name: str) -> bool:
    return name.endswith(".tab")


def load(files: list[InputFile], output: Output) -> None:
    for file in files:
        if not re.match(rf"i\d+\t{_OFFSET}", file.head()):
            raise file.foreign(FORMATS)
        edition = re.search(r"3\.?([01])", file.name)
        if not edition:
            raise LoadError(
                f"{file}: only the name tells which WordNet its offsets are from. "
                "Call it ili-map-pwn30.tab or ili-map-pwn31.tab."
            )
        for rows in tab_frames(file, ["id", "value"], whole_row=f"\t{_OFFSET}"):
            output.read += rows.height
            is_offset = pl.col("value").str.contains(f"^{_OFFSET}$").fill_null(False)
            rows = output.sift(rows, {"malformed row": ~is_offset})
            output.add_identifiers(rows.with_columns(scheme=pl.lit(f"pwn3{edition[1]}")))
