"""A claim about a thing, and when two claims conflict."""

from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from kgengine import english, relations
from kgengine.graph.network import Route
from kgengine.relations import IS_A, KINDS, Relation

_CONCESSIONS = ("but", "because", "although", "though")


class Claim(NamedTuple):
    route: Route
    relation: Relation
    """The relation that the route implies between its start and its end."""
    is_denial: bool
    """By its relation or by its tail's words: cannot fly, can not fly."""
    words: tuple[str, ...]
    """The tail's gist, without negations."""
    holder: int
    """The concept that the fact is stated of."""
    level: int
    """How many kinds up that is."""
    is_chain: bool = False


def topic(relation: Relation) -> str:
    """What a relation and its negation have in common."""
    name = relation.opposite if relation.negative and relation.opposite else relation.name
    return _topic(IS_A if name in KINDS else name)


@lru_cache(maxsize=relations.MAX_RELATIONS)
def _topic(name: str) -> str:
    return " ".join(meaning_of(relations.spelled_out(name))[1]) or name


def conflict(claim: Claim, rival: Claim) -> bool:
    denial, affirmed = (claim, rival) if claim.is_denial else (rival, claim)
    return rules_out(denial.words, affirmed.words)


def rules_out(denied: tuple[str, ...], words: tuple[str, ...]) -> bool:
    """What cannot fly cannot fly high."""
    return words[: len(denied)] == denied


@lru_cache(maxsize=1 << 16)
def meaning_of(label: str) -> tuple[bool, tuple[str, ...]]:
    """Whether a tail is negated, and its gist. "Fly although it is a bird" means "fly"."""
    words = english.words_of(label)
    words[1:] = takewhile(lambda word: word not in _CONCESSIONS, words[1:])
    denials = english.denials(words)
    # In "do not fly", the "do" goes with the "not".
    kept = [words[at] for at in english.essential(words) if at not in denials]
    return len(denials) % 2 == 1, tuple(map(english.lemma, kept)) or (label,)
