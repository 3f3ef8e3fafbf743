"""The phrases of a text that name concepts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from kgengine import english
from kgengine.errors import InputError
from kgengine.matching.matcher import Hit, Matcher, is_english, ranked, wordings_of_best

MAX_TEXT = 20_000
_MAX_WORDS = 8
_PUNCTUATION = re.compile(r"[.,;:!?()\[\]\n–—]")
_NEW_CLAUSE = english.CONJUNCTIONS | {"and", "then"}
_LIGHT_VERBS = frozenset(("get", "have", "do"))
_PARTICLES = frozenset(("up", "out", "off", "over"))
# Short words are too often one letter away from another.
_CORRECTED_FROM = 6
_LOOSE = 0.7
_LEAST_COSINE = 0.7
_LONGEST_CLAUSE = 20


class Mention(NamedTuple):
    start: int
    stop: int
    """Positions among the words."""
    hits: list[Hit]
    """The best node, and those that only word it otherwise."""

    @property
    def span(self) -> set[int]:
        return set(range(self.start, self.stop))

    @property
    def nodes(self) -> list[int]:
        return [hit.node for hit in self.hits]

    @property
    def degree(self) -> int:
        return max(1, *(hit.name.degree if hit.name else 1 for hit in self.hits))

    @property
    def ends(self) -> dict[int, float]:
        return {hit.node: hit.score for hit in self.hits}


@dataclass
class Passage:
    text: str
    words: list[str] = field(default_factory=list)
    spans: list[tuple[int, int]] = field(default_factory=list)
    """Each word's characters in the text."""
    breaks: list[int] = field(default_factory=list)
    """The positions of the words that follow punctuation, then the number of words."""
    corrected: dict[int, float] = field(default_factory=dict)
    """The positions of the words that were misspelled, with the scores of their corrections."""
    mentions: list[Mention] = field(default_factory=list)

    @property
    def content(self) -> set[int]:
        """The positions of the words that are not filler."""
        return {at for at, word in enumerate(self.words) if english.is_content(word)}

    def keywords(self, mention: Mention) -> set[str]:
        words = self.words[mention.start : mention.stop]
        return {english.lemma(word) for word in words if english.is_content(word)}

    def characters(self, start: int, stop: int) -> slice:
        return slice(self.spans[start][0], self.spans[stop - 1][1])

    def clauses(self) -> list[tuple[int, int]]:
        joints = {at for at, word in enumerate(self.words) if word in _NEW_CLAUSE}
        return [
            (start + (start in joints), stop)
            for start, stop in pairwise(sorted({0, *self.breaks, *joints}))
        ]

    def whole(self) -> list[Mention]:
        """The mentions that take in every word."""
        return [mention for mention in self.mentions if len(mention.span) == len(self.words)]

    def clause_of(self, mention: Mention) -> tuple[int, int]:
        return next(clause for clause in self.clauses() if mention.start < clause[1])

    def negated(self) -> list[bool]:
        """For each word, whether a negation earlier in its clause reaches it."""
        flags, denials = [False] * len(self.words), set(english.denials(self.words))
        for start, stop in self.clauses():
            for at in range(start + 1, stop):
                flags[at] = flags[at - 1] != (at - 1 in denials)
        return flags

    def outermost(self) -> list[Mention]:
        """Without the parts of compounds: a hot dog is no dog."""
        inner = {
            (start, stop)
            for mention in self.mentions
            if (name := mention.hits[0].name) and name.is_headword
            if mention.hits[0].rule not in ("loose", "meaning") and " " in name.wording
            for start in range(mention.start, mention.stop)
            for stop in range(start + 1, mention.stop + (start > mention.start))
        }
        return [m for m in self.mentions if (m.start, m.stop) not in inner]


def find_mentions(texts: Sequence[str], matcher: Matcher, meaning: bool = False) -> list[Passage]:
    passages = [_read(text, matcher) for text in texts]
    phrases = [
        (passage, *phrase)
        for passage in passages
        for phrase in _phrases(passage.words, passage.breaks)
    ]
    filed = matcher.lexicon.under([gist for *_, gist in phrases])
    taken = set()
    for (passage, start, stop, skipped, _), names in zip(phrases, filed, strict=True):
        if names and (place := (id(passage), start, stop)) not in taken:
            words = [passage.words[at] for at in range(start, stop) if at != skipped]
            if hits := _acceptable(passage, start, stop, skipped, ranked(words, names)):
                taken.add(place)
                passage.mentions.append(Mention(start, stop, hits))
    if meaning:
        _add_clauses(passages, matcher)
    for passage in passages:
        passage.mentions.sort(key=lambda mention: (mention.start, -mention.stop))
    return passages


