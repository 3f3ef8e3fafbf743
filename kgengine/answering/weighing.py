"""A model's opinion and the graph's evidence, put together by a trained module or fixed weights."""

from collections.abc import Sequence

from kgengine.answering.results import PATHS_SHOWN
from kgengine.graph.arrays import Reals
from kgengine.graph.network import Network
from kgengine.injection import fixed
from kgengine.injection.effects import Weighed, masks
from kgengine.injection.evidence import Evidence
from kgengine.paths.wording import Path, distinct_paths
from kgengine.question import Question
from kgengine.scoring.ensemble import Panel, calibration_of


def by_fixed_weights(
    opinions: Sequence[Reals], evidence: Sequence[Sequence[Evidence]]
) -> list[Weighed]:
    return [
        with_own_facts(Weighed(opinion, [fixed.public_change(e, masks(e)) for e in found]), found)
        for opinion, found in zip(opinions, evidence, strict=True)
    ]


def by_module(
    panel: Panel, questions: Sequence[Question], evidence: Sequence[Sequence[Evidence]]
) -> list[Weighed]:
    from kgengine.scoring.loading import load_model

    model = load_model(*panel.seats[0])
    raw = model.weigh(list(map(model.example, questions, evidence, strict=True)))
    return [
        calibrated(each, calibration_of(panel, question), of_options)
        for each, question, of_options in zip(raw, questions, evidence, strict=True)
    ]


def calibrated(raw: Weighed, weights: Sequence[float], evidence: Sequence[Evidence]) -> Weighed:
    """`weights` are the model's, the module's and a constant."""
    changes = [weights[1] * change for change in raw.changes]
    return with_own_facts(Weighed(weights[0] * raw.without_graph + weights[2], changes), evidence)


def with_own_facts(weighed: Weighed, evidence: Sequence[Evidence]) -> Weighed:
    changes = [
        change + fixed.own_change(each, masks(each)[: len(change)])
        for change, each in zip(weighed.changes, evidence, strict=True)
    ]
    return weighed._replace(changes=changes)


def telling_paths(
    weighed: Weighed, evidence: Sequence[Evidence], network: Network
) -> list[list[Path]]:
    """For each option, the paths that move it most, each with its effect as its score."""
    shown = []
    for at, of_option in enumerate(evidence):
        effects = zip(of_option.routes, weighed.effects(at).round(4).tolist(), strict=True)
        routes = [route._replace(score=effect) for route, effect in effects if effect]
        routes.sort(key=lambda route: -abs(route.score))
        shown.append(distinct_paths(routes, network, PATHS_SHOWN))
    return shown
