"""The Python twins of the commands. Each imports only what it needs, so that queries start fast."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, overload

import msgspec

from kgengine.cypher.embedded import EmbeddedStore
from kgengine.cypher.result import Result
from kgengine.errors import BuildError, InputError
from kgengine.graph import folder
from kgengine.question import Question

if TYPE_CHECKING:
    from kgengine.answering.answers import Answer
    from kgengine.answering.evaluation import Evaluation
    from kgengine.graph.adjacency import Adjacency
    from kgengine.synthesis.training_set import TrainingSet

StrPath = str | os.PathLike[str]

DEFAULT_MODEL = "google/flan-t5-large"
DEFAULT_TIMEOUT = 60.0
SAMPLE = "sample"


class Graph:
    """A graph folder, opened for reading. It follows later builds of the folder."""

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path).absolute()
        self._snapshot = folder.read_snapshot(self.path)
        self._store = EmbeddedStore(self._snapshot)
        self._arrays: Adjacency | None = None

    def info(self) -> dict[str, Any]:
        """Counts, schema, provenance and licences, as `kgengine info --json` prints them."""
        from kgengine.cypher.embedded import EDGE_PROPERTIES, NODE_PROPERTIES

        manifest = self._current().manifest
        described: dict[str, Any] = msgspec.to_builtins(manifest)
        return described | {
            "path": str(self.path),
            "edges": sum(manifest.relations.values()),
            "schema": {"node": NODE_PROPERTIES, "edge": EDGE_PROPERTIES},
        }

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
        self._current()
        return self._store.query(cypher, parameters or {}, timeout)

    @overload
    def ask(
        self, question: str | Question, options: Sequence[str] = (), *, model: str = ...
    ) -> Answer: ...
    @overload
    def ask(self, question: list[Question] | list[str], *, model: str = ...) -> list[Answer]: ...
    def ask(
        self,
        question: str | Question | list[Question] | list[str],
        options: Sequence[str] = (),
        *,
        model: str = DEFAULT_MODEL,
    ) -> Answer | list[Answer]:
        """Pick among options, or propose answers from the graph. A list is answered as a batch."""
        from kgengine.answering.answers import answer

        if isinstance(options, str) or (options and not isinstance(question, str)):
            raise InputError("Give options as a list beside a text, or inside each Question.")
        given = [question] if isinstance(question, str | Question) else question
        batch = [Question(each, options) if isinstance(each, str) else each for each in given]
        answers = answer(batch, self._adjacency(), model)
        return answers[0] if isinstance(question, str | Question) else answers

    def evaluate(
        self,
        data: StrPath | Sequence[Question],
        *,
        model: str = DEFAULT_MODEL,
        limit: int | None = None,
    ) -> Evaluation:
        """Score labelled questions, or the first `limit` of them, with and without the graph."""
        from kgengine.answering.datasets import read_questions
        from kgengine.answering.evaluation import score

        _at_least(1, limit=limit)
        questions = read_questions(Path(data)) if isinstance(data, str | os.PathLike) else data
        if not questions or any(q.label not in range(len(q.options)) for q in questions):
            raise InputError("Scoring needs questions, each with options and a label among them.")
        batch = list(questions[:limit])
        return score(batch, self.ask(batch, model=model))

    def synth(
        self,
        cypher: str,
        out: StrPath,
        parameters: Mapping[str, Any] | None = None,
        *,
        n: int | None = None,
        options: int = 3,
        seed: int = 0,
        timeout: float = DEFAULT_TIMEOUT,
    ) -> TrainingSet:
        """Write up to `n` multiple-choice questions about the edges that a query returns."""
        from kgengine.answering.answers import MAX_OPTIONS
        from kgengine.synthesis.training_set import check_destination, write_set

        _at_least(1, n=n)
        _at_least(0, seed=seed)
        if not 2 <= options <= MAX_OPTIONS:
            raise InputError(f"A question has from 2 to {MAX_OPTIONS} options, not {options}.")
        check_destination(Path(out))
        rows = self.query(cypher, parameters, timeout=timeout)
        return write_set(
            Path(out),
            rows,
            self._adjacency(),
            self._snapshot.manifest,
            query=cypher,
            parameters=parameters or {},
            limit=n,
            options=options,
            seed=seed,
        )

    def close(self) -> None:
        """Stop the processes that run queries. They also stop when the graph is collected."""
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Graph({str(self.path)!r})"

    def _current(self) -> folder.Snapshot:
        latest = folder.read_snapshot(self.path)
        if latest != self._snapshot:
            self._snapshot, self._store, self._arrays = latest, EmbeddedStore(latest), None
        return latest

    def _adjacency(self) -> Adjacency:
        from kgengine.graph.adjacency import Adjacency

        snapshot = self._current()
        self._arrays = self._arrays or Adjacency(snapshot)
        return self._arrays


def open(graph: StrPath | None = None) -> Graph:
    """Open a graph folder: the one given, else KGENGINE_GRAPH, else the user's data folder.

    The string "sample" opens the small sample that ships with the package.
    """
    location = _location(graph)
    if location == SAMPLE:
        from kgengine.graph.sample import sample_graph

        return Graph(sample_graph())
    return Graph(location)


def build(
    *sources: str | Mapping[str, StrPath | Sequence[StrPath]],
    graph: StrPath | None = None,
    remove: str | Sequence[str] = (),
    lang: str | Sequence[str] = "en",
) -> Graph:
    """Load or replace sources in a graph, and keep its others. Raises BuildError.

    A source is "NAME", "NAME=PATH" or {"NAME": paths}. With none and nothing to remove, the five
    main sources are loaded. A source without a path is downloaded.

    >>> kgengine.build("wordnet", {"triples": "my-facts.csv"}, graph="my-graph")
    """
    from kgengine.graph.build import build_graph
    from kgengine.graph.request import requested_paths

    location = _location(graph)
    if location == SAMPLE:
        raise BuildError(
            "The sample is read-only. To add to it, copy it into a graph of your own: "
            "kgengine build sample triples=FILE --graph DIR"
        )
    removed = [remove] if isinstance(remove, str) else remove
    paths = requested_paths(sources, main_by_default=not removed)
    build_graph(Path(location), paths, removed, [lang] if isinstance(lang, str) else lang)
    return Graph(location)


def _location(graph: StrPath | None) -> str | Path:
    if graph == "":
        raise InputError("The graph's folder is given as empty text.")
    given = graph or os.environ.get("KGENGINE_GRAPH") or folder.default_folder()
    return SAMPLE if given == SAMPLE else Path(given).expanduser()


def _at_least(lowest: int, **values: int | None) -> None:
    for name, value in values.items():
        if value is not None and value < lowest:
            raise InputError(f"{name} must be {lowest} or more, not {value}.")
