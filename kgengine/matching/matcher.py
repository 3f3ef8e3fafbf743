"""From a phrase to nodes. The rules are tried from the surest down, until one finds something."""

import logging
import re
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import polars as pl

from kgengine import embedding, english
from kgengine.errors import InputError, KgengineError
from kgengine.graph.folder import Snapshot
from kgengine.graph.network import Network
from kgengine.matching.lexicon import Lexicon, Name, words_of_name
from kgengine.matching.spelling import Speller

if TYPE_CHECKING:
    from kgengine.matching.meaning import Meanings

log = logging.getLogger(__name__)

MAX_PHRASE = 1000
_ID = re.compile(r"[/:_\d]")
# The score of a name with the phrase's gist, by how it is worded.
_AS_WRITTEN, _BARE, _BASE, _OUTRANKED, _BASE_BY_ENDING, _VARIANT = 1.0, 0.95, 0.9, 0.89, 0.88, 0.8
_SINGULAR, _BELOW_A_ROOT, _ANOTHER_WORD, _EVENT_OF_A_SENTENCE = 0.91, 0.87, 0.6, 0.96
_BY_ERRORS = {1: 0.85, 2: 0.7}
_CORRECTIONS = 3
# A word that the graph has is a misspelling if its correction has this many times its edges.
_MISSPELLING_RATIO = 10
_MISSPELLING_LETTERS = 7
_LEAST_COSINE = 0.6
# What is said of "some birds" or "my bird" is not said of birds.
_NARROWING = {"some", "this", "that", "these", "those", "my", "our"}


class Hit(NamedTuple):
    node: int
    score: float
    rule: str
    name: Name | None = None

    @property
    def is_headword(self) -> bool:
        return bool(self.name and self.name.is_headword)


