"""The sentences of each relation, from the relation table or from the user's file."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import polars as pl

from kgengine.engine import Engine
from kgengine.errors import InputError
from kgengine.graph.arrays import Numbers
from kgengine.relations import Relation
from kgengine.synthesis.grammar import FORMS
from kgloaders.errors import LoadError
from kgloaders.files import find_files

HEAD, TAIL = "{head}", "{tail}"
_AGREEING = {
    "{is}": ("is", "are"),
    "{does}": ("does", "do"),
    "{has}": ("has", "have"),
    "{s}": ("s", ""),
}
_FIELD = re.compile(r"\{[^{}]*\}")
_SLOT = re.compile(r"(\{head\}|\{tail\})")


class Wording(msgspec.Struct, forbid_unknown_fields=True):
    forms: list[str] = []
    """Of the head and of the tail."""
    questions: list[str] = []
    statements: list[str] = []

    @property
    def predicates(self) -> list[str]:
        """What can be said of a head that is asked for: "can {tail}"."""
        starting = (
            s for s in self.statements if s.startswith(f"{HEAD} ") and "clause" not in self.forms
        )
        return [each.removeprefix(f"{HEAD} ").rstrip(".") for each in starting]


def wordings(engine: Engine, file: Path | None) -> list[Wording]:
    """For each of the graph's relations. What the user's file leaves out stays as it is."""
    given = _read(file, engine) if file else {}
    found = []
    for relation in engine.graph.relations:
        usual, own = _usual(relation), given.get(relation.name, Wording())
        parts = zip(*map(msgspec.structs.astuple, (own, usual)), strict=True)
        found.append(Wording(*(first or second for first, second in parts)))
    return found


def _usual(relation: Relation) -> Wording:
    if relation.questions:
        return Wording(relation.forms, relation.questions, relation.statements)
    asked = relation.sentence.replace(TAIL, "what")
    return Wording(["bare", "bare"], [f"{asked}?"], [f"{relation.sentence}."])


def _read(file: Path, engine: Engine) -> dict[str, Wording]:
    decode = msgspec.json.decode if file.suffix.lower() == ".json" else msgspec.toml.decode
    try:
        with find_files(file, lambda _: True)[0].open_text() as text:
            table = decode(text.read(), type=dict[str, Wording | list[str] | str])
    except LoadError as error:
        raise InputError(str(error)) from error
    except msgspec.DecodeError as error:
        raise InputError(
            f"{file} is not a file of templates: {error}. It is TOML or JSON, with lines such as "
            'UsedFor = ["What is {head} good for?"]'
        ) from error
    if not table:
        raise InputError(f"{file} is empty.")
    found = {}
    for name, entry in table.items():
        if not isinstance(entry, Wording):
            listed = [entry] if isinstance(entry, str) else entry
            entry = Wording(
                [], *([t for t in listed if (TAIL in t) == has] for has in (False, True))
            )
        for templates in entry.questions, entry.statements:
            templates[:] = (each.replace("\xa0", " ").strip() for each in templates)
        try:
            _check(entry)
            found[engine.relation(name).name] = entry
        except InputError as error:
            raise InputError(f"{file}, {name}: {error}") from error
    return found


def _check(wording: Wording) -> None:
    if wording.forms and (len(wording.forms) != 2 or not FORMS.keys() >= set(wording.forms)):
        raise InputError(f"Give two forms, of head and tail, from: {', '.join(FORMS)}.")
    for templates, needed in (wording.questions, [HEAD]), (wording.statements, [HEAD, TAIL]):
        for template in templates:
            if sorted(f for f in _FIELD.findall(template) if f not in _AGREEING) != needed:
                raise InputError(
                    f"{template!r} must have {' and '.join(needed)} once, and no other field "
                    f"but {', '.join(_AGREEING)}."
                )


class Ends(NamedTuple):
    head: pl.Series
    is_plural: np.ndarray
    tail: pl.Series


class Sentences:
    """Some templates for each relation. They are cut at their slots, so a label stays text."""

    def __init__(self, by_relation: Sequence[Sequence[str]]) -> None:
        self._counts = np.array(list(map(len, by_relation)))
        self._starts = np.cumsum(self._counts) - self._counts
        rows = [_pieces(t, number) for each in by_relation for t in each for number in (0, 1)]
        self._pieces = pl.DataFrame(rows, dict.fromkeys("abcde", pl.String), orient="row")

    def fill(self, relations: Numbers, ends: Ends, choices: Numbers | int = 0) -> pl.Series:
        """Any number in `choices` picks one of its relation's templates."""
        rows = 2 * (self._starts[relations] + choices % self._counts[relations]) + ends.is_plural

        def slot(name: str) -> pl.Expr:
            is_head, is_tail = (pl.col(name) == each for each in (HEAD, TAIL))
            return pl.when(is_head).then(ends.head).when(is_tail).then(ends.tail)

        parts = "a", slot("b"), "c", slot("d"), "e"
        pieces: pl.DataFrame = self._pieces[rows]
        return pieces.select(pl.concat_str(parts, ignore_nulls=True)).to_series()


def _pieces(template: str, number: int) -> list[str]:
    for field, forms in _AGREEING.items():
        template = template.replace(field, forms[number])
    return [*_SLOT.split(template), "", "", "", ""][:5]
