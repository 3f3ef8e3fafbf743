"""The user's own facts, as CSV, TSV, JSON Lines or RDF. Ends are words, or ids of the graph."""

from collections.abc import Iterator
from pathlib import PurePosixPath

import polars as pl

from kgloaders import words
from kgloaders.errors import LoadError
from kgloaders.files import InputFile
from kgloaders.output import Output
from kgloaders.streams import chunks
from kgloaders.triples import rdf, records, table
from kgloaders.triples.fields import Fact

FORMATS = "a file of facts (.csv, .tsv, .jsonl, or RDF such as .ttl and .nt)"

_JSON = (".jsonl", ".ndjson", ".json")
_ID = r"^(/c/[a-z-]+/[^/\s]+(/\S+)?|wn\d*:\S+\.[nvasr]\.\d+|at:\S+)$"
MAX_LABEL_LENGTH = 1000


def wants(name: str) -> bool:
    return name.endswith((".csv", ".tsv", *_JSON, *rdf.SYNTAXES))


def load(files: list[InputFile], output: Output) -> None:
    schema = {**dict.fromkeys(Fact._fields, pl.String), "weight": pl.Float64}
    for file in files:
        before = output.read
        for chunk in chunks(_facts(file, output)):
            output.read += len(chunk)
            _add(pl.DataFrame(chunk, schema=schema, orient="row"), file, output)
        if output.read == before:
            raise LoadError(f"{file} is empty: it holds no facts.")


def _facts(file: InputFile, output: Output) -> Iterator[Fact]:
    suffix = PurePosixPath(file.name).suffix
    if suffix in (".xlsx", ".xls", ".ods", ".numbers"):
        raise LoadError(f"{file} is a spreadsheet. Save it as CSV (UTF-8) and pass that.")
    if suffix in rdf.SYNTAXES:
        return rdf.facts(file, rdf.SYNTAXES[suffix], output)
    if suffix in _JSON or file.head().startswith("{"):
        return records.facts(file)
    return table.facts(file, output)


def _add(facts: pl.DataFrame, file: InputFile, output: Output) -> None:
    lang = output.options.language_of_labels
    ends = ("head", "tail")
    for end in ends:
        overlong = facts[end].filter(facts[end].str.len_chars() > MAX_LABEL_LENGTH)
        if len(overlong):
            raise LoadError(
                f"{file}: the {end} {overlong[0][:40]!r}... is longer than {MAX_LABEL_LENGTH} "
                "characters. Put long text in a column called sentence."
            )
        text = pl.col(end).str.strip_chars()
        label = pl.when(~text.str.contains(_ID)).then(words.label(text))
        facts = facts.with_columns(label.alias(f"{end}_label"), text).with_columns(
            pl.when(pl.col(f"{end}_label").is_null())
            .then(end)
            .otherwise(words.term_id(pl.col(f"{end}_label"), lang))
            .alias(end)
        )
    facts = facts.with_columns(pl.col("relation", "sentence").str.strip_chars().replace("", None))
    rules = {
        "empty cell": pl.any_horizontal(pl.col("head", "relation", "tail").is_null()),
        "relation has no letters": ~pl.col("relation").str.contains(r"\p{L}"),
        "weight not above zero": pl.col("weight") <= 0,
    }
    kept = output.add_statements(output.sift(facts, rules))
    nodes = pl.concat(kept.select(id=end, label=f"{end}_label") for end in ends)
    is_id = pl.col("label").is_null()
    output.add_nodes(words.as_terms(nodes.remove(is_id).unique(maintain_order=True), lang))
    output.add_nodes(words.nodes_of_ids(nodes.filter(is_id)["id"]))
