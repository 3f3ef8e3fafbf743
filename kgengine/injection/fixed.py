"""What the graph adds to the opinion of a model that has no trained module: see docs/answering.md.

Each function gives a value for each row of `masks`, which says which paths are there.
"""

import numpy as np

from kgengine.injection.effects import Masks, Reals
from kgengine.injection.evidence import FAINT_ASSOCIATION, Evidence, Feature

_ASSOCIATION, _PUBLIC_ANSWER, _OWN_ANSWER = 0.5, 1.0, 12.0
_TIED, _MEAN_RELEVANCE, _BEST_RELEVANCE, _COVERAGE = 1.1, 7.0, 2.0, 0.14
# Where the graph ties fewer of the options to the question, it knows too little of the matter.
_LEAST_TIED = 0.5
_USUAL_COSINE, _HIGH_COSINE, _SHARPNESS = 0.15, 0.3, 10
# As if an option had so many more neighbours of the usual relevance.
_PRIOR = 2
_SHARE_OF_THE_STRONGEST = 0.9


def public_change(evidence: Evidence, masks: Masks) -> Reals:
    column = evidence.features.T.astype(np.float64)
    association = column[Feature.ASSOCIATION]
    change = _ASSOCIATION * np.tanh(masks @ association)
    change += _PUBLIC_ANSWER * _direct(column[Feature.PUBLIC_ANSWER], masks)
    if column[Feature.OTHERS_TIED].max(initial=0) <= _LEAST_TIED:
        return np.asarray(change)
    relevance, is_about = column[Feature.RELEVANCE], 1 - column[Feature.JOINS]
    mean = masks @ (is_about * (relevance - _USUAL_COSINE)) / (masks @ is_about + _PRIOR)
    peaks = (is_about + column[Feature.IS_LONG]) * np.exp(_SHARPNESS * (relevance - _HIGH_COSINE))
    from_elsewhere = masks @ (association * (1 - column[Feature.FROM_PIVOT]))
    return np.asarray(
        change
        + _TIED * np.tanh(2 * (masks @ column[Feature.TIED]))
        + _MEAN_RELEVANCE * mean
        + _BEST_RELEVANCE * np.log1p(masks @ peaks) / _SHARPNESS
        + _COVERAGE * np.log1p(from_elsewhere / FAINT_ASSOCIATION)
    )


def own_change(evidence: Evidence, masks: Masks) -> Reals:
    """It is added to a trained module's change too, since that has not seen the user's facts."""
    return _OWN_ANSWER * _direct(evidence.features[:, Feature.OWN_ANSWER], masks)


def _direct(directness: np.ndarray, masks: Masks) -> Reals:
    """A fact about the thing itself is stronger than an inherited one, so it overrides it.

    The rest count a little, or two equal facts would each seem to have no effect.
    """
    there = np.pad(masks * directness, ((0, 0), (0, 1)))
    strongest = there[np.arange(len(there)), np.abs(there).argmax(1)]
    rest = (1 - _SHARE_OF_THE_STRONGEST) * np.tanh(there.sum(1))
    return np.asarray(_SHARE_OF_THE_STRONGEST * strongest + rest, np.float64)
