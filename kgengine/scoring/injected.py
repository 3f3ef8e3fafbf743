"""A multiple-choice encoder with a module that adds the graph's evidence to its logits."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from kgengine.errors import InputError
from kgengine.injection import modules
from kgengine.injection.batch import EvidenceBatch, collate
from kgengine.injection.effects import Weighed, masks
from kgengine.injection.evidence import Evidence
from kgengine.injection.states import Outputs, StateCache
from kgengine.question import CHECK, Question
from kgengine.scoring.classifiers import MultipleChoice
from kgengine.scoring.methods import ATTENTION, COUNTER, RELATIONAL
from kgengine.scoring.pretrained import Pretrained
from kgengine.scoring.rows import Example, Row, in_pieces, most_tokens
from kgengine.scoring.scorer import Report

MODULE_FILE = "injection.safetensors"
MODULES: dict[str, type[modules.Injection]] = {
    ATTENTION: modules.AttentionInjection,
    RELATIONAL: modules.RelationNetwork,
    COUNTER: modules.EdgeCounter,
}


class Injected(MultipleChoice):
    """An option's scores are two: the model's own, and the change that its evidence makes."""

    def __init__(self, pretrained: Pretrained, variants: Sequence[str] = ()) -> None:
        super().__init__(pretrained, variants)
        size, self.kind = self.network.config.hidden_size, variants[0]
        probe = modules.token_projection(size), torch.nn.GELU(), torch.nn.Linear(modules.WIDTH, 1)
        torch.nn.init.zeros_(probe[-1].weight)
        # The probe is how a frozen model learns the task, since its own head cannot.
        parts = {"probe": torch.nn.Sequential(*probe), self.kind: MODULES[self.kind](size)}
        self.added = torch.nn.ModuleDict(parts)
        self.cache: StateCache | None = None

    @classmethod
    def load(cls, name: str, variants: Sequence[str], dtype: torch.dtype) -> Self:
        model, file = super().load(name, variants, dtype), Path(name, MODULE_FILE)
        try:
            stored = load_file(file) if file.exists() else {}
            missing = model.added.load_state_dict(stored, strict=False).missing_keys
        except (SafetensorError, RuntimeError) as error:
            raise InputError(f"{file} is damaged: {error}") from error
        model.pretrained.untrained.update(f"added.{key}" for key in missing)
        return model

    def save(self, folder: Path) -> None:
        super().save(folder)
        save_file(self.added.state_dict(), folder / MODULE_FILE)

    def freeze(self, examples: Sequence[Example]) -> None:
        """From here on the encoder is not run, and only these examples can be read."""
        for name, parameter in self.network.named_parameters():
            if name in self.pretrained.untrained and name.startswith("classifier."):
                torch.nn.init.zeros_(parameter)
        self.eval()
        rows = (row for example in examples for row in example.rows)
        self.cache = StateCache(rows, self._outputs, self.device)

    def example(self, question: Question, evidence: Sequence[Evidence]) -> Example:
        return self.encode(question)._replace(evidence=evidence)

    def alone(self, example: Example) -> list[Example]:
        each = zip(super().alone(example), example.evidence, strict=False)
        return [lone._replace(evidence=[evidence]) for lone, evidence in each]

    def scores(self, examples: Sequence[Example], report: Report = None) -> list[torch.Tensor]:
        found: list[torch.Tensor] = []
        for piece in in_pieces(examples, self._most_tokens):
            own, states, mask = self._read(piece)
            batch = collate([each for example in piece for each in example.evidence])
            change = self.added[self.kind](states, mask, batch.to(self.device))
            found += _by_question(torch.stack([own, change], 1).cpu(), piece)
        return [_sign(e.question) * each for e, each in zip(examples, found, strict=True)]

    def loss(self, question: Question, scores: torch.Tensor) -> torch.Tensor:
        """The model must also do without the graph, or it would have nothing to fall back on."""
        return (super().loss(question, scores.sum(1)) + super().loss(question, scores[:, 0])) / 2

    @torch.inference_mode()
    def weigh(self, examples: Sequence[Example], each_path: bool = True) -> list[Weighed]:
        """The raw scores of each, with each path taken away in turn or with none."""
        if not each_path:
            tables = self._checked_scores(examples)
            return [Weighed(table[:, 0], list(table[:, 1:])) for table in tables]
        order = np.argsort([example.tokens / len(example.rows) for example in examples])
        found: list[Weighed] = []
        for piece in in_pieces((examples[at] for at in order), most_tokens(self.device)):
            parts = (_by_question(each, piece) for each in self._read(piece))
            found += map(self._weigh_one, piece, *parts, strict=True)
        self.check_numbers([each.with_graph for each in found])
        return [found[at] for at in order.argsort()]

    def _weigh_one(
        self, example: Example, own: torch.Tensor, states: torch.Tensor, mask: torch.Tensor
    ) -> Weighed:
        batch, options = _each_path_away(example.evidence)
        change = self.added[self.kind](states[options], mask[options], batch.to(self.device))
        own, change = (_sign(example.question) * each.double().cpu() for each in (own, change))
        ends = options.bincount().cumsum(0).tolist()
        return Weighed(own.numpy(), np.split(change.numpy(), ends[:-1]))

    @property
    def _most_tokens(self) -> int:
        return most_tokens(self.device) * (4 if self.cache else 1)

    def _read(self, examples: Sequence[Example]) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """For each option, the model's own logit, its states and their mask."""
        rows = [row for example in examples for row in example.rows]
        logits, states = (self.cache or self._outputs)(rows)
        lengths = torch.tensor([len(row.ids) for row in rows], device=self.device)
        mask = torch.arange(states.shape[1], device=self.device) < lengths[:, None]
        return logits + modules.token_mean(self.added["probe"](states), mask)[:, 0], states, mask

    def _outputs(self, rows: Sequence[Row]) -> Outputs:
        inputs = {name: values[:, None] for name, values in self.inputs(rows).items()}
        output = self.network(**inputs, output_hidden_states=True)
        return output.logits[:, 0].float(), output.hidden_states[-1].float()


def _sign(question: Question) -> int:
    return -1 if question.task == CHECK else 1


def _by_question(values: torch.Tensor, examples: Sequence[Example]) -> Sequence[torch.Tensor]:
    return torch.split(values, [len(example.rows) for example in examples])


def _each_path_away(evidence: Sequence[Evidence]) -> tuple[EvidenceBatch, torch.Tensor]:
    """A row for each of each option's `masks`, and the option of each row."""
    options = torch.tensor([at for at, each in enumerate(evidence) for _ in masks(each)])
    batch = EvidenceBatch(*(tensor[options] for tensor in collate(evidence)))
    for row, mask in zip(batch.present, chain(*map(masks, evidence)), strict=True):
        row[: len(mask)] = torch.from_numpy(np.asarray(mask))
    return batch, options
