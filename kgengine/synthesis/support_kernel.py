"""Whether the graph gives any reason to think that a head has a tail."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from kgengine.graph.arrays import Flags, Numbers
from kgengine.synthesis.meanings import Meanings

WIDER_LEVELS = 2
# A row is searched for a few meanings when it is this many times their number, and else scanned.
_SEARCH_RATIO = 8


@njit(nogil=True, cache=True)
def supported(
    m: Meanings,
    concept: NDArray[np.int32],
    rung_starts: Numbers,
    above: Numbers,
    heads: Numbers,
    tails: Numbers,
    relations: NDArray[np.uint64],
) -> Flags:
    """For each two nodes: whether any edge joins them, or one of `relations` their relatives.

    Those of a tail are its synonyms. Those of a head are its synonyms, two levels of what is wider
    than it, and all its trusted kinds. It also counts if the two have a relative in common.
    """
    found = np.zeros(len(heads), np.bool_)
    marks, members = np.zeros(len(m.tie_starts), np.int32), np.empty(len(m.tie_starts), np.int32)
    climbed, ladder = np.zeros(len(concept), np.int32), np.empty(len(concept), np.int64)
    stamp = size = 0
    for at in range(len(heads)):
        head, wanted = heads[at], relations[at]
        if at == 0 or head != heads[at - 1] or wanted != relations[at - 1]:
            stamp += 1
            members[0], marks[m.of_node[head]] = m.of_node[head], stamp
            start, size = 0, 1
            for _ in range(WIDER_LEVELS):
                stop = size
                for each in members[start:stop]:
                    for place in range(m.wider_starts[each], m.wider_starts[each + 1]):
                        if m.wider_relations[place] & wanted and marks[m.wider[place]] != stamp:
                            members[size], marks[m.wider[place]] = m.wider[place], stamp
                            size += 1
                start = stop
            size = _spread(m.same_starts, m.same, members, 0, 1, size, marks, stamp)
            ladder[0], climbed[concept[head]] = concept[head], stamp
            start, stop = 0, 1
            while start < stop:
                start, stop = (
                    stop,
                    _spread(rung_starts, above, ladder, start, stop, stop, climbed, stamp),
                )
            for kind in ladder[:stop]:
                if marks[m.of_node[kind]] != stamp:
                    members[size], marks[m.of_node[kind]] = m.of_node[kind], stamp
                    size += 1
        tail = m.of_node[tails[at]]
        found[at] = _relations_between(m, tail, members[0]) != 0 or _is_tied(
            m, tail, wanted, members, size, marks, stamp
        )
        for place in range(m.same_starts[tail], m.same_starts[tail + 1]):
            if found[at]:
                break
            found[at] = _is_tied(m, m.same[place], wanted, members, size, marks, stamp)
    return found


@njit(nogil=True, cache=True)
def share_a_keyword(m: Meanings, nodes: Numbers, others: Numbers) -> Flags:
    found = np.zeros(len(nodes), np.bool_)
    for at in range(len(nodes)):
        first, second = m.of_node[nodes[at]], m.of_node[others[at]]
        for one in range(m.keyword_starts[first], m.keyword_starts[first + 1]):
            for other in range(m.keyword_starts[second], m.keyword_starts[second + 1]):
                found[at] |= m.keyword[one] == m.keyword[other]
    return found


@njit(nogil=True, cache=True, inline="always")
def _spread(
    starts: Numbers,
    ends: NDArray[np.integer],
    members: NDArray[np.integer],
    start: int,
    stop: int,
    size: int,
    marks: NDArray[np.int32],
    stamp: int,
) -> int:
    """Appends what the members from `start` to `stop` lead to, and gives the new size."""
    for at in range(start, stop):
        for place in range(starts[members[at]], starts[members[at] + 1]):
            if marks[ends[place]] != stamp:
                members[size], marks[ends[place]] = ends[place], stamp
                size += 1
    return size


@njit(nogil=True, cache=True, inline="always")
def _is_tied(
    m: Meanings,
    meaning: int,
    wanted: np.uint64,
    members: NDArray[np.int32],
    size: int,
    marks: NDArray[np.int32],
    stamp: int,
) -> bool:
    start, stop = m.tie_starts[meaning], m.tie_starts[meaning + 1]
    is_tied = marks[meaning] == stamp
    if stop - start <= _SEARCH_RATIO * size:
        for place in range(start, stop):
            if m.tie_relations[place] & wanted:
                is_tied |= marks[m.tie[place]] == stamp
    else:
        for at in range(size):
            is_tied |= _relations_between(m, meaning, members[at]) & wanted != 0
    return bool(is_tied)


@njit(nogil=True, cache=True, inline="always")
def _relations_between(m: Meanings, meaning: int, other: int) -> np.uint64:
    start, stop = m.tie_starts[meaning], m.tie_starts[meaning + 1]
    place = start + np.searchsorted(m.tie[start:stop], other)
    return np.uint64(m.tie_relations[place] if place < stop and m.tie[place] == other else 0)
