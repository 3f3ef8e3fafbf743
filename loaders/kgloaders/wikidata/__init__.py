"""Wikidata, cut to statements between common nouns. A row is one claim, or one line."""

import polars as pl

from kgloaders import kgtk
from kgloaders.files import InputFile
from kgloaders.output import Output
from kgloaders.wikidata import entities, truthy
from kgloaders.wikidata.commonsense import ENTITY, Candidates

FORMATS = "Wikidata (the .json dump, truthy .nt, or Wikidata-CS .tsv)"


def wants(name: str) -> bool:
    return name.endswith((".json", ".jsonl", ".ndjson", ".nt", ".tsv"))


def load(files: list[InputFile], output: Output) -> None:
    for file in files:
        if not (entities.is_dump(file) or truthy.is_dump(file) or _is_wikidata_cs(file)):
            raise file.foreign(FORMATS)
    candidates = Candidates(output)
    for file in files:
        if entities.is_dump(file):
            entities.read(file, candidates, output)
        elif truthy.is_dump(file):
            truthy.read(file, candidates, output)
        else:
            _read_wikidata_cs(file, output)
    candidates.keep_commonsense()


def _is_wikidata_cs(file: InputFile) -> bool:
    first_row = file.head().split("\n", 2)[1:2]
    return (
        kgtk.is_edge_file(file)
        and "label" in file.first_line().lower()
        and all(pl.Series(row.split("\t")).str.contains(ENTITY).any() for row in first_row)
    )


def _read_wikidata_cs(file: InputFile, output: Output) -> None:
    """Its makers have cut it and mapped its relations already."""
    rules = {
        "not between entities": ~pl.all_horizontal(pl.col("head", "tail").str.contains(ENTITY)),
        "no English label": pl.any_horizontal(pl.col("node1;label", "node2;label").is_null()),
    }
    for rows in kgtk.edge_rows(file, output):
        statements = output.sift(rows, rules).drop("source", "weight")
        kept = output.add_statements(statements)
        output.add_nodes(
            kgtk.labelled_ends(kept).with_columns(
                label=pl.coalesce("label", pl.col("id").str.to_lowercase()),
                kind=pl.lit("sense"),
                lang=pl.lit("en"),
            )
        )
