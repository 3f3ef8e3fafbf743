"""A label in the form that a sentence needs: "cut down tree" as "cutting down a tree"."""

import re
from collections.abc import Callable
from itertools import groupby, pairwise
from typing import NamedTuple

from kgengine import english
from kgengine.word_classes import (
    article,
    classes,
    inflected,
    is_mass,
    is_name,
    is_plural,
    verb_base,
)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_JOINTS = _words(
    """about across after against along and around as at away back behind between by down for from
    in inside into like near of off on onto or out outside over through to together under up with
    without"""
)
_DETERMINED = (english.FILLER - _JOINTS) | _words(
    """another anyone anything everyone everything every many few lot lots no nothing others one two
    three four five six ten herself himself oneself yourself themselves itself people not
    somewhere"""
)
_BARE_AFTER_A_PREPOSITION = _words("bed school church home town college class court jail prison")
_ON = _words(
    """beach bed boat bridge bus ceiling counter desk farm floor freeway ground highway internet
    island map menu mountain plane plate porch road roof shelf ship sidewalk stage street table
    train wall"""
)
_AT = _words("airport concert fair funeral home party school station wedding work zoo game show")
_UNIQUE = _words("world sun moon sky internet sea ocean countryside ground wild universe")
_SUBJECTS = _words("to personx persony he she they")
_SPEAKERS = _words("i me my we us our you your yourself")
_SOMEONE = re.compile(r"\b(?:person ?)?([xyz])(?=\b(?!-)|s\b)")


class Phrase(NamedTuple):
    text: str
    fits: bool = True
    """False if the label is of another part of speech, so that the sentence would be garbled."""
    is_plural: bool = False


def phrase(label: str, pos: str | None, form: str) -> Phrase:
    if form in _OF_EVENTS or "person" in label:
        label = _SOMEONE.sub(r"person\1", label)
        label = label.replace("can n't", "can't").replace(" n't", "n't")
    words = label.split() or [label]
    found = FORMS[form](words, pos)
    return found._replace(fits=False) if "___" in label else found


def is_everyday(label: str, form: str, in_dictionary: bool) -> bool:
    """Whether it is short, and of common words. Sources garble long phrases about things."""
    words = label.replace("'s", "").split()
    if form in _OF_EVENTS:
        return _is_whole_sentence(label.split()) and all(
            classes(w) or w in _JOINTS or w in _DETERMINED or w in english.PEOPLE for w in words
        )
    is_action = form in ("verb", "activity", "wish", "participle", "cause") and verb_base(words[0])
    # Such as "ride horse" and "water cool", which have lost their endings.
    is_compound = len(words) == 2 and not (is_action or in_dictionary)
    if is_compound and (verb_base(words[0]) == words[0] or "ADJ" in classes(words[1])):
        return False
    if len(words) > (3 if is_action else 2) or words[-1] in _JOINTS - {"up", "out", "off", "down"}:
        return False
    modifiers = [word for word in words[bool(is_action) : -1] if word not in _JOINTS]
    return all(
        word in _JOINTS or (classes(word) and word not in _DETERMINED) for word in words
    ) and all(classes(word).keys() & {"NOUN", "ADJ"} or word.endswith("ing") for word in modifiers)


def _is_whole_sentence(words: list[str]) -> bool:
    """Writers leave out articles and the 's of an owner, and slip into the first person."""
    verb = next((at for at, word in enumerate(words) if word not in _SUBJECTS), 0)
    rest = words[verb + 1 :]
    lacks_owner = any(
        word in english.PEOPLE and "NOUN" in classes(following) and following not in _JOINTS
        for word, following in pairwise(rest)
    )
    return not lacks_owner and _SPEAKERS.isdisjoint(words) and _objects(rest) == rest


def _noun(words: list[str], pos: str | None) -> Phrase:
    lead = words
    if not _JOINTS.isdisjoint(words[1:]):
        lead = words[: next(at for at, word in enumerate(words) if at and word in _JOINTS)]
    first, last = classes(lead[0]), classes(lead[-1])
    rest = [] if lead is words else _objects(words[len(lead) :])
    is_gerund = lead[0].endswith("ing") and "VERB" in first
    if is_gerund and (len(lead) == 1 or lead[1] in _DETERMINED):
        return Phrase(" ".join([lead[0], *_objects(words[1:])]))
    is_verb = first.keys() == {"VERB"} and verb_base(lead[0]) == lead[0]
    fits = pos in (None, "n") and not is_verb and (not last or "NOUN" in last)
    fits &= lead[0] not in _JOINTS and lead[0] != "not"
    return Phrase(" ".join([*_determined(lead), *rest]), fits, is_plural(lead[-1]))


def _determined(words: list[str]) -> list[str]:
    last = words[-1]
    if is_name(last):
        return [word.title() for word in words]
    is_determined = not _DETERMINED.isdisjoint(words) or "'" in words[0] or words[0][0].isdigit()
    if is_determined or is_plural(last) or is_mass(last) or last in english.PEOPLE:
        return words
    return ["the" if last in _UNIQUE else article(words[0]), *words]


