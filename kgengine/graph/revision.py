"""Changing a graph folder: one writer at a time, and all of a change or none of it."""

import hashlib
import logging
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import filelock
import msgspec

from kgengine import __version__
from kgengine.cypher.embedded import database_of
from kgengine.errors import BuildError
from kgengine.graph import folder
from kgengine.graph.folder import Filters, Manifest, Snapshot, SourceRecord
from kgengine.graph.tables import write_tables
from kgengine.writing import system_errors
from kgloaders.catalog import SOURCES
from kgloaders.errors import LoadError

log = logging.getLogger(__name__)

_MARKER = ".kgengine"
_OUR_NAME = re.compile(r"[a-z\d]+-[\da-f]{8}")


@dataclass
class Revision:
    """What the graph is to be made of. It starts as what the graph is made of now."""

    root: Path
    sources: dict[str, SourceRecord]
    filters: Filters

    def new_source_folder(self, name: str) -> Path:
        return self.root / folder.SOURCES / _new_name(name)

    def source_folders(self) -> dict[str, Path]:
        """In the order in which sources get to name nodes."""
        names = (name for name in SOURCES if name in self.sources)
        return {name: self.root / folder.SOURCES / self.sources[name].folder for name in names}


@contextmanager
def revising(root: Path) -> Iterator[Revision]:
    """When the block ends without an error, the graph is made again and published."""
    try:
        with system_errors(root), _sole_writer(root):
            old = _published(root)
            revision = Revision(
                root, dict(old.sources) if old else {}, old.filters if old else Filters()
            )
            yield revision
            folder.publish(_assemble(revision))
    except LoadError as error:
        raise BuildError(str(error)) from error


@contextmanager
def _sole_writer(root: Path) -> Iterator[None]:
    # The marker shows that what a killed first build left is ours.
    marker = root / _MARKER
    if root.exists() and not marker.exists():
        if (root / folder.MANIFEST).exists():
            folder.read_snapshot(root)
        elif root.is_file() or any(not entry.name.startswith(".") for entry in root.iterdir()):
            raise BuildError(f"{root} is not empty and holds no graph. Choose another folder.")
    marker.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(marker / "build.lock")
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        log.info("Waiting for another build of %s to end.", root)
        lock.acquire()
    try:
        _delete_unpublished(root)
        yield
    finally:
        _delete_unpublished(root)
        lock.release()


def _published(root: Path) -> Manifest | None:
    return folder.read_snapshot(root).manifest if (root / folder.MANIFEST).exists() else None


def _delete_unpublished(root: Path) -> None:
    manifest = _published(root)
    live = set[str | None]()
    if manifest:
        live = {
            manifest.tables,
            manifest.similarity,
            *(s.folder for s in manifest.sources.values()),
        }
    for part in (folder.SOURCES, folder.TABLES, folder.DERIVED):
        for entry in (root / part).glob("*"):
            if _OUR_NAME.fullmatch(entry.name) and entry.name not in live:
                shutil.rmtree(entry, ignore_errors=True)


def _new_name(prefix: str) -> str:
    return f"{prefix}-{secrets.token_hex(4)}"


def _assemble(revision: Revision) -> Snapshot:
    root, sources = revision.root, revision.source_folders()
    if not sources:
        raise BuildError(f"That would leave no source. To delete the graph, delete {root}.")
    for name, path in sources.items():
        if not path.is_dir():
            raise BuildError(f"The graph lacks {path}. Load '{name}' again, or remove it.")
    records = {name: revision.sources[name] for name in sources}

    log.info("Merging and linking")
    tables = root / folder.TABLES / _new_name("graph")
    # The sample is the same everywhere, and needs no model.
    has_items = "wikidata" in records and not records["wikidata"].sample
    contents = write_tables(
        sources, revision.filters, tables, root / folder.SOURCES if has_items else None
    )
    for part in (tables, root / folder.SOURCES):
        folder.flush(part)
    inputs = {
        name: (r.languages, [file["sha256"] for file in r.files]) for name, r in records.items()
    }
    recipe = msgspec.json.encode([__version__, inputs, revision.filters, contents.similarity])
    manifest = Manifest(
        built_by=__version__,
        fingerprint=hashlib.sha256(recipe).hexdigest()[:16],
        tables=tables.name,
        sources=records,
        filters=revision.filters,
        **msgspec.structs.asdict(contents),
    )
    snapshot = Snapshot(root, manifest)
    database_of(snapshot)
    return snapshot
