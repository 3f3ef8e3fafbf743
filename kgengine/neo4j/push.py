"""Making a server's copy of the graph equal to the folder's, and touching nothing else there."""

import hashlib
import json
import logging
import secrets
import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from kgengine.errors import ServerError
from kgengine.graph.folder import Snapshot
from kgengine.neo4j.changes import (
    MARK,
    NODES,
    Pushed,
    Remembered,
    Scanned,
    changes_to,
    edge_changes,
    relations_in,
    table_of,
)
from kgengine.neo4j.connection import Connection, quoted
from kgengine.neo4j.writer import Writer
from kgloaders.cache import cache_folder
from kgloaders.progress import progress_bar

log = logging.getLogger(__name__)

# Not a uniqueness constraint, which would also bind a user's own Concept nodes.
INDEXES = (
    "CREATE INDEX concept_id IF NOT EXISTS FOR (n:Concept) ON (n.id)",
    "CREATE INDEX concept_label IF NOT EXISTS FOR (n:Concept) ON (n.label)",
    "CREATE FULLTEXT INDEX concept_text IF NOT EXISTS FOR (n:Concept) "
    "ON EACH [n.label, n.aliases, n.gloss]",
)
# On one node, after a finished push. It shows that the local copy is what the server has.
_SEAL = f"{MARK}_push"
_SEALED = f"MATCH (n:Concept {{id: $id}}) WHERE n.{_SEAL} = $seal"
_RECORD = "pushed.json"


@dataclass(frozen=True)
class PushReport:
    """Each of `nodes` and `edges` counts those created, updated and deleted."""

    nodes: dict[str, int]
    edges: dict[str, int]
    nodes_left: int
    """No longer in the graph, but kept because they hold edges or properties of the user's."""


def push(snapshot: Snapshot, connection: Connection, verify: bool) -> PushReport:
    snapshot.check_tables()
    memory = _memory(connection)
    total = snapshot.manifest.nodes + sum(snapshot.manifest.relations.values())
    done = Counter[str]()
    with progress_bar("Pushing", total) as report:

        def on_rows(rows: int) -> None:
            done["rows"] += rows
            report(done["rows"])

        writer = Writer(connection, on_rows)
        pushed = _what_the_server_has(connection, memory, verify)
        # A copy of its own also keeps the tables from vanishing under a rebuild.
        tables = shutil.copytree(snapshot.tables, memory / secrets.token_hex(4))
        if isinstance(pushed, Scanned) and any(_counts(connection).values()):
            with connection.session() as session:
                for statement in restoring_empty_lists(tables):
                    session.run(statement).consume()
        result = _apply(pushed, tables, connection, writer)
    _create_indexes(connection, INDEXES)
    # Nodes that were left are in no table, so only the server knows of them.
    if not result.nodes_left:
        _remember(connection, tables, snapshot.manifest.fingerprint)
    for old in memory.iterdir():
        if old != tables:
            shutil.rmtree(old, ignore_errors=True)
    writer.release()
    return result


def restoring_empty_lists(tables: Path) -> Iterator[str]:
    """Statements for after `neo4j-admin`, which leaves out a property that is an empty list."""
    for relation in (NODES, *relations_in(tables)):
        name = "predicates" if relation else "aliases"
        rows = pl.scan_parquet(table_of(tables, relation), glob=False)
        if rows.select((pl.col(name).list.len() == 0).any()).collect().item():
            yield (
                f"MATCH {_pattern(relation)} WHERE x.{name} IS NULL AND x.{MARK} IS NOT NULL "
                f"CALL (x) {{ SET x.{name} = [] }} IN 2 CONCURRENT TRANSACTIONS OF 20000 ROWS"
            )


def holds_just(connection: Connection, snapshot: Snapshot) -> bool:
    """Whether this graph was the last one pushed, and no edge has been added or lost since."""
    for tables, record in _records(_memory(connection)):
        counted = {key: n for key, n in _counts(connection).items() if n}
        expected = {_pattern(name): n for name, n in snapshot.manifest.relations.items()}
        return (
            record["graph"] == snapshot.manifest.fingerprint
            and bool(connection.read(f"{_SEALED} RETURN 1", id=record["node"], seal=tables.name))
            and counted == expected | {_pattern(NODES): snapshot.manifest.nodes}
        )
    return False