def _read(text: str, matcher: Matcher) -> Passage:
    if not isinstance(text, str):
        raise InputError(f"A text must be a string, not {text!r}.")
    if len(text) > MAX_TEXT:
        raise InputError(f"The text {text[:40]!r}... has over {MAX_TEXT:,} characters. Split it.")
    passage, end = Passage(text), 0
    for written in english.WORD.finditer(text):
        if _PUNCTUATION.search(text, end, written.start()):
            passage.breaks.append(len(passage.words))
        end = written.end()
        is_name = written[0].istitle() and passage.words
        for word in english.spelled_out(written[0]):
            if len(word) >= _CORRECTED_FROM and not is_name and (near := matcher.corrections(word)):
                word, passage.corrected[len(passage.words)] = near[0]
            passage.words.append(word)
            passage.spans.append(written.span())
    passage.breaks.append(len(passage.words))
    return passage


def _phrases(words: list[str], breaks: list[int]) -> Iterator[tuple[int, int, int | None, str]]:
    """The start, stop, skipped word and gist of each phrase that may be a name."""
    essential = english.essential(words)
    lemmas = {at: english.lemma(words[at]) for at in essential}
    if len(essential) <= 2 * _MAX_WORDS and words:
        yield 0, len(words), None, english.gist(words)
    sentences = pairwise([0, *breaks])
    for kept in ([at for at in range(start, stop) if at in lemmas] for start, stop in sentences):
        for first in range(len(kept)):
            for last in range(first, min(first + _MAX_WORDS, len(kept))):
                phrase = kept[first : last + 1]
                if any(english.is_content(words[at]) for at in phrase):
                    between = phrase[1:-1] if len(phrase) <= 4 else []
                    skippable = [at for at in between if _is_skippable(words[at])]
                    for skipped in (None, *skippable):
                        gist = " ".join(lemmas[at] for at in phrase if at != skipped)
                        yield phrase[0], phrase[-1] + 1, skipped, gist


def _is_skippable(word: str) -> bool:
    return word not in _NEW_CLAUSE and word != "or" and not english.denials([word])


def _acceptable(
    passage: Passage, start: int, stop: int, skipped: int | None, hits: list[Hit]
) -> list[Hit]:
    hits = wordings_of_best(hits)
    first, last = passage.words[start], passage.words[stop - 1]
    is_whole = stop - start == len(passage.words) and skipped is None
    is_phrase = (
        english.is_content(first) or english.lemma(first) in _LIGHT_VERBS or first == "not"
    ) and (english.is_content(last) or last in _PARTICLES)
    is_idiom = hits[0].rule == "exact" and skipped is None and hits[0].is_headword
    if not (is_whole or is_phrase or is_idiom):
        return []
    if skipped is not None:
        return [hit._replace(score=hit.score * _LOOSE, rule="loose") for hit in hits]
    if scores := [passage.corrected[at] for at in range(start, stop) if at in passage.corrected]:
        return [hit._replace(score=hit.score * min(scores), rule="spelling") for hit in hits]
    return hits


def _add_clauses(passages: list[Passage], matcher: Matcher) -> None:
    """A clause that no name covers may still mean what an event does."""
    clauses = []
    for passage in passages:
        for start, stop in passage.clauses():
            words = passage.words[start:stop]
            content = [at for at, word in enumerate(words, start) if english.is_content(word)]
            if len(content) < 2 or len(words) > _LONGEST_CLAUSE or not is_english(words):
                continue
            exact = (m for m in passage.mentions if m.hits[0].rule != "loose")
            if not any(m.start <= content[0] and content[-1] < m.stop for m in exact):
                clauses.append((passage, start, stop))
    texts = [passage.text[passage.characters(start, stop)] for passage, start, stop in clauses]
    for (passage, start, stop), hits in zip(
        clauses, matcher.by_meaning(texts, _LEAST_COSINE), strict=True
    ):
        known = {mention.hits[0].node for mention in passage.mentions}
        if hits and hits[0].node not in known:
            passage.mentions.append(Mention(start, stop, hits[:1]))
