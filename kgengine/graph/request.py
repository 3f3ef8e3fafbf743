"""What a user asks a build to load: SOURCE, SOURCE=PATH, or a mapping of the two."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from kgengine.errors import BuildError
from kgengine.graph.sample import SAMPLE_PATHS
from kgloaders.catalog import MAIN_SOURCES, source_named
from kgloaders.errors import LoadError

_StrPath = str | os.PathLike[str]
Origin = Path | str | None
"""A file or folder, a server's address, or None for the source's download."""
type Request = str | Mapping[str, _StrPath | Sequence[_StrPath]]


def requested_paths(requests: Sequence[Request], main_by_default: bool) -> dict[str, list[Origin]]:
    """What each source is to be loaded from."""
    paths: dict[str, list[Origin]] = {}
    for request in requests or ((*MAIN_SOURCES, "ili") if main_by_default else ()):
        for name, path in _pairs(request):
            try:
                source = source_named(name)
            except LoadError as error:
                raise BuildError(str(error)) from error
            if path == "":
                raise BuildError(f"'{name}=' has no path after it.")
            if source.name == "subset":
                raise BuildError("A subset is made from another graph, with `kgengine subset`.")
            if source.name == "neo4j":
                if not path or "neo4j" in paths:
                    raise BuildError("Name one server to read, as in neo4j=neo4j://localhost:7687.")
                paths["neo4j"] = [str(path)]
            else:
                paths.setdefault(source.name, []).append(Path(path).expanduser() if path else None)
    return paths


def _pairs(request: Request) -> Iterator[tuple[str, _StrPath | None]]:
    if request == "sample":
        request = SAMPLE_PATHS
    if isinstance(request, str):
        name, equals, path = request.partition("=")
        yield name, path if equals else None
        return
    for name, given in request.items():
        for each in [given] if isinstance(given, str | os.PathLike) else given or [""]:
            yield name, each
