"""The graph as paths see it: nodes that `SameAs` joins are one concept, so it costs no hop.

A concept has the number of its best-connected node. A step is an edge with a direction: twice the
edge's number, plus one if it is walked from head to tail.
"""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from kgengine.graph.adjacency import Adjacency
from kgengine.graph.arrays import Numbers, mapped_arrays, row_places, row_starts, save_arrays
from kgengine.graph.folder import Snapshot
from kgengine.relations import HAS_SENSE, SAME_AS

_LAYOUT = "network-1"
# The bits of `Rows.flags`.
SENSE, OFFENSIVE = 1, 2
_VAGUE = 0.5


class Rows(NamedTuple):
    """Each concept's steps, in order of the concept that they lead to."""

    starts: Numbers
    neighbour: NDArray[np.int32]
    step: NDArray[np.int32]
    cost: NDArray[np.float32]
    """Minus the logarithm of the edge's weight, and more if its relation is vague."""
    flags: NDArray[np.uint8]


class Shortlists(NamedTuple):
    """Some of each concept's steps, so that a hub's whole row need not be read."""

    link_starts: Numbers
    link_places: NDArray[np.int32]
    """The places in `Rows` of its `HasSense` steps."""
    upward_starts: Numbers
    upward_neighbour: NDArray[np.int32]
    upward_edge: NDArray[np.int32]
    upward_flags: NDArray[np.uint8]
    """Its steps to better-connected concepts. Each edge is one such step, and a hub has few."""


class Route(NamedTuple):
    """A path as numbers, from one node to another. Its steps leave `SameAs` out."""

    start: int
    steps: tuple[int, ...]
    end: int
    score: float

    def reversed(self) -> Route:
        return Route(self.end, tuple(step ^ 1 for step in self.steps[::-1]), self.start, self.score)

    def then(self, other: Route) -> Route:
        return Route(self.start, self.steps + other.steps, other.end, self.score * other.score)


class Network:
    def __init__(self, snapshot: Snapshot, graph: Adjacency) -> None:
        arrays = mapped_arrays(snapshot.derived(_LAYOUT, lambda target: _write(graph, target)))
        self.graph = graph
        self.rows = Rows(*(arrays[name] for name in Rows._fields))
        self.shortlists = Shortlists(*(arrays[name] for name in Shortlists._fields))
        self.hidden = OFFENSIVE if graph.hides_offensive else 0
        """The flags of the steps that no path may take."""
        self.concept = arrays["concept"]
        self.link = arrays["link"]
        """For each node, the `SameAs` edge that leads towards its concept's own node, or -1."""

    def degree(self, concepts: Numbers) -> Numbers:
        return self.rows.starts[concepts + 1] - self.rows.starts[concepts]

    def steps(self, concepts: Numbers) -> tuple[Numbers, Numbers, Numbers]:
        """Each shown step from these: its concept's place in `concepts`, itself, where it leads."""
        origins, places = row_places(self.rows.starts, concepts)
        shown = self.rows.flags[places] & self.hidden == 0
        steps, ends = (column[places[shown]] for column in (self.rows.step, self.rows.neighbour))
        return origins[shown], steps.astype(np.int64), ends.astype(np.int64)

    def ends(self, step: int) -> tuple[int, int]:
        """The node that a step leaves, and the node that it reaches."""
        head, tail = int(self.graph.head[step >> 1]), int(self.graph.tail[step >> 1])
        return (head, tail) if step & 1 else (tail, head)

    def edges_of(self, route: Route) -> list[int]:
        """The stored edges of a route in order, with the `SameAs` edges between its steps."""
        edges, node = [], route.start
        for step in route.steps:
            leaves, reaches = self.ends(step)
            edges += [*self._links_between(node, leaves), step >> 1]
            node = reaches
        return edges + self._links_between(node, route.end)

    def _links_between(self, node: int, other: int) -> list[int]:
        if node == other:
            return []
        up, down = (list(self.links_up(end)) for end in (node, other))
        while up and down and up[-1] == down[-1]:
            del up[-1], down[-1]
        return up + down[::-1]

    def links_up(self, node: int) -> Iterable[int]:
        """The `SameAs` edges from a node to its concept's own node."""
        while (edge := int(self.link[node])) >= 0:
            yield edge
            node = sum(self.ends(2 * edge)) - node


def _write(graph: Adjacency, folder: Path) -> None:
    every = np.arange(len(graph.head))
    concept, link = _concepts(graph, every[graph.of_relation(every, SAME_AS)])
    edges = every[concept[graph.head] != concept[graph.tail]].astype(np.int32)
    edges = edges[~graph.of_relation(edges, SAME_AS)]
    heads, tails = concept[graph.head[edges]], concept[graph.tail[edges]]
    steps = pl.DataFrame(
        {
            "row": np.concatenate([heads, tails]),
            "neighbour": np.concatenate([tails, heads]),
            "step": np.concatenate([2 * edges + 1, 2 * edges]),
        }
    ).sort("row", "neighbour", "step")
    row, neighbour, step = (column.to_numpy() for column in steps)
    vagueness = np.array([_VAGUE if r.vague else 1 for r in graph.relations], np.float32)
    cost = -np.log((graph.weight * vagueness[graph.relation]).clip(1e-6))
    flags = (SENSE * graph.of_relation(every, HAS_SENSE) + OFFENSIVE * graph.offensive).astype("u1")
    rows = Rows(row_starts(row, len(concept)), neighbour, step, cost[step >> 1], flags[step >> 1])
    save_arrays(
        folder, concept=concept, link=link, **rows._asdict(), **_shortlists(rows, row)._asdict()
    )


def _shortlists(rows: Rows, row: NDArray[np.int32]) -> Shortlists:
    count = len(rows.starts) - 1
    standing = np.diff(rows.starts).argsort(kind="stable").argsort().astype(np.int32)
    links, upward = (
        np.flatnonzero(chosen).astype(np.int32)
        for chosen in (rows.flags & SENSE, standing[row] < standing[rows.neighbour])
    )
    link_starts, upward_starts = (row_starts(row[each], count) for each in (links, upward))
    columns = rows.neighbour[upward], rows.step[upward] >> 1, rows.flags[upward]
    return Shortlists(link_starts, links, upward_starts, *columns)


def _concepts(graph: Adjacency, links: Numbers) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    degree = np.diff(graph.starts)
    concept, link = np.arange(len(degree), dtype=np.int32), np.full(len(degree), -1, np.int32)
    linked = defaultdict(list)
    for edge, head, tail in np.column_stack([links, graph.head[links], graph.tail[links]]).tolist():
        linked[head].append((edge, tail))
        linked[tail].append((edge, head))
    for root in sorted(linked, key=lambda node: (-degree[node], node)):
        reached = [root] if concept[root] == root else []
        for node in reached:
            for edge, other in linked[node]:
                if other != root and link[other] < 0:
                    concept[other], link[other] = root, edge
                    reached.append(other)
    return concept, link
