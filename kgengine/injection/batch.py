"""Several options' evidence as padded tensors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from kgengine.injection.evidence import Evidence, Feature, Slot


class EvidenceBatch(NamedTuple):
    features: torch.Tensor
    """By option, path and `Feature`."""
    words: torch.Tensor
    """By option, path and `Slot`: a position in `vectors`. Paths that share a node share it."""
    vectors: torch.Tensor
    """By option and position."""
    present: torch.Tensor
    """By option and path: false for padding, and for a path that is to be ignored."""

    def to(self, device: torch.device | str) -> EvidenceBatch:
        return EvidenceBatch(*(tensor.to(device) for tensor in self))


def collate(options: Sequence[Evidence]) -> EvidenceBatch:
    distinct = [np.unique(each.words, return_inverse=True) for each in options]
    shape = len(options), max(1, *(len(each.words) for each in options))
    features = np.zeros((*shape, len(Feature)), np.float32)
    words, present = np.zeros((*shape, len(Slot)), np.int64), np.zeros(shape, bool)
    width = max(1, *(len(rows) for rows, _ in distinct))
    vectors = np.zeros((len(options), width, options[0].vectors.shape[1]), np.float16)
    for at, (evidence, (rows, places)) in enumerate(zip(options, distinct, strict=True)):
        paths = at, slice(len(places))
        features[paths], words[paths], present[paths] = evidence.features, places, True
        vectors[at, : len(rows)] = evidence.vectors[rows]
    return EvidenceBatch(*map(torch.from_numpy, (features, words, vectors, present)))
