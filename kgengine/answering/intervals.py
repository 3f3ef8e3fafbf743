"""How far a figure from a sample of questions can be trusted."""

import math

import numpy as np
from numpy.typing import NDArray

_Z_95 = 1.96


def share_interval(right: int, examples: int) -> tuple[float, float]:
    centre, total = right + _Z_95**2 / 2, examples + _Z_95**2
    margin = _Z_95 * math.sqrt(right * (examples - right) / examples + _Z_95**2 / 4)
    return max(0, (centre - margin) / total), min(1, (centre + margin) / total)


def gain_interval(fixed: int, broken: int, examples: int) -> tuple[float, float]:
    """Agresti and Min's interval: half a count in each cell keeps it honest for few examples."""
    up, down, total = fixed + 0.5, broken + 0.5, examples + 2
    margin = _Z_95 * math.sqrt(up + down - (up - down) ** 2 / total) / total
    gain = (up - down) / total
    return max(-1, gain - margin), min(1, gain + margin)


def mean_interval(differences: NDArray[np.float64]) -> tuple[float, tuple[float, float]]:
    mean = float(differences.mean())
    margin = _Z_95 * float(differences.std(ddof=1)) / math.sqrt(len(differences))
    return mean, (mean - margin, mean + margin)


def mcnemar(fixed: int, broken: int) -> float:
    changed = fixed + broken
    tail = sum(math.comb(changed, count) for count in range(min(fixed, broken) + 1))
    return min(1.0, 2 * tail / (1 << changed))
