"""Accuracy or BLEU, with and without the graph, from the same questions and model outputs."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from kgengine.answering.intervals import gain_interval, mcnemar, share_interval
from kgengine.answering.results import Answer, likeliest
from kgengine.chat.replies import Usage
from kgengine.question import Question
from kgengine.scoring.calibration import calibration_error
from kgengine.scoring.texts import is_copy


@dataclass(frozen=True)
class Prediction:
    id: str | None
    label: int | None
    prediction: int | None
    """None if a chat model named no option, which counts as wrong."""
    prediction_without_graph: int | None
    probabilities: list[float]


@dataclass(frozen=True)
class WrittenReason:
    id: str | None
    prediction: str
    prediction_without_graph: str


@dataclass(frozen=True)
class WritingEvaluation:
    examples: int
    bleu: float
    """Corpus BLEU-4 from 0 to 100, as in ComVE: on whitespace tokens, with case kept."""
    bleu_interval: tuple[float, float]
    """At 95%, by the bootstrap."""
    bleu_without_graph: float
    from_graph: float
    """The share of the reasons that the graph gave."""
    copies: float
    """The share that only repeat their statement."""
    usage: Usage | None
    predictions: list[WrittenReason] = field(repr=False)


@dataclass(frozen=True)
class Evaluation:
    examples: int
    accuracy: float
    accuracy_interval: tuple[float, float]
    """Wilson's, at 95%."""
    accuracy_without_graph: float
    fixed: int
    """Questions that are right only with the graph."""
    broken: int
    """Questions that are right only without it."""
    gain_interval: tuple[float, float]
    """The 95% interval of the difference in accuracy."""
    p_value: float
    """Of McNemar's exact test that the graph makes no difference."""
    calibration_error: float
    """The mean gap between the answers' probabilities and how often they are right."""
    named_no_option: int
    named_no_option_without_graph: int
    usage: Usage | None
    """Of a chat model."""
    predictions: list[Prediction] = field(repr=False)


def score(
    questions: Sequence[Question], answers: Sequence[Answer], usage: Usage | None
) -> Evaluation | WritingEvaluation:
    if questions[0].is_written:
        return _score_reasons(questions, answers, usage)
    predictions = [
        Prediction(
            question.id,
            question.label,
            None if answer.named_no_option else _pick(question, answer, "probability"),
            None
            if answer.named_no_option_without_graph
            else _pick(question, answer, "probability_without_graph"),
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
        share_interval(int(right.sum()), len(right)),
        float(right_alone.mean()),
        fixed,
        broken,
        gain_interval(fixed, broken, len(predictions)),
        mcnemar(fixed, broken),
        calibration_error(np.array([max(p.probabilities) for p in predictions]), right),
        sum(answer.named_no_option for answer in answers),
        sum(answer.named_no_option_without_graph for answer in answers),
        usage,
        predictions,
    )


def _pick(question: Question, answer: Answer, chance: str) -> int:
    return likeliest(question.options, [getattr(option, chance) for option in answer.options])


def _score_reasons(
    questions: Sequence[Question], answers: Sequence[Answer], usage: Usage | None
) -> WritingEvaluation:
    from kgengine.answering.bleu import bleu, bleu_with_interval

    predictions = [
        WrittenReason(
            question.id,
            answer.answer or "",
            next((each.text for each in answer.options if each.probability_without_graph), ""),
        )
        for question, answer in zip(questions, answers, strict=True)
    ]
    references, texts = [q.references for q in questions], [p.prediction for p in predictions]
    return WritingEvaluation(
        len(predictions),
        *bleu_with_interval(texts, references),
        bleu([p.prediction_without_graph for p in predictions], references),
        float(np.mean([any(each.evidence for each in answer.options) for answer in answers])),
        float(np.mean([is_copy(text, q.text) for text, q in zip(texts, questions, strict=True)])),
        usage,
        predictions,
    )