def _memory(connection: Connection) -> Path:
    """The folder for a copy of the tables that were last pushed to this server."""
    server = connection.server
    name = hashlib.sha256(f"{server.uri} {server.database}".encode()).hexdigest()[:16]
    return cache_folder() / "pushed" / name


def _records(memory: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    """The tables of each finished push, with what was recorded of it."""
    for file in memory.glob(f"*/{_RECORD}"):
        yield file.parent, json.loads(file.read_text("utf-8"))


def _apply(pushed: Pushed, tables: Path, connection: Connection, writer: Writer) -> PushReport:
    nodes = changes_to(pushed, tables, NODES)
    elements = writer.create_nodes(nodes.new)
    # Filling an index afterwards is quicker than keeping it up to date.
    _create_indexes(connection, INDEXES[:1])
    writer.update_nodes(nodes.changed)
    node_counts = {"created": nodes.new.height, "updated": nodes.changed.height}
    gone = nodes.gone
    del nodes

    edge_counts = Counter(created=0, updated=0, deleted=0)
    for edges in edge_changes(pushed, tables):
        relation = str(edges.relation)
        if len(edges.gone):
            writer.delete_edges(relation, edges.gone)
        if edges.changed.height:
            writer.update_edges(relation, edges.changed)
        if edges.new.height:
            ends = pl.concat([edges.new["head"], edges.new["tail"]]).unique().to_frame("id")
            unknown = ends.join(elements, on="id", how="anti")["id"]
            elements = pl.concat([elements, writer.find_nodes(unknown)])
            writer.create_edges(relation, edges.new, elements)
        edge_counts.update(
            created=edges.new.height, updated=edges.changed.height, deleted=len(edges.gone)
        )
    deleted = writer.delete_nodes(gone)
    return PushReport(node_counts | {"deleted": deleted}, dict(edge_counts), len(gone) - deleted)


def _what_the_server_has(connection: Connection, memory: Path, verify: bool) -> Pushed:
    for tables, record in () if verify else _records(memory):
        (tables / _RECORD).unlink()
        was_sealed = connection.write(
            f"{_SEALED} REMOVE n.{_SEAL} RETURN 1", id=record["node"], seal=tables.name
        )
        counts = _counts(connection)
        if was_sealed and all(counts.get(k, 0) >= n for k, n in record["counts"].items()):
            return Remembered(tables)
    log.info("Comparing with what the server has")
    connection.write(f"MATCH (n:Concept) WHERE n.{_SEAL} IS NOT NULL REMOVE n.{_SEAL}")
    return Scanned(connection)


def _remember(connection: Connection, tables: Path, fingerprint: str) -> None:
    first = pl.read_parquet(table_of(tables, NODES), columns=["id"], n_rows=1, glob=False)
    for node in first["id"]:
        connection.write(
            f"MATCH (n:Concept {{id: $id}}) WHERE n.{MARK} IS NOT NULL SET n.{_SEAL} = $seal",
            id=node,
            seal=tables.name,
        )
        partial = tables / "partial"
        record = {"graph": fingerprint, "node": node, "counts": _counts(connection)}
        partial.write_text(json.dumps(record), "utf-8")
        partial.replace(tables / _RECORD)


def _counts(connection: Connection) -> dict[str, int]:
    """Of nodes and of each type's edges. The server keeps these, so they show losses at no cost."""
    types = [name for (name,) in connection.read("CALL db.relationshipTypes()")]
    patterns = map(_pattern, [NODES, *types])
    return {each: connection.read(f"MATCH {each} RETURN count(x)")[0][0] for each in patterns}


def _pattern(relation: str | None) -> str:
    return f"(:Concept)-[x:{quoted(relation)}]->()" if relation else "(x:Concept)"


def _create_indexes(connection: Connection, statements: tuple[str, ...]) -> None:
    for statement in statements:
        connection.write(statement)
    # IF NOT EXISTS also passes when only the name is taken, and then every look-up is a scan.
    ours = connection.write(
        "SHOW INDEXES YIELD * WHERE labelsOrTypes = ['Concept'] "
        "AND type IN ['RANGE', 'FULLTEXT'] RETURN name, properties"
    )
    if ["id"] not in (properties for _, properties in ours):
        raise ServerError(
            "Another index is called concept_id, so ids cannot be indexed. Rename it."
        )
    for name, _ in ours:
        connection.write("CALL db.awaitIndex($name, 86400)", name=name)
