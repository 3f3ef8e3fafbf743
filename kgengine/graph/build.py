"""Loading sources into a graph, and taking them out."""

import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

from kgengine import relations
from kgengine.errors import BuildError
from kgengine.graph.folder import SourceRecord
from kgengine.graph.request import Origin
from kgengine.graph.revision import Revision, revising
from kgengine.graph.sample import SAMPLE_FILES
from kgloaders.catalog import SOURCES, source_named
from kgloaders.download import default_paths
from kgloaders.files import InputFile
from kgloaders.output import LoadOptions
from kgloaders.run import LoadReport, load_copy, load_source, source_files

log = logging.getLogger(__name__)


def build_graph(
    root: Path,
    origins: Mapping[str, Sequence[Origin]],
    remove: Sequence[str] = (),
    languages: Sequence[str] = ("en",),
    database: str | None = None,
) -> None:
    """Load or replace the sources in `origins`. The graph's others stay."""
    options = LoadOptions(_checked(languages), lambda name: bool(relations.known_name(name)))
    with revising(root) as revision:
        for name in {source_named(name).name for name in remove}:
            if name in origins:
                raise BuildError(f"'{name}' is both to be loaded and to be removed.")
            if not revision.sources.pop(name, None):
                raise BuildError(f"The graph has no source '{name}' to remove.")
        # The user's own paths first: a typing error should not wait for a download.
        order = sorted(origins.keys() - {"neo4j"}, key=lambda name: (None in origins[name], name))
        files = {name: _files(name, origins[name]) for name in order}
        for name in origins:
            if name == "neo4j":
                _load_server(revision, str(origins[name][0]), database)
            else:
                _load_files(revision, name, files[name], options)


def _checked(languages: Sequence[str]) -> tuple[str, ...]:
    codes = sorted({code.strip().lower() for given in languages for code in given.split(",")})
    for code in codes or [""]:
        if not re.fullmatch(r"[a-z]{2,3}(-[a-z]+)*", code):
            raise BuildError(f"'{code}' is not a language code. Give codes such as en, fr, or all.")
    return ("all",) if "all" in codes else tuple(codes)


def _files(name: str, paths: Sequence[Origin]) -> list[InputFile]:
    source = SOURCES[name]
    found = [each for path in paths for each in ([Path(path)] if path else default_paths(source))]
    return source_files(source, found)


def _load_files(
    revision: Revision, name: str, files: list[InputFile], options: LoadOptions
) -> None:
    target, old = revision.new_source_folder(name), revision.sources.get(name)
    report = load_source(SOURCES[name], files, target, options)
    given = {file["path"] for file in report.files}
    if old and not old.sample and (gone := [f for f in old.files if f["path"] not in given]):
        log.warning(
            "%s: this replaces what came from %s. To keep both, name both in one build.",
            name,
            ", ".join(str(file["path"]) for file in gone[:3]) + ", ..." * (len(gone) > 3),
        )
    is_sample = all(file.path.is_relative_to(SAMPLE_FILES) for file in files)
    licence = "sample facts, written for kgengine" if is_sample else SOURCES[name].licence
    revision.sources[name] = record(name, target, report, licence, options.languages, is_sample)


def _load_server(revision: Revision, uri: str, database: str | None) -> None:
    from kgloaders import bolt, neo4j

    source, target = SOURCES["neo4j"], revision.new_source_folder("neo4j")
    report = load_copy(source, uri, partial(neo4j.load, bolt.Server(uri, database)), target)
    revision.sources["neo4j"] = record("neo4j", target, report, source.licence)


def record(
    name: str,
    target: Path,
    report: LoadReport,
    licence: str,
    languages: Sequence[str] = ("all",),
    is_sample: bool = False,
) -> SourceRecord:
    log.info("%s: read %s rows, kept %s", name, f"{report.read:,}", f"{report.kept:,}")
    return SourceRecord(target.name, licence, list(languages), sample=is_sample, **asdict(report))
