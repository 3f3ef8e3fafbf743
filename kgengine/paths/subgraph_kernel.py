"""The concepts on short paths of facts between a text's mentions, and all edges among them."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from kgengine.graph.arrays import Numbers
from kgengine.graph.network import SENSE, Rows
from kgengine.paths.path_kernel import HUB, places_to_marked

_SEVERAL = -1


@njit(nogil=True, cache=True)
def concepts_between(
    rows: Rows,
    hidden: int,
    seeds: Numbers,
    owners: Numbers,
    named: int,
    hops: int,
    limit: int,
    marks: NDArray[np.int32],
) -> Numbers:
    """The first `named` seeds, then the best of what lies between the seeds, up to `limit` in all.

    `owners` is the mention of each seed. The other seeds and all senses stand for their mention,
    and are kept if they are used. A single mention gets its neighbours. `marks` is all zeros, and
    is left so.
    """
    starts, neighbour, flags = rows.starts, rows.neighbour, rows.flags
    size = len(seeds)
    for seed in seeds:
        for place in range(starts[seed], starts[seed + 1]):
            other = neighbour[place]
            size += 1 + (starts[other + 1] - starts[other] if flags[place] & SENSE else 0)

    # Each concept that is met gets an entry, and its mark is the entry's number plus one.
    met, owner, score = np.empty(size, np.int64), np.empty(size, np.int64), np.empty(size)
    count = named_count = 0
    for at in range(len(seeds)):
        if not marks[seeds[at]]:
            met[count], owner[count], score[count] = seeds[at], owners[at], 1.0
            marks[seeds[at]] = count = count + 1
            named_count += at < named
    seed_count, is_single = count, True
    for entry in range(seed_count):
        is_single &= owner[entry] == owner[0]
        for place in range(starts[met[entry]], starts[met[entry] + 1]):
            if flags[place] & SENSE and not flags[place] & hidden:
                other = marks[neighbour[place]] - 1
                if other < 0:
                    met[count], owner[count] = neighbour[place], owner[entry]
                    score[count] = math.exp(-rows.cost[place])
                    marks[neighbour[place]] = count = count + 1
                elif other >= seed_count and owner[other] != owner[entry]:
                    owner[other] = _SEVERAL
    anchor_count = count

    # An entry is kept if it has a rank, and the highest ranks are kept first.
    rank = np.zeros(size)
    for entry in range(anchor_count):
        for place in range(starts[met[entry]], starts[met[entry] + 1]):
            if flags[place] & (SENSE | hidden):
                continue
            other = marks[neighbour[place]] - 1
            if other < 0:
                other = count
                met[other], owner[other], score[other] = neighbour[place], owner[entry], 0.0
                marks[neighbour[place]] = count = count + 1
            if other >= anchor_count:
                score[other] += score[entry] / (1 + rows.cost[place])
                if owner[other] != owner[entry]:
                    owner[other] = _SEVERAL
            elif owner[other] != owner[entry]:
                rank[entry] = np.inf
    kept_count = named_count
    for entry in range(anchor_count, count):
        if is_single or (hops >= 2 and owner[entry] == _SEVERAL):
            rank[entry] = 1 + score[entry] * (starts[met[entry] + 1] - starts[met[entry]]) ** -HUB
            kept_count += 1
    if hops >= 3 and not is_single and kept_count < limit:
        entries = (met[:count], owner, score, rank)
        _rank_bridges(rows, hidden, entries, anchor_count, limit - kept_count, marks)

    # A sense comes just before the best concept that needs it.
    for entry in range(named_count, anchor_count):
        if owner[entry] == _SEVERAL:
            rank[entry] = np.inf
        for place in range(starts[met[entry]], starts[met[entry] + 1]):
            other = marks[neighbour[place]] - 1
            if other >= anchor_count and not flags[place] & (SENSE | hidden):
                rank[entry] = max(rank[entry], rank[other] * (1 + 1e-9))
    for entry in range(count):
        marks[met[entry]] = 0
    rank[:named_count] = np.inf
    kept = np.flatnonzero(rank[:count])
    kept = kept[np.argsort(-rank[kept], kind="mergesort")]
    return met[kept[: max(limit, named_count)]]


@njit(nogil=True, cache=True)
def _rank_bridges(
    rows: Rows,
    hidden: int,
    entries: tuple[Numbers, Numbers, NDArray[np.float64], NDArray[np.float64]],
    first: int,
    room: int,
    marks: NDArray[np.int32],
) -> None:
    """Rank neighbours of two mentions that a fact joins, below those that are common to both."""
    met, owner, score, rank = entries
    for entry in range(first, len(met)):
        score[entry] *= (rows.starts[met[entry] + 1] - rows.starts[met[entry]]) ** -HUB
    for entry in first + np.argsort(-score[first : len(met)], kind="mergesort"):
        for place in places_to_marked(rows, met[entry], met, marks):
            other = marks[rows.neighbour[place]] - 1
            is_fact = not rows.flags[place] & (SENSE | hidden)
            if is_fact and other >= first and owner[other] != owner[entry]:
                for end in (entry, np.int64(other)):
                    if not rank[end]:
                        rank[end] = 1 / (2 + 1 / (score[entry] * score[other] + 1e-30))
                        room -= 1
        if room <= 0:
            return


@njit(nogil=True, cache=True)
def edges_among(rows: Rows, hidden: int, concepts: Numbers, marks: NDArray[np.int32]) -> Numbers:
    """Every shown edge that joins two of the concepts."""
    starts = rows.starts
    # Each edge is taken at its end with fewer edges, so a hub looks only for greater hubs.
    degrees = starts[concepts + 1] - starts[concepts]
    ordered = concepts[np.argsort(-degrees.astype(np.float64), kind="mergesort")]
    edges = []
    for at, concept in enumerate(ordered):
        for place in places_to_marked(rows, concept, ordered[:at], marks):
            if not rows.flags[place] & hidden:
                edges.append(rows.step[place] >> 1)
        marks[concept] = 1
    for concept in ordered:
        marks[concept] = 0
    return np.array(edges, np.int64)
