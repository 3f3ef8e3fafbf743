"""The file in a model folder that says how to use the model, and what made it."""

from pathlib import Path
from typing import Any

import msgspec

from kgengine.errors import InputError

FORMAT_VERSION = 1
CARD = "kgengine.json"
CHECKPOINT = "checkpoint.safetensors"


class Calibration(msgspec.Struct):
    weights: list[float]
    """What each scorer's scores are multiplied by."""
    alone: list[float] | None = None
    """The same and then a constant, for the log-odds that one statement is nonsense."""


class Assessment(msgspec.Struct):
    """How a model does on questions that it was not trained on."""

    loss: float
    accuracy: float | None = None
    calibration: Calibration | None = None


class Point(msgspec.Struct):
    step: int
    training_loss: float
    held_out: Assessment


class DataFile(msgspec.Struct):
    path: str | None
    """None for questions that were given in Python."""
    questions: int
    sha256: str
    """Of the questions as they were read, with their labels."""
    graph_fingerprint: str | None = None
    """Of the graph that `synth` made them from."""


class Member(msgspec.Struct):
    model: str
    """A name on the hub, or a path from the card's folder."""
    method: str


class Card(msgspec.Struct, kw_only=True):
    format_version: int = FORMAT_VERSION
    made_by: str
    members: list[Member]
    """The scorers. A trained model has one, in the folder itself."""
    tasks: list[str]
    held_out: Assessment
    held_out_questions: int
    data: list[DataFile]
    graph_fingerprint: str | None = None
    base_model: str | None = None
    settings: dict[str, Any] = {}
    history: list[Point] = []


class _Stamp(msgspec.Struct):
    format_version: int


def read_card(model: str) -> Card | None:
    """None for a model that kgengine did not make."""
    file = Path(model, CARD)
    if not file.is_file():
        if Path(model, CHECKPOINT).is_file():
            raise InputError(f"{model} is not trained to its end. Run the same `train` again.")
        return None
    content = file.read_bytes()
    try:
        version = msgspec.json.decode(content, type=_Stamp).format_version
        if version > FORMAT_VERSION:
            raise InputError(
                f"{model} has format {version}, and this release reads up to {FORMAT_VERSION}. "
                "Upgrade kgengine."
            )
        return msgspec.json.decode(content, type=Card)
    except msgspec.DecodeError as error:
        raise InputError(f"{file} is damaged: {error}.") from error


def write_card(folder: Path, card: Card) -> None:
    """The last step in making a model folder, since a folder with a card counts as whole."""
    aside = folder / f".{CARD}"
    aside.write_bytes(msgspec.json.format(msgspec.json.encode(card)) + b"\n")
    aside.replace(folder / CARD)
