"""Train, dev and test share no head, no fact, and no fact read the other way."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from kgengine.graph.arrays import Numbers
from kgengine.synthesis.chains import Chain
from kgengine.synthesis.context import Context
from kgengine.synthesis.recipe import SPLITS

_BOUNDS = np.cumsum(list(SPLITS.values()))[:-1]


def with_splits(items: pl.DataFrame, chains: Sequence[Chain], context: Context) -> pl.DataFrame:
    """With `split`, a number. An item that would tie two splits together is left out."""
    split_of = _splits_of_heads(context.meaning(items["head"]), chains, context)
    items = items.with_columns(split=split_of[context.meaning(items["head"])])
    steps = items.select("split", "edges").with_row_index("item").explode("edges")
    heads, tails = (
        context.meaning(e[steps["edges"]]) for e in (context.graph.head, context.graph.tail)
    )
    steps = steps.select("item", "split", pair=_pair(heads, tails), of_head=split_of[heads])
    claims = items.with_row_index("item").filter(pl.col("edges").list.len() > 1)
    claimed = _pair(context.meaning(claims["head"]), context.meaning(claims["tail"]))
    steps = pl.concat([steps, claims.select("item", "split", pair=claimed, of_head="split")])
    split = pl.col("split")
    straying = steps.filter((split != pl.col("of_head")) | (split != split.first().over("pair")))
    strays = np.zeros(items.height, bool)
    strays[straying["item"]] = True
    return context.without(items, "would leak between splits", strays)


def _splits_of_heads(heads: Numbers, chains: Sequence[Chain], context: Context) -> Numbers:
    """By meaning. The heads along a chain follow its last, unless an earlier chain placed them."""
    counts = np.bincount(heads, minlength=len(context.meanings.tie_starts))
    order = context.random.permutation(len(counts))
    split_of = np.empty(len(counts), np.int64)
    before = (counts[order].cumsum() - counts[order]) / max(1, len(heads))
    split_of[order] = np.searchsorted(_BOUNDS, before, side="right")
    placed: set[int] = set()
    for chain in chains:
        along = context.meaning(np.append(chain.head, context.graph.head[chain.edges])).tolist()
        lead = next((each for each in along if each in placed), along[-1])
        split_of[[each for each in along if each not in placed]] = split_of[lead]
        placed.update(along)
    return split_of


def _pair(first: Numbers, second: Numbers) -> Numbers:
    return np.asarray(np.minimum(first, second) << 32 | np.maximum(first, second))
