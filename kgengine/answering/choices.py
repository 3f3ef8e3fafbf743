"""`ask`: a model's opinion of a question's options, with the graph's evidence for each."""

from collections.abc import Sequence

import numpy as np

from kgengine.answering import graph_alone
from kgengine.answering.evidence import Case, cases_of
from kgengine.answering.inquiry import Finding, direct_answers
from kgengine.answering.results import PATHS_SHOWN, Answer, answer_from
from kgengine.engine import Engine
from kgengine.graph.arrays import Reals
from kgengine.graph.network import Network
from kgengine.paths.wording import Path, distinct_paths
from kgengine.question import Question

# What each of `graph_scores` adds to an option's log-probability. See docs/answering.md.
WEIGHTS = np.array([0.5, 1.0, 12.0])


def chosen(
    questions: Sequence[Question],
    proposed: Sequence[dict[str, Finding]],
    opinions: Sequence[Reals] | None,
    engine: Engine,
) -> list[Answer]:
    """With no `opinions`, the graph answers alone."""
    cases = cases_of(questions, engine, proposed)
    if opinions is None:
        scored = zip(graph_alone.logits(cases, engine), proposed, strict=True)
        logits = [_by_directness(found) if found else each for each, found in scored]
    else:
        logits = list(map(_with_model, cases, opinions, strict=True))
    return [
        answer_from(q.text, q.options, each, [_shown(f, engine.network) for f in case.findings])
        for q, case, each in zip(questions, cases, logits, strict=True)
    ]


def graph_scores(findings: list[Finding]) -> list[float]:
    """An option's association, and its directness by public facts and by the user's own."""
    weakest_first = sorted(findings, key=lambda finding: finding.association)
    by_facts = {finding.facts: finding.association for finding in weakest_first}
    return [float(np.tanh(sum(by_facts.values()))), *direct_answers(findings)]


def _with_model(case: Case, opinion: Reals) -> tuple[Reals, Reals]:
    scores = np.array([graph_scores(findings) for findings in case.findings]).reshape(-1, 3)
    return opinion + scores @ WEIGHTS, opinion


def _by_directness(proposed: dict[str, Finding]) -> tuple[Reals, Reals]:
    return np.log([finding.directness for finding in proposed.values()]), np.zeros(len(proposed))


def _shown(findings: list[Finding], network: Network) -> list[Path]:
    def effect(finding: Finding) -> float:
        weight = WEIGHTS[2 if finding.is_own else 1]
        return round(float(finding.directness * weight + finding.association * WEIGHTS[0]), 4)

    routes = (finding.route._replace(score=effect(finding)) for finding in findings)
    telling = sorted((route for route in routes if route.score), key=lambda r: -abs(r.score))
    return distinct_paths(telling, network, PATHS_SHOWN)
