"""Ranking routes by how well they fit a text."""

import math
from collections.abc import Sequence

from kgengine import embedding
from kgengine.graph.network import Network, Route
from kgengine.paths.wording import text_of

CANDIDATES = 40
"""How many of the best routes by strength and specificity are compared with the text."""
# A cosine that is higher by 0.1 makes up for a path that is 2.7 times as weak.
_WEIGHT = 10


def by_relevance(routes: Sequence[Route], text: str, network: Network) -> list[Route]:
    sentences = [text_of(network.edges_of(route), network.graph) for route in routes]
    cosines = embedding.similarities(text, sentences).tolist()
    scored = (
        route._replace(score=route.score * math.exp(_WEIGHT * (cosine - max(cosines))))
        for route, cosine in zip(routes, cosines, strict=True)
    )
    return sorted(scored, key=lambda route: -route.score)
