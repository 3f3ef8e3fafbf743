"""Whether a phrase has the article that the graph's own glosses would give it."""

import polars as pl

from kgengine import english
from kgengine.graph.adjacency import Adjacency
from kgengine.word_classes import classes, is_plural

_ENOUGH_USES = 4
_SELDOM, _OFTEN = 0.04, 0.15
_INDEFINITE = "a", "an"
_AFTER_A_NOUN = "of in on for to with that who which or and used by from at as is".split()  # noqa: SIM905


class Usage:
    """It catches "a geometry", "a think" and "going to store"."""

    def __init__(self, graph: Adjacency) -> None:
        glosses = graph.glosses.drop_nulls() + "."
        word = pl.col("gloss")
        is_last = word.shift(-1).is_in(_AFTER_A_NOUN) | word.shift(-1).str.contains(r"\W")
        uses = (
            glosses.str.extract_all(r"[\w-]+|[.,;:()]")
            .explode()
            .to_frame()
            .select(word, is_last=is_last, has_article=word.shift().is_in(_INDEFINITE))
            .group_by(word)
            .agg(pl.len(), share=(pl.col("is_last") & pl.col("has_article")).mean())
            .filter(pl.col("len") >= _ENOUGH_USES)
        )
        self._with_article = dict(uses.select(word, "share").iter_rows())

    def allows(self, text: str, may_be_bare: bool) -> bool:
        *before, last = text.split() or [""]
        if last not in self._with_article:
            return True
        if before and before[-1] in _INDEFINITE:
            return bool(self._with_article[last] >= _SELDOM)
        is_determined = not english.FILLER.isdisjoint(set(before) - set(_AFTER_A_NOUN))
        if may_be_bare or is_determined or "NOUN" not in classes(last) or is_plural(last):
            return True
        return bool(self._with_article[last] < _OFTEN)
