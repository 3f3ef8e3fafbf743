"""Choosing an option with no reader: by the graph's facts, and their similarity to the question."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from kgengine import embedding, english
from kgengine.answering.evidence import Case, cases_of, facts_about
from kgengine.answering.inquiry import Finding
from kgengine.answering.pivot import Pivot, pivot_of, unit
from kgengine.answering.results import PATHS_SHOWN, Answer, answer_from
from kgengine.engine import Engine
from kgengine.graph.adjacency import Adjacency
from kgengine.graph.arrays import Reals
from kgengine.graph.network import Network
from kgengine.injection.evidence import FAINT_ASSOCIATION
from kgengine.matching.mentions import Passage
from kgengine.paths.wording import Path, distinct_paths, sentence
from kgengine.question import Question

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


def chosen(
    questions: Sequence[Question], proposed: Sequence[dict[str, Finding]], engine: Engine
) -> Iterator[Answer]:
    cases, weights = cases_of(questions, engine, proposed), np.array(list(WEIGHTS.values()))
    tables = scores(cases, engine)
    for question, case, table, found in zip(questions, cases, tables, proposed, strict=True):
        logits = table @ weights, table[:, :2] @ WEIGHTS_WITHOUT_GRAPH
        if found:
            logits = np.log([each.directness for each in found.values()]), np.zeros(len(found))
        shown = [_shown(findings, engine.network) for findings in case.findings]
        yield answer_from(question.text, question.options, logits, shown)


def scores(cases: Sequence[Case], engine: Engine) -> list[Reals]:
    """For each case, a row for each option, with a column for each of `WEIGHTS`."""
    pivots = [pivot_of(case, engine.graph) for case in cases]
    profiles = [[_profile(option, engine) for option in case.options] for case in cases]
    facts = [[_facts(findings, engine.graph) for findings in case.findings] for case in cases]
    vector = embedding.by_text(
        [
            *(text for pivot in pivots for text in pivot.texts),
            *(text for of_case in (*profiles, *facts) for texts in of_case for text in texts),
        ]
    )
    tables = []
    for case, pivot, *described in zip(cases, pivots, profiles, facts, strict=True):
        question = vector[case.inquiry.question.text]
        rest = pivot.rest_vector(vector)
        asked, rows = set(english.keywords(case.inquiry.question.text)), []
        for at, (option, findings) in enumerate(zip(case.options, case.findings, strict=True)):
            profile, stated = ([vector[text] for text in texts[at]] for texts in described)
            offered = set(english.keywords(option.text))
            rows.append(
                [
                    vector[option.text] @ question,
                    len(offered & asked) / max(1, len(offered)),
                    unit(np.sum(profile, axis=0)) @ rest,
                    max([_NO_FACT, *(float(fact @ rest) for fact in stated)]),
                    at in pivot.tied,
                    bool(option.whole()),
                    _coverage(findings, pivot),
                    *_direct_answers(findings),
                ]
            )
        tables.append(np.array(rows, np.float64).reshape(-1, len(WEIGHTS)))
    return tables


def _shown(findings: list[Finding], network: Network) -> list[Path]:
    def strength(finding: Finding) -> float:
        weight = WEIGHTS["own answer" if finding.is_own else "public answer"]
        return round(float(finding.directness * weight + finding.association / 2), 4)

    routes = (finding.route._replace(score=strength(finding)) for finding in findings)
    telling = sorted((route for route in routes if route.score), key=lambda r: -abs(r.score))
    return distinct_paths(telling, network, PATHS_SHOWN)


def _direct_answers(findings: list[Finding]) -> list[float]:
    """The directness of an option's best public fact, and of the best of the user's own."""
    sides = ([f.directness for f in findings if f.is_own == own] for own in (False, True))
    return [max(side, key=abs, default=0) for side in sides]


def _facts(findings: list[Finding], graph: Adjacency) -> list[str]:
    direct = sorted((f for f in findings if len(f.facts) == 1), key=lambda f: -f.association)
    return list(dict.fromkeys(sentence(f.facts[0] >> 1, graph) for f in direct))[:_FACTS]


def _profile(option: Passage, engine: Engine) -> list[str]:
    """An option as it is, with its first gloss, and with its strongest neighbours."""
    graph, mentions = engine.graph, option.whole() or option.mentions
    names = engine.reasoner.names([node for mention in mentions for node in mention.nodes])
    ways = sorted(names.items(), key=lambda name: -name[1].score)
    glossed = ((graph.label(way.end), graph.glosses[way.end]) for _, way in ways)
    gloss = next((f"{label}: {gloss}" for label, gloss in glossed if gloss), option.text)

    routes = facts_about(option, (), engine, _NEIGHBOURS)
    neighbours = ", ".join(graph.label(route.start) for route in routes)
    return [option.text, gloss, f"{option.text}: {neighbours}"]


def _coverage(findings: list[Finding], pivot: Pivot) -> float:
    """Ties to many of the question's other phrases count for more than one strong tie."""
    by_phrase = defaultdict[object, float](float)
    for finding in findings:
        if not finding.mention.span & pivot.span:
            by_phrase[finding.mention[:2]] += finding.association
    return sum(math.log1p(each / FAINT_ASSOCIATION) for each in by_phrase.values())
