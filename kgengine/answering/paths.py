"""Paths of one or two facts between the concepts that two texts mention.

Links cost no hop, but only at a path's ends, so no path goes from one sense of a word to another.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from kgengine import relations
from kgengine.graph.adjacency import Adjacency, Edge

_PATHS_KEPT = 40
_WEAKEST_LINK = 0.1


@dataclass(frozen=True)
class Path:
    text: str
    score: float
    edges: list[Edge]


@dataclass(frozen=True)
class Route:
    """A path as numbers. `source` and `target` are positions among the terms of its two sides."""

    source: int
    target: int
    edges: tuple[int, ...]
    facts: tuple[tuple[int, bool], ...]
    """The edges that are not links, each with whether it is walked from head to tail."""
    strength: float
    specificity: float


class Surroundings:
    """The facts at some terms, at their senses, and at what is the same as either."""

    def __init__(self, graph: Adjacency, terms: Sequence[int]) -> None:
        self._graph = graph
        term_nodes = np.array(terms, np.int64)
        origins, links, linked = graph.steps(term_nodes)
        usable = graph.is_link[graph.relation[links]] & (graph.weight[links] >= _WEAKEST_LINK)
        count = len(term_nodes)
        term = np.concatenate([np.arange(count), origins[usable]])
        link = np.concatenate([np.full(count, -1), links[usable]])
        node = np.concatenate([term_nodes, linked[usable]])
        reach = np.concatenate([np.ones(count), graph.weight[links[usable]]])
        self.anchors = pl.DataFrame({"term": term, "link": link, "node": node, "reach": reach})

        at, edges, ends = graph.steps(node)
        is_fact = ~graph.is_link[graph.relation[edges]]
        at, edges, ends = at[is_fact], edges[is_fact], ends[is_fact]
        self.facts = pl.DataFrame(
            {
                "term": term[at],
                "link": link[at],
                "edge": edges,
                "node": ends,
                "outward": graph.tail[edges] == ends,
                "own": graph.is_own[edges],
                "reach": reach[at] * graph.weight[edges],
                "breadth": np.bincount(term[at], minlength=count)[term[at]],
                "degree": graph.degree(ends),
            }
        )

    def routes_to(self, other: "Surroundings", apart: pl.DataFrame) -> list[Route]:
        """The best routes between the pairs of terms (`term`, `term_right`) listed in `apart`."""
        breadths = other.facts.select("term", breadth_right="breadth").unique()
        direct = self.facts.join(other.anchors.join(breadths, on="term"), on="node").with_columns(
            damping=pl.lit(1.0)
        )
        ends = pl.concat([self.anchors["node"], other.anchors["node"]]).implode()
        # The middle of a path is a third concept, and says less the more edges it has.
        indirect = (
            self.facts.join(other.facts, on="node")
            .filter(~pl.col("node").is_in(ends) | (pl.col("own") & pl.col("own_right")))
            .filter(pl.col("edge") != pl.col("edge_right"))
            .with_columns(damping=pl.col("degree") ** -0.5)
        )
        found = (
            pl.concat([direct, indirect], how="diagonal")
            .join(apart, on=["term", "term_right"], how="semi")
            .with_columns(
                strength=pl.col("reach") * pl.col("reach_right"),
                specificity=pl.col("damping")
                * (pl.col("breadth") * pl.col("breadth_right")) ** -0.2,
            )
            .sort(
                pl.col("edge_right").is_not_null(),
                ~(pl.col("own") | pl.col("own_right").fill_null(False)),
                -pl.col("strength") * pl.col("specificity"),
                *("edge", "edge_right", "term", "term_right", "link", "link_right"),
            )
        )
        place = pl.int_range(pl.len()).over(pl.col("edge_right").is_null())
        return [_route(row) for row in found.filter(place < _PATHS_KEPT).to_dicts()]

    def routes_out(self) -> list[Route]:
        """Each fact as a route of its own. `target` is the node at its far end."""
        rows = self.facts.with_columns(
            term_right="node", strength="reach", specificity=pl.col("breadth") ** -0.2
        )
        return [_route(row) for row in rows.to_dicts()]


def _route(row: dict[str, int]) -> Route:
    facts = [(row["edge"], bool(row["outward"]))]
    if row.get("edge_right") is not None:
        facts.append((row["edge_right"], not row["outward_right"]))
    edges = (row["link"], *(edge for edge, _ in facts), row.get("link_right", -1))
    return Route(
        row["term"],
        row["term_right"],
        tuple(edge for edge in edges if edge >= 0),
        tuple(facts),
        row["strength"],
        row["specificity"],
    )


def readable(route: Route, score: float, graph: Adjacency) -> Path:
    sentences = filter(None, (_sentence(edge, graph) for edge in route.edges))
    text = "; ".join(sentences)
    for person in "xyz":
        text = text.replace(f"person{person}", f"Person{person.upper()}")
    return Path(text, round(score, 4), [graph.edge(edge) for edge in route.edges])


def _sentence(edge: int, graph: Adjacency) -> str | None:
    relation = graph.relations[int(graph.relation[edge])]
    head, tail = graph.label(graph.head[edge]), graph.label(graph.tail[edge])
    if relation.name == relations.SAME_AS or (
        relation.name == relations.HAS_SENSE and head == tail
    ):
        return None
    # The template would lose Visual Genome's predicate, or the user's own wording.
    if relation.name == "LocatedNear" or graph.is_own[edge]:
        stated = graph.stated_sentence(edge)
        if stated:
            return stated
    return relation.sentence.format(head=head, tail=tail)
