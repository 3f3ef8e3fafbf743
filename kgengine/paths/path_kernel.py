"""The cheapest paths of up to three hops, found from both ends.

A path is an optional free `HasSense` step, its hops, and another optional free step. Its cost is
that of its steps, plus `HOP` for each hop, plus a toll at each concept between two hops.
"""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from kgengine.graph.arrays import Numbers, Reals
from kgengine.graph.network import SENSE, Rows

HOP = 0.3
# A concept's toll is this times the logarithm of its degree: a hub says little.
HUB = 0.5
MAX_STEPS = 5

# The columns of a half: a path from one end, of at most a free step and a hop. Steps are given as
# places in `Rows`, or -1. `_END` is a place among the nodes of that end.
_END, _FROM, _LINK, _ANCHOR, _STEP, _AT = range(6)
# A row is searched for a few concepts when it is this many times their number, and else scanned.
_SEARCH_RATIO = 16


@njit(nogil=True, cache=True)
def best_paths(
    rows: Rows,
    hidden: int,
    concepts: Numbers,
    tolls: Reals,
    bounds: Numbers,
    hops: int,
    limit: int,
    marks: NDArray[np.int32],
) -> tuple[Reals, Numbers]:
    """For each row of `bounds`, its paths' costs, and their start, end and steps.

    A row has the start and stop in `concepts` of its sources, then of its targets. `tolls` is what
    it costs to use each. Unused costs are infinite, and unused steps -1. `marks` is all zeros, and
    is left so.
    """
    costs = np.full((len(bounds), limit), np.inf)
    paths = np.full((len(bounds), limit, 2 + MAX_STEPS), -1)
    for query in range(len(bounds)):
        near, near_costs = _halves(
            rows, hidden, concepts, tolls, bounds[query, 0], bounds[query, 1]
        )
        far, far_costs = _halves(rows, hidden, concepts, tolls, bounds[query, 2], bounds[query, 3])
        # The side with fewer halves is the one that takes a second hop.
        is_reversed = len(near) > len(far)
        if is_reversed:
            near, near_costs, far, far_costs = far, far_costs, near, near_costs
        best = (costs[query], paths[query], is_reversed, np.empty((2, MAX_STEPS + 1), np.int64))
        _join(rows, hidden, near, near_costs, far, far_costs, hops, marks, best)
    return costs, paths


@njit(nogil=True, cache=True)
def _halves(
    rows: Rows, hidden: int, concepts: Numbers, tolls: Reals, first: int, stop: int
) -> tuple[Numbers, Reals]:
    starts, neighbour, flags = rows.starts, rows.neighbour, rows.flags
    anchors = [(end, -1, concepts[end]) for end in range(first, stop)]
    for end in range(first, stop):
        for place in range(starts[concepts[end]], starts[concepts[end] + 1]):
            if flags[place] & SENSE and not flags[place] & hidden:
                anchors.append((end, place, np.int64(neighbour[place])))
    size = len(anchors)
    for _, _, anchor in anchors:
        size += starts[anchor + 1] - starts[anchor]
    halves, costs, count = np.empty((size, 6), np.int64), np.empty(size), 0
    for end, link, anchor in anchors:
        cost = tolls[end] + (rows.cost[link] if link >= 0 else 0.0)
        # The place before the row stands for the half that takes no hop.
        for place in range(starts[anchor] - 1, starts[anchor + 1]):
            is_hop = place >= starts[anchor]
            if is_hop and (flags[place] & hidden or (link < 0 and flags[place] & SENSE)):
                continue
            half = halves[count]
            half[_END], half[_FROM], half[_LINK], half[_ANCHOR] = end, concepts[end], link, anchor
            half[_STEP], half[_AT] = (place, np.int64(neighbour[place])) if is_hop else (-1, anchor)
            costs[count] = cost + (rows.cost[place] + HOP if is_hop else 0.0)
            count += 1
    return halves[:count], costs[:count]


@njit(nogil=True, cache=True, inline="always")
def _toll(starts: Numbers, concept: int) -> float:
    return HUB * math.log(starts[concept + 1] - starts[concept])


