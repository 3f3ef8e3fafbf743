"""A subgraph as a picture."""

import math
import textwrap
from collections import defaultdict
from pathlib import Path

import numpy as np

from kgengine import english, relations
from kgengine.api import StrPath
from kgengine.errors import InputError, needs_extra
from kgengine.graph.arrays import Reals
from kgengine.matching.lexicon import words_of_name
from kgengine.paths.subgraph import Subgraph

with needs_extra("frames"):
    import matplotlib
    import networkx
    from matplotlib.figure import Figure

FORMATS = (".png", ".svg", ".pdf")
# More would not be readable.
_LABELS, _EDGES_PER_LABEL = 24, 1.5
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_MENTIONED, _OTHER, _NEGATIVE, _LINE = "#ffd98a", "#e3edf7", "#c0392b", "#7f8c9a"


def draw(subgraph: Subgraph, file: StrPath) -> None:
    if Path(file).suffix.lower() not in FORMATS:
        raise InputError(f"The picture {file} must end in one of {', '.join(FORMATS)}.")
    mentioned = {mention.label for mention in subgraph.mentions}
    graph = _by_label(subgraph, mentioned)
    places = _places(graph)
    # A label with $ in it is text, and no formula.
    with matplotlib.rc_context({"text.parse_math": False, "svg.fonttype": "none"}):
        figure = Figure(figsize=(13, 9), layout="constrained")
        axes = figure.subplots()
        axes.set(xlim=(-1.15, 1.15), ylim=(-1.1, 1.1), title=textwrap.shorten(subgraph.text, 120))
        axes.axis("off")
        boxes = {
            label: axes.text(
                places[label][0],
                places[label][1],
                textwrap.fill(label, 18, max_lines=3),
                ha="center",
                va="center",
                bbox={
                    "boxstyle": "round",
                    "fc": _MENTIONED if label in mentioned else _OTHER,
                    "ec": _LINE,
                },
                zorder=5,
            ).get_bbox_patch()
            for label in graph
        }
        figure.draw_without_rendering()
        for head, tail, names in graph.edges(data="names"):
            colour = _NEGATIVE if any(relations.relation(n).negative for n in names) else _LINE
            arrow = {
                "arrowstyle": "-|>",
                "color": colour,
                "patchA": boxes[head],
                "patchB": boxes[tail],
            }
            axes.annotate("", tuple(places[tail]), tuple(places[head]), arrowprops=arrow)
            backing = {"fc": "white", "ec": "none", "pad": 0.5}
            middle = (places[head] + places[tail]) / 2
            axes.text(
                middle[0],
                middle[1],
                "\n".join(names),
                size=7,
                color=colour,
                ha="center",
                va="center",
                bbox=backing,
                zorder=4,
            )
        figure.savefig(file, dpi=110)


def _places(graph: networkx.DiGraph) -> dict[str, Reals]:
    """A spring layout, moved onto a spiral of even density, so that no label hides another."""
    wanted = networkx.spring_layout(graph.to_undirected(), iterations=300, seed=0)
    points = np.array(list(wanted.values())).reshape(-1, 2)
    # By rank, since parts that are not connected drift far apart.
    points = (points.argsort(axis=0).argsort(axis=0) + 0.5) / max(1, len(points)) * 2 - 1
    turns = np.arange(len(points))
    radii, angles = np.sqrt((turns + 0.5) / max(1, len(points))), turns * _GOLDEN_ANGLE
    free = list(np.column_stack([radii * np.cos(angles), radii * np.sin(angles)]))
    return {
        label: free.pop(int(np.linalg.norm(np.array(free) - point, axis=1).argmin()))
        for label, point in sorted(
            zip(wanted, points, strict=True), key=lambda each: -graph.degree[each[0]]
        )
    }


def _by_label(subgraph: Subgraph, mentioned: set[str]) -> networkx.DiGraph:
    """Nodes that are worded alike are drawn as one. The subgraph has its best nodes first."""
    first: dict[str, str] = {}
    label_of = {
        node.id: node.label if node.label in mentioned else first[gist]
        for node in subgraph.nodes
        if first.setdefault(gist := english.gist(words_of_name(node.label)), node.label)
    }
    labels = list(dict.fromkeys(label_of.values()))[: max(_LABELS, len(mentioned))]
    rank = {label: at for at, label in enumerate(labels)}
    names = defaultdict(list)
    for edge in subgraph.edges:
        pair = label_of[edge.head], label_of[edge.tail]
        is_new = pair[0] != pair[1] and pair[::-1] not in names
        if is_new and edge.relation != relations.SAME_AS and all(end in rank for end in pair):
            names[pair].append(edge.relation)
    graph = networkx.DiGraph()
    graph.add_nodes_from(label for label in labels if label in mentioned)
    at_mentions_first = sorted(
        names, key=lambda pair: (not mentioned.intersection(pair), max(map(rank.__getitem__, pair)))
    )
    for pair in at_mentions_first[: int(_EDGES_PER_LABEL * len(labels))]:
        graph.add_edge(*pair, names=list(dict.fromkeys(names[pair]))[:2])
    return graph
