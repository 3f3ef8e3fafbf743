"""The phrases of a text that name terms of the graph, as written or by their lemmas."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from kgengine import english
from kgengine.graph.adjacency import Adjacency
from kgloaders import words

_MAX_WORDS = 8


@dataclass(frozen=True)
class Mention:
    start: int
    stop: int
    term: int
    """The node: a term, or an event of several words."""


@dataclass(frozen=True)
class Passage:
    """A question or an option."""

    words: list[str]
    mentions: list[Mention]

    @property
    def content(self) -> set[int]:
        """The positions of the words that are not filler."""
        return {at for at, word in enumerate(self.words) if english.is_content(word)}

    def keywords(self, mention: Mention) -> set[str]:
        return set(english.keywords(" ".join(self.words[mention.start : mention.stop])))


def find_mentions(texts: Sequence[str], graph: Adjacency) -> list[Passage]:
    texts = [unicodedata.normalize("NFKC", text) for text in texts]
    passages = [Passage(english.words_of(text), []) for text in texts]
    candidates = [
        (at, start, stop, phrase)
        for at, passage in enumerate(passages)
        for start, stop, phrase in _phrases(passage.words, texts[at])
    ]
    phrases = pl.DataFrame({"text": [c[-1] for c in candidates]}, schema={"text": pl.String})
    label = words.label(pl.col("text"))
    ids = phrases.select(
        term=words.term_id(label), event=words.event_id(label), goal=words.event_id("to " + label)
    )
    found = (
        (at, Mention(start, stop, int(node)))
        for column in ids
        for (at, start, stop, _), node in zip(candidates, graph.find(column), strict=True)
        # An event of one word is reached through its term.
        if node >= 0 and (column.name == "term" or stop - start > 1)
    )
    for at, mention in dict.fromkeys(found):
        passages[at].mentions.append(mention)
    return passages


def _phrases(tokens: list[str], text: str) -> Iterator[tuple[int, int, str]]:
    yield 0, len(tokens), text
    content = [at for at, word in enumerate(tokens) if english.is_content(word)]
    for start in content:
        for stop in range(start + 1, min(start + _MAX_WORDS, len(tokens)) + 1):
            span = tokens[start:stop]
            bare = [word for word in span if word not in english.ARTICLES]
            if span[-1] not in english.ARTICLES:
                lemmas = list(map(english.lemma, bare))
                for form in (span, bare, lemmas, lemmas[:1] + bare[1:], bare[:-1] + lemmas[-1:]):
                    yield start, stop, " ".join(form)
