"""The part of the graph that a text is about."""

# Annotations stay text, so that inspect.signature works on methods whose types are imported late.
from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from kgengine.errors import needs_extra
from kgengine.graph.adjacency import Edge
from kgengine.graph.arrays import Numbers, take
from kgengine.graph.network import Network
from kgengine.matching.mentions import Passage
from kgengine.paths import relevance
from kgengine.paths.search import Search
from kgengine.paths.wording import Path, distinct_paths

if TYPE_CHECKING:
    from kgengine.api import StrPath

# Paths are sought between mentions that are at most this many mentions apart.
_NEARBY = 30


@dataclass(frozen=True)
class Mention:
    text: str
    start: int
    end: int
    """`text` is `start:end` of the whole text."""
    id: str
    label: str
    score: float
    rule: str
    negated: bool
    """Whether the text negates the phrase, as it does "fly" in "penguins cannot fly"."""


@dataclass(frozen=True)
class Node:
    id: str
    label: str
    kind: str


@dataclass(frozen=True)
class Subgraph:
    text: str
    mentions: list[Mention]
    nodes: list[Node]
    edges: list[Edge]
    paths: list[Path]
    """The paths between mentions that fit the text best, if any were asked for."""

    def to_networkx(self) -> Any:
        """A MultiDiGraph whose edges' keys are their relations."""
        with needs_extra("frames"):
            import networkx

        mentioned = {mention.id for mention in self.mentions}
        graph = networkx.MultiDiGraph(text=self.text)
        for node in self.nodes:
            graph.add_node(node.id, **vars(node), mentioned=node.id in mentioned)
        graph.add_edges_from((e.head, e.tail, e.relation, vars(e)) for e in self.edges)
        return graph

    def draw(self, file: StrPath) -> None:
        """Write a picture of the mentions and their best concepts, as .png, .svg or .pdf."""
        from kgengine.paths.drawing import draw

        draw(self, file)


def subgraph_of(
    passage: Passage, search: Search, hops: int, limit: int, paths: int, by_relevance: bool
) -> Subgraph:
    network, graph = search.network, search.network.graph
    found, negated = passage.outermost(), passage.negated()
    concepts, edges = search.subgraph([mention.nodes for mention in found], hops, limit)
    best = [mention.hits[0].node for mention in found]
    nodes, edges = _stored(network, concepts, edges, best)
    mentions = [
        Mention(
            passage.text[span],
            span.start,
            span.stop,
            graph.ids[hit.node],
            graph.label(hit.node),
            round(hit.score, 4),
            hit.rule,
            negated[mention.start],
        )
        for mention in found
        for hit, span in [(mention.hits[0], passage.characters(mention.start, mention.stop))]
    ]
    columns = (take(column, nodes) for column in (graph.ids, graph.labels, graph.kinds))
    described = list(map(Node, *columns, strict=True))
    telling = best_paths(passage, search, hops, paths, by_relevance) if paths else []
    return Subgraph(passage.text, mentions, described, graph.edges(edges), telling)


def _stored(
    network: Network, concepts: Numbers, edges: Numbers, mentioned: Sequence[int]
) -> tuple[list[int], Numbers]:
    """The nodes of the concepts that are used, and the edges with the `SameAs` that joins them."""
    graph = network.graph
    ends = np.concatenate([graph.head[edges], graph.tail[edges], np.array(mentioned, np.int64)])
    members = np.unique(ends[network.link[ends] >= 0]).tolist()
    links = np.array(
        sorted({link for node in members for link in network.links_up(node)}), np.int64
    )
    joined = [*graph.head[links].tolist(), *graph.tail[links].tolist()]
    nodes = list(dict.fromkeys([*mentioned, *concepts.tolist(), *joined]))
    return nodes, np.concatenate([edges, links])


def best_paths(
    passage: Passage, search: Search, hops: int, limit: int, by_relevance: bool
) -> list[Path]:
    mentions = passage.outermost()
    pairs = [
        (first.ends, second.ends)
        for at, first in enumerate(mentions)
        for second in mentions[at + 1 : at + _NEARBY]
        if not passage.keywords(first) & passage.keywords(second)
    ]
    count = max(relevance.CANDIDATES, 2 * limit)
    routes = [route for found in search.routes(pairs, hops, limit) for route in found]
    routes = sorted(routes, key=lambda route: -route.score)[:count]
    if by_relevance:
        routes = relevance.by_relevance(routes, passage.text, search.network)
    return distinct_paths(routes, search.network, limit)
