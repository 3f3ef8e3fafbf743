"""A Neo4j server's `Concept` nodes and the edges between them, with the edits made there.

A row is one edge. One that has no `sources` was added on the server, and is credited to neo4j.
"""

from collections.abc import Iterator
from typing import Any

import polars as pl
import pyarrow

from kgloaders import words
from kgloaders.bolt import Server
from kgloaders.catalog import SOURCES
from kgloaders.errors import LoadError
from kgloaders.output import Output, as_copied
from kgloaders.progress import progress_bar
from kgloaders.streams import chunks
from neo4j import READ_ACCESS, Transaction

_TEXT, _TEXTS = pl.String(), pl.List(pl.String)
_NODE = {
    **dict.fromkeys(("id", "label", "kind", "lang", "pos", "gloss", "source"), _TEXT),
    "aliases": _TEXTS,
}
_EDGE = {
    "weight": pl.Float64(),
    "offensive": pl.Boolean(),
    **dict.fromkeys(("sentence", "method"), _TEXT),
    **dict.fromkeys(("sources", "predicates"), _TEXTS),
}
_ENDS = dict.fromkeys(("head", "head_label", "relation", "tail", "tail_label"), _TEXT)


def load(server: Server, output: Output) -> None:
    settings: dict[str, Any] = {"default_access_mode": READ_ACCESS, "fetch_size": 20_000}
    with (
        server.driver() as driver,
        server.blamed(),
        driver.session(database=server.database, **settings) as session,
        session.begin_transaction() as transaction,
    ):
        count = 0
        query = f"MATCH (n:Concept) RETURN {_properties('n', _NODE)}"
        for nodes in _frames(transaction, query, _NODE):
            count += nodes.height
            _add_nodes(nodes, output)
        if not count:
            raise LoadError(f"{server.uri} has no Concept nodes. Push a graph to it first.")

        ends = [_properties(end, {"id": _TEXT, "label": _TEXT}) for end in "ab"]
        query = (
            f"MATCH (a:Concept)-[r]->(b:Concept) "
            f"RETURN {ends[0]}, type(r), {ends[1]}, {_properties('r', _EDGE)}"
        )
        total = transaction.run("MATCH (:Concept)-[r]->() RETURN count(r)").value()[0]
        with progress_bar("Reading Neo4j", total) as report:
            for edges in _frames(transaction, query, _ENDS | _EDGE):
                output.read += edges.height
                _add_edges(edges, output)
                report(output.read)


def _properties(variable: str, schema: dict[str, Any]) -> str:
    """Users' edits can give a property any type, so the server converts each."""
    forms = {
        _TEXT: "toStringOrNull({0})",
        _TEXTS: "toStringList([] + {0})",
        pl.Boolean(): "toBooleanOrNull({0})",
        pl.Float64(): "toFloatOrNull({0})",
    }
    return ", ".join(forms[kind].format(f"{variable}.{name}") for name, kind in schema.items())


def _frames(transaction: Transaction, query: str, schema: dict[str, Any]) -> Iterator[pl.DataFrame]:
    for records in chunks(transaction.run(query)):
        # Arrow builds columns of lists many times as fast as polars does.
        columns = zip(*map(tuple.__iter__, records), strict=True)
        table = pyarrow.table(dict(zip(schema, map(pyarrow.array, columns), strict=True)))
        yield pl.DataFrame(table).cast(pl.Schema(schema))


def _node_id(given: str, label: str) -> pl.Expr:
    """A node that was made with only a label is the term for it."""
    own = pl.col(given).str.replace_all(r"\s", "_").replace("", None)
    return pl.coalesce(own, words.term_id(words.label(pl.col(label))))


def _add_nodes(nodes: pl.DataFrame, output: Output) -> None:
    nodes = nodes.with_columns(id=_node_id("id", "label")).drop_nulls("id")
    implied = ("label", "kind", "lang", "pos")
    nodes = nodes.join(words.nodes_of_ids(nodes["id"]), on="id", suffix="_of_id").with_columns(
        words.phrase_label(pl.col("label")).replace("", None)
    )
    output.add_nodes(
        nodes.with_columns(
            *(pl.coalesce(name, f"{name}_of_id") for name in implied),
            # A node made on the server has no links yet, so the build must give it some.
            has_links=pl.col("source").is_not_null(),
        )
    )


def _add_edges(edges: pl.DataFrame, output: Output) -> None:
    edges = edges.with_columns(
        pl.col("weight").fill_nan(None).fill_null(SOURCES["neo4j"].trust).clip(upper_bound=1),
        pl.col("predicates").fill_null(pl.concat_list("relation")),
        head=_node_id("head", "head_label"),
        tail=_node_id("tail", "tail_label"),
    )
    rules = {
        "an end has no id and no label": pl.col("head").is_null() | pl.col("tail").is_null(),
        "weight not above zero": pl.col("weight") <= 0,
    }
    output.add_statements(as_copied(output.sift(edges, rules), "neo4j"))
