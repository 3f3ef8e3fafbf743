"""The senses of a matched word: by how common they are, or by how well they fit a context."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kgengine import embedding
from kgengine.graph.arrays import take
from kgengine.graph.network import Network
from kgengine.matching.matcher import Hit
from kgengine.relations import HAS_SENSE

_BELOW_ITS_TERM = 0.85
# What a unit of cosine with the context is worth, in the logarithm of a sense's weight.
_CONTEXT_WEIGHT = 20


@dataclass(frozen=True)
class Match:
    id: str
    label: str
    score: float
    rule: str
    """id, exact, alias, lemma, spelling or meaning. A suggestion may have prefix."""
    kind: str
    gloss: str | None


def with_senses(hits: Sequence[Hit], network: Network, context: str | None) -> list[Hit]:
    """The hits with the senses of the best. With a context, the sense that fits it comes first."""
    senses = _senses(hits[0], network) if hits and hits[0].rule != "id" else []
    hits = _distinct(hits)
    if senses and context and (fitting := _by_context(senses, network, context)):
        return [fitting[0]._replace(score=hits[0].score), *_merged(hits, fitting[1:])]
    return _merged(hits, senses)


def as_matches(found: Sequence[Sequence[Hit]], network: Network) -> list[list[Match]]:
    table, nodes = network.graph.nodes, [hit.node for hits in found for hit in hits]
    columns = (take(table[name], nodes) for name in ("id", "label", "kind", "gloss"))
    rows = zip(*columns, strict=True)
    return [
        [
            Match(node_id, label, round(hit.score, 4), hit.rule, kind, gloss)
            for hit, (node_id, label, kind, gloss) in zip(hits, rows, strict=False)
        ]
        for hits in found
    ]


def _distinct(hits: Sequence[Hit]) -> list[Hit]:
    """Of a term and an event in the same words, the first stands for both."""
    first: dict[object, Hit] = {}
    for hit in hits:
        first.setdefault(hit.name.wording if hit.name else hit.node, hit)
    return list(first.values())


def _merged(hits: Sequence[Hit], senses: Sequence[Hit]) -> list[Hit]:
    lowered = (
        sense._replace(score=sense.score * hits[0].score * _BELOW_ITS_TERM) for sense in senses
    )
    return sorted([*hits, *lowered], key=lambda hit: -hit.score)


def _senses(hit: Hit, network: Network) -> list[Hit]:
    """One for each concept. The score is the weight of its link."""
    graph = network.graph
    _, steps, concepts = network.steps(network.concept[[hit.node]])
    down = graph.of_relation(steps >> 1, HAS_SENSE) & (steps & 1 == 1)
    edges, label = steps[down] >> 1, graph.label(hit.node)
    nodes, weights = graph.tail[edges], graph.weight[edges]
    is_wordnet = np.array([source == "wordnet" for source in take(graph.sources, nodes)], bool)
    senses: dict[int, Hit] = {}
    for at in np.lexsort((-network.degree(concepts[down]), -weights, ~is_wordnet)).tolist():
        rule = "alias" if hit.rule == "exact" and graph.label(nodes[at]) != label else hit.rule
        senses.setdefault(concepts[down][at], Hit(int(nodes[at]), float(weights[at]), rule))
    return list(senses.values())


def _by_context(senses: list[Hit], network: Network, context: str) -> list[Hit]:
    """The senses that have a gloss, with their chances."""
    described = {
        sense: f"{match.label}: {match.gloss}"
        for sense, match in zip(senses, as_matches([senses], network)[0], strict=True)
        if match.gloss
    }
    if not described:
        return []
    cosines = embedding.similarities(context, list(described.values()))
    # WordNet ranks a word's nouns and verbs apart. The better connected is the commoner.
    degrees = network.degree(network.concept[[sense.node for sense in described]])
    logits = _CONTEXT_WEIGHT * cosines + np.log([sense.score for sense in described] * degrees)
    chances = np.exp(logits - np.logaddexp.reduce(logits)).tolist()
    scored = (sense._replace(score=p) for sense, p in zip(described, chances, strict=True))
    return sorted(scored, key=lambda sense: -sense.score)
