"""Token sequences, and batches of them with little padding."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch

from kgengine.injection.evidence import Evidence
from kgengine.question import Question

IGNORED = -100
_MOST_TOKENS = {"cpu": 2048, "cuda": 16384}
# A smaller batch wastes more on reading the weights, or on starting kernels, than padding does.
_LEAST_TOKENS = {"cpu": 320, "cuda": 8192}
_PADDING_ALLOWED = 0.1


class Row(NamedTuple):
    """One pass through a network. Equal rows are computed once."""

    ids: tuple[int, ...]
    types: tuple[int, ...] = ()
    position: int = 0
    """Where the output is read."""
    targets: tuple[tuple[int, ...], ...] = ()


class Example(NamedTuple):
    question: Question
    parts: list[list[Row]]
    """The rows of each option, or of each order of the options."""
    evidence: Sequence[Evidence] = ()
    """For each option, where the model reads the graph."""

    @property
    def rows(self) -> list[Row]:
        return [row for part in self.parts for row in part]

    @property
    def tokens(self) -> int:
        return sum(len(row.ids) + sum(map(len, row.targets)) for row in self.rows)


def most_tokens(device: torch.device) -> int:
    return _MOST_TOKENS[device.type]


def in_pieces(examples: Iterable[Example], most: int) -> Iterator[list[Example]]:
    """So that memory stays bounded. An example of over `most` tokens is a piece of its own."""
    piece: list[Example] = []
    tokens = 0
    for example in examples:
        if piece and tokens + example.tokens > most:
            yield piece
            piece, tokens = [], 0
        piece.append(example)
        tokens += example.tokens
    if piece:
        yield piece


def by_length(lengths: Sequence[int], device: torch.device) -> Iterator[list[int]]:
    """Positions in `lengths`, in batches, the longest first."""
    batch: list[int] = []
    for at in sorted(range(len(lengths)), key=lambda at: -lengths[at]):
        width = lengths[batch[0] if batch else at]
        is_full = (len(batch) + 1) * width > most_tokens(device)
        is_short = lengths[at] < width * (1 - _PADDING_ALLOWED)
        if batch and (is_full or (is_short and len(batch) * width >= _LEAST_TOKENS[device.type])):
            yield batch
            batch = []
        batch.append(at)
    if batch:
        yield batch


def padded(sequences: Sequence[Sequence[int]], filler: int, device: torch.device) -> torch.Tensor:
    table = np.full((len(sequences), max(map(len, sequences))), filler, np.int64)
    for line, sequence in zip(table, sequences, strict=True):
        line[: len(sequence)] = sequence
    return torch.from_numpy(table).to(device, non_blocking=True)
