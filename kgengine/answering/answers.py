"""Answering a batch of questions of any task. The models and the graph meet only as scores.

Facts pasted into the prompt make a reader much worse.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import batched

import numpy as np

from kgengine.answering import choices, verdicts
from kgengine.answering.proposals import proposals
from kgengine.answering.results import Answer, Option
from kgengine.answering.statements import bearings
from kgengine.engine import Engine
from kgengine.errors import InputError
from kgengine.graph.arrays import Reals
from kgengine.question import ASK, Question, check_question
from kgengine.scoring import ensemble
from kgengine.scoring.methods import COPY, GRAPH, Methods, Models
from kgloaders.progress import progress_bar

_CHUNK = 256


def answer(
    questions: Sequence[Question], engine: Engine, models: Models, methods: Methods
) -> list[Answer]:
    (_, first), *_ = ensemble.named(models, methods)
    method = first.name if first else None
    for question in questions:
        check_question(question)
    if method == COPY:
        return list(map(_copied, questions))

    proposed = [{} if q.options or q.task != ASK else proposals(q.text, engine) for q in questions]
    questions = [
        replace(q, options=q.options or list(p)) for q, p in zip(questions, proposed, strict=True)
    ]
    opinions: dict[int, Reals] = {}
    reasons: dict[int, str] = {}
    if method != GRAPH:
        if scored := {at: q for at, q in enumerate(questions) if q.is_alone or q.options[1:]}:
            logits = ensemble.logits([*scored.values()], models, methods)
            opinions = dict(zip(scored, logits, strict=True))
        if unwritten := {at: q for at, q in enumerate(questions) if q.is_written}:
            texts = ensemble.reasons([*unwritten.values()], models, methods)
            reasons = dict(zip(unwritten, texts, strict=True))

    def opinion(at: int) -> Reals:
        return opinions.get(at, np.zeros(len(questions[at].options)))

    answers: dict[int, Answer] = {}
    with progress_bar("Finding evidence", len(questions), len(questions) > _CHUNK) as report:
        for chunk in batched(range(len(questions)), _CHUNK, strict=False):
            if asked := [at for at in chunk if questions[at].task == ASK]:
                chosen = choices.chosen(
                    [questions[at] for at in asked],
                    [proposed[at] for at in asked],
                    None if method == GRAPH else list(map(opinion, asked)),
                    engine,
                )
                answers.update(zip(asked, chosen, strict=True))
            stated = {at: questions[at] for at in chunk if questions[at].task != ASK}
            texts = list(
                {text: 0 for q in stated.values() for text in (q.text, *q.options) if text}
            )
            found = dict(zip(texts, bearings(texts, engine) if texts else (), strict=True))
            for at, question in stated.items():
                if question.is_written:
                    answers[at] = verdicts.written(question, reasons.get(at), found[question.text])
                else:
                    answers[at] = verdicts.judged(question, opinion(at), found)
            report(len(answers))
    return [answers[at] for at in range(len(questions))]


def _copied(question: Question) -> Answer:
    """The baseline that BLEU is known to flatter."""
    if not question.is_written:
        raise InputError(f"The method {COPY} is only for reasons that are to be written.")
    return Answer(question.text, question.text, [Option(question.text, 1.0, 1.0, [])])
