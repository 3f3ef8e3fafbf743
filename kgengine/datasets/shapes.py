"""How each benchmark, and a user's own file, lays out a question."""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from kgengine.datasets.records import Record
from kgengine.question import ASK, CHECK, EXPLAIN, Question

_OPTION = re.compile(r"(?:option|choice|answer|sol|hyp|ending|sent|statement|reason|)(\d+|[a-j])")
_STATEMENT = re.compile(r"(?:sent|statement)(\d+|[a-j])")
_REFERENCE = re.compile(r"reference(s|\d*)|reason")
_LABELS = ("answerkey", "label", "answer", "correct", "correctanswer")


class Shape(NamedTuple):
    fields: tuple[str, ...]
    """Those of the question's text."""
    joint: str = " "
    task: str = ASK
    first_label: int | None = None
    """The number of the first option, where the benchmark settles it."""


_SHAPES = (
    Shape(("context", "question")),  # Social IQa
    Shape(("question",)),  # CommonsenseQA, OpenBookQA, synth
    Shape(("falsesent",), task=EXPLAIN),  # ComVE B and C
    Shape(("statement",), task=EXPLAIN),
    Shape(("goal",), first_label=0),  # PIQA
    Shape(("obs1", "obs2"), " _ ", first_label=1),  # aNLI
    Shape(("sentence",), first_label=1),  # WinoGrande
)
_ONLY_STATEMENTS = Shape((), task=CHECK)  # ComVE A


class Entry(NamedTuple):
    """A question whose label is still as it was written."""

    question: Question
    record: Record
    label: Any
    letters: Sequence[str]
    """What the file calls the options, if it has letters for them."""
    first_label: int | None


def is_header(names: Iterable[str]) -> bool:
    known = {*names} - {""}
    return len(known) > 1 and _shape(known) is not None


def entry_of(record: Record) -> Entry:
    fields = record.fields
    shape = _shape(fields.keys())
    try:
        if shape is None:
            raise KeyError
        letters, options, first_label = _options(fields, shape)
        parts = [fields[name] for name in shape.fields]
        parts = [part["stem"] if isinstance(part, dict) else part for part in parts]
        references = [
            text
            for name, value in fields.items()
            if shape.task == EXPLAIN and _REFERENCE.fullmatch(name) and value
            for text in (value if isinstance(value, list) else [value])
        ]
        is_text = all(isinstance(each, str) for each in (*options, *references))
        if not is_text or not (options or shape.task == EXPLAIN):
            raise TypeError
        text = shape.joint.join(parts)
    except (KeyError, TypeError, AttributeError) as error:
        raise record.error(
            "not a question. It needs question, options (or option1, option2 and so on) and "
            "label, or the fields of a benchmark that docs/data.md lists."
        ) from error
    name = next((fields[key] for key in ("id", "qid", "storyid") if key in fields), record.line)
    evidence = fields.get("evidence")
    edges = evidence if isinstance(evidence, list) else ()
    question = Question(text, options, None, edges, str(name), shape.task, references)
    label = next((fields[key] for key in _LABELS if key in fields), None)
    return Entry(question, record, label, letters, first_label)


def _shape(names: Iterable[str]) -> Shape | None:
    present = {*names}
    has_statements = "statements" in present or any(map(_STATEMENT.fullmatch, present))
    fitting = (shape for shape in _SHAPES if present.issuperset(shape.fields))
    return next(fitting, _ONLY_STATEMENTS if has_statements else None)


def _options(fields: dict[str, Any], shape: Shape) -> tuple[list[str], list[str], int | None]:
    """The options' letters, their texts, and the number of the first."""
    inner = fields["question"] if isinstance(fields.get("question"), dict) else fields
    listed = next(
        (inner[key] for key in ("options", "choices", "statements") if key in inner), None
    )
    if listed is None:
        columns = {found[1]: v for name, v in fields.items() if (found := _OPTION.fullmatch(name))}
        order = sorted(columns, key=lambda suffix: (len(suffix), suffix))
        options = [columns[suffix] for suffix in order]
        while options and options[-1] in ("", None):
            options.pop()
        if "context" in shape.fields and "answera" in fields:
            return [], options, 1
        return [], options, 0 if "0" in columns else shape.first_label
    if isinstance(listed, str):
        with suppress(ValueError, RecursionError):
            listed = json.loads(listed)
    if isinstance(listed, dict):
        return [letter.upper() for letter in listed["label"]], list(listed["text"]), 0
    if not isinstance(listed, list):
        raise TypeError
    if listed and isinstance(listed[0], dict):
        return [c["label"].upper() for c in listed], [choice["text"] for choice in listed], 0
    return [], listed, 0
