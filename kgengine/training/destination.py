"""The folder that a model is written to. Nothing of the user's is ever replaced."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from kgengine.errors import InputError
from kgengine.scoring.card import CARD, CHECKPOINT

_LOCK, _UNFINISHED = ".lock", ".unfinished"


def check_destination(out: Path) -> None:
    if (out / CARD).exists():
        raise InputError(f"{out} holds a model already. Choose another folder, or delete it.")
    is_ours = (out / _UNFINISHED).exists() or (out / CHECKPOINT).exists()
    if out.exists() and not is_ours and (out.is_file() or any(out.iterdir())):
        raise InputError(f"{out} is not an empty folder. Choose another.")


@contextmanager
def new_model_folder(out: Path) -> Iterator[None]:
    """One process at a time writes it. What a resumed run needs stays, unless all went well."""
    check_destination(out)
    out.mkdir(parents=True, exist_ok=True)
    (out / _UNFINISHED).touch()
    try:
        with filelock.FileLock(out / _LOCK, blocking=False):
            yield
    except filelock.Timeout as error:
        raise InputError(f"Another run is writing {out}.") from error
    for name in (CHECKPOINT, f".{CHECKPOINT}", _UNFINISHED, _LOCK):
        (out / name).unlink(missing_ok=True)
