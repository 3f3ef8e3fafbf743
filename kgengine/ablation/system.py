"""What an ablation asks of a system, whether it has a trained module or fixed weights."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from kgengine.engine import Engine
from kgengine.graph.arrays import Reals
from kgengine.injection.effects import Weighed
from kgengine.question import Question

SEEDS = (0, 1, 2)


class System(ABC):
    """Logits are given for each seed, then each question."""

    can_hide_direct = True

    def __init__(self, questions: Sequence[Question], engine: Engine) -> None:
        self.questions, self.engine = questions, engine

    @abstractmethod
    def without_graph(self) -> list[list[Reals]]: ...

    @abstractmethod
    def counting_edges(self) -> list[list[Reals]]: ...

    def in_full(self) -> list[list[Reals]]:
        return [[each.with_graph for each in self.weighed]] * len(SEEDS)

    @abstractmethod
    def on(self, engine: Engine, hide_direct: bool = False) -> list[list[Reals]]:
        """As it was trained, on another graph."""

    @abstractmethod
    def retrained_on(self, engine: Engine, seed: int) -> list[Reals]: ...

    @property
    @abstractmethod
    def weighed(self) -> list[Weighed]:
        """On the true graph, with each path's effect."""
