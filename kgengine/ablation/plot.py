"""The picture of an ablation."""

from pathlib import Path

from matplotlib.figure import Figure

from kgengine.ablation.study import Ablation


def draw(ablation: Ablation, file: Path) -> None:
    rows = ablation.conditions[::-1]
    figure = Figure(figsize=(7, 1.2 + 0.35 * len(rows)), layout="constrained")
    panel = figure.subplots()
    panel.axvline(0, color="grey", linewidth=1)
    for at, row in enumerate(rows):
        colour = "C0" if at else "C1"
        panel.plot([100 * bound for bound in row.gain_interval], [at, at], color=colour)
        panel.plot(100 * row.gain, at, "o", color=colour)
    panel.set_yticks(range(len(rows)), [f"{row.name}  {row.accuracy:.1%}" for row in rows])
    panel.set_xlabel(f"Points above no graph, with 95% intervals ({ablation.examples:,} questions)")
    figure.savefig(file, dpi=120)
