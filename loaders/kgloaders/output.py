"""Where a loader puts its tables, and the account of every row that it reads."""

import logging
import threading
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import polars as pl

log = logging.getLogger(__name__)

NODES = pl.Schema(
    {
        "id": pl.String(),
        "label": pl.String(),
        "aliases": pl.List(pl.String),
        "kind": pl.String(),
        "lang": pl.String(),
        "pos": pl.String(),
        "gloss": pl.String(),
        # For the label and then each alias: which sense of that word this is, from 1.
        "ranks": pl.List(pl.UInt16),
        # For a node copied from a finished graph: who named it, and that its links come with it.
        "source": pl.String(),
        "has_links": pl.Boolean(),
    }
)
STATEMENTS = pl.Schema(
    {
        "head": pl.String(),
        "relation": pl.String(),
        "tail": pl.String(),
        "predicate": pl.String(),
        "weight": pl.Float64(),
        "sentence": pl.String(),
        # Several, joined by |, where a merged file such as CSKG credits several.
        "source": pl.String(),
        # For an edge copied from a finished graph.
        "method": pl.String(),
        "offensive": pl.Boolean(),
    }
)
IDENTIFIERS = pl.Schema(dict.fromkeys(("id", "scheme", "value"), pl.String))
"""What else a node is known by: `ili`, `pwn30` or `pwn31` (an offset), `wikidata`, or `lexfile`."""
TABLES = {"nodes": NODES, "statements": STATEMENTS, "identifiers": IDENTIFIERS}
PREDICATE_SEPARATOR = "\x1f"
_IDENTITY = ("head", "relation", "tail", "predicate", "source")
# An edge's id is its head, relation and tail with spaces between them.
_SPACE_IN_ID = {
    "malformed row": pl.any_horizontal(pl.col("head", "tail").str.contains(" ", literal=True))
}
SELF_LOOP = {"self-loop": pl.col("head") == pl.col("tail")}


@dataclass(frozen=True)
class LoadOptions:
    languages: tuple[str, ...] = ("en",)
    """Language codes, or the single word `all`."""
    is_relation: Callable[[str], bool] = lambda name: False
    """Whether a word names a known relation: it tells a first row of facts from a header."""

    @property
    def language_of_labels(self) -> str:
        """The language of text that does not state its own."""
        (only, *others) = self.languages
        return "en" if others or only == "all" else only


def as_copied(edges: pl.DataFrame, default_source: str) -> pl.DataFrame:
    """Statements that hold a finished graph's edges whole, with their final weights."""
    return edges.with_columns(
        source=pl.col("sources").list.join("|").replace("", None).fill_null(default_source),
        predicate=pl.col("predicates").list.join(PREDICATE_SEPARATOR),
    )


class Parts:
    """A table written a frame at a time, as a folder of Parquet files."""

    def __init__(self, folder: Path, schema: pl.Schema) -> None:
        folder.mkdir(parents=True)
        self._folder, self._schema = folder, schema
        self.paths: list[Path] = []
        self.add(pl.DataFrame(schema=schema))

    def add(self, frame: pl.DataFrame) -> None:
        """Write the schema's columns, with nulls for those that the frame lacks."""
        if frame.is_empty() and self.paths:
            return
        self.paths.append(self._folder / f"{len(self.paths):06}.parquet")
        frame.select(
            (pl.col(name) if name in frame.columns else pl.lit(None)).cast(kind).alias(name)
            for name, kind in self._schema.items()
        ).write_parquet(self.paths[-1], compression="lz4", statistics=False)

    def scan(self) -> pl.LazyFrame:
        return pl.scan_parquet(self.paths, glob=False)


class Account:
    """The rows that were read, and those dropped by reason. A worker keeps one for its piece."""

    def __init__(self) -> None:
        self.read = 0
        self.dropped: Counter[str] = Counter()

    def drop(self, reason: str, rows: int = 1) -> None:
        if rows:
            self.dropped[reason] += rows

    def sift(self, frame: pl.DataFrame, rules: Mapping[str, pl.Expr]) -> pl.DataFrame:
        """Drop each row for the first rule that holds of it, and return the rest."""
        for reason, applies in rules.items():
            rest = frame.remove(applies)
            self.drop(reason, frame.height - rest.height)
            frame = rest
        return frame

    def include(self, other: Account) -> None:
        self.read += other.read
        for reason, rows in other.dropped.items():
            self.drop(reason, rows)


