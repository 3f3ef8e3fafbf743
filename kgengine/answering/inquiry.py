"""How far a route bears on a question: as a mere association, or as its direct answer."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from kgengine import english
from kgengine.graph.adjacency import Adjacency
from kgengine.graph.network import Route
from kgengine.inference.claims import Claim
from kgengine.matching.mentions import Mention, Passage
from kgengine.relations import LINKS, MAX_RELATIONS, Relation
from kgloaders.catalog import OWN_SOURCES

_UNASKED_RELATION = 0.3
_ASK_FOR_TAIL = ("where", "why", "after", "before", "during", "happen", "feel")
_NEEDS = ("need", "require")
_MUTE = frozenset("is are in on at of to by for with from a an the not does do".split())  # noqa: SIM905
_AUXILIARIES = ("is", "are", "was", "were", "do", "does", "did", "can", "would")
_ENDS_IN_OF = ("IsA", "InstanceOf", "PartOf", "MadeOf", "MadeUpOf", "SymbolOf")
_SAY_WHAT_IT_IS = ("IsA", "InstanceOf", "DefinedAs")
# "Why do people go to a bakery?" is a question about bakeries.
_EMPTY = ("go", "visit", "people", "person")
_OTHER_DIRECTION = 0.5
_UNKNOWN_TO_THE_READER = 0.75
# Where a snerk is found does not say where the food that it eats is found.
_IF_A_STEP_IS_SKIPPED = 0.5
# A fact of these kinds says that two things differ, unless that is what was asked.
_CONTRASTS = ("Antonym", "DistinctFrom")
# A word with many facts has some about anything.
_BREADTH = 0.2
# Words that may be in a question beside its subject, and only name the relation.
_WORDS_FOR_A_RELATION = 2

type Chain = list[tuple[Relation, bool]]
"""Relations from the question's end on, each with whether it runs that way from head to tail."""


@dataclass(frozen=True)
class Finding:
    route: Route
    mention: Mention
    """Where the route starts in the question."""
    facts: tuple[int, ...]
    """The route's steps that are not links."""
    association: float
    """How strongly it ties something in the question to something in the option."""
    directness: float
    """From -1 to 1: how fully it answers the very question with this option, or rules it out."""
    is_own: bool


@dataclass(frozen=True)
class Target:
    """Where a route ends in an option."""

    share: float = 1.0
    """Of the option's words."""
    is_negated: bool = False
    breadth: int = 1

    @classmethod
    def of(cls, option: Passage, mention: Mention) -> Target:
        content = option.content or set(range(len(option.words)))
        share = len(content & mention.span) / max(1, len(content))
        return cls(share, _is_negated(option.words, mention.span), mention.degree)


