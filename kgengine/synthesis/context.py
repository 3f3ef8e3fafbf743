"""What every stage of making a set works with."""

from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl

from kgengine.engine import Engine
from kgengine.graph.arrays import Flags, Numbers
from kgengine.synthesis import support_kernel
from kgengine.synthesis.meanings import meanings_of, relation_bits
from kgengine.synthesis.phrases import Phrases
from kgengine.synthesis.recipe import Recipe
from kgengine.synthesis.templates import wordings
from kgengine.threads import in_parallel

_PAIRS_AT_ONCE = 4000


class Context:
    def __init__(self, engine: Engine, recipe: Recipe, is_whole_graph: bool) -> None:
        self.engine, self.graph, self.recipe = engine, engine.graph, recipe
        self.is_whole_graph, self.kinds = is_whole_graph, recipe.kinds(is_whole_graph)
        self.wordings = wordings(engine, Path(recipe.templates) if recipe.templates else None)
        self.phrases = Phrases(self.graph, self.wordings, is_whole_graph)
        self.meanings, self._relation_bits = meanings_of(engine), relation_bits(self.graph)
        self.random = np.random.default_rng(recipe.seed)
        self.dropped: Counter[str] = Counter()

    def meaning(self, nodes: pl.Series | Numbers) -> Numbers:
        return _numbers(self.meanings.of_node[np.asarray(nodes)])

    def without(self, rows: pl.DataFrame, reason: str, applies: pl.Series | Flags) -> pl.DataFrame:
        self.dropped[reason] += int(applies.sum())
        return rows.filter(~pl.Series(applies))

    def share_a_keyword(self, nodes: pl.Series | Numbers, others: pl.Series | Numbers) -> Flags:
        return support_kernel.share_a_keyword(self.meanings, _numbers(nodes), _numbers(others))

    def supports(self, heads: Numbers, tails: Numbers, relations: Numbers) -> Flags:
        """Directly by any relation. By `relations`, also through links, synonyms or inheritance."""
        ladder = self.engine.network.concept, *self.engine.taxonomy.ladder
        # The work on a tail is done once for all pairs in a row that have it.
        order, bits = (
            np.argsort(self.meaning(tails) << 16 | relations),
            self._relation_bits[relations],
        )
        parts = in_parallel(
            lambda part: support_kernel.supported(
                self.meanings, *ladder, _numbers(heads[part]), _numbers(tails[part]), bits[part]
            ),
            np.split(order, range(_PAIRS_AT_ONCE, len(order), _PAIRS_AT_ONCE)),
        )
        found = np.empty(len(order), bool)
        found[order] = np.concatenate(parts)
        return found


def _numbers(nodes: pl.Series | np.ndarray) -> Numbers:
    """Of one type, so that the kernels are compiled once."""
    return np.array(nodes, np.int64)
