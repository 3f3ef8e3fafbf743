"""What scorers and writers share, and what the training loop asks of them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

import torch

from kgengine.errors import InputError
from kgengine.question import Question
from kgengine.scoring.card import Assessment
from kgengine.scoring.pretrained import Pretrained, load, load_config
from kgengine.scoring.rows import IGNORED, Example, Row, padded


class Model(torch.nn.Module, ABC):
    """A network, with one way of putting questions to it."""

    auto_class: ClassVar[str]
    needs: ClassVar[str]
    """The kind of network, in words."""

    def __init__(self, pretrained: Pretrained, variants: Sequence[str] = ()) -> None:
        super().__init__()
        self.pretrained, self.variants = pretrained, variants
        self.network, self.tokenizer = pretrained.network, pretrained.tokenizer
        self.is_final, self._max_tokens = False, pretrained.max_tokens

    @classmethod
    def load(cls, name: str, variants: Sequence[str], dtype: torch.dtype) -> Self:
        return cls(load(name, cls.auto_class_for(load_config(name)), cls.needs, dtype), variants)

    @classmethod
    def auto_class_for(cls, config: Any) -> str:
        return cls.auto_class

    def save(self, folder: Path) -> None:
        self.network.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def finalise(self, device: torch.device) -> Self:
        """From here on it is used, and not trained."""
        self.to(device).eval().requires_grad_(False)
        self.is_final = True
        return self

    def store_by_columns(self) -> None:
        """MKL multiplies faster by such a matrix, but the copying pays only for much work."""
        for module in self.modules() if self.is_final and self.device.type == "cpu" else ():
            if isinstance(module, torch.nn.Linear) and module.weight.dtype == torch.float32:
                columns = module.weight.T.contiguous().T
                module.weight = torch.nn.Parameter(columns, requires_grad=False)

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    @abstractmethod
    def encode(self, question: Question) -> Example:
        """Raises InputError for a question that is too long, or of a kind that does not suit."""

    @abstractmethod
    def forward(self, examples: Sequence[Example]) -> torch.Tensor:
        """The sum of their losses."""

    @abstractmethod
    def outcomes(self, examples: Sequence[Example]) -> list[Any]:
        """What `assess` needs of each, as plain data that processes can exchange."""

    @abstractmethod
    def assess(self, examples: Sequence[Example], outcomes: Sequence[Any]) -> Assessment: ...

    def tokenize(self, question: Question, *texts: str, **options: Any) -> Any:
        # Text such as </s> in a question is text, not a signal to the model.
        encoding = self.tokenizer(*texts, split_special_tokens=True, **options)
        if (length := len(encoding["input_ids"])) > self._max_tokens:
            raise InputError(
                f"{question.shown}... has {length:,} tokens with its options. "
                f"The model takes {self._max_tokens}: shorten it."
            )
        return encoding

    def row(self, question: Question, *texts: str) -> Row:
        encoding = self.tokenize(question, *texts)
        return Row(tuple(encoding["input_ids"]), tuple(encoding.get("token_type_ids", ())))

    def inputs(self, rows: Sequence[Row]) -> dict[str, torch.Tensor]:
        ids = padded([row.ids for row in rows], -1, self.device)
        inputs = {"input_ids": ids.masked_fill(ids < 0, self.tokenizer.pad_token_id or 0)}
        if len({len(row.ids) for row in rows}) > 1:
            inputs["attention_mask"] = (ids >= 0).long()
        if rows[0].types:
            inputs["token_type_ids"] = padded([row.types for row in rows], 0, self.device)
        return inputs

    def token_losses(
        self, logits: torch.Tensor, targets: Sequence[Sequence[int]]
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """The loss at each position, and whether it has a target."""
        wanted = padded(targets, IGNORED, self.device)
        losses = torch.nn.functional.cross_entropy(
            logits.flatten(0, 1).float(), wanted.flatten(), ignore_index=IGNORED, reduction="none"
        )
        return losses.view_as(wanted), wanted != IGNORED
