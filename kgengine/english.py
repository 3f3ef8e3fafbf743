"""The little that is known here of English: its words, which of them are filler, their lemmas."""

import re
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

_WORD = re.compile(r"\w+(?:[.']\w+)*[+#]*")
_CONTRACTION = re.compile(r"(?<=\w)'(s|re|ve|ll|d|m)\b")


def words_of(text: str) -> list[str]:
    """The words of a text in lower case, with "isn't" as "is not"."""
    text = text.lower().replace("’", "'").replace("_", " ")
    text = re.sub(r"\b(can'?t|cannot)\b", "can not", text.replace("won't", "will not"))
    return _WORD.findall(_CONTRACTION.sub("", text.replace("n't", " not")))


def is_content(word: str) -> bool:
    return word not in FILLER and word not in NEGATIONS


@lru_cache(maxsize=1 << 18)
def lemma(word: str) -> str:
    if not word.isalpha():
        return word
    base = simplemma.lemmatize(word, "en", greedy=True).lower()
    # The user's own things are in no dictionary, and still have plurals.
    is_new_plural = re.search("..[^siu]s$", base) and not simplemma.is_known(base, "en")
    return base[:-1] if is_new_plural else base


def keywords(text: str) -> list[str]:
    return [lemma(word) for word in words_of(text) if is_content(word)]
