"""The file of predictions that `eval` writes."""

import csv
from collections.abc import Sequence
from pathlib import Path
from string import ascii_uppercase

import msgspec

from kgengine.answering.evaluation import Prediction, WrittenReason
from kgengine.errors import InputError
from kgengine.question import ASK, EXPLAIN, Question
from kgengine.spreadsheets import as_text


def prepare_file(file: Path, inputs: Sequence[Path]) -> None:
    """So that a long run does not end in a refusal."""
    if file.is_dir():
        raise InputError(f"{file} is a folder. --predictions names a file.")
    if clashes := [each for each in inputs if file.exists() and file.samefile(each)]:
        raise InputError(f"--predictions would overwrite the data in {clashes[0]}.")
    file.parent.mkdir(parents=True, exist_ok=True)


def write_predictions(
    file: Path, questions: Sequence[Question], rows: Sequence[Prediction | WrittenReason]
) -> None:
    """ComVE's tasks in the competition's format, unless JSON Lines is asked for by name."""
    if file.suffix.lower().startswith(".json") or any(q.task == ASK for q in questions):
        file.write_bytes(msgspec.json.Encoder().encode_lines(rows))
        return
    with file.open("w", encoding="utf-8", newline="") as text:
        writer = csv.writer(text, lineterminator="\n")
        for number, (question, row) in enumerate(zip(questions, rows, strict=True), 1):
            answer = "" if row.prediction is None else row.prediction
            if question.task == EXPLAIN and isinstance(answer, int):
                answer = ascii_uppercase[answer]
            writer.writerow([as_text(row.id or str(number)), as_text(str(answer))])
