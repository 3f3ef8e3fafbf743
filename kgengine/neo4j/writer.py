"""Writing batches of nodes and edges over Bolt, as columns, in two lanes."""

import secrets
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import polars as pl

from kgengine.errors import ServerError
from kgengine.graph.schema import NODE_PROPERTIES
from kgengine.neo4j.changes import MARK
from kgengine.neo4j.connection import Connection, quoted
from neo4j import ManagedTransaction

BATCH_ROWS = 10_000
LOCK = "KgenginePush"
_LANES = (0, 1)
# Nodes fall into four groups. In each round the two lanes work on different ones, so neither
# waits for the other's locks. An edge within one group goes in the first round.
_ROUNDS = (({0, 1}, {2, 3}), ({0, 2}, {1, 3}), ({0, 3}, {1, 2}))
_EACH = "UNWIND range(0, size($id) - 1) AS i"
_OUR_NODE = f"{_EACH} MATCH (x:Concept {{id: $id[i]}}) WHERE x.{MARK} IS NOT NULL"


class Writer:
    """The only writer of our data on a server. A later one takes over, and this one then stops."""

    def __init__(self, connection: Connection, on_rows: Callable[[int], None]) -> None:
        self._connection, self._on_rows = connection, on_rows
        self._run = secrets.token_hex(8)
        self._stopping = False
        # Each batch writes to its lane's lock, so this waits for a killed push's last commits.
        for lane in _LANES:
            connection.write(
                f"MERGE (l:{LOCK} {{lane: $lane}}) SET l.run = $run", lane=lane, run=self._run
            )

    def release(self) -> None:
        self._connection.write(f"MATCH (l:{LOCK} {{run: $run}}) DELETE l", run=self._run)

    def create_nodes(self, nodes: pl.DataFrame) -> pl.DataFrame:
        """Return their `id` and `element`, the server's own id."""
        query = f"{_EACH} CREATE (x:Concept {_map(nodes)}) RETURN collect(elementId(x))"
        halves = nodes.head(nodes.height // 2), nodes.slice(nodes.height // 2)
        elements = [element for batch in self._send(query, *halves) for element in batch]
        return nodes.select("id", element=pl.Series(elements, dtype=pl.String))

    def update_nodes(self, nodes: pl.DataFrame) -> None:
        self._send(f"{_OUR_NODE} SET x += {_map(nodes, with_nulls=True)} RETURN 0", nodes)

    def delete_nodes(self, ids: pl.Series) -> int:
        """Return how many went. One to which a user added an edge, label or property stays."""
        ours = [*NODE_PROPERTIES, MARK]
        query = (
            f"{_OUR_NODE} AND NOT (x)--() AND size(labels(x)) = 1 "
            f"AND all(key IN keys(x) WHERE key IN {ours}) DELETE x RETURN count(*)"
        )
        return sum(self._send(query, ids.to_frame()))

    def find_nodes(self, ids: pl.Series) -> pl.DataFrame:
        batches = self._send(
            f"{_OUR_NODE} RETURN collect([x.id, elementId(x)])", ids.to_frame(), counted=False
        )
        schema = {"id": pl.String, "element": pl.String}
        found = pl.DataFrame([row for batch in batches for row in batch], schema, orient="row")
        return found.unique("id")

    def create_edges(self, relation: str, edges: pl.DataFrame, elements: pl.DataFrame) -> None:
        """`elements` has the `id` and `element` of their ends."""
        rows = edges
        for end in ("head", "tail"):
            rows = rows.join(elements, left_on=end, right_on="id", maintain_order="left")
            rows = rows.with_columns(pl.col("element").alias(end)).drop("element")
        # The server may reuse an element id between transactions, so the ends' ids are checked.
        query = (
            f"{_EACH} MATCH (a) WHERE elementId(a) = $head[i] "
            "MATCH (b) WHERE elementId(b) = $tail[i] "
            f"WITH i, a, b WHERE $id[i] = a.id + ' {relation} ' + b.id "
            f"CREATE (a)-[:{quoted(relation)} {_map(edges)}]->(b) RETURN count(*)"
        )
        created = sum(sum(self._send(query, *lanes)) for lanes in _rounds(rows))
        if created != edges.height:
            raise ServerError("Concepts were deleted on the server during the push. Push again.")

    def update_edges(self, relation: str, edges: pl.DataFrame) -> None:
        self._send(f"{_our_edge(relation)} SET x += {_map(edges, with_nulls=True)} RETURN 0", edges)

    def delete_edges(self, relation: str, ids: pl.Series) -> None:
        ends = pl.col("id").str.split(" ")
        edges = ids.to_frame().with_columns(head=ends.list.first(), tail=ends.list.last())
        self._send(f"{_our_edge(relation)} DELETE x RETURN count(*)", edges)

    def _send(self, query: str, *lanes: pl.DataFrame, counted: bool = True) -> list[Any]:
        """Run a query on each batch of each lane, and return its value for each, in order."""

        def send(lane: int, rows: pl.DataFrame) -> list[Any]:
            values = []
            with self._connection.session() as session:
                for batch in rows.iter_slices(BATCH_ROWS):
                    if self._stopping:
                        break
                    values.append(session.execute_write(self._write, lane, query, _columns(batch)))
                    self._on_rows(batch.height * counted)
            return values

        with ThreadPoolExecutor(len(_LANES)) as pool:
            try:
                return [value for values in pool.map(send, _LANES, lanes) for value in values]
            except BaseException:
                self._stopping = True
                raise

    def _write(self, tx: ManagedTransaction, lane: int, query: str, columns: dict[str, Any]) -> Any:
        lock = f"MATCH (l:{LOCK} {{lane: $lane}}) SET l.used = timestamp() RETURN l.run"
        if self._run not in tx.run(lock, lane=lane).value():
            raise ServerError(
                "Another push to this server has started, and takes over from this one."
            )
        return next(iter(tx.run(query, columns).value()), None)


def _our_edge(relation: str) -> str:
    return (
        f"{_EACH} MATCH (a:Concept {{id: $head[i]}}) MATCH (b:Concept {{id: $tail[i]}}) "
        f"WITH i, a, b MATCH (a)-[x:{quoted(relation)}]->(b) "
        f"WHERE x.id = $id[i] AND x.{MARK} IS NOT NULL"
    )


def _map(rows: pl.DataFrame, with_nulls: bool = False) -> str:
    """The properties of row `i`, as `_columns` sends them."""
    entries = [
        f"{column.name}: ${column.name}_values[${column.name}[i]]"
        if column.name in _CODED
        else f"{column.name}: ${column.name}[i]"
        for column in rows.drop("head", "tail", strict=False)
        if with_nulls or column.null_count() < len(column)
    ]
    return "{" + ", ".join(entries) + "}"


# Columns with few distinct values travel as numbers, beside the list of those values.
_CODED = ("sources", "predicates", "dimension", "kind", "lang", "source")


def _columns(batch: pl.DataFrame) -> dict[str, Any]:
    columns: dict[str, Any] = {}
    for column in batch:
        if column.name in _CODED:
            keys = column.list.join("\x1f") if column.dtype == pl.List else column
            codes = keys.rank("dense") - 1
            first = codes.arg_unique()
            values = column.gather(first.gather(codes.gather(first).arg_sort(nulls_last=True)))
            columns[column.name], columns[f"{column.name}_values"] = (
                codes.to_list(),
                values.to_list(),
            )
        else:
            columns[column.name] = column.to_list()
    return columns


def _rounds(edges: pl.DataFrame) -> Iterator[list[pl.DataFrame]]:
    head, tail = (pl.col(end).hash() % 4 for end in ("head", "tail"))
    for number, lanes in enumerate(_ROUNDS):
        in_turn = (head != tail) | pl.lit(number == 0)
        yield [edges.filter(head.is_in(groups), tail.is_in(groups), in_turn) for groups in lanes]
