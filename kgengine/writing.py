"""Writing so that a failure, such as a full disk, is named and loses nothing."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def system_errors(place: Path) -> Iterator[None]:
    """polars and safetensors report them in the words of their own errors, with no file name."""
    try:
        yield
    except Exception as error:
        if found := re.search(r"\(os error (\d+)\)$", str(error)):
            raise OSError(int(found[1]), os.strerror(int(found[1])), str(place)) from error
        raise


@contextmanager
def replacing(out: Path) -> Iterator[Path]:
    """A path to write to, which becomes `out` only once it is whole."""
    if out.exists() and not (out.is_file() or out.is_dir()):
        yield out  # A pipe, or a device such as /dev/stdout.
        return
    target = out.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with (
        system_errors(out),
        tempfile.TemporaryDirectory(dir=target.parent, prefix=".partial-") as scratch,
    ):
        yield (staged := Path(scratch) / out.name)
        if target.is_file():
            staged.chmod(target.stat().st_mode)
        staged.replace(target)
