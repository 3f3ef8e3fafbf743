"""Choosing an option with no reader: by the graph's facts, and their similarity to the question.

Options are often all tied to one phrase of the question, as places are to "fox". That phrase then
cannot tell them apart, so what the graph knows of each is compared with the rest of the question.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kgengine import embedding, english
from kgengine.answering.evidence import Case
from kgengine.answering.inquiry import Finding, direct_answers
from kgengine.engine import Engine
from kgengine.graph.adjacency import Adjacency
from kgengine.graph.arrays import Reals, take
from kgengine.matching.mentions import Mention, Passage
from kgengine.paths.wording import sentence

# See docs/answering.md. The first two scores need no graph.
WEIGHTS = {
    "similarity": 0.0,
    "repeats": -2.5,
    "profile": 7.6,
    "fact": 2.5,
    "tied": 1.4,
    "named": 0.9,
    "coverage": 0.07,
    "public answer": 1.0,
    "own answer": 12.0,
}
WEIGHTS_WITHOUT_GRAPH = np.array([6.8, -2.5])
_FACTS, _NEIGHBOURS = 3, 12
# What the similarity of a fact counts as, for an option that has none.
_NO_FACT = 0.1
_FAINT_ASSOCIATION = 0.003


class _Pivot(NamedTuple):
    """The phrase that one relation ties to the most options, and the question without it."""

    phrase: str
    rest: str
    span: set[int]
    tied: set[int]


def logits(cases: Sequence[Case], engine: Engine) -> list[tuple[Reals, Reals]]:
    """For each case, its options' logits with the graph and without."""
    weights = np.array(list(WEIGHTS.values()))
    return [(each @ weights, each[:, :2] @ WEIGHTS_WITHOUT_GRAPH) for each in scores(cases, engine)]


def scores(cases: Sequence[Case], engine: Engine) -> list[Reals]:
    """For each case, a row for each option, with a column for each of `WEIGHTS`."""
    pivots = [_pivot(case, engine.graph) for case in cases]
    profiles = [[_profile(option, engine) for option in case.options] for case in cases]
    facts = [[_facts(findings, engine.graph) for findings in case.findings] for case in cases]
    vector = embedding.by_text(
        [
            *(case.inquiry.question.text for case in cases),
            *(text for pivot in pivots for text in (pivot.phrase, pivot.rest)),
            *(text for of_case in (*profiles, *facts) for texts in of_case for text in texts),
        ]
    )
    tables = []
    for case, pivot, *described in zip(cases, pivots, profiles, facts, strict=True):
        question = vector[case.inquiry.question.text]
        phrase = vector[pivot.phrase] * bool(pivot.span)
        # Leaving the phrase out of the text and out of the vector err differently.
        rest = _unit(vector[pivot.rest] + _unit(question - (question @ phrase) * phrase))
        asked, rows = set(english.keywords(case.inquiry.question.text)), []
        for at, (option, findings) in enumerate(zip(case.options, case.findings, strict=True)):
            profile, stated = ([vector[text] for text in texts[at]] for texts in described)
            offered = set(english.keywords(option.text))
            rows.append(
                [
                    vector[option.text] @ question,
                    len(offered & asked) / max(1, len(offered)),
                    _unit(np.sum(profile, axis=0)) @ rest,
                    max([_NO_FACT, *(float(fact @ rest) for fact in stated)]),
                    at in pivot.tied,
                    bool(_whole(option)),
                    _coverage(findings, pivot),
                    *direct_answers(findings),
                ]
            )
        tables.append(np.array(rows, np.float64).reshape(-1, len(WEIGHTS)))
    return tables


def _pivot(case: Case, graph: Adjacency) -> _Pivot:
    question, ties, mentions = case.inquiry.question, defaultdict(set), {}
    for at, findings in enumerate(case.findings):
        for finding in (each for each in findings if len(each.facts) == 1):
            (step,) = finding.facts
            tie = finding.mention[:2], int(graph.relation[step >> 1]), step & 1
            ties[tie].add(at)
            mentions[tie] = finding.mention
    if not ties:
        return _Pivot(question.text, question.text, set(), set())
    best = max(
        ties, key=lambda tie: (len(ties[tie]), len(mentions[tie].span), -mentions[tie].degree)
    )
    span = question.characters(*best[0])
    rest = question.text[: span.start] + question.text[span.stop :]
    is_telling = len(ties[best]) > 1 and not graph.relations[best[1]].vague
    return _Pivot(
        question.text[span], rest, mentions[best].span, ties[best] if is_telling else set()
    )


def _facts(findings: list[Finding], graph: Adjacency) -> list[str]:
    direct = sorted((f for f in findings if len(f.facts) == 1), key=lambda f: -f.association)
    return list(dict.fromkeys(sentence(f.facts[0] >> 1, graph) for f in direct))[:_FACTS]


def _profile(option: Passage, engine: Engine) -> list[str]:
    """An option as it is, with its first gloss, and with its strongest neighbours."""
    graph, mentions = engine.graph, _whole(option) or option.mentions
    names = engine.reasoner.names([node for mention in mentions for node in mention.nodes])
    ways = sorted(names.items(), key=lambda name: -name[1].score)
    glossed = ((graph.label(way.end), graph.glosses[way.end]) for _, way in ways)
    gloss = next((f"{label}: {gloss}" for label, gloss in glossed if gloss), option.text)

    origins, steps, ends = engine.network.steps(np.array([name for name, _ in ways], np.int64))
    weights = np.array([way.score for _, way in ways])[origins] * graph.weight[steps >> 1]
    weights *= ~graph.is_link[graph.relation[steps >> 1]]
    _, firsts, words = np.unique(graph.word[ends], return_index=True, return_inverse=True)
    totals = np.bincount(words, weights)
    strongest = [at for at in np.argsort(-totals, kind="stable")[:_NEIGHBOURS] if totals[at]]
    neighbours = ", ".join(take(graph.labels, ends[firsts[strongest]]))
    return [option.text, gloss, f"{option.text}: {neighbours}"]


def _coverage(findings: list[Finding], pivot: _Pivot) -> float:
    """Ties to many of the question's other phrases count for more than one strong tie."""
    by_phrase = defaultdict[object, float](float)
    for finding in findings:
        if not finding.mention.span & pivot.span:
            by_phrase[finding.mention[:2]] += finding.association
    return sum(math.log1p(each / _FAINT_ASSOCIATION) for each in by_phrase.values())


def _whole(option: Passage) -> list[Mention]:
    return [mention for mention in option.mentions if len(mention.span) == len(option.words)]


def _unit(vector: embedding.Vectors) -> embedding.Vectors:
    return vector / max(float(np.linalg.norm(vector)), 1e-6)
