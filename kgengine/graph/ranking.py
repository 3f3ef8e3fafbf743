"""Edges in order of weight, so that a page of a hub's strongest costs about as little as any."""

from bisect import bisect_left
from pathlib import Path

import numpy as np

from kgengine.graph.adjacency import Adjacency
from kgengine.graph.arrays import Numbers, mapped_arrays, save_arrays
from kgengine.graph.folder import Snapshot

_LAYOUT = "ranking-1"
_STRIDE = 64


class Ranking:
    def __init__(self, snapshot: Snapshot, graph: Adjacency) -> None:
        arrays = mapped_arrays(snapshot.derived(_LAYOUT, lambda target: _write(graph, target)))
        self._graph, self._ranks = graph, arrays["ranks"]
        self.edges: Numbers = arrays["edges"]
        """All of them, the strongest first."""
        # A search in polars takes longer to start than a whole request does otherwise.
        self._signposts = graph.ids.gather_every(_STRIDE).to_list()

    def place(self, node_id: str) -> int:
        """The number of the first node whose id does not come before this one."""
        ids, block = self._graph.ids, bisect_left(self._signposts, node_id)
        first, last = max(0, block - 1) * _STRIDE, min(len(ids), block * _STRIDE)
        return bisect_left(range(len(ids)), node_id, first, last, key=ids.item)

    def node(self, node_id: str) -> int | None:
        ids, place = self._graph.ids, self.place(node_id)
        return place if place < len(ids) and ids.item(place) == node_id else None

    def at(self, *spans: range) -> Numbers:
        """The edges of these nodes, the strongest first. One between two of them is there once."""
        starts = self._graph.starts
        rows = [self._ranks[starts[span.start] : starts[span.stop]] for span in spans if span]
        if sum(map(len, spans)) == 1:
            return self.edges.take(rows[0])
        return self.edges.take(np.unique(np.concatenate([self._ranks[:0], *rows])))


def _write(graph: Adjacency, folder: Path) -> None:
    edges = np.argsort(-graph.weight, kind="stable")
    rank = np.empty(len(edges), np.int32)
    rank[edges] = np.arange(len(edges))
    keys = np.repeat(np.arange(len(graph.word)) << 32, np.diff(graph.starts))
    keys |= rank[graph.incident]
    keys.sort()
    save_arrays(folder, edges=edges.astype(np.int32), ranks=keys.astype(np.int32))
