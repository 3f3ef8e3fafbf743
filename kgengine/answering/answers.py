"""Fusing the reader's opinion with the graph's evidence.

Facts pasted into the prompt make the reader much worse, so the two meet only as scores.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from kgengine.answering import graph_alone
from kgengine.answering.evidence import Case, cases_of
from kgengine.answering.inquiry import Finding, direct_answers
from kgengine.answering.proposals import proposals
from kgengine.api import METHODS
from kgengine.engine import Engine
from kgengine.errors import InputError
from kgengine.graph.arrays import Reals
from kgengine.graph.network import Network
from kgengine.paths.wording import Path, distinct_paths
from kgengine.question import Question
from kgloaders.progress import progress_bar

if TYPE_CHECKING:
    from kgengine.answering.reader import Reader

MAX_OPTIONS = 10
MAX_CHARACTERS = 4000
# What each of `graph_scores` adds to an option's log-probability. See docs/answering.md.
WEIGHTS = np.array([0.5, 1.0, 12.0])
_PATHS_SHOWN = 3
_CHUNK = 256


@dataclass(frozen=True)
class Option:
    text: str
    probability: float
    probability_without_graph: float
    evidence: list[Path]
    """The best paths that bear on the option. One with a negative score speaks against it."""


@dataclass(frozen=True)
class Answer:
    question: str
    answer: str | None
    """None if the question had no options and the graph has none to propose."""
    options: list[Option]


@lru_cache(maxsize=1)
def load_reader(model: str) -> Reader:
    from kgengine.answering.reader import Reader

    return Reader(model)


def answer(questions: Sequence[Question], engine: Engine, model: str, method: str) -> list[Answer]:
    if method not in METHODS:
        raise InputError(f"There is no method {method!r}. Choose from: {', '.join(METHODS)}.")
    for question in questions:
        _check(question)
    proposed = [{} if q.options else proposals(q.text, engine) for q in questions]
    questions = [
        replace(q, options=q.options or list(p)) for q, p in zip(questions, proposed, strict=True)
    ]
    choices = [q for q in questions if len(q.options) > 1 and method == "reader"]
    opinions = iter(load_reader(model).log_probabilities(choices) if choices else ())
    answers = []
    with progress_bar("Finding evidence", len(questions), len(questions) > _CHUNK) as report:
        for start in range(0, len(questions), _CHUNK):
            chunk = questions[start : start + _CHUNK]
            cases = cases_of(chunk, engine, proposed[start : start + _CHUNK])
            if method == "reader":
                logits = [_with_reader(case, opinions) for case in cases]
            else:
                scored = zip(graph_alone.logits(cases, engine), proposed[start:], strict=False)
                logits = [_by_directness(found) if found else each for each, found in scored]
            answers += [
                _answer(*each, engine.network) for each in zip(chunk, cases, logits, strict=True)
            ]
            report(len(answers))
    return answers


def graph_scores(findings: list[Finding]) -> list[float]:
    """An option's association, and its directness by public facts and by the user's own."""
    weakest_first = sorted(findings, key=lambda finding: finding.association)
    by_facts = {finding.facts: finding.association for finding in weakest_first}
    return [float(np.tanh(sum(by_facts.values()))), *direct_answers(findings)]


def _check(question: Question) -> None:
    name = f"The question {question.text[:50]!r}"
    if not question.text.strip():
        raise InputError("The question is empty.")
    if any(not option.strip() for option in question.options):
        raise InputError(f"{name} has an empty option.")
    if len(question.options) == 1 or len(question.options) > MAX_OPTIONS:
        raise InputError(
            f"{name} needs from 2 to {MAX_OPTIONS} options, or none, "
            f"and has {len(question.options)}."
        )
    if len(question.text) + sum(map(len, question.options)) > MAX_CHARACTERS:
        raise InputError(f"{name} has over {MAX_CHARACTERS:,} characters with its options.")


def _with_reader(case: Case, opinions: Iterator[Reals]) -> tuple[Reals, Reals]:
    opinion = next(opinions) if len(case.options) > 1 else np.zeros(len(case.options))
    scores = np.array([graph_scores(findings) for findings in case.findings]).reshape(-1, 3)
    return opinion + scores @ WEIGHTS, opinion


def _by_directness(proposed: dict[str, Finding]) -> tuple[Reals, Reals]:
    return np.log([finding.directness for finding in proposed.values()]), np.zeros(len(proposed))


def _answer(
    question: Question, case: Case, logits: tuple[Reals, Reals], network: Network
) -> Answer:
    if not question.options:
        return Answer(question.text, None, [])
    chances, chances_alone = (np.exp(each - np.logaddexp.reduce(each)).tolist() for each in logits)
    evidence = (_shown(findings, network) for findings in case.findings)
    options = list(map(Option, question.options, chances, chances_alone, evidence, strict=True))
    return Answer(question.text, question.options[int(logits[0].argmax())], options)


def _shown(findings: list[Finding], network: Network) -> list[Path]:
    def effect(finding: Finding) -> float:
        weight = WEIGHTS[2 if finding.is_own else 1]
        return round(float(finding.directness * weight + finding.association * WEIGHTS[0]), 4)

    routes = (finding.route._replace(score=effect(finding)) for finding in findings)
    telling = sorted((route for route in routes if route.score), key=lambda r: -abs(r.score))
    return distinct_paths(telling, network, _PATHS_SHOWN)