class Output(Account):
    """A loader counts what it reads, then either drops each row with a reason or adds it."""

    def __init__(self, source: str, folder: Path, scratch: Path, options: LoadOptions) -> None:
        self.source, self.scratch, self.options = source, scratch, options
        super().__init__()
        self.kept = 0
        self.notices: list[str] = []
        self._nodes = Parts(folder / "nodes", NODES)
        self._statements = Parts(folder / "statements", STATEMENTS)
        self._identifiers = Parts(folder / "identifiers", IDENTIFIERS)
        self._identifier_rows: list[pl.Series] = []
        self._counting = threading.Lock()
        self._hashes = pl.Series(dtype=pl.UInt64)

    def notice(self, message: str) -> None:
        self.notices.append(message)
        log.warning(message)

    def drop(self, reason: str, rows: int = 1) -> None:
        with self._counting:  # A loader may sift in one thread and add in another.
            super().drop(reason, rows)

    def add_nodes(self, nodes: pl.DataFrame) -> None:
        """Describe nodes. A node may be described more than once."""
        self._nodes.add(nodes)

    def add_statements(self, statements: pl.DataFrame, rows: int | None = None) -> pl.DataFrame:
        """Keep statements, and return them without the self-loops.

        `rows` is how many input rows they sum up, if not one each.
        """
        defaults = {
            "predicate": pl.col("relation"),
            "weight": pl.lit(1.0),
            "source": pl.lit(self.source),
        }
        statements = self.sift(statements, _SPACE_IN_ID | SELF_LOOP).with_columns(
            **{name: value for name, value in defaults.items() if name not in statements.columns}
        )
        self.kept += statements.height if rows is None else rows
        self._hashes.append(statements.select(_IDENTITY).hash_rows())
        self._statements.add(statements)
        return statements

    def add_identifiers(self, identifiers: pl.DataFrame, are_rows: bool = True) -> None:
        """`are_rows` says whether each is a row that was read, and so counts as kept."""
        self._identifiers.add(identifiers)
        if are_rows:
            self._identifier_rows.append(identifiers.select(IDENTIFIERS.names()).hash_rows())

    def ends(self) -> pl.Series:
        """The heads and tails of the statements kept so far, once each."""
        ends = pl.concat(self._statements.scan().select(id=end) for end in ("head", "tail"))
        return ends.unique().collect(engine="streaming").to_series()

    def finish(self) -> None:
        self._drop_duplicates()
        if self._identifier_rows:
            rows = pl.concat(self._identifier_rows)
            self.kept += rows.n_unique()
            self.drop("duplicate", len(rows) - rows.n_unique())
        if self.read != self.kept + self.dropped.total():
            raise AssertionError(
                f"the {self.source} loader read {self.read} rows, kept {self.kept} "
                f"and dropped {dict(self.dropped)}"
            )

    def _drop_duplicates(self) -> None:
        """Keep the strongest of equal statements. Hashes only narrow down the rows to compare."""
        ordered = self._hashes.sort()
        repeated = ordered.filter(ordered == ordered.shift(1)).unique()
        if repeated.is_empty():
            return
        suspect = self._hashes.is_in(repeated.implode()).arg_true()
        duplicates = (
            self._statements.scan()
            .with_row_index()
            .filter(pl.col("index").is_in(suspect.implode()))
            .sort("weight", "index", descending=[True, False])
            .filter(~pl.struct(_IDENTITY).is_first_distinct())
            .collect()["index"]
            .sort()
        )
        start = 0
        for path in self._statements.paths:
            part = pl.scan_parquet(path, glob=False)
            stop = start + part.select(pl.len()).collect().item()
            if len(inside := duplicates.filter(duplicates.is_between(start, stop, closed="left"))):
                rest = part.remove(pl.row_index().is_in((inside - start).implode())).collect()
                rest.write_parquet(path, compression="lz4", statistics=False)
            start = stop
        self.kept -= len(duplicates)
        self.drop("duplicate", len(duplicates))
