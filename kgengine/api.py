"""The Python twins of the commands. Each imports only what it needs, so that queries start fast."""

# Annotations stay text, so that inspect.signature works on methods whose types are imported late.
from __future__ import annotations

import math
import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, Self

import msgspec

from kgengine.asking import Asking
from kgengine.cypher.embedded import EmbeddedStore
from kgengine.cypher.result import Result
from kgengine.errors import BuildError, InputError
from kgengine.graph import folder
from kgengine.lookups import Lookups

if TYPE_CHECKING:
    from kgengine.engine import Engine
    from kgengine.neo4j.push import PushReport
    from kgengine.remote import RemoteGraph
    from kgengine.synthesis.card import TrainingSet

type StrPath = str | os.PathLike[str]

DEFAULT_TIMEOUT = 60.0
SAMPLE = "sample"
_SAMPLE_IS_READ_ONLY = (
    "The sample is read-only. Copy it into a graph of your own: kgengine build sample --graph DIR"
)


class Store(Protocol):
    def query(self, cypher: str, parameters: Mapping[str, Any], timeout: float) -> Result: ...


class Queryable(ABC):
    """What a graph folder and a graph on a Neo4j server both do."""

    def query(
        self,
        cypher: str,
        parameters: Mapping[str, Any] | None = None,
        *,
        timeout: float = DEFAULT_TIMEOUT,
    ) -> Result:
        """Run one read-only Cypher query. Raises QueryError, also after `timeout` seconds.

        >>> graph.query("MATCH ({id: $id})-[:UsedFor]->(t) RETURN t.label", {"id": "/c/en/knife"})
        """
        if not 0 < timeout < math.inf:
            raise InputError(f"The timeout must be a number of seconds above 0, not {timeout}.")
        return self._current_store().query(cypher, parameters or {}, timeout)

    def synth(
        self,
        cypher: str | None,
        out: StrPath,
        parameters: Mapping[str, Any] | None = None,
        *,
        include_offensive: bool = False,
        timeout: float = DEFAULT_TIMEOUT,
        **recipe: Any,
    ) -> TrainingSet:
        """Write questions about the edges that a query returns, or with None, the whole graph.

        `recipe` takes the fields of `kgengine.synthesis.recipe.Recipe`.

        >>> graph.synth(None, "mixed", n=10_000, style="chat", format="parquet")
        """
        from kgengine.synthesis.recipe import Recipe
        from kgengine.synthesis.training_set import check_destination, write_set

        chosen = Recipe(**recipe)
        check_destination(Path(out), chosen.format)
        if cypher is None and parameters:
            raise InputError("Parameters are for a query, and none is given.")
        rows = None if cypher is None else self.query(cypher, parameters, timeout=timeout)
        with self._whole_graph() as graph:
            engine = graph._engine(include_offensive)
            return write_set(Path(out), rows, engine, cypher, parameters or {}, chosen)

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def _current_store(self) -> Store: ...

    @abstractmethod
    def _whole_graph(self) -> AbstractContextManager[Graph]: ...


