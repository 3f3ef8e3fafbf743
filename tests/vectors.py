"""An index of clustered random vectors."""

import numpy as np

from kgengine import embedding
from kgengine.matching import nearest


def clustered_index(folder):
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(300, embedding.DIMENSIONS)).repeat(70, axis=0)
    vectors = (vectors + rng.normal(size=vectors.shape)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    nearest.write_index(
        folder / "index", len(vectors), lambda: [(np.arange(len(vectors)), vectors)], folder
    )
    return nearest.Nearest(folder / "index"), vectors


def recall(index, vectors):
    exact = np.argsort(-vectors[::500] @ vectors.T)[:, :10]
    found = index.search(vectors[::500], 10)[1]
    return np.mean([len({*a} & {*b}) / 10 for a, b in zip(exact, found, strict=True)])
