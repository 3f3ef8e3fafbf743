"""The Global WordNet Association's WN-LMF. One wordnet may be spread over several files."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, iterparse

from kgloaders.errors import LoadError
from kgloaders.files import InputFile
from kgloaders.output import Output
from kgloaders.wordnet import synsets
from kgloaders.wordnet.synsets import Pointer, Synset


class _Member(NamedTuple):
    entry: str | None
    sense: str
    lemma: str
    rank: int


def load(files: list[InputFile], output: Output) -> None:
    members: dict[str, dict[str, _Member]] = defaultdict(dict)
    described: dict[str, tuple[Synset, list[str]]] = {}
    pointers: list[Pointer] = []
    for file in files:
        try:
            for lang, element in _entries_and_synsets(file):
                if element.tag == "LexicalEntry":
                    _read_entry(element, members, pointers)
                else:
                    synset = _read_synset(element, lang, pointers)
                    described[synset.id] = synset, element.get("members", "").split()
        except ParseError as error:
            raise LoadError(f"{file} is cut off or is not well-formed XML: {error}.") from error
        except KeyError as error:
            raise LoadError(f"{file} is not WN-LMF: an element lacks {error}.") from error

    found = [
        _with_lemmas(synset, list(members[name].values()), order)
        for name, (synset, order) in described.items()
        if name in members
    ]
    if unnamed := len(described) - len(found):
        output.notice(f"wordnet: {unnamed:,} synsets have no word in the files given.")
    synset_of = {sense: name for name, senses in members.items() for sense in senses}
    lifted = [
        Pointer(synset_of.get(source, source), predicate, target and synset_of.get(target, target))
        for source, predicate, target in pointers
    ]
    synsets.add(found, lifted, output)


def _entries_and_synsets(file: InputFile) -> Iterator[tuple[str, Element]]:
    # The standard parser fetches no DTD and no external entity.
    with file.open() as data:
        lexicon, lang = Element("Lexicon"), "en"
        for event, element in iterparse(data, events=("start", "end")):
            if event == "start":
                if element.tag in ("Lexicon", "LexiconExtension"):
                    lexicon, lang = element, element.attrib["language"].partition("-")[0].lower()
            elif element.tag in ("LexicalEntry", "Synset"):
                yield lang, element
                lexicon.clear()


def _pointers(element: Element, tag: str) -> Iterator[Pointer]:
    for link in element.iterfind(tag):
        yield Pointer(element.attrib["id"], link.attrib["relType"], link.attrib["target"])


def _read_entry(
    entry: Element, members: dict[str, dict[str, _Member]], pointers: list[Pointer]
) -> None:
    lemma = entry.find("Lemma")
    if lemma is None:
        raise KeyError("Lemma")
    for position, sense in enumerate(entry.iterfind("Sense")):
        # A wordnet split by topic lists part of a word's senses per file, and numbers them in `n`.
        number = sense.get("n", "")
        rank = 1 + (int(number) if number.isdecimal() else position)
        member = _Member(entry.get("id"), sense.attrib["id"], lemma.attrib["writtenForm"], rank)
        members[sense.attrib["synset"]][member.sense] = member
        pointers += _pointers(sense, "SenseRelation")


def _read_synset(element: Element, lang: str, pointers: list[Pointer]) -> Synset:
    pointers += _pointers(element, "SynsetRelation")
    gloss = (element.findtext("Definition") or "").strip() or None
    # Version 1.0 has no attribute of its own for the lexicographer's file.
    subjects = (value for key, value in element.items() if key.endswith("}subject"))
    lexfile = element.get("lexfile") or next(subjects, "")
    identifiers = {"lexfile": lexfile.partition(".")[2].lower()} if lexfile else {}
    # "in" only proposes a new concept for the index.
    if re.fullmatch(r"i\d+", ili := element.get("ili", "")):
        identifiers["ili"] = ili
    pos = element.get("partOfSpeech", "x")
    return Synset(element.attrib["id"], lang, pos, gloss, [], [], identifiers)


def _with_lemmas(synset: Synset, members: list[_Member], order: list[str]) -> Synset:
    """`order` names senses by the standard, and entries in Open English WordNet."""
    place: dict[str | None, int] = {name: at for at, name in enumerate(order)}
    members.sort(key=lambda m: place.get(m.sense, place.get(m.entry, len(order))))
    return synset._replace(lemmas=[m.lemma for m in members], ranks=[m.rank for m in members])
