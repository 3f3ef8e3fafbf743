"""Language models as they are: the likelier text is the more plausible."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import torch

from kgengine.errors import InputError
from kgengine.question import CHECK, EXPLAIN, Question
from kgengine.scoring.methods import NO_PERIOD, NORMALISATIONS
from kgengine.scoring.narrowing import only_at
from kgengine.scoring.pretrained import causal_class
from kgengine.scoring.rows import Example, Row
from kgengine.scoring.scorer import Scorer
from kgengine.scoring.texts import BECAUSE, segments


class Likelihood(Scorer):
    """Its output for a row is the log-probability of some tokens, and their number."""

    @abstractmethod
    def rows(self, question: Question, text: str) -> list[Row]: ...

    def encode(self, question: Question) -> Example:
        joint = f" {BECAUSE} " if question.task == EXPLAIN else " "
        texts = [joint.join(segments(question, option)) for option in question.options]
        if NO_PERIOD in self.variants:
            texts = [text.rstrip(". ") for text in texts]
        parts = [self.rows(question, text) for text in texts]
        if not all(parts):
            raise InputError(f"{question.shown} has an option with no word that the model reads.")
        return Example(question, parts)

    def combine(self, example: Example, outputs: Sequence[torch.Tensor]) -> torch.Tensor:
        question = example.question
        total, count = torch.stack([part.sum(0) for part in outputs]).T
        # Statements that are compared are of like length. Options, and lone statements, are not.
        usual = "sum" if question.task == CHECK and not question.is_alone else "mean"
        way = next((each for each in self.variants if each in NORMALISATIONS), usual)
        scores = {"sum": total, "mean": total / count, "perplexity": -(-total / count).exp()}[way]
        return torch.as_tensor(-scores if question.task == CHECK else scores)


class MaskedLikelihood(Likelihood):
    """Pseudo-likelihood: each token is masked in turn."""

    auto_class = "AutoModelForMaskedLM"
    needs = "a masked language model, such as google-bert/bert-base-uncased"

    def rows(self, question: Question, text: str) -> list[Row]:
        encoding = self.tokenize(question, text, return_special_tokens_mask=True)
        ids, mask = tuple(encoding["input_ids"]), self.tokenizer.mask_token_id
        return [
            Row((*ids[:at], mask, *ids[at + 1 :]), position=at, targets=((ids[at],),))
            for at, is_special in enumerate(encoding["special_tokens_mask"])
            if not is_special
        ]

    def read(self, rows: Sequence[Row]) -> torch.Tensor:
        positions, targets = torch.tensor(
            [(row.position, row.targets[0][0]) for row in rows], device=self.device
        ).T
        with only_at(self.network, positions):
            logits = self.network(**self.inputs(rows)).logits[:, 0].float()
        logs = -torch.nn.functional.cross_entropy(logits, targets, reduction="none")
        return torch.stack([logs, torch.ones_like(logs)], 1)


class CausalLikelihood(Likelihood):
    needs = "a causal language model, such as openai-community/gpt2"

    @classmethod
    def auto_class_for(cls, config: Any) -> str:
        return causal_class(config, cls.needs)

    def rows(self, question: Question, text: str) -> list[Row]:
        ids = self.tokenize(question, text, add_special_tokens=False)["input_ids"]
        return [Row((self.pretrained.start_token, *ids[:-1]), targets=(tuple(ids),))] if ids else []

    def read(self, rows: Sequence[Row]) -> torch.Tensor:
        logits = self.network(**self.inputs(rows), use_cache=False).logits
        losses, wanted = self.token_losses(logits, [row.targets[0] for row in rows])
        return torch.stack([-losses.sum(1), wanted.sum(1).float()], 1)
