"""A path's effect: how much its option's logit falls when it alone is taken away."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgengine.injection.evidence import Evidence

type Masks = NDArray[np.bool_]
type Reals = NDArray[np.float64]


class Weighed(NamedTuple):
    """One question's logits."""

    without_graph: Reals
    changes: Sequence[Reals]
    """For each option, what the graph adds under each of its `masks`."""

    @property
    def with_graph(self) -> Reals:
        return self.without_graph + np.array([change[0] for change in self.changes], np.float64)

    def effects(self, option: int) -> Reals:
        return np.asarray(self.changes[option][0] - self.changes[option][1:])


def masks(evidence: Evidence) -> Masks:
    """All paths, and then all but each one."""
    paths = len(evidence.features)
    return ~np.eye(paths + 1, paths, -1, bool)
