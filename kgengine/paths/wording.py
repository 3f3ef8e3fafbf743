"""Routes as sentences, with their stored edges."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from kgengine import english
from kgengine.graph.adjacency import Adjacency, Edge
from kgengine.graph.network import Network, Route
from kgengine.relations import LINKS

_PERSON = re.compile(r"\bperson([xyz])\b")


@dataclass(frozen=True)
class Path:
    text: str
    score: float
    edges: list[Edge]


def distinct_paths(routes: Iterable[Route], network: Network, limit: int | None) -> list[Path]:
    """The first of those that read alike, as one fact does that "house" and "houses" both have."""
    first: dict[tuple[str, ...], tuple[str, float, list[int]]] = {}
    for route in routes:
        if len(first) == limit:
            break
        numbers = network.edges_of(route)
        if text := text_of(numbers, network.graph):
            reading = tuple(map(english.lemma, text.replace(";", " ;").split()))
            first.setdefault(reading, (text, float(f"{route.score:.4g}"), numbers))
    every = np.array([number for *_, numbers in first.values() for number in numbers], np.int64)
    edges = iter(network.graph.edges(every))
    return [
        Path(text, score, list(islice(edges, len(each)))) for text, score, each in first.values()
    ]


def text_of(edges: Sequence[int], graph: Adjacency) -> str:
    """Each edge reads in its stored direction, whichever way the path crosses it."""
    telling = [edge for edge in edges if not _is_silent(edge, graph)]
    return "; ".join(dict.fromkeys(sentence(edge, graph) for edge in telling or edges))


def sentence(edge: int, graph: Adjacency) -> str:
    relation = graph.relation_of(edge)
    # The template would lose Visual Genome's predicate, or the user's own wording.
    has_wording = relation.name == "LocatedNear" or graph.is_own[edge]
    text = (has_wording and graph.stated_sentence(edge)) or relation.sentence.format(
        head=graph.label(graph.head[edge]), tail=graph.label(graph.tail[edge])
    )
    return (
        _PERSON.sub(lambda found: f"Person{found[1].upper()}", text) if "person" in text else text
    )


def _is_silent(edge: int, graph: Adjacency) -> bool:
    """A link between two nodes that are worded alike tells a reader nothing."""
    if graph.relation_of(edge).name not in LINKS:
        return False
    head, tail = graph.label(graph.head[edge]), graph.label(graph.tail[edge])
    return head == tail or english.gist(head.split()) == english.gist(tail.split())
