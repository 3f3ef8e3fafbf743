"""CSKG, or any other KGTK edge file. Facts keep the sources that the file credits."""

import polars as pl

from kgloaders import kgtk, words
from kgloaders.files import InputFile
from kgloaders.output import Output

FORMATS = "a KGTK edge file (.tsv with the columns node1, relation and node2)"

SOURCE_CODES = {
    "cn": "conceptnet",
    "wn": "wordnet",
    "at": "atomic",
    "wd": "wikidata",
    "vg": "visualgenome",
    "fn": "framenet",
    "rg": "roget",
}


def wants(name: str) -> bool:
    return name.endswith((".tsv", ".kgtk"))


def load(files: list[InputFile], output: Output) -> None:
    for file in files:
        if not kgtk.is_edge_file(file):
            raise file.foreign(FORMATS)
    for file in files:
        for rows in kgtk.edge_rows(file, output):
            _add(rows, output)


def _add(rows: pl.DataFrame, output: Output) -> None:
    ends = pl.col("head", "tail")
    rows = rows.with_columns(
        ends.str.replace_all(r"\s", "_"),
        predicate="relation",
        weight=pl.col("weight").cast(pl.Float64, strict=False).fill_nan(None).fill_null(1.0),
        sentence=words.plain_sentence(pl.col("sentence")),
        source=pl.col("source").replace_strict(_source_names(rows["source"]), default="cskg"),
    )
    rules = {
        "answer is 'none'": pl.col("tail") == "at:none",
        "weight not above zero": pl.col("weight") <= 0,
    }
    given = kgtk.labelled_ends(output.add_statements(output.sift(rows, rules)))
    nodes = given.join(
        words.nodes_of_ids(given["id"]), on="id", suffix="_of_id", maintain_order="left"
    )
    output.add_nodes(nodes.with_columns(label=pl.coalesce("label", "label_of_id")))


def _source_names(cells: pl.Series) -> dict[str, str]:
    return {
        cell: "|".join(sorted({SOURCE_CODES.get(code, code) for code in cell.lower().split("|")}))
        for cell in cells.unique().drop_nulls()
    }
