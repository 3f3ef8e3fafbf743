"""Harder questions, by embeddings: near wrong options, and dropping what a linear probe solves."""

from collections.abc import Callable

import numpy as np
import polars as pl

from kgengine import embedding
from kgengine.errors import needs_extra
from kgengine.graph.arrays import Numbers
from kgengine.synthesis.context import Context

with needs_extra("match"):
    import faiss

# Neighbours are sought within blocks, so that time grows no faster than the set.
_BLOCK = 2048
_FEWEST, _MOST = 6, 512
# A nearer answer is often a paraphrase, and so as right.
_PARAPHRASE = 0.6
_ROUNDS, _FOLDS, _SHARE_A_ROUND, _RIDGE = 4, 4, 0.15, 1.0


def near_answers(items: pl.DataFrame, context: Context) -> Callable[[Numbers], Numbers]:
    """The function draws, for each of some items, one of those whose answers are nearest."""
    vectors = _vectors(items["answer"].to_numpy(), context)
    count = round(_MOST * (_FEWEST / _MOST) ** context.recipe.difficulty)
    nearest = np.zeros((items.height, count), np.int32)
    sizes = np.ones(items.height, np.int64)
    groups = items.with_row_index().group_by("group", maintain_order=True).agg("index")["index"]
    for group in groups:
        for block in np.array_split(group.to_numpy(), -(-len(group) // _BLOCK)):
            metric = faiss.METRIC_INNER_PRODUCT
            cosines, found = faiss.knn(
                vectors[block], vectors[block], min(len(block), count + 64), metric
            )
            too_near = (cosines > _PARAPHRASE).sum(1, keepdims=True)
            places = (too_near + np.arange(count)).clip(max=found.shape[1] - 1)
            nearest[block] = block[np.take_along_axis(found, places, 1)]
            # In a small block the window narrows, or it would take in every answer.
            window = min(count, round(len(block) ** (1 - context.recipe.difficulty)) + 2)
            sizes[block] = (found.shape[1] - too_near[:, 0]).clip(1, window)
    return lambda some: nearest[some, context.random.integers(sizes[some])].astype(np.int64)


def without_easy(items: pl.DataFrame, context: Context) -> pl.DataFrame:
    """As in AFLite: each round drops what probes, fitted on the other items, solve most surely."""
    nodes = np.column_stack([items["answer"], items["wrong"].to_numpy()])
    options = _vectors(nodes.ravel(), context).reshape(*nodes.shape, embedding.DIMENSIONS)
    matches = options * _vectors(items["given"].to_numpy(), context)[:, None]
    features = np.concatenate([options, matches, matches.sum(2, keepdims=True)], 2)
    leads, is_easy = features[:, :1] - features[:, 1:], np.zeros(items.height, bool)
    for _ in range(_ROUNDS):
        left = context.random.permutation(np.flatnonzero(~is_easy))
        margins = np.zeros(items.height)
        for fold in range(_FOLDS):
            seen = np.delete(left, slice(fold, None, _FOLDS))
            rows = leads[seen].reshape(-1, leads.shape[2])
            probe = np.linalg.solve(rows.T @ rows + _RIDGE * np.eye(rows.shape[1]), rows.sum(0))
            margins[left[fold::_FOLDS]] = (leads[left[fold::_FOLDS]] @ probe).min(1)
        beyond_chance = int((margins > 0).sum() - len(left) / nodes.shape[1])
        surest = np.argsort(-margins, kind="stable")
        is_easy[surest[: np.clip(beyond_chance, 0, int(len(left) * _SHARE_A_ROUND))]] = True
    return context.without(items, "a linear probe solves it", is_easy)


def _vectors(nodes: Numbers, context: Context) -> embedding.Vectors:
    return embedding.recall(context.graph.labels.gather(nodes).to_list()).astype(np.float32)