class Inquiry:
    """A question, which judges routes that start at its mentions."""

    def __init__(self, question: Passage, graph: Adjacency) -> None:
        self.question, self._graph = question, graph
        self.lemmas = list(map(english.lemma, question.words))
        self._content = {at for at in question.content if self.lemmas[at] not in _EMPTY}
        self._cues: dict[tuple[str, bool], set[int]] = {}
        self._cues_by_node: dict[int, set[int]] = {}

    def subjects(self) -> list[Mention]:
        """The mentions that one fact could answer the whole question about."""
        return [
            mention
            for mention in self.question.mentions
            if len(self._content - mention.span) <= _WORDS_FOR_A_RELATION or self._is_own(mention)
        ]

    def is_answered_by(self, finding: Finding) -> bool:
        """Whether a finding has the relation that is asked for, and leaves out only modifiers."""
        span, step = finding.mention.span, finding.facts[-1]
        relation, outward = self._graph.relation_of(step >> 1), bool(step & 1)
        cues = self._cue_positions(relation, outward) - span
        if not cues:
            return self._content <= span and outward and relation.name in _SAY_WHAT_IT_IS
        is_modifier = (at < finding.mention.start for at in self._content - span - cues)
        return all(is_modifier) and self._runs_as_asked(finding.mention, relation, outward, cues)

    def topic(self) -> tuple[int, int] | None:
        """The words of the question without its frame, such as "what happens after"."""
        framing = (self._cue_positions(relation, False) for relation in self._graph.relations)
        own = self._content.difference(*framing)
        return (min(own), max(self._content) + 1) if own else None

    def judge(self, route: Route, mention: Mention, target: Target) -> Finding:
        """A route as it lies in the graph. Two facts answer only if the question names both."""
        facts = [(self._graph.relation_of(step >> 1), bool(step & 1)) for step in route.steps]
        chain = [fact for fact in facts if fact[0].name not in LINKS] or facts[:1]
        return self._judge(route, mention, target, chain)

    def judge_claim(self, claim: Claim, route: Route, mention: Mention, target: Target) -> Finding:
        """A claim about the mention, or about the option if `route` is the claim's reversed."""
        finding = self._judge(route, mention, target, [(claim.relation, route == claim.route)])
        return replace(finding, association=0)

    def _judge(self, route: Route, mention: Mention, target: Target, chain: Chain) -> Finding:
        graph, span = self._graph, mention.span
        is_own = any(graph.is_own[step >> 1] for step in route.steps)
        facts = tuple(s for s in route.steps if graph.relation_of(s >> 1).name not in LINKS)
        if not chain:
            return Finding(route, mention, facts, 0, 0, is_own)
        cues = [self._cue_positions(*fact) - span for fact in chain]
        share = len(self._content & span.union(*cues)) / max(1, len(self._content))
        if is_own and self._is_own(mention):
            skips_a_step = self._cues_of_its_facts(mention).difference(span, *cues)
            least = _IF_A_STEP_IS_SKIPPED if skips_a_step else _UNKNOWN_TO_THE_READER
            share = max(share, least * all(cues[-1:]))

        fit = 1.0 if cues[-1] else _UNASKED_RELATION
        if len(chain) > 1:
            fit *= 1.0 if cues[0] and cues[0] != cues[-1] else _UNASKED_RELATION**2
        elif not self._runs_as_asked(mention, *chain[-1], cues[-1]):
            fit *= _OTHER_DIRECTION

        negations = [
            _is_negated(self.question.words, span),
            target.is_negated,
            *(relation.negative for relation, _ in chain),
            chain[-1][0].name in _CONTRASTS and not cues[-1],
        ]
        sign = -1 if sum(negations) % 2 else 1
        strength = math.prod(float(graph.weight[step >> 1]) for step in route.steps)
        directness = sign * strength * fit * share**2 * target.share
        specificity = (mention.degree * target.breadth) ** -_BREADTH
        association = 0 if any(negations) else route.score * specificity * target.share
        return Finding(route, mention, facts, association, directness, is_own)

    def _is_own(self, mention: Mention) -> bool:
        return self._graph.sources[mention.hits[0].node] in OWN_SOURCES

    def _cues_of_its_facts(self, mention: Mention) -> set[int]:
        if (node := mention.hits[0].node) not in self._cues_by_node:
            _, edges, _ = self._graph.steps(np.array([node]))
            relations = (self._graph.relations[at] for at in set(self._graph.relation[edges]))
            cues = (self._cue_positions(relation, True) for relation in relations)
            self._cues_by_node[node] = set().union(*cues)
        return self._cues_by_node[node]

    def _cue_positions(self, relation: Relation, outward: bool) -> set[int]:
        key = relation.name, outward
        if key not in self._cues:
            cues = cue_lemmas(relation).union(() if outward else relation.cues_for_head.split())
            self._cues[key] = {at for at, word in enumerate(self.lemmas) if word in cues}
        return self._cues[key]

    def _runs_as_asked(
        self, mention: Mention, relation: Relation, outward: bool, cues: set[int]
    ) -> bool:
        """'What does a cow eat?' names the head, and 'What eats grass?' names the tail."""
        if not outward and any(self.lemmas[at] in relation.cues_for_head.split() for at in cues):
            return True
        if relation.symmetric or not cues or any(self.lemmas[at] in _ASK_FOR_TAIL for at in cues):
            return relation.symmetric or outward
        before = self.question.words[: mention.start]
        # "What do you need to bake bread?", but not "What needs flour?"
        if any(self.lemmas[at] in _NEEDS for at in cues) and english.SUBJECTS.intersection(before):
            return outward
        # "What can a bird do?", "What is the capital of France?", "What colour is the sky?"
        # But not "What can fly?"
        first = min(cues) + (mention.stop == len(self.lemmas))
        is_inverted = any(word in _AUXILIARIES for word in before[first:]) or (
            relation.name not in _ENDS_IN_OF and "of" in before[-2:]
        )
        return outward == (mention.start < max(cues) or is_inverted)


def cue_lemmas(relation: Relation) -> frozenset[str]:
    return _cue_lemmas(relation.cues)


@lru_cache(maxsize=MAX_RELATIONS)
def _cue_lemmas(cues: str) -> frozenset[str]:
    words = cues.split()
    # Of a name such as LivesIn, only "lives" is a cue.
    return frozenset(english.lemma(word) for word in words if word not in _MUTE or len(words) == 1)


def _is_negated(words: Sequence[str], mention: set[int]) -> bool:
    return len(set(english.denials(words)) - mention) % 2 == 1
