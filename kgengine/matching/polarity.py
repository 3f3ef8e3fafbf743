"""Parting what embeddings put side by side: "hungry" and "not hungry", "opens" and "closes"."""

from collections.abc import Collection

import numpy as np

from kgengine import english
from kgengine.graph.adjacency import Adjacency
from kgengine.graph.arrays import take
from kgengine.matching.lexicon import Lexicon, Name
from kgengine.relations import HAS_SENSE

_COMMON_SENSE = 0.5


def agreeing(
    phrase: str, near: dict[Name, float], lexicon: Lexicon, graph: Adjacency
) -> list[tuple[Name, float]]:
    """Those of some names, with their cosines, that do not say the opposite of a phrase."""
    words, keywords = english.words_of(phrase), set(english.keywords(phrase))
    antonyms = _antonyms(keywords, lexicon, graph) if near else {}
    negatives = {word for word in keywords if _is_negative(word, antonyms.get(word, set()))}

    def agrees(name: Name) -> bool:
        others = set(english.keywords(name.wording))
        lost, gained = keywords - others, others - keywords
        changes = {(old, new) for old in lost for new in gained}
        by_affix = {pair for pair in changes if english.are_opposed(*pair)}
        if any(new in antonyms[old] for old, new in changes - by_affix):
            return False
        # "Satisfied customer" is near "unhappy customer" too.
        dropped = negatives & lost - {old for old, _ in by_affix}
        turns = len(by_affix) + (bool(dropped) and not any(map(_is_negative, gained)))
        return turns % 2 == (english.is_negated(words) != english.is_negated(name.wording.split()))

    return [(name, cosine) for name, cosine in near.items() if agrees(name)]


def _is_negative(word: str, antonyms: Collection[str] = ()) -> bool:
    """The other prefixes begin too many words, such as display, to go by the dictionary alone."""
    is_plain = word.startswith(("un", "non")) or word.endswith("less")
    return any(
        base in antonyms or (is_plain and len(base) > 3 and english.is_known(base))
        for base in english.without_negative_affix(word)
    )


def _antonyms(keywords: set[str], lexicon: Lexicon, graph: Adjacency) -> dict[str, set[str]]:
    antonyms = {}
    for word, names in zip(keywords, lexicon.under(list(keywords)), strict=True):
        terms = np.array([name.node for name in names if name.wording == word], np.int64)
        _, edges, ends = graph.steps(terms)
        senses = ends[graph.of_relation(edges, HAS_SENSE) & (graph.weight[edges] >= _COMMON_SENSE)]
        _, edges, ends = graph.steps(np.concatenate([terms, senses]))
        antonyms[word] = set(take(graph.labels, ends[graph.of_relation(edges, "Antonym")]))
    return antonyms
