"""The models that a user names, as one calibrated opinion."""

import logging
import os
import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

import kgengine
from kgengine.chat.address import is_endpoint, url_and_model
from kgengine.errors import InputError
from kgengine.question import Question
from kgengine.scoring import calibration
from kgengine.scoring.calibration import Scores
from kgengine.scoring.card import Calibration, Card, DataFile, Member, read_card, write_card
from kgengine.scoring.methods import (
    CHAT,
    COPY,
    DEFAULT_MODEL,
    FUSED,
    GRAPH,
    PROMPT,
    READER,
    WRITER,
    Method,
    Methods,
    Models,
    parse_method,
)
from kgengine.training.destination import new_model_folder

logger = logging.getLogger(__name__)


class Seat(NamedTuple):
    model: str
    method: Method


class Panel(NamedTuple):
    """What one name stands for: a model, or the several that a folder from `calibrate` lists."""

    name: str
    seats: list[Seat]
    calibrations: dict[str, Calibration]
    """By task."""

    @property
    def injects(self) -> bool:
        return any(seat.method.injects for seat in self.seats)


def named(models: Models, methods: Methods) -> list[tuple[str, Method | None]]:
    """Each model with its method. One method goes for all models, and one model for all methods."""
    given = [models] if isinstance(models, str | os.PathLike) else models or [DEFAULT_MODEL]
    # A name on the hub must keep its slash on every system.
    names = [os.path.expanduser(name) for name in given]  # noqa: PTH111
    ways = list(map(parse_method, [methods] if isinstance(methods, str) else methods or ()))
    ways = [way for way in ways if way.name != FUSED]
    if len(names) != len(ways) and min(len(names), len(ways)) > 1:
        raise InputError(f"Give one method, or one for each of the {len(names)} models.")
    if len(ways) > 1 and (lone := {GRAPH, COPY, PROMPT} & {way.name for way in ways}):
        raise InputError(f"The method {lone.pop()} cannot be part of an ensemble.")
    return [
        (name or names[0], way or next(iter(ways), None)) for name, way in zip_longest(names, ways)
    ]


def on_any_machine(name: str) -> str:
    """A worker has another working folder."""
    return str(Path(name).absolute()) if Path(name).is_dir() else name


def panel_of(name: str, method: Method | None) -> Panel:
    if is_endpoint(name):
        if method and method.name != CHAT:
            raise InputError(f"A model behind an endpoint has the method {CHAT}, not {method}.")
        return Panel(url_and_model(name)[1] or name, [Seat(name, Method(CHAT))], {})
    card = read_card(name)
    if card and (method is None or [str(method)] == [each.method for each in card.members]):
        seats = [
            Seat(_located(each.model, name), parse_method(each.method)) for each in card.members
        ]
        found = card.held_out.calibration
        return Panel(name, seats, dict.fromkeys(card.tasks, found) if found else {})
    if card and (not card.base_model or parse_method(card.members[0].method).injects):
        raise InputError(f"{name} names its own models and methods. Give it with no method.")
    from kgengine.scoring.loading import method_to_ask

    method = method or method_to_ask(name)
    return Panel(name, [Seat(name, method)], _built_in().get(name, {}).get(str(method), {}))


def injecting(models: Models, methods: Methods) -> Panel | None:
    """The model, if it is the only one named and has a trained module."""
    (name, method), *others = named(models, methods)
    if others or not read_card(name):
        return None
    return panel if (panel := panel_of(name, method)).injects else None


def logits(questions: Sequence[Question], models: Models, methods: Methods) -> list[Scores]:
    """For each question, a logit for each option: the mean of the models' calibrated ones.

    A lone statement gets its log-odds of being against common sense. Where no chat model's reply
    names an option and there is no other model, the logits are NaN.
    """
    panels = [panel_of(*each) for each in named(models, methods)]
    scales = [[calibration_of(panel, question) for question in questions] for panel in panels]
    for panel in panels:
        is_chat = panel.seats[0].method.name == CHAT
        if not is_chat and (
            tasks := {question.task for question in questions} - panel.calibrations.keys()
        ):
            _say_uncalibrated(panel.name, " and ".join(sorted(tasks)))
    opinions = [
        [
            np.column_stack([table, np.ones(len(table))]) @ weights
            for table, weights in zip(_tables(panel.seats, questions), of_panel, strict=True)
        ]
        for panel, of_panel in zip(panels, scales, strict=True)
    ]
    return [
        np.mean([logits for logits in each if not np.isnan(logits).any()] or each, 0)
        for each in zip(*opinions, strict=True)
    ]


