"""What an English word can be, and its inflections, from the dictionary of LemmInflect."""

import re
from functools import lru_cache

import lemminflect

from kgengine import english

# The dictionary lets nearly every noun be uncountable, so it cannot say which mostly are.
_MASS = frozenset(
    """acid advice air alcohol aluminum anger art ash attention bacon baseball basketball beauty
    beef beer blood bread breakfast brass broccoli business butter candy carbon cardboard care cash
    cement cereal chalk cheese chess chocolate clay cloth coal coffee color comfort concrete copper
    corn cotton courage cream crime damage danger death debt dinner dirt dough dust earth
    energy exercise experience fabric faith fame fat fear fire flesh flour fog food football freedom
    fruit fuel fun fur garbage gas gasoline glass glue gold golf grain grass grease guilt hair
    happiness harm hate hay health heat help history hockey honey hope hunger ice ink iron jazz joy
    juice land laughter leather lettuce life light liquid love luck lunch mail matter meat medicine
    metal milk money moss mud nature noise nylon oil oxygen pain paint paper pasta peace pepper
    pizza plastic pleasure poison power praise pressure pride rain relief respect rest rice rubber
    salad salt sand sauce science sex shame shampoo shelter silk silver skin sleep smoke snow soap
    soccer soil sound soup space speed steam steel stone strength stress success sugar support sweat
    tea tennis thirst time tissue tobacco toothpaste transport trash travel trouble trust truth war
    knowledge liquor suicide cancer bamboo linen bone fiber despair childhood sorrow harmony evil
    waste water wax wealth weather weight wheat wind wine wood wool work yarn""".split()  # noqa: SIM905
)
_ABSTRACT = re.compile(r"(ness|ity|ism|ology|ics|ing|[ts]ion|ment|[ae]nc[ey]|ship|hood|graphy)$")
_COUNTED = frozenset(
    """apartment building ceiling collection conversation department document establishment
    activity city community facility instrument meeting nation painting question station university
    wedding""".split()  # noqa: SIM905
)
_PLURALS = frozenset(("people", "scissors", "pants", "clothes", "jeans", "police", "cattle"))
_SOUNDS_LIKE_A_VOWEL = re.compile(
    r"(?!eu|one\b|uni[^mn]|u[bkrst][aeiou])[aeiou]|ho(ur|n[eo][sr])|heir"
)

cached = lru_cache(maxsize=1 << 17)


@cached
def classes(word: str) -> dict[str, tuple[str, ...]]:
    """The lemmas of a word as NOUN, VERB, ADJ and ADV. An unknown word has none."""
    return dict(lemminflect.getAllLemmas(word))


@cached
def verb_base(word: str) -> str | None:
    bases = classes(word).get("VERB", ())
    return word if word in bases and word != "found" else next(iter(bases), None)


@cached
def inflected(base: str, tag: str) -> str:
    """`tag` is Penn's: VBG, VBZ or VBN."""
    return str(lemminflect.getInflection(base, tag)[0])


@cached
def is_plural(word: str) -> bool:
    if not classes(word):
        return bool(re.search("[^siu]s$", word))
    return word in _PLURALS or word not in classes(word).get("NOUN", (word,))


@cached
def is_mass(word: str) -> bool:
    plurals = lemminflect.getAllInflections(word).get("NNS", ()) if classes(word) else ()
    may_be = word not in _COUNTED and (word in plurals or word.endswith(("ing", "ness", "ism")))
    return word in _MASS or plurals == (word,) or (may_be and bool(_ABSTRACT.search(word)))


@cached
def is_name(word: str) -> bool:
    return not classes(word) and english.is_known(word) and english.is_name(word.title())


def stems(text: str) -> list[str]:
    """Of its content words. The lemmatiser alone leaves "buying" as it is, since it is a noun."""
    words = filter(english.is_content, english.words_of(text))
    return [english.lemma((w.endswith(("ing", "ed")) and verb_base(w)) or w) for w in words]


def article(word: str) -> str:
    return "an" if _SOUNDS_LIKE_A_VOWEL.match(word) else "a"
