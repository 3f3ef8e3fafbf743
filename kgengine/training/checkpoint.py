"""All that a run needs to go on after it is killed, in one file that is replaced in one step."""

import os
from collections import defaultdict
from pathlib import Path

import msgspec
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from kgengine.errors import InputError
from kgengine.scoring.card import Point

type Tensors = dict[str, torch.Tensor]


class Progress(msgspec.Struct):
    recipe: str
    """A digest of the model's name, the data and the settings."""
    step: int = 0
    history: list[Point] = []
    losses: list[float] = []
    """Of the steps since the last point."""

    @property
    def best(self) -> Point:
        return min(self.history, key=lambda point: point.held_out.loss)

    @property
    def points_since_best(self) -> int:
        return len(self.history) - 1 - self.history.index(self.best) if self.history else 0


def save(file: Path, progress: Progress, groups: dict[str, Tensors]) -> None:
    flat = {
        f"{group}/{name}": tensor.detach().contiguous()
        for group, tensors in groups.items()
        for name, tensor in tensors.items()
    }
    aside = file.with_name(f".{file.name}")
    try:
        save_file(flat, aside, {"progress": msgspec.json.encode(progress).decode()})
        with aside.open("rb") as written:
            os.fsync(written.fileno())
    except SafetensorError as error:
        aside.unlink(missing_ok=True)
        raise OSError(f"Cannot write {file}: {error}") from error
    aside.replace(file)


def load(file: Path, recipe: str) -> tuple[Progress, dict[str, Tensors]]:
    """A new start, if there is no such file."""
    groups: dict[str, Tensors] = defaultdict(dict)
    if not file.exists():
        return Progress(recipe), groups
    try:
        with safe_open(file, "pt") as stored:
            progress = msgspec.json.decode(stored.metadata()["progress"], type=Progress)
            for key in stored.keys() if progress.recipe == recipe else ():
                group, _, name = key.partition("/")
                groups[group][name] = stored.get_tensor(key)
    except (SafetensorError, msgspec.DecodeError) as error:
        raise InputError(f"{file} is damaged ({error}). Delete it to start again.") from error
    if progress.recipe != recipe:
        raise InputError(
            f"{file.parent} holds an unfinished run with another model, other data or other "
            "settings. Repeat that run's command to finish it, or choose another folder."
        )
    return progress, groups
