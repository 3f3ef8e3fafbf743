"""From questions to each option's evidence."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from kgengine import embedding, relations
from kgengine.answering.evidence import Case, cases_of, facts_about
from kgengine.answering.inquiry import Finding, Inquiry
from kgengine.answering.pivot import Pivot, pivot_of, tie_of
from kgengine.answering.statements import inner_findings
from kgengine.engine import Engine
from kgengine.graph.network import Network, Route
from kgengine.injection.evidence import Evidence, Feature, Slot
from kgengine.matching.mentions import find_mentions
from kgengine.question import ASK, CHECK, Question
from kgloaders.progress import progress_bar

_JOINING, _ABOUT = 12, 12
_ROUTES_OF_A_PAIR = 4
CHUNK = 512


class _Draft(NamedTuple):
    """An option's evidence, but for what needs embeddings."""

    routes: list[Route]
    features: np.ndarray
    words: np.ndarray


def retrieve(
    questions: Sequence[Question],
    engine: Engine,
    proposed: Sequence[dict[str, Finding]] = (),
    hide_direct: bool = False,
) -> list[list[Evidence]]:
    """For each option of each question. `hide_direct` leaves out paths of one fact from it."""
    rows: dict[str, int] = {"": 0}
    drafted: list[tuple[Pivot, list[_Draft]]] = []
    with progress_bar("Finding evidence", len(questions), len(questions) > CHUNK) as report:
        for start in range(0, len(questions), CHUNK):
            chunk = slice(start, start + CHUNK)
            for task, case in _cases(questions[chunk], engine, proposed[chunk]):
                for findings in case.findings if hide_direct else ():
                    findings[:] = (finding for finding in findings if len(finding.facts) > 1)
                pivot = pivot_of(case, engine.graph)
                drafted.append((pivot, list(_drafts(task, case, pivot, engine, rows))))
            report(chunk.stop)
    vectors = np.zeros((len(rows), embedding.DIMENSIONS), np.float16)
    vectors[1:] = embedding.recall(list(rows)[1:])
    texts = [text for pivot, _ in drafted for text in pivot.texts]
    asked = dict(zip(texts, embedding.recall(texts).astype(np.float32), strict=True))
    for pivot, drafts in drafted:
        wanted = np.column_stack([pivot.rest_vector(asked), asked[pivot.question]])
        for draft in drafts:
            cosines = vectors[draft.words[:, Slot.NEIGHBOUR]] @ wanted
            draft.features[:, [Feature.RELEVANCE, Feature.NEARNESS]] = cosines
    options = (draft for _, drafts in drafted for draft in drafts)
    found = (Evidence(each.features, each.words, vectors, each.routes) for each in options)
    return [list(islice(found, len(question.options))) for question in questions]


def _cases(
    questions: Sequence[Question], engine: Engine, proposed: Sequence[dict[str, Finding]]
) -> Iterator[tuple[str, Case]]:
    """A statement that is to be checked is a case of its own: its question and its one option."""
    asked = [at for at, question in enumerate(questions) if question.task != CHECK]
    reasons = [proposed[at] for at in asked if proposed]
    cases = iter(cases_of([questions[at] for at in asked], engine, reasons))
    texts = [text for question in questions if question.task == CHECK for text in question.options]
    passages = find_mentions(texts, engine.matcher)
    statements = zip(passages, inner_findings(passages, engine, 2, _ROUTES_OF_A_PAIR), strict=True)
    for question in questions:
        if question.task != CHECK:
            yield question.task, next(cases)
            continue
        for passage, findings in islice(statements, len(question.options)):
            yield CHECK, Case(Inquiry(passage, engine.graph), [passage], [findings])


def _drafts(
    task: str, case: Case, pivot: Pivot, engine: Engine, rows: dict[str, int]
) -> Iterator[_Draft]:
    asked = {node for mention in case.inquiry.question.mentions for node in mention.nodes}

    def is_tied(finding: Finding) -> bool:
        # A negated tie has no association, and speaks for no option.
        is_telling = bool(pivot.tied and finding.association)
        return is_telling and tie_of(finding, engine.graph) == pivot.tie

    tied = sum(any(map(is_tied, findings)) for findings in case.findings)
    for option, findings in zip(case.options, case.findings, strict=True):
        joining = _strongest(findings)
        about = [] if task == CHECK else facts_about(option, asked, engine, _ABOUT)
        routes = [*(finding.route for finding in joining), *about]
        features = np.zeros((len(routes), len(Feature)), np.float32)
        words = np.zeros((len(routes), len(Slot)), np.int32)
        for at, route in enumerate(routes):
            texts = _describe(route, features[at], engine.network)
            words[at] = [rows.setdefault(text, len(rows)) for text in texts]
        features[:, Feature.OTHERS_TIED] = tied / len(case.options)
        for row, finding in zip(features, joining, strict=False):
            row[Feature.JOINS], row[Feature.ASSOCIATION] = 1, finding.association
            answer = Feature.OWN_ANSWER if finding.is_own else Feature.PUBLIC_ANSWER
            row[answer] = finding.directness * (task == ASK)
            row[Feature.FROM_PIVOT] = bool(finding.mention.span & pivot.span)
            row[Feature.TIED] = is_tied(finding)
        yield _Draft(routes, features, words)


def _strongest(findings: list[Finding]) -> list[Finding]:
    """One for each set of facts."""

    def worth(finding: Finding) -> tuple[bool, float]:
        is_ahead = len(finding.facts) == 1 or (finding.is_own and bool(finding.directness))
        return is_ahead, abs(finding.directness) + finding.association

    by_facts = {each.facts: each for each in sorted(findings, key=worth) if each.route.steps}
    return sorted(by_facts.values(), key=worth, reverse=True)[:_JOINING]


def _describe(route: Route, features: np.ndarray, network: Network) -> list[str]:
    """Sets the features that the route alone decides, and gives the text of each `Slot`."""
    graph = network.graph
    facts = [step for step in route.steps if not graph.is_link[graph.relation[step >> 1]]]
    *before, last = facts or route.steps
    neighbour = network.ends(last)[0]
    features[Feature.STRENGTH], features[Feature.LAST_RUNS_ON] = route.score, last & 1
    features[Feature.BREADTH] = math.log1p(network.degree(network.concept[neighbour])) / 10

    def name(step: int) -> str:
        return relations.spelled_out(graph.relation_of(step >> 1).name)

    texts = [graph.label(neighbour), name(last), graph.label(route.end)]
    if not before:
        return ["", "", *texts]
    features[Feature.IS_LONG], features[Feature.FIRST_RUNS_ON] = 1, before[0] & 1
    return [graph.label(route.start), name(before[0]), *texts]
