"""Nearness in meaning for ConceptNet's /related, by the embeddings that matching uses."""

import math

import numpy as np

from kgengine import embedding
from kgengine.engine import Engine
from kgengine.graph.arrays import take

_MOST_TERMS = 100
# Events are among the nearest names too, and are not terms.
_CANDIDATES_FOR_EACH = 8


def text_of(uri: str) -> str:
    """Empty unless it is a concept's."""
    parts = uri.split("/")
    return parts[3].replace("_", " ").strip() if uri.startswith("/c/") and parts[3:] else ""


def weighted_terms(uri: str) -> dict[str, float]:
    """Empty if it is neither a concept nor a list of them."""
    if not uri.startswith("/list/"):
        return {text: 1} if (text := text_of(uri)) else {}
    entries = [each.partition("@") for each in uri.split("/", 3)[-1].split(",")]
    try:
        terms = {term.replace("_", " "): float(weight or 1) for term, _, weight in entries}
    except ValueError:
        return {}
    return terms if len(terms) <= _MOST_TERMS and all(map(math.isfinite, terms.values())) else {}


def nearest(
    engine: Engine, terms: dict[str, float], prefix: str, limit: int
) -> list[tuple[str, float]]:
    vector = np.array(list(terms.values())) @ embedding.embed(list(terms))
    vector = (vector / (np.linalg.norm(vector) or 1)).astype(np.float32)
    if text := text_of(prefix):
        return [(prefix, _rounded(embedding.embed([text])[0] @ vector))][:limit]
    nodes, cosines = engine.matcher.meanings.nodes_near(vector, _CANDIDATES_FOR_EACH * (limit + 1))
    found: dict[str, float] = {}
    for uri, value in zip(take(engine.graph.ids, nodes), cosines, strict=True):
        if text_of(uri) and uri.startswith(prefix.rstrip("/") + "/"):
            found.setdefault(uri, _rounded(value))
    return list(found.items())[:limit]


def cosine(first: str, second: str) -> float:
    return _rounded(embedding.similarities(text_of(first), [text_of(second)])[0])


def _rounded(value: float) -> float:
    return round(min(1.0, float(value)), 3)
