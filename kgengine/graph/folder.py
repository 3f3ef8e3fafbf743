"""A graph folder on disk, and the manifest that says which of its files are the graph.

Files that a manifest names never change. A build writes new ones beside them and then replaces
the manifest, so a reader sees the old graph or the new one, and a killed build leaves the old.
"""

import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import msgspec

from kgengine.errors import GraphError

FORMAT = "kgengine-graph"
FORMAT_VERSION = 1
MANIFEST = "manifest.json"
SOURCES, TABLES, DERIVED = "sources", "tables", "derived"


class SourceRecord(msgspec.Struct, frozen=True):
    folder: str
    licence: str
    languages: list[str]
    files: list[dict[str, str | int]]
    read: int
    kept: int
    dropped: dict[str, int]
    notices: list[str]
    sample: bool = False


class Filters(msgspec.Struct, frozen=True):
    """What the user wants left out. Every later build applies it too."""

    without_sources: list[str] = []
    without_relations: list[str] = []
    min_weight: float = 0.0
    excluded: list[str] = []
    """Ids of edges, and of nodes whose edges all go."""


class Overlap(msgspec.Struct, frozen=True):
    sources: tuple[str, str]
    nodes: int
    """That both state facts about."""
    facts: int
    """That both state."""
    links: int
    """`SameAs` links between their nodes."""


class Contents(msgspec.Struct, frozen=True, kw_only=True):
    nodes: int
    kinds: dict[str, int]
    relations: dict[str, int]
    """The number of edges of each relation that has any."""
    links: dict[str, int]
    """The number of `SameAs` links by method."""
    overlap: list[Overlap]
    offensive: int
    filtered: int
    refused_links: int
    similarity: str | None
    """The folder among the sources that keeps the similarities of descriptions."""


class Manifest(Contents, frozen=True, kw_only=True):
    format: str = FORMAT
    format_version: int = FORMAT_VERSION
    built_by: str
    fingerprint: str
    """A hash of the input files, the options and the release that built the graph."""
    tables: str
    sources: dict[str, SourceRecord]
    filters: Filters


class _Stamp(msgspec.Struct):
    format: str
    format_version: int


@dataclass(frozen=True)
class Snapshot:
    """One published state of a graph folder."""

    root: Path
    manifest: Manifest

    @property
    def tables(self) -> Path:
        return self.root / TABLES / self.manifest.tables

    @property
    def nodes_file(self) -> Path:
        return self.tables / "nodes.parquet"

    def edges_file(self, relation: str) -> Path:
        return edges_file(self.tables, relation)

    def check_tables(self) -> None:
        needed = [self.nodes_file, *map(self.edges_file, self.manifest.relations)]
        if lost := [path for path in needed if not path.is_file()]:
            raise GraphError(f"The graph lacks {lost[0]}. Restore it, or build the graph again.")

    def has_derived(self, kind: str) -> bool:
        return any((self.root / DERIVED / self.manifest.tables).glob(f"{kind}-*[0-9]"))

    def derived(self, name: str, make: Callable[[Path], None]) -> Path:
        """The folder of something computed from the tables. `make` fills it if it is missing.

        `name` is KIND-VERSION. Making one version deletes the others.
        """
        target = self.root / DERIVED / self.manifest.tables / name
        if target.exists():
            return target
        from filelock import FileLock

        from kgengine.writing import system_errors

        self.check_tables()
        target.parent.mkdir(parents=True, exist_ok=True)
        with system_errors(target), FileLock(target.with_name(f"{name}.lock")):
            if not target.exists():
                partial = target.with_name(f"{name}.partial")
                shutil.rmtree(partial, ignore_errors=True)
                partial.mkdir()
                make(partial)
                flush(partial)
                partial.rename(target)
                for other in target.parent.glob(f"{name.partition('-')[0]}-*"):
                    if other != target and other.name.rpartition("-")[2].isdigit():
                        shutil.rmtree(other, ignore_errors=True)
        return target


def edges_file(tables: Path, relation: str) -> Path:
    return tables / "edges" / f"{relation}.parquet"


def default_folder() -> Path:
    import platformdirs

    return platformdirs.user_data_path("kgengine") / "graph"


def read_snapshot(root: Path) -> Snapshot:
    path = root / MANIFEST
    try:
        content = path.read_bytes()
    except FileNotFoundError, NotADirectoryError:
        raise GraphError(
            f"There is no graph in {root}. Make one with `kgengine build`, "
            "or try the small sample with `--graph sample`."
        ) from None
    try:
        stamp = msgspec.json.decode(content, type=_Stamp)
        if stamp.format != FORMAT:
            raise GraphError(f"{root} holds a {stamp.format}, not a graph.")
        if stamp.format_version > FORMAT_VERSION:
            raise GraphError(
                f"The graph in {root} has format {stamp.format_version}, and this release reads "
                f"up to {FORMAT_VERSION}. Upgrade kgengine."
            )
        return Snapshot(root, msgspec.json.decode(content, type=Manifest))
    except msgspec.DecodeError as error:
        raise GraphError(f"{path} is damaged, or is not a graph's manifest: {error}.") from error


def publish(snapshot: Snapshot) -> None:
    partial = snapshot.root / f"{MANIFEST}.partial"
    partial.write_bytes(msgspec.json.format(msgspec.json.encode(snapshot.manifest)) + b"\n")
    flush(partial)
    partial.replace(snapshot.root / MANIFEST)


def flush(path: Path) -> None:
    """Put a file, or a folder's files, on the disk before anything points to them."""
    for file in filter(Path.is_file, (path, *path.rglob("*"))):
        with file.open("rb+") as handle:
            os.fsync(handle.fileno())
