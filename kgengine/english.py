"""The little that is known here of English: its words, which of them are filler, their lemmas."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import simplemma

ARTICLES = frozenset(("a", "an", "the"))
NEGATIONS = frozenset(("not", "no", "never", "cannot", "except", "least", "unlikely", "without"))
FILLER = ARTICLES | frozenset(
    """about after all also am an and any are as at be because been before being best both but by
    can could did do does doing done each else following for from generally get gets getting got had
    has have having he her here hers him himself his how i if in into is it its just likely may me
    might more most much must my normally of off often on one onto or other our out over probably
    really she should so some someone something sometimes such than that the their them then there
    these they thing things this those to too typically under up upon us usually very was we were
    what when where which while who whom whose why will with would you your yours 's personx persony
    personz""".split()  # noqa: SIM905
)

PEOPLE = frozenset(("personx", "persony", "personz"))
CONJUNCTIONS = frozenset(
    ("but", "because", "so", "when", "while", "although", "though", "if", "yet")
)
SUBJECTS = PEOPLE | {"i", "you", "he", "she", "we", "they", "someone", "somebody"}
POSSESSIVES = frozenset(("my", "your", "his", "her", "its", "our", "their"))
# A phrase names the same concept with or without these.
OPTIONAL = (ARTICLES | PEOPLE | POSSESSIVES) | frozenset(
    """am any are be been being he herself him himself i is it just me myself oneself really she
    some somebody someone something that them themselves these they this those to us very was we
    were you yourself""".split()  # noqa: SIM905
)

_DENIALS = NEGATIONS | {"nobody", "nothing", "none", "nowhere", "neither", "nor", "hardly"}
_DO = ("do", "does", "did")
_LETTERS = r"(?:[^\W_]|[\u0300-\u036f])+"
WORD = re.compile(rf"{_LETTERS}(?:[.'’]{_LETTERS})*[+#]*")
_CONTRACTION = re.compile(r"'(s|re|ve|ll|d|m)$")
_NEGATED = re.compile(r"(.+)n't|(do|does|did|is|are|was|were|has|have|could|would|should)nt")
_IRREGULAR = {"cannot": "can", "can't": "can", "cant": "can", "won't": "will"}
# Endings of inflected words, each with what the base may end in.
_ENDINGS = {
    "s": [""], "es": ["", "is"], "ies": ["y"], "ves": ["f", "fe"], "men": ["man"],
    "ed": ["e", ""], "ied": ["y"], "ing": ["e", ""], "ying": ["ie"], "cked": ["c"], "cking": ["c"],
    "er": ["e", ""], "est": ["e", ""], "ier": ["y", "ey"], "iest": ["y", "ey"],
    "i": ["us", "o"], "ae": ["a"], "a": ["um", "on"], "ata": ["a"], "ices": ["ex", "ix"],
    "aux": ["au"], "ides": ["is"], "ina": ["en"], "ces": ["x"], "ges": ["x"], "ines": ["o"],
    "ice": ["ouse"], "im": [""], "oth": ["ah", "a"], "ia": ["e"],
}  # fmt: skip
_DOUBLED = re.compile(r"(.+([^aeiou]))\2(?:ed|ing|er|est|es)")
_NEGATIVE_PREFIXES = ("un", "in", "im", "il", "ir", "dis", "non", "anti", "mis")


@lru_cache(maxsize=1 << 15)
def spelled_out(written: str) -> tuple[str, ...]:
    """One written word in lower case, with "isn't" as "is not" and "dog's" as "dog"."""
    word = unicodedata.normalize("NFKC", written).lower().replace("’", "'")
    if "'" not in word and not word.endswith(("nt", "not")):
        return (word,)
    if word in _IRREGULAR:
        return _IRREGULAR[word], "not"
    if negated := _NEGATED.fullmatch(word):
        return negated[1] or negated[2], "not"
    return (_CONTRACTION.sub("", word),)


def words_of(text: str) -> list[str]:
    return [word for written in WORD.findall(text) for word in spelled_out(written)]


def is_content(word: str) -> bool:
    return word not in FILLER and word not in NEGATIONS


def is_known(word: str) -> bool:
    """Whether the dictionary has it."""
    return simplemma.is_known(word, "en")


def is_name(written: str) -> bool:
    """Whether a word is capitalised, and is not just a common word at a sentence's start."""
    word = written.lower()
    return written.istitle() and (not is_known(word) or simplemma.lemmatize(word, "en").istitle())


@lru_cache(maxsize=1 << 15)
def lemma(word: str) -> str:
    if not word.isalpha():
        return word
    base = simplemma.lemmatize(word, "en", greedy=True).lower()
    # The user's own things are in no dictionary, and still have plurals.
    is_new_plural = re.search("..[^siu]s$", base) and not is_known(base)
    return base[:-1] if is_new_plural else base


def possible_bases(word: str) -> list[str]:
    """What a word may be inflected from, by its ending alone. Most of them are not words."""
    stems = [(word.removesuffix(end), new) for end, new in _ENDINGS.items() if word.endswith(end)]
    bases = [stem + ending for stem, new in stems if len(stem) > 1 for ending in new]
    return [*([doubled[1]] if (doubled := _DOUBLED.fullmatch(word)) else []), *bases]


def keywords(text: str) -> list[str]:
    return [lemma(word) for word in words_of(text) if is_content(word)]


def essential(words: Sequence[str]) -> list[int]:
    """The positions of the words that are not optional."""
    return [
        at
        for at, word in enumerate(words)
        if word not in OPTIONAL and not (word in _DO and "not" in words[at + 1 : at + 2])
    ]


def gist(words: Sequence[str]) -> str:
    """What wordings of one concept share: "bake bread" for "personx baked some bread"."""
    return " ".join([lemma(words[at]) for at in essential(words)] or words)


def denials(words: Sequence[str]) -> list[int]:
    """The positions of the words that negate."""
    return [
        at
        for at, word in enumerate(words)
        if word in _DENIALS
        and not (word == "least" and "at" in words[at - 1 : at])
        and not (word == "nor" and "neither" in words[:at])
    ]


def is_negated(words: Sequence[str]) -> bool:
    return len(denials(words)) % 2 == 1


def without_negative_affix(word: str) -> list[str]:
    """What a word may be the opposite of: happy for unhappy, care and careful for careless."""
    bases = [word.removeprefix(prefix) for prefix in _NEGATIVE_PREFIXES if word.startswith(prefix)]
    if word.endswith("less"):
        bases += [word.removesuffix("less") + ending for ending in ("ful", "")]
    return [base for base in bases if len(base) > 2]


def are_opposed(word: str, other: str) -> bool:
    return other in without_negative_affix(word) or word in without_negative_affix(other)
