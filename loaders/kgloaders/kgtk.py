"""KGTK edge files: tab-separated, with a header, `|` between values and no CSV quoting."""

from collections.abc import Iterator

import polars as pl

from kgloaders import words
from kgloaders.files import InputFile
from kgloaders.lines import tab_frames
from kgloaders.output import Output
from kgloaders.streams import prefetched, rebatched

# The other names that KGTK accepts for its three required columns.
_ALIASES = {
    **dict.fromkeys(("from", "subject"), "node1"),
    **dict.fromkeys(("label", "predicate", "relationship"), "relation"),
    **dict.fromkeys(("to", "object"), "node2"),
    "node1_label": "node1;label",
    "node2_label": "node2;label",
}
_REQUIRED = ("node1", "relation", "node2")
_OPTIONAL = ("node1;label", "node2;label", "source", "sentence", "weight")


def _columns(file: InputFile) -> list[str]:
    names = [name.strip().lower() for name in file.first_line().split("\t")]
    return [name if _ALIASES.get(name) in names else _ALIASES.get(name, name) for name in names]


def is_edge_file(file: InputFile) -> bool:
    columns = _columns(file)
    return set(_REQUIRED) <= set(columns) and len(set(columns)) == len(columns)


def edge_rows(file: InputFile, output: Output) -> Iterator[pl.DataFrame]:
    """Counted rows with `head`, `relation`, `tail` and the optional columns. Empty is null."""
    return prefetched(rebatched(_edge_rows(file, output)))


def _edge_rows(file: InputFile, output: Output) -> Iterator[pl.DataFrame]:
    columns = _columns(file)
    cells = [
        (pl.col(name) if name in columns else pl.lit(None, pl.String)).alias(name)
        for name in (*_REQUIRED, *_OPTIONAL)
    ]
    header = 1
    for rows in tab_frames(file, columns, whole_row=f"(\t[^\t]*){{{len(columns) - 1}}}"):
        rows = rows.slice(header).remove(pl.first().str.starts_with("#"))
        header = 0
        output.read += rows.height
        rows = output.sift(rows, {"malformed row": pl.col("extra").is_not_null()})
        empty = pl.any_horizontal(pl.col(_REQUIRED).is_null())
        rows = output.sift(rows.select(cells), {"empty cell": empty})
        yield rows.rename({"node1": "head", "node2": "tail"})


def labelled_ends(rows: pl.DataFrame) -> pl.DataFrame:
    """`id`, `label` and `aliases` for the ends of edge rows. The label is null if none is given."""
    ends = pl.concat(
        rows.select(id=end, names=f"{column};label")
        for end, column in (("head", "node1"), ("tail", "node2"))
    )
    quoted = pl.element().str.replace(r"""^'(.*)'@[\w-]+$|^"(.*)"$""", "${1}${2}")
    name = quoted.str.replace_all(r"""\\(['"\\|])""", "${1}")
    names = (
        pl.col("names")
        .str.extract_all(r"(?:[^|\\]|\\.?)+")
        .list.eval(words.phrase_label(name))
        .list.filter(pl.element() != "")
    )
    return (
        ends.unique(maintain_order=True)
        .with_columns(names)
        .select("id", label=pl.col("names").list.first(), aliases=pl.col("names").list.slice(1))
    )
