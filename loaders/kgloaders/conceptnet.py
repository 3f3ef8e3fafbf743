"""ConceptNet 5's assertions: five tab-separated columns with no header and no quoting."""

import re
from collections.abc import Iterator

import polars as pl

from kgloaders import words
from kgloaders.files import InputFile
from kgloaders.lines import tab_frames
from kgloaders.output import Output
from kgloaders.streams import prefetched, rebatched

FORMATS = "ConceptNet's assertions (.csv)"

_COLUMNS = ["uri", "predicate", "head", "tail", "info"]
_WHOLE_ROW = r'\t\{.*"weight".*\}$'
_ASSERTION = re.compile(r"/a/\[[^\t]*\t/r/[^\t]+\t[^\t]+\t[^\t]+\t\{")


def wants(name: str) -> bool:
    return name.endswith((".csv", ".tsv"))


def load(files: list[InputFile], output: Output) -> None:
    for file in files:
        if not _ASSERTION.match(file.head()):
            raise file.foreign(FORMATS)
    for file in files:
        for batch in prefetched(rebatched(_statements(file, output))):
            output.add_statements(batch)
    output.add_nodes(words.nodes_of_ids(output.ends()))


def _statements(file: InputFile, output: Output) -> Iterator[pl.DataFrame]:
    languages = output.options.languages
    head, tail, info = pl.col("head"), pl.col("tail"), pl.col("info")

    def is_foreign(end: pl.Expr) -> pl.Expr:
        wanted = (end.str.starts_with("/c/" if c == "all" else f"/c/{c}/") for c in languages)
        return end.str.starts_with("/c/") & ~pl.any_horizontal(wanted)

    rules = {
        "other language": is_foreign(tail),
        "malformed row": ~info.str.ends_with("}").fill_null(False)
        | pl.any_horizontal(pl.col("predicate", "head", "tail").is_null()),
    }
    is_address = ~head.str.starts_with("/c/") | ~tail.str.starts_with("/c/")
    surface = info.str.extract(r'"surfaceText": ?("(?:[^"\\]|\\.)*")').str.json_decode(pl.String)
    weight = info.str.extract(r'"weight": ?([-+.\deE]+)').cast(pl.Float64, strict=False)

    for rows in tab_frames(file, _COLUMNS, _WHOLE_ROW, unused=["uri", "extra"]):
        output.read += rows.height
        # Most rows go here, at the cost of one comparison.
        rows = output.sift(rows, {"other language": is_foreign(head)})
        rows = output.sift(rows, rules)
        addresses = rows.filter(is_address)
        identifiers = _identifiers(addresses)
        output.add_identifiers(identifiers)
        output.drop("web address", addresses.height - identifiers.height)
        rows = rows.remove(is_address).select(
            head,
            tail,
            "predicate",
            relation=pl.col("predicate").str.slice(3),
            weight=weight.fill_null(1.0),
            sentence=words.plain_sentence(surface),
        )
        yield output.sift(rows, {"weight not above zero": pl.col("weight") <= 0})


def _identifiers(addresses: pl.DataFrame) -> pl.DataFrame:
    """The external links to WordNet 3.1 and Wikidata."""
    tail = pl.col("tail")
    # The digit before the offset repeats the part of speech.
    offset = tail.str.extract(r"//wordnet-rdf\.princeton\.edu/(?:wn31/\d|id/)(\d{8}-[nvasr])$")
    item = tail.str.extract(r"//(?:wikidata\.dbpedia|www\.wikidata)\.org/\w+/(Q\d+)$")
    return (
        addresses.filter(tail.str.contains("wordnet|wikidata"), predicate="/r/ExternalURL")
        .select(
            id="head",
            scheme=pl.when(item.is_null()).then(pl.lit("pwn31")).otherwise(pl.lit("wikidata")),
            value=pl.coalesce(item, offset),
        )
        .drop_nulls()
    )
