"""Accuracy with and without the graph, on the same questions and the same reader scores."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from kgengine.answering.answers import Answer
from kgengine.question import Question

_Z_95 = 1.96


@dataclass(frozen=True)
class Prediction:
    id: str | None
    label: int | None
    prediction: int
    prediction_without_graph: int
    probabilities: list[float]


@dataclass(frozen=True)
class Evaluation:
    examples: int
    accuracy: float
    accuracy_without_graph: float
    fixed: int
    """Questions that are right only with the graph."""
    broken: int
    """Questions that are right only without it."""
    gain_interval: tuple[float, float]
    """The 95% interval of the difference in accuracy."""
    p_value: float
    """Of McNemar's exact test that the graph makes no difference."""
    predictions: list[Prediction] = field(repr=False)


def score(questions: Sequence[Question], answers: Sequence[Answer]) -> Evaluation:
    predictions = [
        Prediction(
            question.id,
            question.label,
            int(np.argmax([option.probability for option in answer.options])),
            int(np.argmax([option.probability_without_graph for option in answer.options])),
            [option.probability for option in answer.options],
        )
        for question, answer in zip(questions, answers, strict=True)
    ]
    right = np.array([p.prediction == p.label for p in predictions])
    right_alone = np.array([p.prediction_without_graph == p.label for p in predictions])
    fixed, broken = int((right & ~right_alone).sum()), int((right_alone & ~right).sum())
    return Evaluation(
        len(predictions),
        float(right.mean()),
        float(right_alone.mean()),
        fixed,
        broken,
        gain_interval(fixed, broken, len(predictions)),
        mcnemar(fixed, broken),
        predictions,
    )


def gain_interval(fixed: int, broken: int, examples: int) -> tuple[float, float]:
    """Agresti and Min's interval: half a count in each cell keeps it honest for few examples."""
    up, down, total = fixed + 0.5, broken + 0.5, examples + 2
    margin = _Z_95 * math.sqrt(up + down - (up - down) ** 2 / total) / total
    gain = (up - down) / total
    return max(-1, gain - margin), min(1, gain + margin)


def mcnemar(fixed: int, broken: int) -> float:
    changed = fixed + broken
    tail = sum(math.comb(changed, count) for count in range(min(fixed, broken) + 1))
    return min(1.0, 2 * tail / (1 << changed))
