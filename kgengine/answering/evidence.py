"""How far a path bears on a question: as a mere association, or as its direct answer."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from kgengine import english
from kgengine.answering.mentions import Mention, Passage
from kgengine.answering.paths import Route, Surroundings
from kgengine.graph.adjacency import Adjacency
from kgengine.relations import Relation
from kgloaders.catalog import OWN_SOURCES

_ASK_FOR_TAIL = ("where", "why")
_MUTE = frozenset("is are in on at of to by for with from a an the not does do".split())  # noqa: SIM905
_AUXILIARIES = ("is", "are", "was", "were", "do", "does", "did", "can", "would")
_ENDS_IN_OF = ("IsA", "InstanceOf", "PartOf", "MadeOf", "MadeUpOf", "SymbolOf")
_UNASKED_RELATION = 0.3
_OTHER_DIRECTION = 0.5
_UNKNOWN_TO_THE_READER = 0.75
_PROPOSALS = 5
# A fact of these kinds says that two things differ, unless that is what was asked.
_CONTRASTS = ("Antonym", "DistinctFrom")


@dataclass(frozen=True)
class Finding:
    route: Route
    association: float
    """How strongly it ties something in the question to something in the option."""
    directness: float
    """From -1 to 1: how fully it answers the very question with this option, or rules it out."""
    is_own: bool


class Inquiry:
    """A question, with the part of the graph that it mentions."""

    def __init__(self, question: Passage, graph: Adjacency) -> None:
        self._question, self._graph = question, graph
        self._around = Surroundings(graph, [mention.term for mention in question.mentions])
        self._content = question.content
        self._lemmas = list(map(english.lemma, question.words))
        self._cues: dict[str, set[int]] = {}

    def findings(self, option: Passage) -> list[Finding]:
        """What the graph has between the question and an option."""
        # A word that both texts have would tie the option to itself.
        pairs = [
            (source, target)
            for source, asked in enumerate(map(self._question.keywords, self._question.mentions))
            for target, offered in enumerate(map(option.keywords, option.mentions))
            if not (offered and offered <= asked)
        ]
        apart = pl.DataFrame(pairs, schema={"term": pl.Int64, "term_right": pl.Int64}, orient="row")
        around = Surroundings(self._graph, [mention.term for mention in option.mentions])
        found = []
        for route in self._without_overruled(self._around.routes_to(around, apart)):
            mention = option.mentions[route.target]
            content = option.content or set(range(len(option.words)))
            share = len(content & _span(mention)) / max(1, len(content))
            found.append(self._judge(route, share, _is_negated(option.words, _span(mention))))
        return found

    def _without_overruled(self, routes: list[Route]) -> list[Route]:
        """If a penguin cannot fly, it does not matter that it is a bird and that birds can."""
        graph = self._graph
        denied = {
            (route.source, route.target)
            for route in routes
            if len(route.facts) == 1 and graph.relations[graph.relation[route.facts[0][0]]].negative
        }
        return [r for r in routes if len(r.facts) == 1 or (r.source, r.target) not in denied]

    def proposals(self) -> list[str]:
        """Answers for a question that has no options: far ends of the facts that fit it best."""
        graph, asked = self._graph, set(self._lemmas)
        routes = self._around.routes_out()
        judged = sorted((self._judge(r, 1, False) for r in routes), key=lambda f: -f.directness)
        labels: dict[frozenset[str], str] = {}
        for finding in judged:
            if finding.directness <= judged[0].directness * _UNASKED_RELATION * 1.1:
                break
            label = graph.label(finding.route.target)
            meaning = frozenset(english.keywords(label))
            if finding.directness > 0 and not meaning <= asked:
                labels.setdefault(meaning, label)
            if len(labels) == _PROPOSALS:
                break
        return list(labels.values())

    def _judge(self, route: Route, option_share: float, option_negated: bool) -> Finding:
        graph = self._graph
        mention = self._question.mentions[route.source]
        chain = [(graph.relations[graph.relation[edge]], out) for edge, out in route.facts]
        is_own = any(graph.is_own[edge] for edge, _ in route.facts)

        is_sound = len(chain) == 1 or _is_sound(chain)
        if is_sound and not chain[0][1]:
            chain.reverse()  # The relation that the chain implies comes last.

        span = _span(mention)
        cues = [self._cue_positions(relation) - span for relation, _ in chain]
        covered = span.union(*cues)
        share = len(self._content & covered) / max(1, len(self._content))
        if is_own and graph.nodes["source"][mention.term] in OWN_SOURCES:
            share = max(share, _UNKNOWN_TO_THE_READER * all(cues[-1:]))

        fit = 1.0 if cues[-1] else _UNASKED_RELATION
        if not is_sound:
            fit *= 1.0 if cues[0] and cues[0] != cues[-1] else _UNASKED_RELATION**2
        elif not self._runs_as_asked(mention, *chain[-1], cues[-1]):
            fit *= _OTHER_DIRECTION

        negations = [
            _is_negated(self._question.words, span),
            option_negated,
            chain[-1][0].negative,
            chain[-1][0].name in _CONTRASTS and not cues[-1],
        ]
        sign = -1 if sum(negations) % 2 else 1
        directness = sign * route.strength * fit * share**2 * option_share
        association = 0 if any(negations) else route.strength * route.specificity * option_share
        return Finding(route, association, directness, is_own)

    def _cue_positions(self, relation: Relation) -> set[int]:
        if relation.name not in self._cues:
            words = relation.cues.split()
            # Of a name such as LivesIn, only "lives" is a cue.
            cues = {english.lemma(word) for word in words if word not in _MUTE or len(words) == 1}
            self._cues[relation.name] = {at for at, w in enumerate(self._lemmas) if w in cues}
        return self._cues[relation.name]

    def _runs_as_asked(
        self, mention: Mention, relation: Relation, outward: bool, cues: set[int]
    ) -> bool:
        """'What does a cow eat?' names the head, and 'What eats grass?' names the tail."""
        if relation.symmetric or not cues or any(self._lemmas[at] in _ASK_FOR_TAIL for at in cues):
            return relation.symmetric or outward
        before = self._question.words[: mention.start]
        # "What can a bird do?", "What is the capital of France?", "What colour is the sky?"
        is_inverted = any(word in _AUXILIARIES for word in before[min(cues) :]) or (
            relation.name not in _ENDS_IN_OF and "of" in before[-2:]
        )
        return outward == (mention.start < max(cues) or is_inverted)


def _span(mention: Mention) -> set[int]:
    return set(range(mention.start, mention.stop))


def _is_negated(words: Sequence[str], mention: set[int]) -> bool:
    return sum(w in english.NEGATIONS for at, w in enumerate(words) if at not in mention) % 2 == 1


def _is_sound(chain: list[tuple[Relation, bool]]) -> bool:
    """Whether two facts in a row imply a fact of the second's relation between their far ends."""
    (first, first_outward), (second, second_outward) = chain
    if first_outward != second_outward:
        return False
    if not first_outward:
        first, second = second, first
    inherits = first.name in ("IsA", "InstanceOf") and (second.inherited or second.name == "IsA")
    return inherits or (first == second and first.transitive)
