"""The Python twins of the commands that put a model beside the graph: ask, check, explain, eval.

`model` is a name on the Hugging Face hub or a folder, or a list of them for an ensemble. `method`
says how each is used; by default, in the way that it was trained. The method "graph" uses no model.
With `endpoint`, the address of an OpenAI-compatible server, `model` names one of its models.
"""

# Annotations stay text, so that inspect.signature works on methods whose types are imported late.
from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from kgengine.chat.address import at_endpoint
from kgengine.errors import InputError, within
from kgengine.question import CHECK, EXPLAIN, Question, check_question
from kgengine.scoring.methods import Methods, Models

if TYPE_CHECKING:
    from kgengine.ablation.study import Ablation
    from kgengine.answering.evaluation import Evaluation, WritingEvaluation
    from kgengine.answering.results import Answer
    from kgengine.datasets.files import Data
    from kgengine.engine import Engine
    from kgengine.injection.evidence import Evidence


class Asking(ABC):
    @overload
    def ask(self, question: str | Question, options: Sequence[str] = (), **how: Any) -> Answer: ...
    @overload
    def ask(self, question: list[Question] | list[str], **how: Any) -> list[Answer]: ...
    def ask(  # type: ignore[misc]
        self,
        question: str | Question | list[Question] | list[str],
        options: Sequence[str] = (),
        *,
        model: Models = None,
        method: Methods = None,
        endpoint: str | None = None,
        include_offensive: bool = False,
    ) -> Any:
        """Pick among options, or propose answers from the graph. A list is answered as a batch."""
        answers = self._answer(
            _batch(question, options), at_endpoint(model, endpoint), method, include_offensive
        )
        return answers[0] if isinstance(question, str | Question) else answers

    def write_answer(
        self,
        question: str | list[str],
        *,
        model: Models = None,
        endpoint: str | None = None,
        require_evidence: bool = False,
        include_offensive: bool = False,
    ) -> Any:
        """A `WrittenAnswer` from the graph's facts, with its citations checked, or a list of them.

        `require_evidence` abstains where the answer would rest on the model alone.
        """
        from kgengine.grounding.written import written_answers
        from kgengine.scoring.ensemble import named

        batch = _batch(question, ())
        for each in batch:
            check_question(each)
        (name, _), *others = named(at_endpoint(model, endpoint), None)
        if others:
            raise InputError("An answer is written by one model.")
        texts, engine = [each.text for each in batch], self._engine(include_offensive)
        answers = written_answers(texts, engine, name, require_evidence)
        return answers[0] if isinstance(question, str) else answers

    @overload
    def check(self, statements: str | Sequence[str], **how: Any) -> Answer: ...
    @overload
    def check(self, statements: list[list[str]], **how: Any) -> list[Answer]: ...
    def check(  # type: ignore[misc]
        self,
        statements: str | Sequence[str] | list[list[str]],
        *,
        model: Models = None,
        method: Methods = None,
        endpoint: str | None = None,
        include_offensive: bool = False,
    ) -> Any:
        """Whether a statement, or which in a list, is against common sense.

        A list of lists is a batch. One text of several sentences gets `sentences`, a verdict each.

        >>> graph.check("Penguins can fly.").answer
        'against common sense'
        """
        from kgengine.answering.paragraphs import of_paragraph

        groups: list[Any] = [statements] if isinstance(statements, str) else list(statements)
        is_batch = bool(groups) and all(isinstance(each, list | tuple) for each in groups)
        groups = groups if is_batch else [groups]
        parts = list(map(_to_check, groups))
        batch = [Question("", each, task=CHECK) for of_group in parts for each in of_group]
        found = iter(self._answer(batch, at_endpoint(model, endpoint), method, include_offensive))
        answers = [
            of_paragraph(group[0], list(islice(found, len(each)))) if each[1:] else next(found)
            for group, each in zip(groups, parts, strict=True)
        ]
        return answers if is_batch else answers[0]

    @overload
    def explain(
        self, statement: str | Question, options: Sequence[str] = (), **how: Any
    ) -> Answer: ...
    @overload
    def explain(self, statement: list[Question] | list[str], **how: Any) -> list[Answer]: ...
    def explain(  # type: ignore[misc]
        self,
        statement: str | Question | list[Question] | list[str],
        options: Sequence[str] = (),
        *,
        model: Models = None,
        method: Methods = None,
        endpoint: str | None = None,
        include_offensive: bool = False,
    ) -> Any:
        """Pick the reason why a statement is against common sense, or write one."""
        batch = [replace(each, task=EXPLAIN) for each in _batch(statement, options)]
        answers = self._answer(batch, at_endpoint(model, endpoint), method, include_offensive)
        return answers[0] if isinstance(statement, str | Question) else answers

    def evaluate(
        self,
        data: Data,
        *,
        labels: str | os.PathLike[str] | None = None,
        model: Models = None,
        method: Methods = None,
        endpoint: str | None = None,
        limit: int | None = None,
        predictions: str | os.PathLike[str] | None = None,
    ) -> Evaluation | WritingEvaluation:
        """Score labelled questions, or the first `limit` of them, with and without the graph.

        `labels` is a file of the right answers, and `predictions` one to write.
        """
        from kgengine.answering.evaluation import score
        from kgengine.answering.predictions import prepare_file, write_predictions
        from kgengine.chat.replies import counting
        from kgengine.datasets.files import DEV, are_written, read_data
        from kgengine.writing import replacing

        within(1, None, limit=limit)
        dataset = read_data(data, DEV, Path(labels) if labels else None)
        questions = dataset.questions[:limit]
        are_written(questions)
        if predictions:
            prepare_file(Path(predictions), dataset.files)
        with counting() as usage:
            answers = self._answer(questions, at_endpoint(model, endpoint), method, False)
        result = score(questions, answers, usage if usage.calls or usage.cached else None)
        if predictions:
            with replacing(Path(predictions)) as staged:
                write_predictions(staged, questions, result.predictions)
        return result

    def ablate(
        self,
        data: Data,
        *,
        labels: str | os.PathLike[str] | None = None,
        model: Models = None,
        method: Methods = None,
        endpoint: str | None = None,
        limit: int | None = None,
        train: Data | None = None,
        plot: str | os.PathLike[str] | None = None,
    ) -> Ablation:
        """Score labelled questions with the graph scrambled, and with parts of it taken away.

        A model's module is trained again, on `train` or on the data that its folder names.
        """
        from kgengine.ablation import request, study
        from kgengine.datasets.files import DEV, read_data

        within(1, None, limit=limit)
        if plot:
            request.check_plot(Path(plot))
        questions = read_data(data, DEV, Path(labels) if labels else None).questions[:limit]
        result = study.ablate(
            request.system_for(
                questions, self._engine(), at_endpoint(model, endpoint), method, train
            )
        )
        if plot:
            from kgengine.ablation.plot import draw

            draw(result, Path(plot))
        return result

    def evidence(self, questions: Sequence[Question]) -> list[list[Evidence]]:
        """For each option of each question, the input of a `kgengine.injection` module."""
        from kgengine.injection.retrieval import retrieve

        for question in questions:
            check_question(question)
        return retrieve(questions, self._engine())

    def _answer(
        self, batch: list[Question], model: Models, method: Methods, include_offensive: bool
    ) -> list[Answer]:
        from kgengine.answering.spreading import answer_anywhere

        return answer_anywhere(batch, self._engine(include_offensive), model, method)

    @abstractmethod
    def _engine(self, include_offensive: bool = False) -> Engine: ...


def _to_check(statements: Sequence[str]) -> list[Sequence[str]]:
    from kgengine.answering.paragraphs import sentences_of

    is_one = len(statements) == 1 and isinstance(statements[0], str)
    sentences = sentences_of(statements[0]) if is_one else []
    return [[sentence] for sentence in sentences] if sentences[1:] else [statements]


def _batch(given: Any, options: Sequence[str]) -> list[Question]:
    if isinstance(options, str) or (options and not isinstance(given, str)):
        raise InputError("Give options as a list beside a text, or inside each Question.")
    listed = [given] if isinstance(given, str | Question) else given
    return [e if isinstance(e, Question) else Question(e, options) for e in listed]