def reasons(questions: Sequence[Question], models: Models, methods: Methods) -> list[str]:
    (name, method), *others = named(models, methods)
    card = read_card(name)
    if others or (method and method.name not in (WRITER, CHAT)):
        raise InputError(f"A reason is written by one model, with the method {WRITER} or {CHAT}.")
    if card and card.members[0].method not in (WRITER, READER):
        raise InputError(f"{name} picks among reasons, and writes none. Give it some with -o.")
    return list(_writing(name, None if card else method).write(questions))


def completions(prompts: Sequence[str], model: Models) -> list[str]:
    ((name, _),) = named(model, None)
    return list(_writing(name, None).complete(prompts))


def _writing(name: str, method: Method | None) -> Any:
    seat = panel_of(name, method).seats[0]
    return _loaded(seat if seat.method.name == CHAT else Seat(name, Method(WRITER)))


def _loaded(seat: Seat) -> Any:
    if seat.method.name == CHAT:
        from kgengine.chat.reader import ChatReader

        return ChatReader(seat.model)
    from kgengine.scoring.loading import load_model

    return load_model(*seat)


def write_ensemble(
    questions: Sequence[Question], data: list[DataFile], out: Path, models: Models, methods: Methods
) -> Card:
    seats = [seat for each in named(models, methods) for seat in panel_of(*each).seats]
    if any(seat.method.name == CHAT for seat in seats):
        raise InputError("A chat model cannot be calibrated, since a reply may name no option.")
    can_judge = all(_scoring(seat).method.model_class().judges_alone for seat in seats)
    alone = calibration.lone_statements(questions) if can_judge else []
    tables = _tables(seats, [*questions, *alone])
    card = Card(
        made_by=f"kgengine {kgengine.__version__}",
        members=[Member(_relative(seat.model, out), str(seat.method)) for seat in seats],
        tasks=sorted({question.task for question in questions}),
        held_out=calibration.assess(questions, tables[: len(questions)], tables[len(questions) :]),
        held_out_questions=len(questions),
        data=data,
    )
    with new_model_folder(out):
        write_card(out, card)
    return card


def _tables(seats: list[Seat], questions: Sequence[Question]) -> list[Scores]:
    """For each question, a row for each option and a column for each scorer."""
    columns = [_loaded(_scoring(seat)).score(questions) for seat in seats]
    return [np.column_stack(each) for each in zip(*columns, strict=True)]


def _scoring(seat: Seat) -> Seat:
    if seat.method.name in (WRITER, GRAPH, COPY, PROMPT):
        raise InputError(f"The method {seat.method} of '{seat.model}' does not score options.")
    if seat.method.injects:
        raise InputError(
            f"A model with a module is used alone, as `train --inject` left it. '{seat.model}' "
            "cannot be calibrated again, be part of an ensemble, or take a module untrained."
        )
    return seat


def calibration_of(panel: Panel, question: Question) -> list[float]:
    """A weight for each seat and for a module, then a constant."""
    found = panel.calibrations.get(question.task)
    if found and not question.is_alone:
        return [*found.weights, 0]
    if found and found.alone:
        return found.alone
    # Only a reader's yes or no has a threshold of its own.
    if question.is_alone and any(seat.method.name not in (READER, CHAT) for seat in panel.seats):
        raise InputError(
            f"The model '{panel.name}' has no threshold for a lone statement. Give two or more "
            "to compare, or set one on pairs of statements with `kgengine calibrate`."
        )
    return [*[1 / len(panel.seats)] * len(panel.seats), *[1] * panel.injects, 0]


@cache
def _say_uncalibrated(name: str, tasks: str) -> None:
    logger.info(
        f"The probabilities of '{name}' are not calibrated for {tasks}. "
        "`kgengine calibrate` does that on labelled questions."
    )


@cache
def _built_in() -> dict[str, dict[str, dict[str, Calibration]]]:
    table = tomllib.loads(files(__package__).joinpath("calibrations.toml").read_text("utf-8"))
    return msgspec.convert(table, dict[str, dict[str, dict[str, Calibration]]])


def _relative(model: str, folder: Path) -> str:
    if not Path(model).is_dir():
        return model
    return f"./{Path(model).resolve().relative_to(folder.resolve(), walk_up=True).as_posix()}"


def _located(model: str, folder: str) -> str:
    """Paths start with a dot, as no name on the hub does."""
    if is_endpoint(model):
        raise InputError(f"{folder} names an endpoint. Only you can: give it with --endpoint.")
    if not model.startswith("."):
        return model
    if not (path := Path(folder, model).resolve()).is_dir():
        raise InputError(f"{folder} needs the model in {path}, which is gone. Put it back.")
    return str(path)
