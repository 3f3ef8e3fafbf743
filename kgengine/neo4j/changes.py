"""What a push must send: the difference between the graph's tables and what the server has of ours.

Each node and edge that we write carries a hash of its row in the property `kgengine`. Whatever
lacks it is someone else's, and is never changed.
"""

import filecmp
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import polars as pl

from kgengine.neo4j.connection import Connection, quoted
from kgloaders.streams import chunks

MARK = "kgengine"
NODES = None
"""In place of a relation's name."""
_STATE = pl.Schema({"id": pl.String, MARK: pl.Int32})


def marked(table: Path) -> pl.LazyFrame:
    """A table with its rows' hashes. Should polars' hash ever change, a push only resends more."""
    lists = pl.col(pl.List(pl.String))
    row = pl.struct(pl.exclude(pl.List(pl.String)), lists.list.join("\x1f"))
    mark = (row.hash() % (1 << 31)).cast(pl.Int32)
    return pl.scan_parquet(table, glob=False).with_columns(mark.alias(MARK))


def table_of(tables: Path, relation: str | None) -> Path:
    return tables / (f"edges/{relation}.parquet" if relation else "nodes.parquet")


def relations_in(tables: Path) -> list[str]:
    return sorted(file.stem for file in (tables / "edges").glob("*.parquet"))


class Pushed(Protocol):
    """What the server has of ours."""

    def relations(self) -> list[str]: ...

    def state(self, relation: str | None) -> pl.DataFrame:
        """The ids and marks of a relation's edges, or of the nodes."""

    def equals(self, relation: str | None, table: Path) -> bool:
        """True only if that is certain without comparing rows."""


@dataclass(frozen=True)
class Remembered:
    """Known from a local copy of the tables that were last pushed."""

    tables: Path

    def relations(self) -> list[str]:
        return relations_in(self.tables)

    def state(self, relation: str | None) -> pl.DataFrame:
        table = table_of(self.tables, relation)
        return marked(table).select(*_STATE).collect() if table.exists() else _STATE.to_frame()

    def equals(self, relation: str | None, table: Path) -> bool:
        old = table_of(self.tables, relation)
        return old.exists() and table.exists() and filecmp.cmp(old, table, shallow=False)


class Scanned:
    """Read from the server."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._types = [name for (name,) in connection.read("CALL db.relationshipTypes()")]

    def relations(self) -> list[str]:
        return self._types

    def state(self, relation: str | None) -> pl.DataFrame:
        if relation is not NODES and relation not in self._types:
            return _STATE.to_frame()
        pattern = f"(a:Concept)-[x:{quoted(relation)}]->(b:Concept)" if relation else "(x:Concept)"
        # An edge to which a user copied our properties is still the user's.
        is_ours = " AND x.id = a.id + ' ' + type(x) + ' ' + b.id" if relation else ""
        query = (
            f"MATCH {pattern} WHERE x.{MARK} IS :: INTEGER NOT NULL AND x.id IS :: STRING NOT NULL"
            f"{is_ours} RETURN x.id, x.{MARK}"
        )
        with self._connection.session() as session:
            parts = [
                pl.DataFrame(list(map(tuple, records)), schema=_STATE, orient="row")
                for records in chunks(session.run(query))
            ]
        return pl.concat([_STATE.to_frame(), *parts]).unique("id")

    def equals(self, relation: str | None, table: Path) -> bool:
        return False


@dataclass(frozen=True)
class Changes:
    relation: str | None
    new: pl.DataFrame
    changed: pl.DataFrame
    gone: pl.Series


def changes_to(pushed: Pushed, tables: Path, relation: str | None) -> Changes:
    table, nothing = table_of(tables, relation), _STATE.to_frame()
    if pushed.equals(relation, table):
        return Changes(relation, nothing, nothing, nothing["id"])
    old = pushed.state(relation)
    rows = marked(table).collect() if table.exists() else nothing
    if old.is_empty():
        return Changes(relation, rows, nothing, nothing["id"])
    differing = rows.join(old, on=list(_STATE), how="anti", maintain_order="left")
    outdated = old.join(rows, on=list(_STATE), how="anti")
    is_known = pl.col("id").is_in(outdated["id"].implode())
    gone = outdated.join(differing, on="id", how="anti")["id"]
    return Changes(relation, differing.remove(is_known), differing.filter(is_known), gone)


def edge_changes(pushed: Pushed, tables: Path) -> Iterator[Changes]:
    for relation in sorted({*pushed.relations(), *relations_in(tables)}):
        yield changes_to(pushed, tables, relation)
