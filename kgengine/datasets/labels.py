"""Right answers: in the questions' own file or in a second one, as a number, a letter or text."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from string import ascii_uppercase

from kgengine.datasets.shapes import Entry
from kgengine.errors import InputError
from kgengine.question import Question
from kgloaders.delimited import SEPARATORS, csv_rows
from kgloaders.files import InputFile

_NUMBER = re.compile(r"(\d{1,9})(?:\.0*)?")


def with_labels_from(file: InputFile, entries: Sequence[Entry]) -> list[Entry]:
    """The file has a label on each line, or an id and then a label or references."""
    # Most lines decide, since the first may be a title.
    firsts = (
        re.search(f"[{SEPARATORS}]", line) for line in file.head().splitlines() if line.strip()
    )
    ((separator, _),) = Counter(found[0] if found else "" for found in firsts).most_common(1)
    rows = [[cell.strip() for cell in row] for _, row in csv_rows(file, separator or ",")]
    if separator:
        by_id = {row[0]: row[1:] for row in rows}
        if missing := [e for e in entries if e.question.id not in by_id]:
            raise missing[0].record.error(f"{file} has no answer for id {missing[0].question.id}.")
        if len({tuple(row) for row in rows}) > len(by_id):
            raise InputError(f"{file} gives one id two different answers.")
        rows = [by_id[entry.question.id or ""] for entry in entries]
    elif len(rows) != len(entries):
        raise InputError(f"{file} has {len(rows):,} labels for {len(entries):,} questions.")
    return [
        entry._replace(question=replace(entry.question, references=[c for c in row if c]))
        if entry.question.is_written
        else entry._replace(label=row[0] if row else None)
        for entry, row in zip(entries, rows, strict=True)
    ]


def labelled(entries: Sequence[Entry]) -> list[Question]:
    choices = [entry for entry in entries if not entry.question.is_written]
    # One file is read in one way, since a label such as 4 or B may also be an option's text.
    by_text = [_by_text(entry) for entry in choices]
    is_settled = all(e.first_label is not None and _index(e, 0) is not None for e in choices)
    if None in by_text or is_settled:
        first = _first_number(choices)
        indices = [_index(entry, first) for entry in choices]
    else:
        indices = by_text
        as_numbers = [[_index(entry, first) for entry in choices] for first in (0, 1)]
        if any(None not in each and each != by_text for each in as_numbers):
            raise InputError(
                f"{choices[0].record.file}: each label could be an option's text or its number. "
                "Give each as a letter (A for the first)."
            )
    questions, found = [], iter(indices)
    for question, record, label, *_ in entries:
        if not question.is_written:
            question = replace(question, label=next(found))
        if question.label is None and not (question.is_written and question.references):
            given = "" if label in (None, "") else f" ({str(label)[:40]!r} is none of the options)"
            raise record.error(
                f"no right answer is marked{given}. A label is an option's number, its letter or "
                "its text. Labels or references in a file of their own go with --labels FILE."
            )
        questions.append(question)
    return questions


def _by_text(entry: Entry) -> int | None:
    wanted = str(entry.label).strip().casefold()
    texts = [option.strip().casefold() for option in entry.question.options]
    return texts.index(wanted) if wanted in texts and not entry.letters else None


def _number(entry: Entry) -> int | None:
    found = _NUMBER.fullmatch(str(entry.label).strip())
    return int(found[1]) if found else None


def _index(entry: Entry, first_number: int) -> int | None:
    count = len(entry.question.options)
    letters, written = entry.letters or list(ascii_uppercase[:count]), str(entry.label).strip()
    if written.upper() in letters:
        return letters.index(written.upper())
    if (number := _number(entry)) is None:
        return _by_text(entry)
    index = number - (first_number if entry.first_label is None else entry.first_label)
    return index if 0 <= index < count else None


def _first_number(entries: Sequence[Entry]) -> int:
    """Whether a file that does not say so counts its options from 0 or from 1."""
    numbered = [(e, n) for e in entries if e.first_label is None and (n := _number(e)) is not None]
    has_zero = any(number == 0 for _, number in numbered)
    has_count = any(number == len(entry.question.options) for entry, number in numbered)
    if numbered and has_zero == has_count:
        raise InputError(
            f"{numbered[0][0].record.file}: its labels do not show whether the first option is 0 "
            "or 1. Give each as a letter (A for the first), or as the option's text."
        )
    return int(has_count)