def _objects(words: list[str]) -> list[str]:
    """Sources drop the articles from what follows a verb or a preposition."""
    done: list[str] = []
    for is_joint, group in groupby(words, _JOINTS.__contains__):
        run = list(group)
        kinds = classes(run[-1]).keys()
        is_bare = run == ["home"] or (done and run[0] in _BARE_AFTER_A_PREPOSITION)
        is_verb = done[-1:] in (["to"], ["and"], ["or"]) and verb_base(run[0]) == run[0]
        is_noun = "NOUN" in kinds and not kinds & {"ADJ", "ADV"}
        done += _determined(run) if is_noun and not (is_joint or is_bare or is_verb) else run
    return done


def _verb(words: list[str], pos: str | None, tag: str | None = None) -> Phrase:
    while len(words) > 1 and words[0] in _SUBJECTS:
        words = words[1:]
    base = verb_base(words[0])
    if base is None:
        return Phrase(" ".join(words), False)
    # Sources that speak of PersonX write whole sentences.
    rest = words[1:] if pos == "event" else _objects(words[1:])
    verb = inflected(base, tag) if tag else base
    return Phrase(" ".join([verb, *rest]), pos in (None, "v", "event"))


def _is_action(words: list[str], pos: str | None) -> bool:
    first = words[0]
    if first == "to" or pos in ("v", "n"):
        return pos != "n"
    is_thing = len(words) == 1 and (is_mass(first) or "ADJ" in classes(first))
    return verb_base(first) == first and not is_thing


def _activity(words: list[str], pos: str | None) -> Phrase:
    if _is_action(words, pos) or (words[0].endswith("ing") and verb_base(words[0]) and pos != "n"):
        return _verb(words, pos, "VBG")
    return _noun(words, pos)


def _may_be_a_thing(words: list[str], pos: str | None) -> bool:
    return len(words) == 1 and "NOUN" in classes(words[0]) and pos != "v"


def _cause(words: list[str], pos: str | None) -> Phrase:
    return _noun(words, pos) if _may_be_a_thing(words, pos) else _activity(words, pos)


def _wish(words: list[str], pos: str | None) -> Phrase:
    is_action = _is_action(words, pos) and not _may_be_a_thing(words, pos)
    return _infinitive(words, pos) if is_action else _noun(words, pos)


def _infinitive(words: list[str], pos: str | None) -> Phrase:
    found = _verb(words, pos)
    return found._replace(text=f"to {found.text}")


def _plural_present(words: list[str], _: str | None) -> Phrase:
    found = _verb(words, "event")
    return found._replace(text=re.sub(r"^be\b", "are", found.text))


def _place(words: list[str], pos: str | None) -> Phrase:
    if words[0] in ("in", "on", "at", "under", "inside", "outside"):
        return Phrase(" ".join(_objects(words)))
    found, last = _noun(words, pos), words[-1]
    preposition = "on" if last in _ON else "at" if last in _AT else "in"
    return found._replace(text=f"{preposition} {'home' if words == ['home'] else found.text}")


def _adjective(words: list[str], pos: str | None) -> Phrase:
    first, *rest = words[words[0] in ("very", "usually", "often") :] or words
    is_participle = first.endswith(("ed", "ing")) and "VERB" in classes(first)
    is_bare = not rest or rest[0] in _JOINTS
    fits = pos in ("a", "s") or (is_bare and ("ADJ" in classes(first) or is_participle))
    return Phrase(" ".join([*words[: len(words) - len(rest)], *_objects(rest)]), fits)


def _participle(words: list[str], pos: str | None) -> Phrase:
    found = _verb(words, pos, "VBN")
    return found if found.fits and found.text.split()[0] == words[0] else found._replace(fits=False)


def _clause(words: list[str], _: str | None) -> Phrase:
    has_subject = words[0].removesuffix("'s") in english.PEOPLE or words[0] in ("the", "there")
    return Phrase(" ".join(words), has_subject and len(words) > 2)


def _bare(words: list[str], _: str | None) -> Phrase:
    return Phrase(" ".join(words), True, is_plural(words[-1]))


def _kind(words: list[str], pos: str | None) -> Phrase:
    """As in "a kind of bird"."""
    return Phrase(" ".join(words), _noun(words, pos).fits and words[0] not in _DETERMINED)


FORMS: dict[str, Callable[[list[str], str | None], Phrase]] = {
    "bare": _bare,
    "noun": _noun,
    "kind": _kind,
    "place": _place,
    "adjective": _adjective,
    "verb": _verb,
    "activity": _activity,
    "cause": _cause,
    "wish": _wish,
    "participle": _participle,
    "clause": _clause,
    "infinitive": lambda words, _: _infinitive(words, "event"),
    "present": lambda words, _: _verb(words, "event", "VBZ"),
    "plural": _plural_present,
}
_OF_EVENTS = ("clause", "infinitive", "present", "plural")
