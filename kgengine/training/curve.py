"""The picture of a run's learning curve."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from kgengine.scoring.card import Point


def draw_curve(history: Sequence[Point], kept: Point, file: Path) -> None:
    has_accuracy = kept.held_out.accuracy is not None
    figure = Figure(figsize=(5 + 4 * has_accuracy, 3.5), layout="constrained")
    panels = figure.subplots(1, 1 + has_accuracy, squeeze=False)[0]
    steps = [point.step for point in history]
    panels[0].plot(steps, [point.training_loss for point in history], "o-C0", label="training")
    panels[0].plot(steps, [point.held_out.loss for point in history], "o-C1", label="held out")
    if has_accuracy:
        panels[1].plot(steps, [p.held_out.accuracy for p in history], "o-C1", label="held out")
        panels[1].yaxis.set_major_formatter(PercentFormatter(1))
    for panel, measure in zip(panels, ("Loss", "Accuracy"), strict=False):
        panel.axvline(kept.step, color="grey", linestyle=":", label="kept")
        panel.set(xlabel="Step", ylabel=measure)
        panel.xaxis.set_major_locator(MaxNLocator(integer=True))
        panel.legend()
    figure.savefig(file, dpi=120)
