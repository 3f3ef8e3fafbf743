"""The phrase of a question that its options have in common.

Options are often all tied to one phrase, as places are to "fox". That phrase then cannot tell them
apart, so what the graph knows of each is compared with the rest of the question.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from kgengine.answering.evidence import Case
from kgengine.answering.inquiry import Finding
from kgengine.embedding import Vectors
from kgengine.graph.adjacency import Adjacency

type Tie = tuple[tuple[int, int], int, int]
"""A phrase's place, a relation and a direction."""


class Pivot(NamedTuple):
    question: str
    phrase: str
    rest: str
    span: set[int]
    tie: Tie | None
    tied: set[int]
    """The options that have the tie, if there are several and its relation says something."""

    @property
    def texts(self) -> tuple[str, str, str]:
        return self.question, self.phrase, self.rest

    def rest_vector(self, vector: Mapping[str, Vectors]) -> Vectors:
        question, phrase = vector[self.question], vector[self.phrase] * bool(self.span)
        # Leaving the phrase out of the text and out of the vector err differently.
        return unit(vector[self.rest] + unit(question - (question @ phrase) * phrase))


def tie_of(finding: Finding, graph: Adjacency) -> Tie | None:
    if len(finding.facts) != 1:
        return None
    (step,) = finding.facts
    return finding.mention[:2], int(graph.relation[step >> 1]), step & 1


def pivot_of(case: Case, graph: Adjacency) -> Pivot:
    question, ties, mentions = case.inquiry.question, defaultdict(set), {}
    for at, findings in enumerate(case.findings):
        for finding in findings:
            if tie := tie_of(finding, graph):
                ties[tie].add(at)
                mentions[tie] = finding.mention
    text = question.text
    if not ties:
        return Pivot(text, text, text, set(), None, set())
    best = max(
        ties, key=lambda tie: (len(ties[tie]), len(mentions[tie].span), -mentions[tie].degree)
    )
    span = question.characters(*best[0])
    is_telling = len(ties[best]) > 1 and not graph.relations[best[1]].vague
    rest, tied = text[: span.start] + text[span.stop :], ties[best] if is_telling else set()
    return Pivot(text, text[span], rest, mentions[best].span, best, tied)


def unit(vector: Vectors) -> Vectors:
    return vector / max(float(np.linalg.norm(vector)), 1e-6)