class Matcher:
    def __init__(self, snapshot: Snapshot, network: Network) -> None:
        self._snapshot, self.network, self.graph = snapshot, network, network.graph
        self.lexicon = Lexicon(snapshot, network)
        self._speller = Speller(self.lexicon.folder)

    @cached_property
    def meanings(self) -> Meanings:
        """The vector index, which is built if it is missing."""
        from kgengine.matching.meaning import Meanings

        return Meanings(self._snapshot, self.lexicon, self.graph)

    def hits(self, phrases: Sequence[str], meaning: bool) -> list[list[Hit]]:
        """For each phrase or id, its nodes, best first."""
        for phrase in phrases:
            _check(phrase)
        words = list(map(words_of_name, phrases))
        found = self._as_worded(words)
        ids = [phrase.strip() for phrase in phrases if _ID.search(phrase)]
        nodes = dict(
            zip(ids, self.graph.find(pl.Series(ids, dtype=pl.String)).tolist(), strict=True)
        )
        for at, phrase in enumerate(phrases):
            node = nodes.get(phrase.strip(), -1)
            if node >= 0 or phrase.lstrip().startswith(("/c/", "wn:", "at:", "oewn-")):
                found[at], words[at] = [Hit(node, 1.0, "id")] * (node >= 0), []
                continue
            if not (found[at] and found[at][0].is_headword):
                found[at] = self._with_corrections(words[at], found[at])
            # Words alone do not tell "-5" from "5".
            label = " ".join(phrase.lower().split())
            found[at].sort(key=lambda hit: (-hit.score, not (hit.name and hit.name.label == label)))
        lost = [at for at in range(len(phrases)) if not found[at] and is_english(words[at])]
        near = self.by_meaning([phrases[at] for at in lost], _LEAST_COSINE) if meaning else ()
        for at, hits in zip(lost, near, strict=False):
            found[at] = hits
        return found

    def completions(self, text: str, limit: int) -> list[Hit]:
        """A name as it is written comes first, and corrections last. One hit stands for a name."""
        hits = self.hits([text], meaning=False)[0]
        *whole, last = words_of_name(text)
        start = " ".join([*map(english.lemma, filter(english.is_content, whole)), last])
        longer = [Hit(n.node, 0, "prefix", n) for n in self.lexicon.starting_with(start, 4 * limit)]
        first: dict[object, Hit] = {}
        for hit in (*(hit for hit in hits[:1] if hit.rule in ("id", "exact")), *longer, *hits):
            first.setdefault(hit.name.label if hit.name else hit.node, hit)
        return list(first.values())[:limit]

    def nodes(self, phrases: Sequence[str], meaning: bool) -> list[list[int]]:
        """For each phrase, the nodes of its best match. A guess or a miss gets a notice."""
        found = self.hits(phrases, meaning)
        for phrase, hits in dict(zip(phrases, found, strict=True)).items():
            if not hits:
                log.info("Nothing in the graph matches %r.", phrase)
            elif hits[0].rule in ("spelling", "meaning"):
                label = self.graph.label(hits[0].node)
                log.info("Taking %r as %r, by %s.", phrase, label, hits[0].rule)
        return [[hit.node for hit in wordings_of_best(hits)] for hits in found]

    def by_meaning(self, phrases: Sequence[str], floor: float) -> list[list[Hit]]:
        if not phrases or not self._has_meanings:
            return [[] for _ in phrases]
        return [
            [Hit(name.node, cosine, "meaning", name) for name, cosine in names]
            for names in self.meanings.near(phrases, floor)
        ]

    def corrections(self, word: str) -> list[tuple[str, float]]:
        """What a word may be a misspelling of, with scores. Empty if it is spelled right."""
        if english.is_known(word) or not english.is_content(word):
            return []
        near = self._speller.corrections(word)
        if near and near[0].errors == 0:
            least = _MISSPELLING_RATIO * (near[0].degree + 1)
            is_plain = len(word) >= _MISSPELLING_LETTERS and not self._is_headword(word)
            near = [c for c in near if c.errors == 1 and c.degree >= least and is_plain]
        return [(each.word, _BY_ERRORS[each.errors]) for each in near[:_CORRECTIONS]]

    @cached_property
    def can_embed(self) -> bool:
        """If it cannot, the user is told why, once."""
        return _works(lambda: embedding.embed(["a"]))

    @cached_property
    def _has_meanings(self) -> bool:
        return self.can_embed and _works(lambda: self.meanings)

    def _is_headword(self, word: str) -> bool:
        return any(name.is_headword for name in self.lexicon.under([english.gist([word])])[0])

    def _as_worded(self, phrases: Sequence[list[str]]) -> list[list[Hit]]:
        bases = [_other_bases(words) for words in phrases]
        every = [english.gist(words) for words in (*phrases, *(b for each in bases for b in each))]
        filed = self.lexicon.under(every)
        of_bases = iter(filed[len(phrases) :])
        found = []
        for words, names, others in zip(phrases, filed, bases, strict=False):
            roots = [
                name
                for base in others
                for name in next(of_bases)
                if name.wording == " ".join(base) and name.is_headword
            ]
            found.append(_with_roots(ranked(words, names), roots))
        return found

    def _with_corrections(self, words: list[str], hits: list[Hit]) -> list[Hit]:
        options = {word: found for word in set(words) if (found := self.corrections(word))}
        if not options:
            return hits
        tries = [
            [options[w][min(rank, len(options[w]) - 1)] if w in options else (w, 1) for w in words]
            for rank in range(max(map(len, options.values())))
        ]
        corrected = [
            hit._replace(score=hit.score * min(s for _, s in each) - rank / 100, rule="spelling")
            for rank, each in enumerate(tries)
            for hit in self._as_worded([[word for word, _ in each]])[0]
        ]
        if corrected:
            hits = [hit._replace(score=hit.score * corrected[0].score * 0.95) for hit in hits]
        return _best_first(corrected + hits)


