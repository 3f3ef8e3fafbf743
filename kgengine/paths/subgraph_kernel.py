"""The concepts on short paths of facts between a text's mentions, and all edges among them."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from kgengine.graph.arrays import Numbers, Reals
from kgengine.graph.network import SENSE, Rows, Shortlists
from kgengine.paths.path_kernel import HUB, places_to_marked

_SEVERAL = -1
_SIEVE, _SHARED = (1 << 16) - 1, 255
_Entries = tuple[NDArray[np.int32], NDArray[np.int32], Reals, Reals]
"""For each concept that is met: itself, its mention, its score, and its rank if it is to be kept.

A concept's mark is the number of its entry plus one.
"""


@njit(nogil=True, cache=True)
def subgraph(
    rows: Rows,
    shortlists: Shortlists,
    hidden: int,
    seeds: Numbers,
    named: int,
    hops: int,
    limit: int,
    marks: NDArray[np.int32],
) -> tuple[Numbers, Numbers]:
    """The first `named` seeds, the best concepts between the seeds, and the edges among them all.

    A row of `seeds` is a concept and its mention. The other seeds and all senses
    stand for their mention, and are kept if they are used. A single mention gets its neighbours.
    `marks` is all zeros, and is left so.
    """
    entries, named_count, anchor_count = _anchors(rows, shortlists, hidden, seeds, named, marks)
    met, owner, score, rank = entries
    starts, neighbour, flags, cost = rows.starts, rows.neighbour, rows.flags, rows.cost
    count, is_single = anchor_count, named == 1
    sieve = _sieve(rows, met[:count], owner, hops < 3 and 1 < named < _SHARED)
    for entry in range(anchor_count):
        mention, reach = owner[entry], score[entry]
        for place in range(starts[met[entry]], starts[met[entry] + 1]):
            if sieve[neighbour[place] & _SIEVE] != _SHARED or flags[place] & (SENSE | hidden):
                continue
            other = marks[neighbour[place]] - 1
            if other < 0:
                met[count], owner[count], score[count] = (
                    neighbour[place],
                    mention,
                    reach / (1 + cost[place]),
                )
                marks[neighbour[place]] = count = count + 1
            elif other >= anchor_count:
                score[other] += reach / (1 + cost[place])
                if owner[other] != mention:
                    owner[other] = _SEVERAL
            elif owner[other] != mention:
                rank[entry] = np.inf

    kept = list(range(anchor_count))
    rank[anchor_count:count] = 0
    for entry in range(anchor_count, count):
        if is_single or (hops >= 2 and owner[entry] == _SEVERAL):
            rank[entry] = 1 + score[entry] * (starts[met[entry] + 1] - starts[met[entry]]) ** -HUB
            kept.append(entry)
    room = limit - named_count - (len(kept) - anchor_count)
    if hops >= 3 and not is_single and room > 0:
        kept += _rank_bridges(
            rows, hidden, (met[:count], owner, score, rank), anchor_count, room, marks
        )

    # A sense comes just before the best concept that needs it.
    for entry in range(named_count, anchor_count):
        best = 0.0
        for place in range(starts[met[entry]], starts[met[entry] + 1]):
            if sieve[neighbour[place] & _SIEVE] == _SHARED and not flags[place] & (SENSE | hidden):
                other = marks[neighbour[place]] - 1
                best = max(best, rank[other] if other >= anchor_count else 0.0)
        rank[entry] = max(rank[entry], best * (1 + 1e-9))
    for entry in range(count):
        marks[met[entry]] = 0
    order = np.array([entry for entry in kept if rank[entry]])
    order = order[np.argsort(-rank[order], kind="mergesort")][: max(limit, named_count)]
    concepts = met[order].astype(np.int64)
    return concepts, _edges_among(shortlists, hidden, concepts, marks)


@njit(nogil=True, cache=True)
def _anchors(
    rows: Rows,
    shortlists: Shortlists,
    hidden: int,
    seeds: Numbers,
    named: int,
    marks: NDArray[np.int32],
) -> tuple[_Entries, int, int]:
    """Entries for the seeds and their senses, with room for their neighbours, and two counts."""
    starts, link_starts, link_places = rows.starts, shortlists.link_starts, shortlists.link_places
    size = 0
    for seed in seeds[:, 0]:
        size += 1 + starts[seed + 1] - starts[seed]
        for at in range(link_starts[seed], link_starts[seed + 1]):
            sense = rows.neighbour[link_places[at]]
            size += starts[sense + 1] - starts[sense]
    met, owner = np.empty(size, np.int32), np.empty(size, np.int32)
    score, rank = np.empty(size), np.empty(size)
    count = named_count = 0
    for at in range(len(seeds)):
        if not marks[seeds[at, 0]]:
            met[count], owner[count], score[count] = seeds[at, 0], seeds[at, 1], 1.0
            rank[count] = np.inf if at < named else 0
            marks[seeds[at, 0]] = count = count + 1
            named_count += at < named
    seed_count = count
    for entry in range(seed_count):
        for at in range(link_starts[met[entry]], link_starts[met[entry] + 1]):
            place = link_places[at]
            other = marks[rows.neighbour[place]] - 1
            if rows.flags[place] & hidden:
                continue
            if other < 0:
                met[count], owner[count] = rows.neighbour[place], owner[entry]
                score[count], rank[count] = math.exp(-rows.cost[place]), 0
                marks[rows.neighbour[place]] = count = count + 1
            elif other >= seed_count and owner[other] != owner[entry]:
                owner[other], rank[other] = _SEVERAL, np.inf
    return (met, owner, score, rank), named_count, count


@njit(nogil=True, cache=True)
def _sieve(
    rows: Rows, anchors: NDArray[np.int32], owner: NDArray[np.int32], is_used: bool
) -> NDArray[np.uint8]:
    """By a concept's low bits, `_SHARED` wherever it may be next to two mentions.

    Most neighbours are not, and this fits in the processor's cache where the marks do not.
    """
    sieve = np.full(_SIEVE + 1, 0 if is_used else _SHARED, np.uint8)
    for entry in range(len(anchors) if is_used else 0):
        mention = _SHARED if owner[entry] == _SEVERAL else owner[entry] + 1
        sieve[anchors[entry] & _SIEVE] = _SHARED
        for other in rows.neighbour[rows.starts[anchors[entry]] : rows.starts[anchors[entry] + 1]]:
            seen = sieve[other & _SIEVE]
            sieve[other & _SIEVE] = _SHARED if (seen != 0) & (seen != mention) else mention
    return sieve


@njit(nogil=True, cache=True)
def _rank_bridges(
    rows: Rows,
    hidden: int,
    entries: _Entries,
    first: int,
    room: int,
    marks: NDArray[np.int32],
) -> list[int]:
    """Rank neighbours of two mentions that a fact joins, below those that are common to both."""
    met, owner, score, rank = entries
    bridges, marked = [0][:0], met.astype(np.int64)
    for entry in range(first, len(met)):
        score[entry] *= (rows.starts[met[entry] + 1] - rows.starts[met[entry]]) ** -HUB
    for entry in first + np.argsort(-score[first : len(met)], kind="mergesort"):
        for place in places_to_marked(rows, np.int64(met[entry]), marked, marks):
            other = marks[rows.neighbour[place]] - 1
            is_fact = not rows.flags[place] & (SENSE | hidden)
            if is_fact and other >= first and owner[other] != owner[entry]:
                for end in (entry, np.int64(other)):
                    if not rank[end]:
                        rank[end] = 1 / (2 + 1 / (score[entry] * score[other] + 1e-30))
                        bridges.append(int(end))
        if len(bridges) >= room:
            break
    return bridges


@njit(nogil=True, cache=True)
def _edges_among(
    shortlists: Shortlists, hidden: int, concepts: Numbers, marks: NDArray[np.int32]
) -> Numbers:
    starts, neighbour = shortlists.upward_starts, shortlists.upward_neighbour
    size, sieve = 0, np.zeros(_SIEVE + 1, np.uint8)
    for concept in concepts:
        marks[concept] = sieve[concept & _SIEVE] = 1
        size += starts[concept + 1] - starts[concept]
    found, count = np.empty(size + 1, np.int64), 0
    for concept in concepts:
        for at in range(starts[concept], starts[concept + 1]):
            # Without a branch, which could not be predicted.
            found[count] = at
            count += sieve[neighbour[at] & _SIEVE]
    shown = 0
    for at in found[:count]:
        found[shown] = shortlists.upward_edge[at]
        shown += marks[neighbour[at]] & (shortlists.upward_flags[at] & hidden == 0)
    for concept in concepts:
        marks[concept] = 0
    return found[:shown].copy()
