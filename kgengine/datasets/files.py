"""From a path to its questions: finding the split that is meant, and the file of its labels."""

import hashlib
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from kgengine.datasets.labels import labelled, with_labels_from
from kgengine.datasets.records import read_records
from kgengine.datasets.shapes import entry_of, is_header
from kgengine.errors import InputError
from kgengine.graph.folder import MANIFEST
from kgengine.question import Question, check_question
from kgengine.scoring.card import DataFile
from kgloaders.errors import LoadError
from kgloaders.files import InputFile, find_files

type Data = str | os.PathLike[str] | Sequence[Question]

TRAIN, DEV = ("train",), ("dev", "valid")
_TABLES = (".jsonl", ".csv", ".tsv", ".parquet")
_HOLDS_LABELS = re.compile(r"labels|answer|references")
_COMVE_TASK = re.compile(r"task[abc]_")


class Dataset(NamedTuple):
    questions: list[Question]
    origin: DataFile
    files: Sequence[Path] = ()


def read_data(data: Data, split: Sequence[str], labels: Path | None = None) -> Dataset:
    """Labelled questions as they are, from a file, or from one split in a folder or archive."""
    if not isinstance(data, str | os.PathLike):
        questions = list(data)
        if not questions or not all(isinstance(q, Question) and q.is_labelled for q in questions):
            raise InputError("This needs questions, each with options and a label among them.")
        for question in questions:
            check_question(question)
        return Dataset(questions, _origin(None, questions))
    try:
        file = _data_file(Path(data), split)
        entries = list(map(entry_of, read_records(file, is_header)))
        if not entries:
            raise InputError(f"{file} holds no questions.")
        is_bare = all(e.label in (None, "") and not e.question.references for e in entries)
        found = find_files(labels, _is_labels) if labels else _labels_of(file) if is_bare else []
        if len(found) > 1 or (labels and not found):
            raise InputError(f"{len(found)} files could label {file}. Name one with --labels.")
        questions = labelled(with_labels_from(found[0], entries) if found else entries)
    except LoadError as error:
        raise InputError(str(error)) from error
    for question, entry in zip(questions, entries, strict=True):
        try:
            check_question(question)
        except InputError as error:
            raise entry.record.error(str(error)) from error
    return Dataset(questions, _origin(file, questions), [each.path for each in (file, *found)])


def read_questions(path: Path) -> list[Question]:
    """Those of a file, or of the dev file in a folder."""
    return read_data(path, DEV).questions


def are_written(questions: Sequence[Question]) -> bool:
    """Whether all are reasons to be written, or else none."""
    kinds = {question.is_written for question in questions}
    if len(kinds) > 1:
        raise InputError("Questions with options cannot be mixed with reasons to be written.")
    return kinds.pop()


def _is_labels(name: str) -> bool:
    return bool(_HOLDS_LABELS.search(name)) and not name.endswith(".jsonl")


def _data_file(path: Path, split: Sequence[str]) -> InputFile:
    files = find_files(path, lambda name: name.endswith(_TABLES) and not _is_labels(name))
    if len(files) == 1 and files[0].path == path and files[0].member is None:
        return files[0]
    named = next(filter(None, ([f for f in files if word in f.name] for word in split)), [])
    of_split = (
        [file for file in named if file.name.endswith(".jsonl")]
        or named
        or [file for file in files if file.location.parent.name.lower().startswith(tuple(split))]
    )
    if len(of_split) != 1:
        names = ", ".join(map(str, (of_split or files)[:6]))
        raise InputError(
            f"{path} holds {len(of_split)} {split[0]} files ({', '.join(_TABLES)}). "
            f"Name the file{f', such as one of: {names}' * bool(names)}."
        )
    return of_split[0]


def _labels_of(file: InputFile) -> list[InputFile]:
    """dev-labels.lst beside dev.jsonl, or ComVE's answers beside its data."""
    task = _COMVE_TASK.search(file.name)
    stem = re.escape(file.name.rpartition(".")[0])

    def fits(name: str) -> bool:
        is_same = task[0] in name if task else re.match(rf"{stem}[-_.]labels", name)
        return bool(is_same) and _is_labels(name) and name != file.name

    if file.member:
        inside = find_files(file.path, fits)
        return [each for each in inside if each.location.parent == file.location.parent]
    beside = (path for path in sorted(file.path.parent.iterdir()) if fits(path.name.lower()))
    return [each for path in beside for each in find_files(path, fits)]


def _origin(file: InputFile | None, questions: list[Question]) -> DataFile:
    digest = hashlib.sha256(msgspec.json.encode(questions)).hexdigest()
    origin = DataFile(str(file) if file else None, len(questions), digest)
    if file:
        with suppress(OSError, msgspec.DecodeError):
            manifest = file.path.with_name(MANIFEST).read_bytes()
            origin.graph_fingerprint = msgspec.json.decode(manifest, type=_Synthesised).graph
    return origin


class _Synthesised(msgspec.Struct):
    graph: str