def ranked(words: Sequence[str], names: Sequence[Name]) -> list[Hit]:
    """The names that have a phrase's gist, as hits."""
    if not names:
        return []
    written, base = " ".join(words), english.gist(words)
    bare = " ".join(words[at] for at in english.essential(words))
    # The dictionary takes "meetings" all the way to "meet".
    scores = {bare.removesuffix("s"): _SINGULAR, base: _BASE, bare: _BARE, written: _AS_WRITTEN}
    # "birds" is in the graph too, but "bird" has the facts. "glasses" is a word of its own.
    root = next(
        (n for n in names if n.wording == base and (n.is_headword or " " not in base)), None
    )
    is_own_word = any(n.is_headword and n.wording in {bare, written} - {base} for n in names)

    def is_root(name: Name) -> bool:
        return name.wording == base or (name.is_headword and scores.get(name.wording) == _SINGULAR)

    hits = []
    for name in names:
        score = scores.get(name.wording, _ANOTHER_WORD if name.is_headword else _VARIANT)
        if words[0] in english.SUBJECTS and name.wording.startswith("personx "):
            score = max(score, _EVENT_OF_A_SENTENCE)
        elif root and not is_own_word and not is_root(name) and root.degree > name.degree:
            score = min(score, _OUTRANKED)
        is_label = name.wording == written and words_of_name(name.label) == list(words)
        rule = "exact" if is_label else "alias" if name.wording == written else "lemma"
        hits.append(Hit(name.node, score, rule, name))
    return _best_first(hits)


def wordings_of_best(hits: Sequence[Hit]) -> list[Hit]:
    """The best hit, with those that only word it otherwise: bird, birds and a bird."""
    if not hits or (best := hits[0].name) is None or hits[0].rule == "meaning":
        return list(hits[:1])
    words = best.wording.split()
    is_inflected = best.is_headword and english.gist(words) != best.wording

    def is_wording(name: Name | None) -> bool:
        if name is None or name.is_headword:
            return False
        others = name.wording.split()
        if _NARROWING.intersection(others).difference(words):
            return False
        if is_inflected:
            return [others[at] for at in english.essential(others)] == words
        return english.gist(others) == english.gist(words)

    return [hits[0], *(hit for hit in hits[1:] if is_wording(hit.name))]


def is_english(words: Sequence[str]) -> bool:
    """Gibberish has an embedding too, with neighbours that merely look like it."""
    known = [english.is_known(word) for word in words if english.is_content(word)]
    return 2 * sum(known) > len(known)


def _other_bases(words: list[str]) -> list[list[str]]:
    """The dictionary gives one lemma for "leaves", and none for rare words."""
    if not words or (english.is_known(words[-1]) and english.lemma(words[-1]) == words[-1]):
        return []
    before = [words[at] for at in english.essential(words[:-1])]
    bases = dict.fromkeys([english.lemma(words[-1]), *english.possible_bases(words[-1])])
    return [[*before, base] for base in bases]


def _with_roots(hits: list[Hit], roots: list[Name]) -> list[Hit]:
    """A headword that the phrase is inflected from outranks a mere inflection with fewer facts."""
    degree = max((root.degree for root in roots), default=0)
    hits = [
        hit._replace(score=min(hit.score, _BELOW_A_ROOT))
        if hit.name and not hit.is_headword and hit.name.degree < degree
        else hit
        for hit in hits
    ]
    return _best_first(hits + [Hit(root.node, _BASE_BY_ENDING, "lemma", root) for root in roots])


def _best_first(hits: list[Hit]) -> list[Hit]:
    best: dict[int, Hit] = {}
    for hit in sorted(hits, key=lambda hit: -hit.score):
        best.setdefault(hit.node, hit)
    return list(best.values())


def _works(part: Callable[[], object]) -> bool:
    try:
        part()
    except KgengineError as error:
        log.warning("Going by words alone, without their meaning. %s", error)
        return False
    return True


def _check(phrase: str) -> None:
    if not isinstance(phrase, str) or not phrase.strip():
        raise InputError(f"A phrase must be text with something in it, not {phrase!r}.")
    if len(phrase) > MAX_PHRASE:
        raise InputError(
            f"The phrase {phrase[:40]!r}... has over {MAX_PHRASE:,} characters. "
            "To find the concepts in a text, use `ground`."
        )
