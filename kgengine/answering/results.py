"""What `ask`, `check` and `explain` give."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from kgengine.graph.arrays import Reals
from kgengine.paths.wording import Path
from kgengine.scoring.calibration import log_softmax

PATHS_SHOWN = 3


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
    """None if the graph was asked alone, or for options, and has nothing to go on."""
    options: list[Option]
    named_no_option: bool = False
    """A chat model's replies did not. Then `answer` is None too, and never a guess."""
    named_no_option_without_graph: bool = False
    sentences: list[Answer] = field(default_factory=list)
    """For a paragraph that was checked, the verdict on each."""

    def with_silence(self, with_graph: bool, without_graph: bool) -> Answer:
        return replace(
            self,
            answer=None if with_graph else self.answer,
            named_no_option=with_graph,
            named_no_option_without_graph=without_graph,
        )


def likeliest(texts: Sequence[str], probabilities: Sequence[float]) -> int:
    """Not even a tie is decided by position."""
    return min(range(len(texts)), key=lambda at: (-probabilities[at], texts[at]))


def answer_from(
    question: str,
    texts: Sequence[str],
    logits: tuple[Reals, Reals],
    evidence: Sequence[list[Path]],
) -> Answer:
    """`logits` are those with the graph, and those without."""
    chances, chances_alone = (np.exp(log_softmax(each)).tolist() for each in logits)
    options = list(map(Option, texts, chances, chances_alone, evidence, strict=True))
    return Answer(question, texts[likeliest(texts, chances)], options)
