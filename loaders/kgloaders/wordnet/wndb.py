"""Princeton's database files, as wndb(5WN) describes them.

Synsets are named as NLTK and Visual Genome name them (dog.n.01). Byte offsets serve only inside
one copy, since Debian's differ from Princeton's.
"""

import re
from collections.abc import Iterator

from kgloaders.errors import LoadError
from kgloaders.files import InputFile
from kgloaders.output import Output
from kgloaders.wordnet import synsets
from kgloaders.wordnet.synsets import Pointer, Synset

_PARTS = {"noun": "n", "verb": "v", "adj": "a", "adv": "r"}
FILE_NAMES = {f"{kind}.{part}" for kind in ("data", "index") for part in _PARTS}

_POINTERS = {
    "@": "hypernym", "~": "hyponym", "@i": "instance_hypernym", "~i": "instance_hyponym",
    "#p": "holo_part", "%p": "mero_part", "#m": "holo_member", "%m": "mero_member",
    "#s": "holo_substance", "%s": "mero_substance",
    ";c": "domain_topic", "-c": "has_domain_topic", ";r": "domain_region",
    "-r": "has_domain_region", ";u": "exemplifies", "-u": "is_exemplified_by",
    "!": "antonym", "*": "entails", ">": "causes", "&": "similar", "$": "similar",
}  # fmt: skip
# The lexicographer's files by number, as lexnames(5WN) lists them, without the part of speech.
_LEXFILES = (
    "all", "pert", "all", "tops", "act", "animal", "artifact", "attribute", "body", "cognition",
    "communication", "event", "feeling", "food", "group", "location", "motive", "object", "person",
    "phenomenon", "plant", "possession", "process", "quantity", "relation", "shape", "state",
    "substance", "time", "body", "change", "cognition", "communication", "competition",
    "consumption", "contact", "creation", "emotion", "motion", "perception", "possession", "social",
    "stative", "weather", "ppl",
)  # fmt: skip
_OFFSET_SCHEMES = {"wn:": "pwn30", "wn31:": "pwn31"}
_ADJECTIVE_MARKER = re.compile(r"\((a|p|ip)\)$")


def load(files: dict[str, InputFile], output: Output) -> None:
    found: dict[str, Synset] = {}
    pointers: list[tuple[str, str, str]] = []
    for part, pos in _PARTS.items():
        data, index = files.get(f"data.{part}"), files.get(f"index.{part}")
        if data and index:
            _read_part(pos, data, index, found, pointers)
        elif alone := data or index:
            raise LoadError(
                f"{alone} needs both data.{part} and index.{part}. Pass the folder that holds them."
            )
    names = {key: synset.id for key, synset in found.items()}
    resolved = [Pointer(source, name, names.get(target)) for source, name, target in pointers]
    synsets.add(list(found.values()), resolved, output)


def _records(file: InputFile) -> Iterator[tuple[int, str]]:
    """Numbered lines, without the licence, whose lines start with a space."""
    with file.open_text() as text:
        for number, line in enumerate(text, 1):
            if not line.endswith("\n"):
                raise LoadError(f"{file} is cut off in the middle of line {number}.")
            if not line[0].isspace():
                yield number, line


def _malformed(file: InputFile, number: int) -> LoadError:
    return LoadError(f"{file}, line {number}: not a record of WordNet's {file.name}.")


def _senses_by_lemma(index: InputFile) -> dict[str, list[str]]:
    senses = {}
    for number, line in _records(index):
        fields = line.split()
        try:
            senses[fields[0]] = fields[-int(fields[2]) :]
        except (ValueError, IndexError) as error:
            raise _malformed(index, number) from error
    return senses


def _id_prefix(data: InputFile) -> str:
    """Names such as dog.n.01 mean other synsets in other editions, so only 3.0 gets `wn:`."""
    edition = re.search(r"WordNet (\d+)\.(\d+)", data.head().partition("\n0")[0])
    if edition is None:
        return "wndb:"
    return "wn:" if edition.groups() == ("3", "0") else f"wn{edition[1]}{edition[2]}:"


def _read_part(
    pos: str,
    data: InputFile,
    index: InputFile,
    found: dict[str, Synset],
    pointers: list[tuple[str, str, str]],
) -> None:
    senses, prefix = _senses_by_lemma(index), _id_prefix(data)
    for number, line in _records(data):
        record, _, gloss = line.partition("|")
        fields = record.split()
        try:
            offset, file_number, synset_type, word_count = fields[:4]
            identifiers = {"lexfile": _LEXFILES[int(file_number)]}
            after_words = 4 + 2 * int(word_count, 16)
            lemmas = [_ADJECTIVE_MARKER.sub("", word).lower() for word in fields[4:after_words:2]]
            links = fields[after_words + 1 : after_words + 1 + 4 * int(fields[after_words])]
        except (ValueError, IndexError) as error:
            raise _malformed(data, number) from error
        try:
            ranks = [senses[lemma].index(offset) + 1 for lemma in lemmas]
        except (KeyError, ValueError) as error:
            raise LoadError(
                f"{index} lacks the synset on line {number} of {data.name}: "
                "it is cut off, or from another copy of WordNet."
            ) from error
        name = f"{prefix}{lemmas[0]}.{synset_type}.{ranks[0]:02}"
        definition = gloss.partition('; "')[0].strip()
        if prefix in _OFFSET_SCHEMES:
            identifiers[_OFFSET_SCHEMES[prefix]] = f"{offset}-{synset_type}"
        found[pos + offset] = Synset(name, "en", pos, definition, lemmas, ranks, identifiers)
        pointers += [
            (name, _POINTERS.get(symbol, symbol), target_pos.replace("s", "a") + target)
            for symbol, target, target_pos in zip(
                links[::4], links[1::4], links[2::4], strict=False
            )
        ]
    if any(pos + offset not in found for offsets in senses.values() for offset in offsets):
        raise LoadError(f"{data} is cut off: it lacks synsets that {index.name} lists.")
