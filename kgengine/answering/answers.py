"""Answering a batch of questions of any task. The models and the graph meet only as scores.

Facts pasted into the prompt make a reader much worse.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import batched

import numpy as np

from kgengine.answering import graph_alone, verdicts, weighing
from kgengine.answering.inquiry import Finding
from kgengine.answering.proposals import proposals
from kgengine.answering.results import Answer, Option, answer_from
from kgengine.answering.statements import bearings
from kgengine.engine import Engine
from kgengine.errors import InputError
from kgengine.graph.arrays import Reals
from kgengine.grounding import prompted
from kgengine.injection.effects import Weighed
from kgengine.injection.retrieval import CHUNK, retrieve
from kgengine.paths.wording import Path
from kgengine.question import ASK, Question, check_question
from kgengine.scoring import ensemble
from kgengine.scoring.methods import COPY, GRAPH, PROMPT, Methods, Models
from kgloaders.progress import progress_bar


@dataclass
class _Item:
    question: Question
    proposed: dict[str, Finding]
    opinion: Reals
    reason: str | None = None
    is_silent: bool = False


def answer(
    questions: Sequence[Question], engine: Engine, models: Models, methods: Methods
) -> list[Answer]:
    (_, first), *_ = ensemble.named(models, methods)
    method = first.name if first else None
    for question in questions:
        check_question(question)
    if method == COPY:
        return list(map(_copied, questions))
    if method == PROMPT:
        prompted.check_readers(models)
        return prompted.with_facts_in_prompts(
            questions, answer(questions, engine, models, None), models
        )

    items = [_item(question, engine) for question in questions]
    module = None if method == GRAPH else ensemble.injecting(models, methods)
    if method != GRAPH:
        scored = [item for item in items if item.question.is_alone or item.question.options[1:]]
        if scored and not module:
            logits = ensemble.logits([item.question for item in scored], models, methods)
            for item, opinion in zip(scored, logits, strict=True):
                item.opinion, item.is_silent = np.nan_to_num(opinion), math.isnan(opinion[0])
        if unwritten := [item for item in items if item.question.is_written]:
            texts = ensemble.reasons([item.question for item in unwritten], models, methods)
            for item, text in zip(unwritten, texts, strict=True):
                item.reason = text

    answers: list[Answer] = []
    with progress_bar("Finding evidence", len(items), len(items) > CHUNK) as report:
        for chunk in batched(items, CHUNK, strict=False):
            answers += _with_graph(chunk, engine, module, method == GRAPH)
            report(len(answers))
    return [
        each.with_silence(True, True) if item.is_silent else each
        for item, each in zip(items, answers, strict=True)
    ]


def _item(question: Question, engine: Engine) -> _Item:
    proposed = {} if question.options or question.task != ASK else proposals(question.text, engine)
    question = replace(question, options=question.options or list(proposed))
    return _Item(question, proposed, np.zeros(len(question.options)))


def _with_graph(
    items: Sequence[_Item], engine: Engine, module: ensemble.Panel | None, is_alone: bool
) -> Iterator[Answer]:
    chosen = [i for i in items if i.question.options and (module or i.question.task == ASK)]
    questions, proposed = [item.question for item in chosen], [item.proposed for item in chosen]
    # These are generators, so only the one that is read does any work.
    by_graph = graph_alone.chosen(questions, proposed, engine)
    weighed = _weighed(chosen, engine, module)
    found = bearings((item.question for item in items if item.question.task != ASK), engine)
    for item in items:
        question = item.question
        if question.is_written:
            yield verdicts.written(question, item.reason, found[question.text])
        elif not question.options:
            yield Answer(question.text, None, [])
        elif question.task == ASK and is_alone:
            yield next(by_graph)
        elif question.task == ASK:
            logits, paths = next(weighed)
            both = logits.with_graph, logits.without_graph
            yield answer_from(question.text, question.options, both, paths)
        elif module:
            logits, paths = next(weighed)
            learned = logits.with_graph - logits.without_graph, paths
            yield verdicts.judged(question, logits.without_graph, found, learned)
        else:
            yield verdicts.judged(question, item.opinion, found)


def _weighed(
    items: Sequence[_Item], engine: Engine, module: ensemble.Panel | None
) -> Iterator[tuple[Weighed, list[list[Path]]]]:
    questions = [item.question for item in items]
    evidence = retrieve(questions, engine, [item.proposed for item in items])
    if module:
        weighed = weighing.by_module(module, questions, evidence)
    else:
        weighed = weighing.by_fixed_weights([item.opinion for item in items], evidence)
    for logits, of_options in zip(weighed, evidence, strict=True):
        yield logits, weighing.telling_paths(logits, of_options, engine.network)


def _copied(question: Question) -> Answer:
    """The baseline that BLEU is known to flatter."""
    if not question.is_written:
        raise InputError(f"The method {COPY} is only for reasons that are to be written.")
    return Answer(question.text, question.text, [Option(question.text, 1.0, 1.0, [])])
