"""A statement's claim turned round, in the statement's own words, so that it is good English."""

from kgengine import english
from kgengine.matching.mentions import Mention, Passage
from kgengine.scoring.texts import as_sentence

_AUXILIARIES = frozenset("is are was were can could will would do does did".split())  # noqa: SIM905


def denial(passage: Passage, subject: Mention, tail: Mention, instead: str = "") -> str | None:
    """None where a word before the subject negates, as in "No fish can swim"."""
    start, stop = passage.clause_of(subject)
    if english.denials(passage.words[start : subject.stop]):
        return None
    link = _turned(passage.words[subject.stop : tail.start], passage.words[tail.start])
    before, after = (passage.characters(*e) for e in ((start, subject.stop), (tail.start, stop)))
    text = " ".join([passage.text[before], *link, passage.text[after]])
    return as_sentence(text[:1].upper() + text[1:] + f", but {instead}" * bool(instead))


def _turned(link: list[str], next_word: str) -> list[str]:
    if denials := english.denials(link):
        kept = [word for at, word in enumerate(link) if at != denials[0]]
        return kept[kept[:1] == ["do"] :]
    verb, *rest = link or [next_word]
    if link and verb in _AUXILIARIES:
        return ["cannot", *rest] if verb == "can" else [verb, "not", *rest]
    # "Never" suits any form of a verb.
    return ["do", "not", *link] if verb == english.lemma(verb) else ["never", *link]
