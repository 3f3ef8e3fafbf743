"""ConceptNet 5's assertions: five tab-separated columns with no header and no quoting."""

import re
from collections.abc import Iterator

import polars as pl

from kgloaders import words
from kgloaders.files import InputFile
from kgloaders.lines import line_frames, rebatched, tab_columns
from kgloaders.output import Output

FORMATS = "ConceptNet's assertions (.csv)"

_ASSERTION = re.compile(r"/a/\[[^\t]*\t/r/[^\t]+\t[^\t]+\t[^\t]+\t\{")


def wants(name: str) -> bool:
    return name.endswith((".csv", ".tsv"))


def load(files: list[InputFile], output: Output) -> None:
    for file in files:
        if not _ASSERTION.match(file.head()):
            raise file.foreign(FORMATS)
    for file in files:
        for batch in rebatched(_statements(file, output)):
            kept = output.add_statements(batch)
            output.add_nodes(words.nodes_of_ids(pl.concat([kept["head"], kept["tail"]])))


def _statements(file: InputFile, output: Output) -> Iterator[pl.DataFrame]:
    languages = output.options.languages
    lang = "[^/\t]+" if "all" in languages else f"(?:{'|'.join(map(re.escape, languages))})"
    line, head, tail, info = pl.col("line"), pl.col("head"), pl.col("tail"), pl.col("info")
    # Nine rows in ten go here, before they are split into columns.
    line_rules = {
        "malformed row": ~line.str.starts_with("/a/["),
        "other language": ~line.str.contains(f"\t/c/{lang}/[^\t]*\t(?:/c/{lang}/|[^/{{])"),
    }
    row_rules = {
        "malformed row": pl.col("malformed") | ~info.str.ends_with("}"),
        "web address": ~head.str.starts_with("/c/") | ~tail.str.starts_with("/c/"),
    }
    surface = info.str.extract(r'"surfaceText": ?("(?:[^"\\]|\\.)*")').str.json_decode(pl.String)
    weight = info.str.extract(r'"weight": ?([-+.\deE]+)').cast(pl.Float64, strict=False)

    for lines in line_frames(file, whole_row=r"\t\{.*\"weight\".*\}$"):
        output.read += lines.height
        rows = tab_columns(
            output.sift(lines, line_rules), ["uri", "predicate", "head", "tail", "info"]
        )
        rows = output.sift(rows, row_rules).select(
            head,
            tail,
            "predicate",
            relation=pl.col("predicate").str.slice(3),
            weight=weight.fill_null(1.0),
            sentence=words.plain_sentence(surface),
        )
        yield output.sift(rows, {"weight not above zero": pl.col("weight") <= 0})
