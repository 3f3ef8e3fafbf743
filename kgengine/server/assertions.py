"""ConceptNet's facts and the user's own, as its API selects and writes them."""

import math
from collections.abc import Mapping
from functools import cache

import numpy as np
from msgspec import Struct, field

from kgengine.graph.adjacency import Adjacency
from kgengine.graph.arrays import Flags, Numbers
from kgengine.graph.ranking import Ranking
from kgloaders.catalog import SOURCES

CRITERIA = ("node", "other", "start", "end", "rel", "source", "dataset")
_PREFIX_OF = {"source": "/s/resource/", "dataset": "/d/"}
_LOG_OF_DOUBT = math.log(1 - SOURCES["conceptnet"].trust)
_HIGHEST_WEIGHT = 0.9999
_STATED_BY, _LICENCE = "conceptnet", "cc:by-sa/4.0"

type Spans = tuple[range, ...]


class Node(Struct, omit_defaults=True, gc=False, tag_field="@type", tag="Node"):
    id: str = field(name="@id")
    label: str
    language: str
    term: str
    sense_label: str | None = None


class Assertion(Struct, gc=False, tag_field="@type", tag="Edge", rename="camel"):
    id: str = field(name="@id")
    start: Node
    rel: dict[str, str]
    end: Node
    surface_text: str
    weight: float
    dataset: str
    license: str | None
    sources: list[dict[str, str]]


class Assertions:
    def __init__(self, graph: Adjacency, ranking: Ranking) -> None:
        self._graph, self._ranking = graph, ranking
        self._is_symmetric = np.array([each.symmetric for each in graph.relations], bool)
        self._relations = [
            {"@id": f"/r/{name}", "@type": "Relation", "label": name}
            for name in (each.name.replace("dbpedia_", "dbpedia/") for each in graph.relations)
        ]
        self._sentences = [
            each.sentence.format(head="[[{0}]]", tail="[[{1}]]") for each in graph.relations
        ]
        concepts = self.spans("/c")
        self._is_served = _among(graph.head, concepts) & _among(graph.tail, concepts)
        # What Visual Genome has seen a thousand times would crowd out what clients expect.
        self._is_served &= graph.is_own | graph.edge_sources.str.contains(_STATED_BY).to_numpy()
        self._is_served &= ~graph.is_link[graph.relation]
        self._is_served &= ~(graph.offensive & graph.hides_offensive)

    def spans(self, uri: str) -> Spans:
        """A URI stands for all below it too: /c/en/dog for /c/en/dog/n, and /c/en for English."""
        ids, place, uri = self._graph.ids, self._ranking.place, uri.rstrip("/")
        first = place(uri)
        stop = first + (first < len(ids) and ids.item(first) == uri)
        if stop == len(ids) or ids.item(stop) >= f"{uri}0":
            return (range(first, stop),)
        return range(first, stop), range(place(f"{uri}/"), place(f"{uri}0"))

    def select(self, criteria: Mapping[str, str]) -> Numbers:
        """The edges, strongest first. One whose ends are to be swapped has its bits inverted."""
        graph = self._graph
        spans = {key: self.spans(criteria[key]) for key in CRITERIA[:4] if key in criteria}
        narrowest = min(spans.values(), key=lambda each: sum(map(len, each)), default=None)
        is_wide = narrowest is None or sum(map(len, narrowest)) > len(graph.word) // 100 + 100
        edges = self._ranking.edges if is_wide else self._ranking.at(*narrowest or ())
        edges = edges[self._is_served.take(edges)]
        if not is_wide and criteria.keys() == {"node"}:
            return edges
        if "rel" in criteria:
            wanted = [_is_below(each["@id"], criteria["rel"]) for each in self._relations]
            edges = edges[np.array(wanted, bool)[graph.relation[edges]]]
        for key in _PREFIX_OF.keys() & criteria.keys():
            stated = graph.edge_sources.gather(edges)
            fitting = [
                each
                for each in stated.unique()
                if any(_is_below(_PREFIX_OF[key] + s, criteria[key]) for s in each.split("|"))
            ]
            edges = edges[stated.is_in(fitting).to_numpy()]
        return self._with_ends(edges, spans)

    def relations_at(self, uri: str) -> list[tuple[str, bool]]:
        """The URI of each, and whether it is symmetric."""
        codes = np.unique(self._graph.relation[self.select({"node": uri})])
        return [(self._relations[code]["@id"], bool(self._is_symmetric[code])) for code in codes]

    def _with_ends(self, edges: Numbers, spans: dict[str, Spans]) -> Numbers:
        def fit(**ends: Numbers) -> Flags:
            fits = np.ones(len(edges), bool)
            for key in ends.keys() & spans.keys():
                fits &= _among(ends[key], spans[key])
            return fits

        head, tail = self._graph.head[edges], self._graph.tail[edges]
        as_stored = fit(start=head, end=tail)
        # A symmetric fact is stored once, whichever way its source had it.
        turned = fit(start=tail, end=head) & self._is_symmetric[self._graph.relation[edges]]
        fits = (as_stored | turned) & (fit(node=head, other=tail) | fit(node=tail, other=head))
        return np.where(as_stored, edges, ~edges).compress(fits)

    def written(self, selected: Numbers) -> list[Assertion]:
        graph, found = self._graph, []
        nodes: dict[int, Node] = {}
        for signed in selected.tolist():
            edge = max(signed, ~signed)
            ends = graph.head.item(edge), graph.tail.item(edge)
            for end in ends:
                if end not in nodes:
                    nodes[end] = node_of(graph.ids.item(end), graph.labels.item(end))
            start, finish = nodes[ends[signed < 0]], nodes[ends[signed >= 0]]
            code = graph.relation.item(edge)
            relation = self._relations[code]
            doubt = 1 - min(graph.weight.item(edge), _HIGHEST_WEIGHT)
            found.append(
                Assertion(
                    f"/a/[{relation['@id']}/,{start.id}/,{finish.id}/]",
                    start,
                    relation,
                    finish,
                    self._sentences[code].format(start.label, finish.label),
                    round(math.log(doubt) / _LOG_OF_DOUBT, 3),
                    *_provenance(graph.edge_sources.item(edge)),
                )
            )
        return found


def node_of(uri: str, label: str) -> Node:
    _, _, language, text, *sense = uri.split("/") if uri.count("/") > 2 else ["", "", "", uri]
    sense = [sense[0], sense[-1]] if sense[1:2] in (["wn"], ["wp"]) else sense[:1]
    return Node(uri, label, language, f"/c/{language}/{text}", ", ".join(sense) or None)


@cache
def _provenance(sources: str) -> tuple[str, str | None, list[dict[str, str]]]:
    names = sources.split("|")
    uris = [_PREFIX_OF["source"] + name for name in names]
    return (
        _PREFIX_OF["dataset"] + (_STATED_BY if _STATED_BY in names else names[0]),
        _LICENCE if _STATED_BY in names else None,
        [{"@id": uri, "@type": "Source", "contributor": uri} for uri in uris],
    )


def _among(nodes: Numbers, spans: Spans) -> Flags:
    return np.asarray(np.any([(nodes >= each.start) & (nodes < each.stop) for each in spans], 0))


def _is_below(uri: str, prefix: str) -> bool:
    return f"{uri}/".startswith(prefix.rstrip("/") + "/")
