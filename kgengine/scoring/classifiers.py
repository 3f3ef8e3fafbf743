"""Encoders with a trained head: over each option alone, or over two at once."""

from collections.abc import Sequence
from itertools import permutations

import torch

from kgengine.errors import InputError
from kgengine.question import CHECK, Question
from kgengine.scoring.narrowing import only_first
from kgengine.scoring.rows import Example, Row
from kgengine.scoring.scorer import Scorer
from kgengine.scoring.texts import segments


class MultipleChoice(Scorer):
    """The head says how plausible a text is."""

    auto_class = "AutoModelForMultipleChoice"
    needs = "an encoder, such as FacebookAI/roberta-base"

    def encode(self, question: Question) -> Example:
        rows = (self.row(question, *segments(question, option)) for option in question.options)
        return Example(question, [list(rows)])

    def read(self, rows: Sequence[Row]) -> torch.Tensor:
        inputs = {name: values[:, None] for name, values in self.inputs(rows).items()}
        with only_first(self.network):
            return torch.as_tensor(self.network(**inputs).logits[:, 0])

    def combine(self, example: Example, outputs: Sequence[torch.Tensor]) -> torch.Tensor:
        return -outputs[0] if example.question.task == CHECK else outputs[0]

    def loss_alone(self, scores: torch.Tensor, label: int) -> torch.Tensor:
        is_nonsense = (torch.arange(len(scores)) == label).float()
        return torch.nn.functional.binary_cross_entropy_with_logits(scores, is_nonsense)


class PairClassifier(Scorer):
    """The head says which of two texts is the more plausible. Each pair is read both ways."""

    auto_class = "AutoModelForSequenceClassification"
    needs = "an encoder, such as google-bert/bert-base-uncased"
    judges_alone = False

    def encode(self, question: Question) -> Example:
        if len(question.options) < 2:
            raise InputError("A pair classifier compares statements, so it needs two or more.")
        if self.network.config.num_labels != 2:
            raise InputError(f"The model '{self.pretrained.name}' does not have two classes.")
        texts = [" ".join(segments(question, option)) for option in question.options]
        return Example(question, [[self.row(question, *pair) for pair in permutations(texts, 2)]])

    def read(self, rows: Sequence[Row]) -> torch.Tensor:
        with only_first(self.network):
            logits = self.network(**self.inputs(rows)).logits
        return torch.as_tensor(logits[:, 0] - logits[:, 1])

    def combine(self, example: Example, outputs: Sequence[torch.Tensor]) -> torch.Tensor:
        count = len(example.question.options)
        wins = torch.zeros(count, count).masked_scatter(~torch.eye(count).bool(), outputs[0])
        plausibility = (wins - wins.T).mean(1) / 2
        return -plausibility if example.question.task == CHECK else plausibility
