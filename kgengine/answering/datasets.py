"""Labelled questions in JSON Lines: CommonsenseQA's and OpenBookQA's form, or that of `synth`."""

import json
from pathlib import Path
from typing import Any

from kgengine.errors import InputError
from kgengine.question import Question
from kgloaders.errors import LoadError
from kgloaders.files import find_files


def read_questions(path: Path) -> list[Question]:
    """The questions of a file, or of the one dev file in a folder or archive."""
    try:
        files = find_files(path, lambda name: name.endswith(".jsonl") and "dev" in name)
        if len(files) != 1:
            raise InputError(
                f"{path} holds {len(files)} dev files (.jsonl). Name the file to score."
            )
        files[0].head()
        with files[0].open_text() as text:
            lines = [(number, line) for number, line in enumerate(text, 1) if line.strip()]
    except LoadError as error:
        raise InputError(str(error)) from error
    return [_question(line, f"{files[0]}, line {number}", number) for number, line in lines]


def _question(line: str, place: str, number: int) -> Question:
    try:
        record = json.loads(line)
        text, options, label = _fields(record)
        if not all(isinstance(each, str) for each in (text, *options)):
            raise TypeError
    except json.JSONDecodeError as error:
        raise InputError(f"{place}: not JSON ({error.msg}).") from error
    except (KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(
            f"{place}: not a question. Each line needs question, options and label, "
            "or CommonsenseQA's question.stem, question.choices and answerKey."
        ) from error
    if type(label) is not int or not 0 <= label < len(options):
        raise InputError(
            f"{place}: no right answer is marked. Scoring needs an answerKey that is one of the "
            "choices' labels, or a label that is an option's index, from 0."
        )
    return Question(text, options, label, record.get("evidence", ()), str(record.get("id", number)))


def _fields(record: Any) -> tuple[str, list[str], object]:
    question = record["question"]
    if not isinstance(question, dict):
        if not isinstance(record["options"], list):
            raise TypeError
        return question, record["options"], record.get("label")
    letters = [choice["label"].upper() for choice in question["choices"]]
    key = str(record.get("answerKey")).strip().upper()
    label = letters.index(key) if key in letters else None
    return question["stem"], [choice["text"] for choice in question["choices"]], label
