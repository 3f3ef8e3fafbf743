"""BLEU as the ComVE competition computes it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kgengine.errors import needs_extra

with needs_extra("neural"):
    from sacrebleu.metrics.bleu import BLEU

_RESAMPLES = 1000


def bleu(texts: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    return _bleu(_counts(texts, references))


def bleu_with_interval(
    texts: Sequence[str], references: Sequence[Sequence[str]]
) -> tuple[float, tuple[float, float]]:
    counts, random = _counts(texts, references), np.random.default_rng(0)
    samples = (counts[random.integers(len(counts), size=len(counts))] for _ in range(_RESAMPLES))
    low, high = np.quantile(list(map(_bleu, samples)), [0.025, 0.975]).tolist()
    return _bleu(counts), (low, high)


def _counts(texts: Sequence[str], references: Sequence[Sequence[str]]) -> NDArray[np.int64]:
    metric = BLEU(tokenize="none", effective_order=True)
    rows = []
    for text, right in zip(texts, references, strict=True):
        found = metric.sentence_score(text, right)
        # The competition's brevity penalty is against the shortest reference, not the closest.
        shortest = min(len(each.split()) for each in right)
        rows.append([found.sys_len, shortest, *found.counts, *found.totals])
    return np.array(rows)


def _bleu(counts: NDArray[np.int64]) -> float:
    length, reference_length, *grams = counts.sum(0).tolist()
    return float(BLEU.compute_bleu(grams[:4], grams[4:], length, reference_length).score)
