"""The rows of an ablation, and how far they differ."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from kgengine.ablation import variants
from kgengine.ablation.system import SEEDS, System
from kgengine.answering.intervals import mean_interval
from kgengine.answering.results import likeliest
from kgengine.graph.arrays import Reals
from kgengine.injection.effects import Weighed
from kgengine.question import Question
from kgengine.scoring.calibration import log_softmax

logger = logging.getLogger(__name__)

NO_GRAPH, FULL = "no graph", "full system"


@dataclass(frozen=True)
class Condition:
    name: str
    accuracy: float
    by_seed: list[float]
    gain: float
    """Over no graph."""
    gain_interval: tuple[float, float]
    """At 95%, paired by question, on the mean of the seeds."""
    loss: float
    """Against the full system."""
    loss_interval: tuple[float, float]


@dataclass(frozen=True)
class Ablation:
    examples: int
    accuracy: float
    accuracy_without_graph: float
    conditions: list[Condition]
    top_path_drop: float | None
    """How far the answer's probability falls without its top path, where it has several."""
    random_path_drop: float | None
    """The same for one of its paths at random."""


def ablate(system: System) -> Ablation:
    right = {}
    for name, runs in _conditions(system):
        right[name] = np.array(
            [list(map(_is_right, system.questions, run, strict=True)) for run in runs]
        )
        logger.info(f"{name.capitalize()}: {right[name].mean():.1%}")
    shares = {name: each.mean(0) for name, each in right.items()}
    conditions = [
        Condition(
            name,
            float(share.mean()),
            right[name].mean(1).tolist(),
            *mean_interval(share - shares[NO_GRAPH]),
            *mean_interval(shares[FULL] - share),
        )
        for name, share in shares.items()
    ]
    drops = [found for found in map(_drops, system.weighed) if len(found) > 1]
    top, random = np.mean([(d.max(), d.mean()) for d in drops], 0).tolist() if drops else [None] * 2
    full, bare = conditions[-1].accuracy, conditions[0].accuracy
    return Ablation(len(system.questions), full, bare, conditions, top, random)


def _conditions(system: System) -> Iterator[tuple[str, Sequence[list[Reals]]]]:
    snapshot = system.engine.snapshot
    yield NO_GRAPH, system.without_graph()
    yield "edge counter", system.counting_edges()
    runs = []
    for seed in SEEDS:
        with variants.rewired(snapshot, seed) as engine:
            runs.append(system.retrained_on(engine, seed))
    yield "rewired graph", runs
    if system.can_hide_direct:
        yield "direct edges hidden", system.on(system.engine, hide_direct=True)
    for source in variants.sources_of_facts(snapshot):
        with variants.without_source(snapshot, source) as engine:
            yield f"without {source}", system.on(engine)
    yield FULL, system.in_full()


def _is_right(question: Question, logits: Reals) -> bool:
    return likeliest(question.options, logits.tolist()) == question.label


def _drops(weighed: Weighed) -> Reals:
    """For each of the answer's paths, the probability that the answer loses without it."""
    logits = weighed.with_graph
    answer = int(logits.argmax())
    chance = np.exp(log_softmax(logits)[answer])
    odds_against = np.exp(np.logaddexp.reduce(np.delete(logits, answer)) - logits[answer])
    return np.asarray(chance - 1 / (1 + odds_against * np.exp(weighed.effects(answer))))
