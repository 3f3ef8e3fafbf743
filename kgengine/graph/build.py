"""Building a graph, or changing the sources of one."""

import hashlib
import logging
import re
import secrets
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import filelock
import msgspec

from kgengine import __version__, relations
from kgengine.cypher.embedded import database_of
from kgengine.errors import BuildError
from kgengine.graph import folder
from kgengine.graph.folder import Manifest, Snapshot, SourceRecord
from kgengine.graph.sample import SAMPLE_FILES
from kgengine.graph.tables import write_tables
from kgloaders.catalog import SOURCES, source_named
from kgloaders.download import default_paths
from kgloaders.errors import LoadError
from kgloaders.files import InputFile
from kgloaders.output import LoadOptions
from kgloaders.run import load_source, source_files

log = logging.getLogger(__name__)

_MARKER = ".kgengine"
_OUR_NAME = re.compile(r"[a-z\d]+-[\da-f]{8}")


def build_graph(
    root: Path,
    paths: Mapping[str, Sequence[Path | None]],
    remove: Sequence[str] = (),
    languages: Sequence[str] = ("en",),
) -> Snapshot:
    """Load the sources in `paths`, where None means a download. The graph's others stay."""
    options = LoadOptions(_checked(languages), lambda name: bool(relations.known_name(name)))
    try:
        removed = {source_named(name).name for name in remove}
        if both := removed & set(paths):
            raise BuildError(f"'{min(both)}' is both to be loaded and to be removed.")
        with _sole_writer(root):
            records = _remaining(root, removed)
            # The user's own paths first: a typing error should not wait for a download.
            order = sorted(paths, key=lambda name: None in paths[name])
            files = {name: _files(name, paths[name]) for name in order}
            for name in paths:
                records[name] = _load(root, name, files[name], options, records.get(name))
            if not records:
                raise BuildError(f"That would leave no source. To delete the graph, delete {root}.")
            snapshot = _assemble(root, {name: records[name] for name in SOURCES if name in records})
            folder.publish(snapshot)
            return snapshot
    except LoadError as error:
        raise BuildError(str(error)) from error


def _checked(languages: Sequence[str]) -> tuple[str, ...]:
    codes = sorted({code.strip().lower() for given in languages for code in given.split(",")})
    for code in codes or [""]:
        if not re.fullmatch(r"[a-z]{2,3}(-[a-z]+)*", code):
            raise BuildError(f"'{code}' is not a language code. Give codes such as en, fr, or all.")
    return ("all",) if "all" in codes else tuple(codes)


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
    live = {manifest.tables, *(s.folder for s in manifest.sources.values())} if manifest else set()
    for part in (folder.SOURCES, folder.TABLES, folder.DERIVED):
        for entry in (root / part).glob("*"):
            if _OUR_NAME.fullmatch(entry.name) and entry.name not in live:
                shutil.rmtree(entry, ignore_errors=True)


def _remaining(root: Path, removed: set[str]) -> dict[str, SourceRecord]:
    manifest = _published(root)
    records = manifest.sources if manifest else {}
    if absent := removed - set(records):
        raise BuildError(
            f"The graph has no source '{min(absent)}' to remove. "
            f"It has: {', '.join(records) or 'none'}."
        )
    return {name: record for name, record in records.items() if name not in removed}


def _files(name: str, paths: Sequence[Path | None]) -> list[InputFile]:
    source = SOURCES[name]
    found = [each for path in paths for each in ([path] if path else default_paths(source))]
    return source_files(source, found)


def _new_name(prefix: str) -> str:
    return f"{prefix}-{secrets.token_hex(4)}"


def _load(
    root: Path, name: str, files: list[InputFile], options: LoadOptions, old: SourceRecord | None
) -> SourceRecord:
    target = root / folder.SOURCES / _new_name(name)
    report = load_source(SOURCES[name], files, target, options)
    folder.flush(target)
    log.info("%s: read %s rows, kept %s", name, f"{report.read:,}", f"{report.kept:,}")
    given = {file["path"] for file in report.files}
    if old and not old.sample and (gone := [f for f in old.files if f["path"] not in given]):
        log.warning(
            "%s: this replaces what came from %s. To keep both, name both in one build.",
            name,
            ", ".join(str(file["path"]) for file in gone[:3]) + ", ..." * (len(gone) > 3),
        )
    is_sample = all(file.path.is_relative_to(SAMPLE_FILES) for file in files)
    return SourceRecord(
        folder=target.name,
        licence="sample facts, written for kgengine" if is_sample else SOURCES[name].licence,
        languages=list(options.languages),
        sample=is_sample,
        **asdict(report),
    )


def _assemble(root: Path, records: dict[str, SourceRecord]) -> Snapshot:
    inputs = {
        name: (record.languages, [file["sha256"] for file in record.files])
        for name, record in records.items()
    }
    fingerprint = hashlib.sha256(msgspec.json.encode([__version__, inputs])).hexdigest()[:16]
    tables = root / folder.TABLES / _new_name(fingerprint)
    sources = {name: root / folder.SOURCES / record.folder for name, record in records.items()}
    for name, path in sources.items():
        if not path.is_dir():
            raise BuildError(f"The graph lacks {path}. Load '{name}' again, or remove it.")
    log.info("Merging and linking")
    kinds, edge_counts = write_tables(sources, tables)
    folder.flush(tables)
    manifest = Manifest(
        built_by=__version__,
        fingerprint=fingerprint,
        tables=tables.name,
        nodes=sum(kinds.values()),
        kinds=kinds,
        relations=edge_counts,
        sources=records,
    )
    snapshot = Snapshot(root, manifest)
    database_of(snapshot)
    return snapshot
