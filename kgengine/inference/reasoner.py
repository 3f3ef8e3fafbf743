"""What holds of a thing: its own facts, those of its kinds, and chains. The more specific wins."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kgengine import relations
from kgengine.graph.arrays import Flags, Numbers
from kgengine.graph.network import Route
from kgengine.inference.claims import Claim, conflict, meaning_of, topic
from kgengine.inference.taxonomy import MAX_LEVELS, Kinds, Taxonomy
from kgengine.relations import HAS_SENSE, IS_A, KINDS, Relation

# People say "animals can fly" and mean that some can. So the broader a kind is, by its subkinds or
# by its facts, the more weight a fact needs to be inherited from it.
_BREADTHS = (15, 150, 1500)
_BROAD = 2
_LEAST_WEIGHTS = np.array([[0.45, 0.8, 0.85, np.inf], [0.85, 0.89, np.inf, np.inf]])
"""By whether the relation is incidental, then by breadth."""
# A kind that only one person stated is a guess, from which nothing is inherited.
_LEAST_STRENGTH = 0.7
_LONGEST_CHAIN = 3
# Water is found in so many places that nothing follows for a fish.
_BRANCHES = 2
_PER_LEVEL, _OTHER_SENSE = 0.95, 0.7


class Reasoner:
    def __init__(self, taxonomy: Taxonomy) -> None:
        self.taxonomy, self.network = taxonomy, taxonomy.network
        self.graph = self.network.graph
        self._inverses = {r.inverse: r for r in relations.known_relations().values() if r.inverse}

        def table(
            rule: Callable[[Relation], tuple[object, object]], kind: type = bool
        ) -> NDArray[Any]:
            """By relation, then by whether a step runs from head to tail."""
            return np.array(list(map(rule, self.graph.relations)), kind).reshape(-1, 2)

        self._topics = table(lambda r: (topic(self._inverses.get(r.name, r)), topic(r)), object)
        self._is_claim = table(lambda r: (r.symmetric or r.name in self._inverses, True))
        self._is_claim &= ~self.graph.is_link[:, None]
        self._is_inherited = table(lambda r: (False, r.inherited))
        self._is_transitive = table(lambda r: (False, r.transitive and r.name not in KINDS))
        self._is_incidental = np.array([r.incidental for r in self.graph.relations], int)

    def names(self, nodes: Sequence[int]) -> dict[int, Route]:
        """The concepts that stand for some nodes: their own, their senses, and their synonyms."""
        network, graph = self.network, self.graph
        concepts = network.concept[list(nodes)]
        kinds = self.taxonomy.kinds_of(concepts, levels=0)
        found: dict[int, Route] = {}
        for row, concept in enumerate(kinds.concept.tolist()):
            start = nodes[kinds.origin[row]]
            found.setdefault(concept, self._route(start, kinds.steps_to(row), 1))
        origins, steps, senses = network.steps(concepts)
        for at in np.flatnonzero(graph.of_relation(steps >> 1, HAS_SENSE) & (steps & 1 == 1)):
            # The main sense is there already.
            score = _OTHER_SENSE * float(graph.weight[steps[at] >> 1])
            found.setdefault(
                int(senses[at]), self._route(nodes[origins[at]], (int(steps[at]),), score)
            )
        return found

    def stated(self, nodes: Sequence[int]) -> list[Route]:
        """Every fact at the concepts that stand for some nodes, at either of its ends."""
        names = self.names(nodes)
        origins, steps, _ = self.network.steps(np.array(list(names), np.int64))
        is_fact = ~self.graph.is_link[self.graph.relation[steps >> 1]]
        ways = list(names.values())
        return [
            self._extended(ways[origin], step)
            for origin, step in zip(origins[is_fact].tolist(), steps[is_fact].tolist(), strict=True)
        ]

    def claims(self, nodes: Sequence[int], relation: Relation | None = None) -> list[Claim]:
        """All that holds of some nodes, the most specific first. What is overruled is left out.

        With `relation`, only the claims of that relation and of its negation.
        """
        wanted = {topic(relation)} if relation else {*self._topics.flat}
        own = sorted(self._own_claims(nodes, wanted), key=lambda claim: -claim.route.score)
        return own + self._inferred(nodes, wanted, None)

    def inferred(self, nodes: Sequence[int], ends: Collection[int] | None) -> list[Claim]:
        """The claims that no single fact states, and that lead to one of `ends`, or anywhere."""
        wanted = None if ends is None else np.array(list(ends), np.int64)
        return self._inferred(nodes, {*self._topics.flat}, wanted)

    def _inferred(
        self, nodes: Sequence[int], topics: set[str], ends: Numbers | None
    ) -> list[Claim]:
        kinds = self.taxonomy.kinds_of(self.network.concept[list(nodes)])
        inherited, doubtful = self._of_kinds(nodes, kinds, topics, ends)
        own = self._own_claims(nodes, {topic(c.relation) for c in inherited}) if inherited else ()
        by_start = defaultdict(list)
        for claim in (*own, *inherited, *doubtful):
            by_start[topic(claim.relation), claim.is_denial, claim.words[:1]].append(claim)
        found = [
            claim
            for claim in inherited
            if not any(
                conflict(claim, rival) and not self._is_below(claim, rival)
                for rival in by_start[topic(claim.relation), not claim.is_denial, claim.words[:1]]
            )
        ]
        found += self._chains(nodes, kinds, topics, ends)
        if topic(relations.relation(IS_A)) in topics:
            found += self._kinds_as_claims(nodes, kinds, ends)
        return sorted(found, key=lambda claim: (claim.level, claim.is_chain, -claim.route.score))

    def _own_claims(self, nodes: Sequence[int], topics: set[str]) -> Iterator[Claim]:
        names = self.names(nodes)
        holders = list(names)
        origins, steps, _ = self.network.steps(np.array(holders, np.int64))
        usable = self._is_about(steps, topics, self._is_claim)
        for origin, step in zip(origins[usable].tolist(), steps[usable].tolist(), strict=True):
            yield self._claim(names[holders[origin]], step, holders[origin], 0)

    def _of_kinds(
        self, nodes: Sequence[int], kinds: Kinds, topics: set[str], ends: Numbers | None
    ) -> tuple[list[Claim], list[Claim]]:
        """The facts that are inherited, and the others that may be specific enough to overrule."""
        rows = _distinct_rows(kinds, kinds.level > 0)
        origins, steps, reached = self.network.steps(kinds.concept[rows])
        usable = self._is_inherited[self.graph.relation[steps >> 1], steps & 1]
        rows, steps, reached = rows[origins[usable]], steps[usable], reached[usable]
        general = self._is_general(kinds, rows, steps)
        trusted = (
            general & self._is_about(steps, topics, self._is_inherited) & _among(reached, ends)
        )
        if not trusted.any():
            return [], []
        contested = {*self._topics[self.graph.relation[steps[trusted] >> 1], 1]}
        relevant = self._is_about(steps, contested, self._is_inherited)
        relevant &= general | (kinds.level[rows] <= kinds.level[rows[trusted]].max())
        ways = {row: self._climb(nodes, kinds, row) for row in set(rows[relevant].tolist())}
        inherited, doubtful = (
            [
                self._claim(ways[row], step, int(kinds.concept[row]), int(kinds.level[row]))
                for row, step in zip(rows[chosen].tolist(), steps[chosen].tolist(), strict=True)
            ]
            for chosen in (trusted, relevant & ~trusted)
        )
        return inherited, doubtful

    def _is_about(self, steps: Numbers, topics: set[str], allowed: Flags) -> Flags:
        wanted = np.array([each in topics for each in self._topics.flat], bool).reshape(-1, 2)
        return np.asarray((wanted & allowed)[self.graph.relation[steps >> 1], steps & 1])

    def _is_general(self, kinds: Kinds, rows: Numbers, steps: Numbers) -> Flags:
        """Whether each step, from the kind in its row, can be trusted of that kind's subkinds."""
        edges, levels = steps >> 1, kinds.level[rows]
        codes = self.graph.relation[edges]
        sizes = np.maximum(self.taxonomy.breadth[kinds.concept[rows]], np.bincount(rows)[rows])
        breadths = np.searchsorted(_BREADTHS, sizes)
        general = self.graph.weight[edges] >= _LEAST_WEIGHTS[self._is_incidental[codes], breadths]
        general &= kinds.strength[rows] >= _LEAST_STRENGTH
        # Of broad kinds, only the nearest speaks on a relation: a musician is an artist, but what
        # artists can do is said of painters.
        broad, nearest = general & (breadths >= _BROAD), np.full(len(self._topics), MAX_LEVELS)
        np.minimum.at(nearest, codes[broad], levels[broad])
        return np.asarray(general & ~(broad & (levels > nearest[codes])) | self.graph.is_own[edges])

    def _kinds_as_claims(
        self, nodes: Sequence[int], kinds: Kinds, ends: Numbers | None
    ) -> Iterator[Claim]:
        wanted = kinds.climbs & (kinds.level > 1) & _among(kinds.concept, ends)
        for row in np.flatnonzero(wanted).tolist():
            route, below = self._climb(nodes, kinds, row), kinds.previous[row]
            words = meaning_of(self.graph.label(route.end))[1]
            holder, level = int(kinds.concept[below]), int(kinds.level[below])
            yield Claim(route, relations.relation(IS_A), False, words, holder, level)

    def _chains(
        self, nodes: Sequence[int], kinds: Kinds, topics: set[str], ends: Numbers | None
    ) -> Iterator[Claim]:
        """A finger is part of a hand, and a hand is part of an arm."""
        graph, rows = self.graph, _distinct_rows(kinds, kinds.level == 0)
        origins, steps, reached = self.network.steps(kinds.concept[rows])
        first = self._is_about(steps, topics, self._is_transitive)
        rows, chains, last = rows[origins[first]], steps[first, None], reached[first]
        seen = np.concatenate([kinds.concept[kinds.level == 0], last])
        while len(last) and chains.shape[1] < _LONGEST_CHAIN:
            origins, steps, reached = self.network.steps(last)
            codes = graph.relation[chains[origins, 0] >> 1]
            onward = (steps & 1 == 1) & (graph.relation[steps >> 1] == codes)
            branches = np.bincount(origins[onward], minlength=len(last))[origins]
            onward &= ((branches <= _BRANCHES) | graph.is_own[steps >> 1]) & ~np.isin(reached, seen)
            kept = np.flatnonzero(onward)[np.unique(reached[onward], return_index=True)[1]]
            chains = np.column_stack([chains[origins[kept]], steps[kept]])
            rows, last = rows[origins[kept]], reached[kept]
            seen = np.concatenate([seen, last])
            for at in np.flatnonzero(_among(last, ends)):
                *before, step = chains[at].tolist()
                way = reduce(self._extended, before, self._climb(nodes, kinds, rows[at]))
                yield self._claim(way, step, int(kinds.concept[rows[at]]), 0)._replace(
                    is_chain=True
                )

    def _is_below(self, claim: Claim, rival: Claim) -> bool:
        """Whether a claim is about a narrower kind than its rival, or the same and stronger."""
        if not rival.level:
            return False
        kinds = self.taxonomy.kinds_of(np.array([claim.holder, rival.holder]))
        is_under, is_over = (
            bool(((kinds.origin == origin) & (kinds.concept == other)).any())
            for origin, other in enumerate((rival.holder, claim.holder))
        )
        return is_under and (not is_over or claim.route.score > rival.route.score)

    def _claim(self, way: Route, step: int, holder: int, level: int) -> Claim:
        route, relation = self._extended(way, step), self.graph.relation_of(step >> 1)
        if not step & 1:
            relation = self._inverses.get(relation.name, relation)
        is_negated, words = meaning_of(self.graph.label(route.end))
        return Claim(route, relation, relation.negative != is_negated, words, holder, level)

    def _climb(self, nodes: Sequence[int], kinds: Kinds, row: int) -> Route:
        score = float(kinds.strength[row] * _PER_LEVEL ** kinds.level[row])
        return self._route(nodes[kinds.origin[row]], kinds.steps_to(row), score)

    def _route(self, start: int, steps: tuple[int, ...], score: float) -> Route:
        return Route(start, steps, self.network.ends(steps[-1])[1] if steps else start, score)

    def _extended(self, way: Route, step: int) -> Route:
        score = way.score * float(self.graph.weight[step >> 1])
        return self._route(way.start, (*way.steps, step), score)


def _distinct_rows(kinds: Kinds, chosen: Flags) -> Numbers:
    rows = np.flatnonzero(chosen)
    return np.asarray(rows[np.sort(np.unique(kinds.concept[rows], return_index=True)[1])])


def _among(concepts: Numbers, ends: Numbers | None) -> Flags:
    return np.ones(len(concepts), bool) if ends is None else np.isin(concepts, ends, kind="sort")