class Graph(Queryable, Lookups, Asking):
    """A graph folder, opened for reading. It follows later builds of the folder."""

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path).absolute()
        self._snapshot = folder.read_snapshot(self.path)
        self._store = EmbeddedStore(self._snapshot)
        self._engines: dict[bool, Engine] = {}

    def info(self) -> dict[str, Any]:
        """Counts, schema, provenance and licences, as `kgengine info --json` prints them."""
        from kgengine.graph.schema import EDGE_PROPERTIES, NODE_PROPERTIES

        manifest = self.snapshot().manifest
        described: dict[str, Any] = msgspec.to_builtins(manifest)
        return described | {
            "path": str(self.path),
            "edges": sum(manifest.relations.values()),
            "schema": {"node": NODE_PROPERTIES, "edge": EDGE_PROPERTIES},
        }

    def push(self, uri: str, *, database: str | None = None, verify: bool = False) -> PushReport:
        """Make a Neo4j server's copy of this graph equal to it, by sending what differs.

        `verify` compares with the server itself, and not with what was last pushed from here.
        """
        from kgengine.neo4j.connection import Connection
        from kgengine.neo4j.push import push

        with closing(Connection(uri, database)) as connection:
            return push(self.snapshot(), connection, verify)

    def export(self, format: str, out: StrPath, *, merge: bool = False) -> None:
        """Write the graph as kgtk, ttl, nt, neo4j-import or pyg."""
        from kgengine.export.formats import export

        export(self.snapshot(), format, Path(out), merge)

    def subset(
        self,
        cypher: str,
        out: StrPath,
        parameters: Mapping[str, Any] | None = None,
        *,
        timeout: float = DEFAULT_TIMEOUT,
    ) -> Graph:
        """Make a graph folder of just the edges that a query returns."""
        from kgengine.graph.subset import write_subset

        rows = self.query(cypher, parameters, timeout=timeout)
        write_subset(self.snapshot(), self._engine().graph, rows, Path(out))
        return Graph(out)

    def filter(
        self,
        *,
        without_sources: str | Sequence[str] = (),
        without_relations: str | Sequence[str] = (),
        min_weight: float | None = None,
        exclude: str | Path | Sequence[str | Path] = (),
        restore: str | Path | Sequence[str | Path] = (),
        reset: bool = False,
    ) -> None:
        """Leave more out of this graph, now and in later builds, or bring some back.

        To exclude, give a node's id, an edge's id, "head,relation,tail", or the Path of a file of
        them. `restore` takes those, sources and relations. `reset` first drops all filters.
        """
        from kgengine.graph.filters import change_filters
        from kgengine.graph.sample import is_sample_graph

        if is_sample_graph(self.path):
            raise BuildError(_SAMPLE_IS_READ_ONLY)
        names = _listed(without_sources), _listed(without_relations)
        entries = ([each] if isinstance(each, str | Path) else each for each in (exclude, restore))
        change_filters(self.path, *names, min_weight, next(entries), next(entries), reset)

    def serve(self, **settings: Any) -> None:
        """Serve the explorer page and the HTTP APIs, until the process is interrupted.

        `settings` are those of `kgengine.server.settings.Settings`.
        """
        from kgengine.server.settings import Settings

        chosen = Settings(**settings)
        from kgengine.server.app import serve

        serve(self, chosen)

    def close(self) -> None:
        """Stop the processes that run queries. They also stop when the graph is collected."""
        self._store.close()

    def __repr__(self) -> str:
        return f"Graph({str(self.path)!r})"

    def snapshot(self) -> folder.Snapshot:
        """The folder's latest published state, with the paths of its Parquet tables."""
        latest = folder.read_snapshot(self.path)
        if latest != self._snapshot:
            self._snapshot, self._store, self._engines = latest, EmbeddedStore(latest), {}
        return latest

    def _current_store(self) -> EmbeddedStore:
        self.snapshot()
        return self._store

    def _whole_graph(self) -> AbstractContextManager[Graph]:
        return nullcontext(self)

    def _engine(self, include_offensive: bool = False) -> Engine:
        from kgengine.engine import Engine

        snapshot = self.snapshot()
        engine = self._engines.get(include_offensive)
        # Another thread may have stored an earlier build's, while this one's was being published.
        if engine is None or engine.snapshot != snapshot:
            engine = self._engines[include_offensive] = Engine(snapshot, include_offensive)
        return engine


def open(graph: StrPath | None = None) -> Graph:
    """Open a graph folder: the one given, else KGENGINE_GRAPH, else the user's data folder.

    The string "sample" opens the small sample that ships with the package.
    """
    location = _location(graph)
    if location == SAMPLE:
        from kgengine.graph.sample import sample_graph

        return Graph(sample_graph())
    return Graph(location)


def connect(uri: str, *, database: str | None = None, graph: StrPath | None = None) -> RemoteGraph:
    """Query a graph on a Neo4j server, as the user in NEO4J_USERNAME and NEO4J_PASSWORD.

    `graph` is the folder that was pushed to it. If that is at hand, `synth` starts sooner.
    """
    from kgengine.remote import RemoteGraph

    return RemoteGraph(uri, database, graph)


def build(
    *sources: str | Mapping[str, StrPath | Sequence[StrPath]],
    graph: StrPath | None = None,
    remove: str | Sequence[str] = (),
    lang: str | Sequence[str] = "en",
    database: str | None = None,
) -> Graph:
    """Load or replace sources in a graph, and keep its others. Raises BuildError.

    A source is "NAME", "NAME=PATH" or {"NAME": paths}. With none and nothing to remove, the five
    main sources and the interlingual index are loaded. A source without a path is downloaded.
    `database` is for the source "neo4j=URI".

    >>> kgengine.build("wordnet", {"triples": "my-facts.csv"}, graph="my-graph")
    """
    from kgengine.graph.build import build_graph
    from kgengine.graph.request import requested_paths

    location = _location(graph)
    if location == SAMPLE:
        raise BuildError(_SAMPLE_IS_READ_ONLY)
    removed = _listed(remove)
    paths = requested_paths(sources, main_by_default=not removed)
    build_graph(Path(location), paths, removed, _listed(lang), database)
    return Graph(location)


def _location(graph: StrPath | None) -> str | Path:
    if graph == "":
        raise InputError("The graph's folder is given as empty text.")
    given = graph or os.environ.get("KGENGINE_GRAPH") or folder.default_folder()
    return SAMPLE if given == SAMPLE else Path(given).expanduser()


def _listed(value: str | Sequence[str]) -> Sequence[str]:
    return [value] if isinstance(value, str) else value
