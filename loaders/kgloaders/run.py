"""Running one source's loader over the paths that a user gave."""

import hashlib
import importlib
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Protocol, cast

from kgloaders.catalog import Source
from kgloaders.errors import LoadError
from kgloaders.files import InputFile, find_files
from kgloaders.output import LoadOptions, Output


class Loader(Protocol):
    """What a source's module provides."""

    FORMATS: str
    """The files that it reads, in words that fit 'PATH is not ...'."""

    def wants(self, name: str) -> bool:
        """Whether to read a file of this name when it is found in a folder or archive."""

    def load(self, files: list[InputFile], output: Output) -> None: ...


@dataclass(frozen=True)
class LoadReport:
    files: list[dict[str, str | int]]
    read: int
    kept: int
    dropped: dict[str, int]
    notices: list[str]


def source_files(source: Source, paths: Sequence[Path]) -> list[InputFile]:
    """The files to read, each once. Cheap enough to check all sources before loading any."""
    loader = _loader(source)
    files = {}
    for path in paths:
        found = find_files(path, loader.wants)
        if not found:
            raise LoadError(f"{path} holds no file that '{source.name}' reads: {loader.FORMATS}.")
        for file in found:
            file.head()
            files[file.path.resolve(), file.member] = file
    return list(files.values())


def load_source(
    source: Source, files: list[InputFile], folder: Path, options: LoadOptions
) -> LoadReport:
    """Write the tables `nodes`, `statements` and `identifiers` under `folder`."""
    # Its threads are daemons, so a failed load does not wait for the hash of a huge dump.
    with ThreadPool(1) as hasher:
        described = hasher.map_async(_describe, dict.fromkeys(file.path for file in files))
        report = _run(source, lambda output: _loader(source).load(files, output), folder, options)
        return replace(report, files=described.get())


def load_copy(
    source: Source, origin: str, load: Callable[[Output], None], folder: Path
) -> LoadReport:
    """The same for a source that reads no files. What it wrote is hashed in their place."""
    report = _run(source, load, folder, LoadOptions())
    parts = [_describe(path)["sha256"] for path in sorted(folder.rglob("*.parquet"))]
    digest = hashlib.sha256(str(parts).encode()).hexdigest()
    return replace(report, files=[{"path": origin, "sha256": digest}])


def _run(
    source: Source, load: Callable[[Output], None], folder: Path, options: LoadOptions
) -> LoadReport:
    folder.mkdir(parents=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        output = Output(source.name, folder, Path(scratch), options)
        load(output)
        output.finish()
    if output.kept == 0:
        output.notice(f"{source.name}: none of the {output.read:,} rows was kept.")
    dropped = dict(sorted(output.dropped.items(), key=lambda item: (-item[1], item[0])))
    return LoadReport([], output.read, output.kept, dropped, output.notices)


def _loader(source: Source) -> Loader:
    return cast(Loader, importlib.import_module(f"kgloaders.{source.name}"))


def _describe(path: Path) -> dict[str, str | int]:
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return {"path": str(path.resolve()), "bytes": path.stat().st_size, "sha256": digest}
