"""From a query's rows to the stored facts that they name."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import polars as pl

from kgengine import relations
from kgengine.cypher.result import FACT, Result, elements_in, is_edge
from kgengine.errors import InputError
from kgengine.graph.adjacency import Adjacency

_EXAMPLE = "MATCH (h)-[r:UsedFor]->(t) RETURN h.id AS head, type(r) AS relation, t.id AS tail"


def facts_of(result: Result, graph: Adjacency, dropped: Counter[str]) -> pl.DataFrame:
    """`edge`, `head`, `relation` and `tail` as numbers, once each and in the graph's order."""
    if not result:
        raise InputError("The query returned no rows.")
    named = _named_facts(result)
    complete = named.drop_nulls()
    dropped["row has no edge"] += named.height - complete.height
    codes = graph.codes
    # On a server, a user may have added UsedFor edges as USED_FOR.
    spellings = relations.resolve_names(complete["relation"].unique())
    codes = {given: codes[name] for given, name in spellings.items() if name in codes} | codes
    wanted = complete.with_columns(
        head_node=graph.find(complete["head"]),
        tail_node=graph.find(complete["tail"]),
        code=pl.col("relation").replace_strict(codes, default=-1, return_dtype=pl.Int64),
    )
    edges = np.flatnonzero(np.isin(graph.relation, wanted["code"].unique().to_numpy()))
    ends = {"head_node": graph.head, "tail_node": graph.tail, "code": graph.relation}
    stored = pl.DataFrame(
        {"edge": edges, **{n: v[edges].astype(np.int64) for n, v in ends.items()}}
    )
    # An undirected pattern names an edge from either end. The stored direction is the true one.
    turned = stored.rename({"head_node": "tail_node", "tail_node": "head_node"})
    either_way = pl.concat([stored, turned], how="diagonal").unique(list(ends), keep="first")
    matched = wanted.join(either_way, on=list(ends), how="left", maintain_order="left")
    if (unknown := matched.filter(pl.col("edge").is_null())).height:
        raise InputError(
            f"The row {unknown.select(FACT).row(0)} is not an edge of the graph. "
            f"head and tail must be ids, as in: {_EXAMPLE}"
        )
    facts = stored.join(matched, on="edge", how="semi").sort("edge")
    dropped["duplicate"] += matched.height - facts.height
    return facts.rename({"head_node": "head", "tail_node": "tail", "code": "relation"})


def edge_ids(facts: pl.DataFrame, graph: Adjacency) -> pl.DataFrame:
    """The `relation`, by name, and the `id` of each fact."""
    names = pl.Series([relation.name for relation in graph.relations]).gather(facts["relation"])
    head, tail = (graph.nodes["id"].gather(facts[end]) for end in ("head", "tail"))
    return pl.DataFrame({"relation": names, "id": head + " " + names + " " + tail})


def _named_facts(result: Result) -> pl.DataFrame:
    schema = dict.fromkeys(FACT, pl.String)
    by_name = {name.lower(): at for at, name in enumerate(result.columns)}
    if by_name.keys() >= set(FACT):
        table = result.to_arrow().select([by_name[name] for name in FACT])
        frame = pl.DataFrame(table.rename_columns(list(FACT)))
        if not any(kind.is_nested() for kind in frame.dtypes):
            return frame.cast(pl.String)
    rows: list[Sequence[str | None]] = []
    for row in result.rows:
        edges = list(filter(is_edge, elements_in(row)))
        rows += ([edge.get(name) for name in FACT] for edge in edges or [{}])
    frame = pl.DataFrame(rows, schema=schema, orient="row")
    if frame["head"].is_null().all():
        raise InputError(
            f"The query returns {', '.join(result.columns)}. It must return a path, an edge, "
            f"or the columns head, relation and tail (ids), as in: {_EXAMPLE}"
        )
    return frame
