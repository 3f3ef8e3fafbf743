"""The Python twins of `train` and `calibrate`, which make model folders."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import kgengine
from kgengine.api import Graph, StrPath
from kgengine.datasets.files import DEV, TRAIN, Data, Dataset, are_written, read_data
from kgengine.errors import InputError
from kgengine.scoring.card import Card, read_card
from kgengine.scoring.methods import (
    CHAT,
    CHOICE,
    COPY,
    FUSED,
    GRAPH,
    INJECTIONS,
    PROMPT,
    WRITER,
    Method,
    Methods,
    Models,
    parse_method,
)
from kgengine.training.destination import check_destination
from kgengine.training.settings import Settings

DEFAULT_ENCODER = "FacebookAI/roberta-base"
DEFAULT_WRITER = "google/flan-t5-base"


def train(
    *data: Data,
    out: StrPath,
    model: StrPath | None = None,
    method: str | None = None,
    labels: Sequence[StrPath] | StrPath = (),
    held_out: Data | None = None,
    inject: str | None = None,
    graph: Graph | StrPath | None = None,
    **settings: Any,
) -> Card:
    """Train a model on files or lists of labelled questions, and write its folder.

    `settings` are those of `kgengine.training.settings.Settings`. `labels` has a file for each of
    `data`. The same call finishes a run that was stopped. `inject` names a module that learns to
    use the evidence of `graph`: "attention", "relational" or "counter".

    >>> kgengine.train("uses", out="my-model", epochs=1, lora=16)
    """
    chosen = Settings(**settings)
    check_destination(Path(out))
    sets = _read(data, TRAIN, labels)
    questions = [question for each in sets for question in each.questions]
    unseen = read_data(held_out, DEV).questions if held_out is not None else []
    is_written = are_written([*questions, *unseen])
    base = os.fspath(model or (DEFAULT_WRITER if is_written else DEFAULT_ENCODER))
    way = _method_to_train(base, method, is_written)
    if inject is not None:
        if inject not in INJECTIONS:
            raise InputError(
                f"There is no module {inject!r}. Choose from: {', '.join(INJECTIONS)}."
            )
        if way.name != CHOICE:
            raise InputError(f"A module goes on an encoder with the method {CHOICE}, not {way}.")
        way = Method(CHOICE, (inject,))
    if chosen.frozen and not way.injects:
        raise InputError("With a frozen model only a module learns. Name one with --inject.")
    engine = None
    if way.injects:
        engine = (graph if isinstance(graph, Graph) else kgengine.open(graph))._engine()

    from kgengine.training import folder

    origins = [each.origin for each in sets]
    return folder.train(questions, unseen, origins, Path(out), base, way, chosen, engine)


def calibrate(
    *data: Data,
    out: StrPath,
    model: Models = None,
    method: Methods = None,
    labels: Sequence[StrPath] | StrPath = (),
) -> Card:
    """Weigh one or several models on labelled questions that they were not trained on.

    The folder names the models and holds their weights in the ensemble. It is used as a model.
    """
    from kgengine.scoring.ensemble import write_ensemble

    check_destination(Path(out))
    sets = _read(data, DEV, labels)
    questions = [question for each in sets for question in each.questions]
    if are_written(questions):
        raise InputError("Calibration needs questions with options.")
    return write_ensemble(questions, [each.origin for each in sets], Path(out), model, method)


def _read(
    data: Sequence[Data], split: Sequence[str], labels: Sequence[StrPath] | StrPath
) -> list[Dataset]:
    files = [Path(labels)] if isinstance(labels, str | os.PathLike) else list(map(Path, labels))
    if not data:
        raise InputError("Give the data: a file, a folder, or a list of questions.")
    if files and len(files) != len(data):
        raise InputError(f"Give a file of labels for each of the {len(data)} data files, or none.")
    return [read_data(each, split, files[at] if files else None) for at, each in enumerate(data)]


def _method_to_train(base: str, method: str | None, is_written: bool) -> Method:
    card = read_card(base)
    if card and not card.base_model:
        raise InputError(f"{base} only names other models. Train each of them, then calibrate.")
    if method is None and not card and not is_written:
        from kgengine.scoring.loading import usual_method

        return usual_method(base, for_encoders=CHOICE)
    way = parse_method(method or (WRITER if is_written or not card else card.members[0].method))
    if way.name in (GRAPH, COPY, CHAT, PROMPT, FUSED):
        raise InputError(f"The method {way.name} has nothing to train.")
    if is_written != (way.name == WRITER):
        has = "reasons to write, and no options" if is_written else "options to choose from"
        raise InputError(f"The method {way.name} does not suit this data, which has {has}.")
    return way
