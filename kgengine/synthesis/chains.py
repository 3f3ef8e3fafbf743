"""Facts that follow from two or three others, by the rules that `prove` trusts."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from kgengine.graph.adjacency import Adjacency
from kgengine.graph.arrays import Flags, Numbers
from kgengine.relations import KINDS as KIND_RELATIONS
from kgengine.synthesis.context import Context
from kgengine.synthesis.recipe import KINDS, THREE_HOP, TWO_HOP

_KIND_OF = {2: TWO_HOP, 3: THREE_HOP}
_OF_A_HEAD = 2
_FEWEST, _WITHOUT_N = 200, 10_000
# Some are lost to wording and distractors.
_SURPLUS, _HEADS_FOR_EACH = 3, 2


class Chain(NamedTuple):
    kind: str
    head: int
    relation: int
    tail: int
    edges: list[int]


def chains(facts: pl.DataFrame, context: Context) -> list[Chain]:
    """Among these facts, or if they form none, those that end in one of them."""
    graph, kinds = context.graph, [kind for kind in _KIND_OF.values() if kind in context.kinds]
    if not kinds:
        return []
    share = sum(KINDS[kind] for kind in kinds) / sum(KINDS[kind] for kind in context.kinds)
    wanted = (
        max(_FEWEST, round(_SURPLUS * share * context.recipe.n)) if context.recipe.n else _WITHOUT_N
    )
    is_given = np.zeros(len(graph.head), bool)
    is_given[facts["edge"]] = True
    composes = np.array([r.transitive or r.name in KIND_RELATIONS for r in graph.relations], bool)
    onward = np.flatnonzero(composes[graph.relation])
    found = _search(onward[is_given[onward]], is_given, is_given, wanted, context)
    if found or context.is_whole_graph:
        return found
    for _ in range(2):
        # Each round reaches one level further below the facts' heads.
        below = np.isin(context.meaning(graph.tail[onward]), context.meaning(facts["head"]))
        facts = pl.DataFrame({"head": np.append(facts["head"], graph.head[onward[below]])})
    return _search(onward[below], np.ones_like(is_given), is_given, wanted, context)


def _search(
    first_edges: Numbers, may_lead: Flags, may_end: Flags, wanted: int, context: Context
) -> list[Chain]:
    graph, found = context.graph, list[Chain]()
    first_edges = context.random.permutation(first_edges)[: 10 * _HEADS_FOR_EACH * wanted]
    heads = graph.head[first_edges]
    fits = context.phrases.of(heads, graph.relation[first_edges], False)["fits"].to_numpy()
    starts = dict.fromkeys(heads[fits | graph.is_own[first_edges]].tolist())
    for head in list(starts)[: _HEADS_FOR_EACH * wanted]:
        sound = list(_chains_from(head, may_lead, may_end, context))
        for kind in _KIND_OF.values():
            of_kind = [chain for chain in sound if chain.kind == kind]
            found += (of_kind[at] for at in context.random.permutation(len(of_kind))[:_OF_A_HEAD])
        if len(found) >= wanted:
            break
    return found


def _chains_from(head: int, may_lead: Flags, may_end: Flags, context: Context) -> Iterator[Chain]:
    graph, network, meaning = context.graph, context.engine.network, context.meanings
    own = meaning.of_node[head]
    stated = set(meaning.tie[meaning.tie_starts[own] : meaning.tie_starts[own + 1]].tolist())
    codes = graph.codes
    for claim in context.engine.reasoner.inferred([head], None):
        route = claim.route
        facts = [s >> 1 for s in route.steps if not graph.is_link[graph.relation[s >> 1]]]
        kind, tail = _KIND_OF.get(len(facts)), int(meaning.of_node[route.end])
        # What one fact says takes no chain.
        if kind not in context.kinds or tail in stated or claim.relation.name not in codes:
            continue
        # An arch is part of a bridge, and a bridge of a nose: a mere word cannot carry a chain.
        if claim.is_chain and not all(_is_definite(edge, graph) for edge in facts[1:]):
            continue
        if may_end[facts[-1]] and may_lead[facts].all():
            stated.add(tail)
            yield Chain(kind, head, codes[claim.relation.name], route.end, network.edges_of(route))


def _is_definite(edge: int, graph: Adjacency) -> bool:
    return bool(graph.is_own[edge]) or graph.kinds[int(graph.head[edge])] == "sense"
