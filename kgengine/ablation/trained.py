"""Ablating a model with a module. Each row has a new module, on the model's frozen states."""

import logging
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from kgengine.ablation.system import SEEDS, System
from kgengine.answering import weighing
from kgengine.engine import Engine
from kgengine.errors import needs_extra
from kgengine.graph.arrays import Reals
from kgengine.injection.effects import Weighed
from kgengine.question import Question
from kgengine.scoring.card import Card
from kgengine.scoring.methods import COUNTER, parse_method
from kgengine.training.settings import Settings

with needs_extra("neural"):
    import torch

    from kgengine.scoring.injected import Injected
    from kgengine.scoring.rows import Example
    from kgengine.training import parameters
    from kgengine.training.folder import split, with_evidence
    from kgengine.training.loop import Run, start_accelerator


class _Fitted(NamedTuple):
    model: Injected
    weights: list[float]

    def weigh(self, examples: Sequence[Example], each_path: bool = False) -> list[Weighed]:
        raw = zip(self.model.weigh(examples, each_path), examples, strict=True)
        return [weighing.calibrated(each, self.weights, e.evidence) for each, e in raw]

    def logits(self, examples: Sequence[Example]) -> list[Reals]:
        return [each.with_graph for each in self.weigh(examples)]


class Trained(System):
    def __init__(
        self,
        questions: Sequence[Question],
        engine: Engine,
        folder: str,
        card: Card,
        training: Sequence[Question],
    ) -> None:
        super().__init__(questions, engine)
        made = Settings(**{k: v for k, v in card.settings.items() if hasattr(Settings, k)})
        self._settings = made if made.frozen else Settings(frozen=True)
        self._accelerator = start_accelerator()
        variants = parse_method(card.members[0].method).variants
        self._base = Injected.load(folder, variants, torch.float32).to(self._accelerator.device)
        # The split is the model's own, so that it has not seen what is held out.
        sets = *split(training, [], made), questions
        plain = [list(map(self._base.encode, each)) for each in sets]
        with self._accelerator.autocast():
            self._base.freeze([example for each in plain for example in each])
        self._sets = [with_evidence(each, engine) for each in plain]
        self._full = [self._fit(self._base.kind, self._sets, seed) for seed in SEEDS]

    def without_graph(self) -> list[list[Reals]]:
        bare = [list(map(_without_paths, each)) for each in self._sets]
        return [self._fit(COUNTER, bare, seed).logits(bare[-1]) for seed in SEEDS]

    def counting_edges(self) -> list[list[Reals]]:
        return [self._fit(COUNTER, self._sets, seed).logits(self._sets[-1]) for seed in SEEDS]

    def in_full(self) -> list[list[Reals]]:
        return [fitted.logits(self._sets[-1]) for fitted in self._full]

    def on(self, engine: Engine, hide_direct: bool = False) -> list[list[Reals]]:
        examples = with_evidence(self._sets[-1], engine, hide_direct=hide_direct)
        return [fitted.logits(examples) for fitted in self._full]

    def retrained_on(self, engine: Engine, seed: int) -> list[Reals]:
        sets = [with_evidence(each, engine) for each in self._sets]
        return self._fit(self._base.kind, sets, seed).logits(sets[-1])

    @property
    def weighed(self) -> list[Weighed]:
        return self._full[0].weigh(self._sets[-1], each_path=True)

    def _fit(self, kind: str, sets: list[list[Example]], seed: int) -> _Fitted:
        torch.manual_seed(seed)
        model, settings = (
            Injected(self._base.pretrained, [kind]),
            replace(self._settings, seed=seed),
        )
        model.cache = self._base.cache
        rates = parameters.rates(model, settings, parameters.learning_rate(model, settings))
        run = Run(model, rates, settings, self._accelerator, logging.DEBUG)
        with tempfile.TemporaryDirectory() as folder:
            found = run.fit(sets[0], sets[1], Path(folder, "checkpoint"), "").best.held_out
        assert found.calibration
        return _Fitted(model.eval(), [*found.calibration.weights, 0])


def _without_paths(example: Example) -> Example:
    none = [e._replace(features=e.features[:0], words=e.words[:0]) for e in example.evidence]
    return example._replace(evidence=none)