@njit(nogil=True, cache=True)
def _join(
    rows: Rows,
    hidden: int,
    near: Numbers,
    near_costs: Reals,
    far: Numbers,
    far_costs: Reals,
    hops: int,
    marks: NDArray[np.int32],
    best: tuple[Reals, Numbers, bool, Numbers],
) -> None:
    starts, neighbour, costs = rows.starts, rows.neighbour, best[0]
    # The far halves at a concept form a chain, which starts at its mark. Both count from one.
    earlier, reached, reached_count = np.empty(len(far), np.int32), np.empty(len(far), np.int64), 0
    for b in range(len(far)):
        earlier[b] = marks[far[b, _AT]]
        marks[far[b, _AT]] = b + 1
        if not earlier[b]:
            reached[reached_count] = far[b, _AT]
            reached_count += 1

    for a in range(len(near)):
        b = marks[near[a, _AT]] - 1
        while b >= 0:
            cost = near_costs[a] + far_costs[b]
            if near[a, _STEP] < 0:
                # A lone free step is found from both ends, and so is a lone hop.
                is_new = far[b, _STEP] < 0 and (near[a, _LINK] >= 0 or far[b, _LINK] < 0)
            elif far[b, _STEP] < 0:
                is_new = far[b, _LINK] >= 0 or not rows.flags[near[a, _STEP]] & SENSE
            else:
                is_new = hops >= 2
                cost += _toll(starts, near[a, _AT])
            if is_new and cost < costs[-1]:
                _offer(rows, near[a], -1, far[b], cost, best)
            b = earlier[b] - 1

    # The least that a middle hop and a far half can add. A concept on a path has two edges.
    rest = np.inf
    for b in range(len(far) if hops >= 3 else 0):
        if far[b, _STEP] >= 0:
            rest = min(rest, far_costs[b] + HOP + HUB * math.log(2))
    so_far = np.empty(len(near))
    hopeful = [0][:0]
    for a in range(len(near)):
        if near[a, _STEP] >= 0 and near_costs[a] + rest < costs[-1]:
            so_far[a] = near_costs[a] + _toll(starts, near[a, _AT])
            if so_far[a] + rest < costs[-1]:
                hopeful.append(a)
    order = np.array(hopeful)
    for a in order[np.argsort(so_far[order])]:
        if so_far[a] + rest >= costs[-1]:
            break
        for place in places_to_marked(rows, near[a, _AT], reached[:reached_count], marks):
            if rows.flags[place] & hidden:
                continue
            middle = so_far[a] + rows.cost[place] + HOP + _toll(starts, neighbour[place])
            b = marks[neighbour[place]] - 1
            while b >= 0:
                if far[b, _STEP] >= 0 and middle + far_costs[b] < costs[-1]:
                    _offer(rows, near[a], place, far[b], middle + far_costs[b], best)
                b = earlier[b] - 1

    for concept in reached[:reached_count]:
        marks[concept] = 0


@njit(nogil=True, cache=True)
def places_to_marked(
    rows: Rows, concept: int | np.int64, marked: Numbers, marks: NDArray[np.int32]
) -> list[int]:
    """The places of a concept's steps to `marked`. Around a hub, they are found by bisection."""
    start, stop = rows.starts[concept], rows.starts[concept + 1]
    neighbour = rows.neighbour
    if stop - start <= _SEARCH_RATIO * len(marked):
        return [place for place in range(start, stop) if marks[neighbour[place]]]
    places = []
    for other in marked:
        place = _first_place(neighbour, start, stop, other)
        while place < stop and neighbour[place] == other:
            places.append(place)
            place += 1
    return places


@njit(nogil=True, cache=True, inline="always")
def _first_place(neighbour: NDArray[np.int32], low: int, high: int, other: int) -> int:
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if neighbour[middle] < other else (low, middle)
    return low


@njit(nogil=True, cache=True)
def _has_a_sense_among(rows: Rows, word: int, concepts: Numbers) -> bool:
    for concept in concepts:
        # A sense has fewer edges than its word, so its row is the one to search.
        stop = rows.starts[concept + 1]
        place = _first_place(rows.neighbour, rows.starts[concept], stop, word)
        while place < stop and rows.neighbour[place] == word:
            if rows.flags[place] & SENSE and not rows.step[place] & 1:
                return True
            place += 1
    return False


@njit(nogil=True, cache=True)
def _offer(
    rows: Rows,
    near: Numbers,
    middle: int,
    far: Numbers,
    cost: float,
    best: tuple[Reals, Numbers, bool, Numbers],
) -> None:
    """Put a path among the best, unless it visits a concept twice or a word between its senses."""
    costs, paths, is_reversed, scratch = best
    visited, steps, count = scratch[0], scratch[1], 0
    visited[0] = near[_FROM]
    places = (near[_LINK], near[_STEP], np.int64(middle), far[_STEP], far[_LINK])
    concepts = (near[_ANCHOR], near[_AT], far[_AT], far[_ANCHOR], far[_FROM])
    for at in range(MAX_STEPS):
        if places[at] >= 0:
            # The far half is walked backwards.
            step = rows.step[places[at]] ^ (at >= 3)
            for earlier in range(count + 1):
                if visited[earlier] == concepts[at]:
                    return
            steps[count], visited[count + 1] = step, concepts[at]
            count += 1
    for at in range(1, count):
        word, before, after = visited[at], visited[:at], visited[at + 1 : count + 1]
        if _has_a_sense_among(rows, word, before) and _has_a_sense_among(rows, word, after):
            return

    rank = len(costs) - 1
    while rank and costs[rank - 1] > cost:
        costs[rank] = costs[rank - 1]
        for column in range(2 + MAX_STEPS):
            paths[rank, column] = paths[rank - 1, column]
        rank -= 1
    costs[rank], path = cost, paths[rank]
    path[0], path[1] = (far[_END], near[_END]) if is_reversed else (near[_END], far[_END])
    for at in range(MAX_STEPS):
        path[2 + at] = (
            -1 if at >= count else steps[count - 1 - at] ^ 1 if is_reversed else steps[at]
        )
