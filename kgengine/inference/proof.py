"""Whether the graph supports a claim, contradicts it, or does not say."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from kgengine import relations
from kgengine.graph.network import Route
from kgengine.inference.claims import Claim, meaning_of, rules_out, topic
from kgengine.inference.reasoner import Reasoner
from kgengine.paths.wording import Path, distinct_paths
from kgengine.relations import IS_A, KINDS, Relation

SUPPORTED, CONTRADICTED, UNKNOWN = "supported", "contradicted", "unknown"
_PATHS_SHOWN = 5
_LEAST_EXCLUDING = 0.24


@dataclass(frozen=True)
class Proof:
    verdict: str
    """supported, contradicted or unknown."""
    evidence: list[Path]
    """The chains that decide it, most specific first. One that speaks against it scores below 0."""


def prove(
    reasoner: Reasoner, heads: Sequence[int], relation: Relation, tail: str, tails: Sequence[int]
) -> Proof:
    """`tails` are the nodes that the phrase `tail` names. Its words can be enough without any."""
    is_negated, words = meaning_of(tail)
    sign = -1 if relation.negative != is_negated else 1
    names = reasoner.names(tails)
    claims = reasoner.claims(heads, relation)
    bearing = []
    for claim in claims:
        name = names.get(reasoner.network.concept[claim.route.end])
        if name or claim.words == words or (claim.is_denial and rules_out(claim.words, words)):
            route = claim.route.then(name.reversed()) if name else claim.route
            bearing.append((claim, _signed(route, -sign if claim.is_denial else sign)))

    against = []
    if not is_negated and topic(relation) == topic(relations.relation(IS_A)):
        is_own = any(reasoner.graph.is_own[r.steps[-1] >> 1] for _, r in bearing)
        against = [] if is_own else _backwards(reasoner, heads, tails)
    if not is_negated and not against and not bearing:
        against = sorted(
            _excluding(reasoner, heads, claims, relation, names), key=lambda r: -r.score
        )
    if against or not bearing:
        routes = [*(_signed(route, -sign) for route in against), *(route for _, route in bearing)]
        return _proof(reasoner, routes, -sign * len(against))

    # Of facts that are as specific as each other, the strongest decides.
    first = bearing[0][0]
    scores = [r.score for c, r in bearing if (c.level, c.is_chain) == (first.level, first.is_chain)]
    return _proof(reasoner, [route for _, route in bearing], max(0, *scores) + min(0, *scores))


def _signed(route: Route, sign: int) -> Route:
    return route._replace(score=sign * route.score)


def _backwards(reasoner: Reasoner, heads: Sequence[int], tails: Sequence[int]) -> list[Route]:
    """An eagle is a bird, so a bird is no eagle, whoever says so."""
    concept = reasoner.network.concept
    if not heads or not tails:
        return []
    kinds = reasoner.taxonomy.kinds_of(concept[[heads[0], tails[0]]])
    head_as_kind, tail_as_kind = (
        np.flatnonzero((kinds.origin == origin) & (kinds.concept == concept[nodes[0]]))
        for origin, nodes in ((1, heads), (0, tails))
    )
    if len(tail_as_kind) or not len(head_as_kind) or not kinds.level[head_as_kind[0]]:
        return []
    row = head_as_kind[0]
    return [Route(tails[0], kinds.steps_to(row), heads[0], float(kinds.strength[row]))]


def _proof(reasoner: Reasoner, routes: list[Route], balance: float) -> Proof:
    verdict = SUPPORTED if balance > 0 else CONTRADICTED if balance < 0 else UNKNOWN
    routes = sorted(routes, key=lambda route: route.score * balance < 0)
    return Proof(verdict, distinct_paths(routes, reasoner.network, _PATHS_SHOWN))


def _excluding(
    reasoner: Reasoner,
    heads: Sequence[int],
    claims: list[Claim],
    relation: Relation,
    names: dict[int, Route],
) -> Iterator[Route]:
    """Ice is cold, and cold is the opposite of hot."""
    network, graph = reasoner.network, reasoner.graph
    affirmed = (
        relations.relation(relation.opposite or relation.name) if relation.negative else relation
    )
    is_kind = affirmed.name in KINDS
    excluded_by = relations.relation(IS_A).excluded_by if is_kind else affirmed.excluded_by
    # Only what is said of the tail's main sense excludes it.
    main = {concept: route for concept, route in names.items() if route.score == 1}
    origins, steps, others = network.steps(np.array(list(main), np.int64))
    opposed = np.flatnonzero(graph.of_relation(steps >> 1, *excluded_by))
    held = [claim.route for claim in claims if not claim.is_denial] if len(opposed) else []
    if is_kind:
        held = [route for route in reasoner.names(heads).values() if route.score == 1] + held
    ways = list(main.values())
    for route in held:
        for at in opposed[others[opposed] == network.concept[route.end]].tolist():
            weight = float(graph.weight[steps[at] >> 1])
            name = ways[origins[at]]
            if route.score * weight >= _LEAST_EXCLUDING:
                onward = Route(name.start, (*name.steps, int(steps[at])), route.end, weight)
                yield route.then(onward.reversed())
