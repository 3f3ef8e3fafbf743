"""Running the kernels, on all cores."""

import threading
from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from kgengine.graph.arrays import Numbers
from kgengine.graph.network import Network, Route
from kgengine.paths import path_kernel, subgraph_kernel
from kgengine.threads import in_parallel

_CHUNK = 64

type Ends = Mapping[int, float]
"""Nodes at which a path may start or end, each with a factor for the path's score."""


class Search:
    def __init__(self, network: Network) -> None:
        self.network = network
        self._local = threading.local()

    def routes(
        self, pairs: Sequence[tuple[Ends, Ends]], hops: int, limit: int
    ) -> list[list[Route]]:
        """For each pair of sources and targets, the best routes, best first."""
        chunks = [pairs[start : start + _CHUNK] for start in range(0, len(pairs), _CHUNK)]
        return list(chain(*in_parallel(lambda chunk: self._routes(chunk, hops, limit), chunks)))

    def subgraph(
        self, mentions: Sequence[Sequence[int]], hops: int, limit: int
    ) -> tuple[Numbers, Numbers]:
        """The concepts between some mentions, each given as nodes, and the edges among them."""
        network = self.network
        seeds = [(each[0], at) for at, each in enumerate(mentions)]
        seeds += [(node, at) for at, each in enumerate(mentions) for node in each[1:]]
        return subgraph_kernel.subgraph(
            network.rows,
            network.shortlists,
            network.hidden,
            np.array([(network.concept[node], at) for node, at in seeds], np.int64).reshape(-1, 2),
            len(mentions),
            hops,
            limit,
            self._marks(),
        )

    def _routes(
        self, pairs: Sequence[tuple[Ends, Ends]], hops: int, limit: int
    ) -> list[list[Route]]:
        network = self.network
        nodes: list[int] = []
        factors: list[float] = []
        bounds = []
        for ends in chain(*pairs):
            # Nodes of one concept would each give the same paths.
            distinct: dict[int, int] = {}
            for node in sorted(ends, key=lambda node: -ends[node]):
                distinct.setdefault(network.concept[node], node)
            bounds += [len(nodes), len(nodes) + len(distinct)]
            nodes += distinct.values()
            factors += [ends[node] for node in distinct.values()]
        costs, paths = path_kernel.best_paths(
            network.rows,
            network.hidden,
            network.concept[nodes].astype(np.int64),
            -np.log(np.array(factors, np.float64)),
            np.array(bounds).reshape(-1, 4),
            hops,
            limit,
            self._marks(),
        )
        return [
            [
                Route(nodes[start], tuple(step for step in steps if step >= 0), nodes[end], score)
                for score, (start, end, *steps) in zip(
                    scores, found[: len(scores)].tolist(), strict=True
                )
            ]
            for scores, found in zip(
                (np.exp(-c[c < np.inf]).tolist() for c in costs), paths, strict=True
            )
        ]

    def _marks(self) -> NDArray[np.int32]:
        if not hasattr(self._local, "marks"):
            self._local.marks = np.zeros(len(self.network.concept), np.int32)
        marks: NDArray[np.int32] = self._local.marks
        return marks
