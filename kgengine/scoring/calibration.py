"""Turning raw scores into probabilities that come true as often as they say."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kgengine.question import CHECK, Question
from kgengine.scoring.card import Assessment, Calibration

type Scores = NDArray[np.float64]

_BINS = 10


def log_softmax(scores: Scores) -> Scores:
    return np.asarray(scores - np.logaddexp.reduce(scores))


def _as_pair(features: Scores) -> Scores:
    """One statement's features, as two options: it is against common sense, or it is not."""
    return np.array([[*features, 1], [0] * (len(features) + 1)], np.float64)


def fit(tables: Sequence[Scores], labels: Sequence[int]) -> list[float]:
    """The likeliest weight for each column of the tables, which have a row for each option."""
    from scipy.optimize import minimize

    options = max(map(len, tables))
    features = np.zeros((len(tables), options, tables[0].shape[1]))
    wanted = np.zeros(features.shape[:2])
    for at, (table, label) in enumerate(zip(tables, labels, strict=True)):
        features[at, : len(table)] = table - table.mean(0)
        # As if one more question had been missed, so that a clean sweep does not prove certainty.
        wanted[at, : len(table)] = 1 / (len(tables) + 1) / len(table)
        wanted[at, label] += 1 - wanted[at].sum()
    spread = features.std((0, 1))
    spread[spread == 0] = 1
    features /= spread

    def loss(weights: Scores) -> tuple[float, Scores]:
        logits = np.where(wanted > 0, features @ weights, -1e9)
        logs = logits - np.logaddexp.reduce(logits, 1, keepdims=True)
        slope = np.einsum("qo,qof->f", np.exp(logs) - wanted, features)
        return -(wanted * logs).sum() + weights @ weights / 200, slope + weights / 100

    return list(map(float, minimize(loss, np.zeros(len(spread)), jac=True).x / spread))


def lone_statements(questions: Sequence[Question]) -> list[Question]:
    return [
        Question("", [statement], task=CHECK)
        for question in questions
        if question.task == CHECK
        for statement in question.options
    ]


def assess(
    questions: Sequence[Question], tables: Sequence[Scores], alone: Sequence[Scores]
) -> Assessment:
    """The calibration that suits some scores, and their loss and accuracy under it.

    `alone` has the scores of the questions' `lone_statements`, or nothing.
    """
    labels = [question.label or 0 for question in questions]
    # On a few questions a weight can come out negative, which would turn a model's answers round.
    weights = [max(weight, 1e-6) for weight in fit(tables, labels)]
    logs = [log_softmax(table @ weights) for table in tables]
    make_sense = [
        int(at != question.label)
        for question in questions
        if question.task == CHECK
        for at in range(len(question.options))
    ]
    return Assessment(
        -float(np.mean([each[label] for each, label in zip(logs, labels, strict=True)])),
        float(np.mean([each.argmax() == label for each, label in zip(logs, labels, strict=True)])),
        Calibration(
            weights, fit([_as_pair(*each) for each in alone], make_sense) if alone else None
        ),
    )


def calibration_error(confidence: Scores, is_right: NDArray[np.bool_]) -> float:
    """The mean gap between confidence and accuracy, over ten bands of confidence."""
    bands = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    return float(np.abs(np.bincount(bands, confidence - is_right)).sum() / len(confidence))
