"""Whether the graph gives any reason to think that a head has a tail."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from kgengine.graph.arrays import Flags, Numbers
from kgengine.synthesis.meanings import Meanings

# A mark of 1 is for what any edge joins to the tail itself. That counts only for the head itself.
_RELATED = 2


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
    marks, marked = np.zeros(len(m.tie_starts), np.uint8), np.empty(len(m.tie_starts), np.int32)
    climbed, ladder = np.zeros(len(concept), np.bool_), np.empty(len(concept), np.int64)
    size = 0
    # One function, since numba counts references to each array that another is passed.
    for at in range(len(heads)):
        tail, wanted = m.of_node[tails[at]], relations[at]
        if at == 0 or tail != m.of_node[tails[at - 1]] or wanted != relations[at - 1]:
            for each in range(size):
                marks[marked[each]] = 0
            size, first = 0, m.same_starts[tail]
            for synonym in range(first - 1, m.same_starts[tail + 1]):
                name = tail if synonym < first else m.same[synonym]
                marked[size] = name
                size += marks[name] == 0
                marks[name] |= _RELATED
                for place in range(m.tie_starts[name], m.tie_starts[name + 1]):
                    mark = _RELATED if m.tie_relations[place] & wanted else int(name == tail)
                    if mark:
                        marked[size] = m.tie[place]
                        size += marks[m.tie[place]] == 0
                        marks[m.tie[place]] |= mark

        head = m.of_node[heads[at]]
        met = _RELATED if marks[head] else 0
        for place in range(m.same_starts[head], m.same_starts[head + 1]):
            met |= marks[m.same[place]]
        for place in range(m.wider_starts[head], m.wider_starts[head + 1]):
            if m.wider_relations[place] & wanted and not met & _RELATED:
                wider = m.wider[place]
                met |= marks[wider]
                for further in range(m.wider_starts[wider], m.wider_starts[wider + 1]):
                    if m.wider_relations[further] & wanted:
                        met |= marks[m.wider[further]]
        ladder[0], climbed[concept[heads[at]]] = concept[heads[at]], True
        rung, height = 0, 1
        while rung < height and not met & _RELATED:
            kind = ladder[rung]
            met |= marks[m.of_node[kind]]
            rung += 1
            for place in range(rung_starts[kind], rung_starts[kind + 1]):
                if not climbed[above[place]]:
                    ladder[height], climbed[above[place]] = above[place], True
                    height += 1
        for rung in range(height):
            climbed[ladder[rung]] = False
        found[at] = met & _RELATED != 0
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
