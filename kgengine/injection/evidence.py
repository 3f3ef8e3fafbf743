"""The paths that bear on one option, as arrays."""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

FAINT_ASSOCIATION = 0.003


class Feature(IntEnum):
    """The columns of `Evidence.features`. Stored modules depend on their order and meaning."""

    STRENGTH = 0
    ASSOCIATION = 1
    PUBLIC_ANSWER = 2
    OWN_ANSWER = 3
    JOINS = 4
    """It starts in the question. Any other path is a fact about the option alone."""
    IS_LONG = 5
    FIRST_RUNS_ON = 6
    LAST_RUNS_ON = 7
    """Whether that fact runs from head to tail on the way to the option."""
    FROM_PIVOT = 8
    """It starts at the phrase that one relation ties to the most options."""
    TIED = 9
    """It is such a tie."""
    OTHERS_TIED = 10
    """The share of the options that have one."""
    RELEVANCE = 11
    """The cosine of the option's neighbour on the path with the question, less the pivot."""
    NEARNESS = 12
    """The same with the whole question."""
    BREADTH = 13
    """The logarithm of that neighbour's number of facts, over 10."""


class Slot(IntEnum):
    """The columns of `Evidence.words`. A path of one fact has nothing in the first two."""

    START = 0
    FIRST_RELATION = 1
    NEIGHBOUR = 2
    LAST_RELATION = 3
    END = 4


class Evidence(NamedTuple):
    features: NDArray[np.float32]
    """A row for each path."""
    words: NDArray[np.int32]
    """For each path, the rows in `vectors` of its labels and relations."""
    vectors: NDArray[np.float16]
    """Sentence embeddings, shared by many options. Row 0 stands for nothing."""
    routes: list[Any]
    """Each path in the graph, as a `Route`."""
