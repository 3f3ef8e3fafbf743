"""The interface of scorers: questions in, a score for each option out."""

import threading
from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np
import torch

from kgengine.errors import InputError
from kgengine.question import CHECK, Question
from kgengine.scoring import calibration
from kgengine.scoring.calibration import Scores
from kgengine.scoring.card import Assessment
from kgengine.scoring.model import Model
from kgengine.scoring.rows import Example, Row, by_length, in_pieces
from kgloaders.progress import progress_bar

type Report = Callable[[float], None] | None

_TOKENS_AT_ONCE, _MUCH_WORK = 2_000_000, 10_000
# Narrowing hooks into a network, so two threads must not read with one at once.
_ONE_AT_A_TIME = threading.Lock()


class Scorer(Model):
    """A subclass makes a question's rows, reads a batch of rows, and combines their outputs."""

    judges_alone = True
    """Whether it can score a statement that has no other beside it."""

    @abstractmethod
    def read(self, rows: Sequence[Row]) -> torch.Tensor:
        """The network's output for each row."""

    @abstractmethod
    def combine(self, example: Example, outputs: Sequence[torch.Tensor]) -> torch.Tensor:
        """A score for each option, from the outputs of each part. The highest is the answer."""

    def scores(self, examples: Sequence[Example], report: Report = None) -> list[torch.Tensor]:
        rows = list(dict.fromkeys(row for example in examples for row in example.rows))
        place, order, batches = {row: at for at, row in enumerate(rows)}, [], []
        for batch in by_length([len(row.ids) for row in rows], self.device):
            batches.append(self.read([rows[at] for at in batch]).float())
            order += batch
            if report:
                report(len(order) / len(rows))
        # One copy, since a GPU is slow at the many small steps that follow.
        wanted = np.argsort(order)[[place[row] for e in examples for row in e.rows]]
        outputs = torch.cat(batches).cpu()[wanted]
        parts = iter(torch.split(outputs, [len(part) for e in examples for part in e.parts]))
        return [self.combine(e, [next(parts) for _ in e.parts]) for e in examples]

    def forward(self, examples: Sequence[Example]) -> torch.Tensor:
        scores = zip(examples, self.scores(examples), strict=True)
        losses = [self.loss(example.question, each) for example, each in scores]
        return torch.stack(losses).sum().to(self.device)

    def loss(self, question: Question, scores: torch.Tensor) -> torch.Tensor:
        loss = -scores.log_softmax(0)[question.label]
        if question.task == CHECK:
            return loss + self.loss_alone(scores, question.label or 0)
        return loss

    def loss_alone(self, scores: torch.Tensor, label: int) -> torch.Tensor:
        """What teaches a model to judge a statement that has no other beside it."""
        return scores.new_zeros(())

    def score(self, questions: Sequence[Question]) -> list[Scores]:
        """For each question, its options' raw scores."""
        found: list[Scores] = []
        with progress_bar("Reading", len(questions), len(questions) > 1) as report:
            for chunk in in_pieces(map(self.encode, questions), _TOKENS_AT_ONCE):
                if sum(example.tokens for example in chunk) > _MUCH_WORK:
                    self.store_by_columns()
                done = partial(_report, report, len(found), len(chunk))
                found += self._checked_scores(chunk, done)
        return found

    def alone(self, example: Example) -> list[Example]:
        return list(map(self.encode, calibration.lone_statements([example.question])))

    def outcomes(self, examples: Sequence[Example]) -> list[tuple[Scores, list[Scores]]]:
        """The scores of each, and those of its statements alone."""
        alone = [self.alone(example) if self.judges_alone else [] for example in examples]
        scores = self._checked_scores([*examples, *chain.from_iterable(alone)])
        rest = iter(scores[len(examples) :])
        return [
            (own, list(islice(rest, len(each)))) for own, each in zip(scores, alone, strict=False)
        ]

    def assess(self, examples: Sequence[Example], outcomes: Sequence[Any]) -> Assessment:
        return calibration.assess(
            [example.question for example in examples],
            [scores.reshape(len(scores), -1) for scores, _ in outcomes],
            [scores.reshape(1, -1) for _, alone in outcomes for scores in alone],
        )

    @torch.inference_mode()
    def _checked_scores(self, examples: Sequence[Example], report: Report = None) -> list[Scores]:
        with _ONE_AT_A_TIME:
            scores = [each.double().numpy() for each in self.scores(examples, report)]
        self.check_numbers(scores)
        return scores

    def check_numbers(self, scores: Sequence[Scores]) -> None:
        if not all(np.isfinite(each).all() for each in scores):
            raise InputError(f"The scores of '{self.pretrained.name}' are not numbers.")


def _report(report: Callable[[int], None], start: int, count: int, share: float) -> None:
    report(start + round(share * count))
