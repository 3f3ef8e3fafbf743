"""Ablating a model that meets the graph through fixed weights. It reads each question once."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from kgengine.ablation.system import SEEDS, System
from kgengine.answering import verdicts, weighing
from kgengine.answering.statements import bearings
from kgengine.engine import Engine
from kgengine.graph.arrays import Reals
from kgengine.injection.effects import Weighed
from kgengine.injection.evidence import Evidence, Feature
from kgengine.injection.retrieval import retrieve
from kgengine.question import ASK, Question
from kgengine.scoring import calibration


class Untrained(System):
    def __init__(
        self, questions: Sequence[Question], engine: Engine, opinions: list[Reals]
    ) -> None:
        super().__init__(questions, engine)
        self._opinions, self._is_asked = opinions, questions[0].task == ASK
        self.can_hide_direct = self._is_asked
        self._evidence = retrieve(questions, engine)

    def without_graph(self) -> list[list[Reals]]:
        return [self._opinions] * len(SEEDS)

    def counting_edges(self) -> list[list[Reals]]:
        """There is no training data, so each random half is scored by the other's weights."""
        tables = [
            np.column_stack([opinion, list(map(_counts, found))])
            for opinion, found in zip(self._opinions, self._evidence, strict=True)
        ]
        labels, runs = np.array([question.label for question in self.questions]), []
        for seed in SEEDS:
            half = np.random.default_rng(seed).permutation(len(tables)) % 2
            others = (np.flatnonzero(half != each) for each in (0, 1))
            weights = [
                calibration.fit([tables[at] for at in o], labels[o].tolist()) for o in others
            ]
            runs.append([table @ weights[each] for table, each in zip(tables, half, strict=True)])
        return runs

    def on(self, engine: Engine, hide_direct: bool = False) -> list[list[Reals]]:
        return [[each.with_graph for each in self._weigh(engine, hide_direct)]] * len(SEEDS)

    def retrained_on(self, engine: Engine, seed: int) -> list[Reals]:
        return self.on(engine)[0]

    @cached_property
    def weighed(self) -> list[Weighed]:
        if self._is_asked:
            return weighing.by_fixed_weights(self._opinions, self._evidence)
        return self._weigh(self.engine, False)

    def _weigh(self, engine: Engine, hide_direct: bool) -> list[Weighed]:
        if self._is_asked:
            evidence = retrieve(self.questions, engine, hide_direct=hide_direct)
            return weighing.by_fixed_weights(self._opinions, evidence)
        found, weighed = bearings(self.questions, engine), []
        for question, opinion in zip(self.questions, self._opinions, strict=True):
            scores = [[0, *(p.score for p in paths)] for paths in verdicts.effects(question, found)]
            weighed.append(Weighed(opinion, [sum(each) - np.array(each) for each in scores]))
        return weighed


def _counts(evidence: Evidence) -> Reals:
    """Of its paths from the question: those of one fact, and the longer ones."""
    joins, is_long = evidence.features[:, [Feature.JOINS, Feature.IS_LONG]].T
    return np.log1p([joins @ (1 - is_long), joins @ is_long])
