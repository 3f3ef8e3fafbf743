"""Fusing the reader's opinion with the graph's evidence.

Facts pasted into the prompt make the reader much worse, so the two meet only as scores.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from kgengine.answering.evidence import Finding, Inquiry
from kgengine.answering.mentions import find_mentions
from kgengine.answering.paths import Path, readable
from kgengine.errors import InputError
from kgengine.graph.adjacency import Adjacency
from kgengine.question import Question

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
def load_reader(model: str) -> "Reader":
    from kgengine.answering.reader import Reader

    return Reader(model)


def answer(questions: Sequence[Question], graph: Adjacency, model: str) -> list[Answer]:
    for question in questions:
        _check(question)
    questions = [q if q.options else _with_proposals(q, graph) for q in questions]
    choices = [question for question in questions if len(question.options) > 1]
    opinions = iter(load_reader(model).log_probabilities(choices) if choices else ())
    return [
        _fuse(q, next(opinions) if len(q.options) > 1 else np.zeros(len(q.options)), found, graph)
        for q, found in zip(questions, findings_for(questions, graph), strict=True)
    ]


def findings_for(questions: Sequence[Question], graph: Adjacency) -> Iterator[list[list[Finding]]]:
    for start in range(0, len(questions), _CHUNK):
        chunk = questions[start : start + _CHUNK]
        passages = iter(find_mentions([t for q in chunk for t in (q.text, *q.options)], graph))
        for question in chunk:
            inquiry = Inquiry(next(passages), graph)
            yield [inquiry.findings(next(passages)) for _ in question.options]


def graph_scores(findings: list[Finding]) -> list[float]:
    """An option's association, and its directness by public facts and by the user's own."""
    weakest_first = sorted(findings, key=lambda finding: finding.association)
    by_facts = {finding.route.facts: finding.association for finding in weakest_first}
    own, public = ([f.directness for f in findings if f.is_own == own] for own in (True, False))
    # A fact about the thing itself is stronger than an inherited one, so it overrides it.
    return [
        float(np.tanh(sum(by_facts.values()))),
        max(public, key=abs, default=0),
        max(own, key=abs, default=0),
    ]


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


def _with_proposals(question: Question, graph: Adjacency) -> Question:
    (passage,) = find_mentions([question.text], graph)
    return replace(question, options=Inquiry(passage, graph).proposals())


def _fuse(
    question: Question, opinion: NDArray[np.float64], found: list[list[Finding]], graph: Adjacency
) -> Answer:
    if not question.options:
        return Answer(question.text, None, [])
    logits = opinion + np.array([graph_scores(findings) for findings in found]) @ WEIGHTS
    probabilities = np.exp(logits - np.logaddexp.reduce(logits))
    options = [
        Option(text, float(probabilities[at]), float(np.exp(opinion[at])), _shown(found[at], graph))
        for at, text in enumerate(question.options)
    ]
    return Answer(question.text, question.options[int(logits.argmax())], options)


def _shown(findings: list[Finding], graph: Adjacency) -> list[Path]:
    def effect(finding: Finding) -> float:
        weight = WEIGHTS[2 if finding.is_own else 1]
        return float(finding.directness * weight + finding.association * WEIGHTS[0])

    paths: dict[str, Path] = {}
    for finding in sorted(findings, key=lambda finding: -abs(effect(finding))):
        path = readable(finding.route, effect(finding), graph)
        if path.score:
            paths.setdefault(path.text, path)
        if len(paths) == _PATHS_SHOWN:
            break
    return list(paths.values())
