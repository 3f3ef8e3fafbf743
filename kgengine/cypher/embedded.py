"""The embedded store: a ladybug database derived from the graph's tables."""

import logging
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from kgengine import relations
from kgengine.cypher.columns import column_names
from kgengine.cypher.dialect import MACROS, for_ladybug
from kgengine.cypher.guard import checked_tokens, suggestion
from kgengine.cypher.process import EngineError, Worker, new_worker
from kgengine.cypher.result import Result
from kgengine.cypher.tokens import Token, error_at, joined, original_offset
from kgengine.errors import GraphError, QueryError
from kgengine.graph.folder import Snapshot
from kgengine.graph.schema import EDGE_PROPERTIES, NODE_PROPERTIES

log = logging.getLogger(__name__)

# Changes with the pinned release of ladybug, whose file format does, and with the schema.
_STORE = "cypher-ladybug-0.24.1-2"
_FILE = "graph.lbug"
# Unless it is told a size, ladybug reserves 8 TB of address space.
_MAX_BYTES = 1 << 37
# It never gives memory back, so a process that serves many clients is replaced when it has grown.
_MOST_KEPT = 256 << 20


def load_statements(snapshot: Snapshot) -> list[str]:
    """The statements that make the store, with paths relative to the graph's tables."""
    node, edge = (
        ", ".join(f"{name} {kind}" for name, kind in properties.items())
        for properties in (NODE_PROPERTIES, EDGE_PROPERTIES)
    )
    filled = snapshot.manifest.relations
    return [
        "BEGIN TRANSACTION",
        f"CREATE NODE TABLE Concept({node}, PRIMARY KEY(id))",
        # Empty tables come last. In a step over several relations, ladybug can lose rows from the
        # tables that follow an empty one.
        *(
            f"CREATE REL TABLE `{name}`(FROM Concept TO Concept, {edge})"
            for name in dict.fromkeys([*filled, *relations.known_relations()])
        ),
        *(f"CREATE MACRO {macro}" for macro in MACROS),
        "COMMIT",
        f"COPY Concept FROM '{snapshot.nodes_file.name}'",
        *(
            f"COPY `{name}` FROM "
            f"'{snapshot.edges_file(name).relative_to(snapshot.tables).as_posix()}'"
            for name in filled
        ),
    ]


def database_of(snapshot: Snapshot) -> Path:
    """The database file, which is made first if it is missing."""

    def make(folder: Path) -> None:
        log.info("Loading the Cypher store")
        size = sum(file.stat().st_size for file in snapshot.tables.rglob("*.parquet"))
        settings = {
            "database_path": os.fspath(folder.resolve() / _FILE),
            "max_db_size": _MAX_BYTES,
            # Left alone, it fills 80% of the machine's memory with pages that it has written.
            "buffer_pool_size": (1 << 30) + 3 * size,
        }
        # Relative paths need no quoting, whatever the user's folder is called.
        worker = Worker(snapshot.tables)
        try:
            worker.request({"open": settings})
            for statement in load_statements(snapshot):
                worker.request({"query": statement, "parameters": {}})
            worker.request({"close": True})
        except (EngineError, QueryError) as error:
            raise GraphError(f"Could not write the Cypher store in {folder}: {error}") from error
        finally:
            worker.stop()

    return snapshot.derived(_STORE, make) / _FILE


class EmbeddedStore:
    """Runs queries in worker processes, one for each query that is running at the same time."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._idle: list[Worker] = []

    def query(
        self,
        cypher: str,
        parameters: Mapping[str, Any],
        timeout: float,
        bounds: tuple[int, int] | None = None,
    ) -> Result:
        """With `bounds`, at most so many rows are fetched, and more bytes are an error."""
        tokens = checked_tokens(cypher, parameters, self._snapshot.manifest.relations)
        used = {token.name: parameters[token.name] for token in tokens if token.kind == "parameter"}
        names = column_names(cypher, tokens)
        tokens = for_ladybug(cypher, tokens)
        worker = self._worker()
        try:
            reply = worker.request(
                {"query": joined(tokens), "parameters": used, "bounds": bounds}, timeout
            )
        except EngineError as error:
            raise _explained(str(error), cypher, tokens) from None
        except ValueError as error:
            raise QueryError("Parameters must be plain text, numbers, lists or dicts.") from error
        finally:
            if bounds and worker.memory() > _MOST_KEPT:
                worker.stop()
            if worker.alive:
                self._idle.append(worker)
        names = names or [name.rstrip() for name in reply["columns"]]
        if "rows" in reply:
            return Result(names, reply["rows"], reply["total"])
        import pyarrow

        return Result(
            names, pyarrow.ipc.open_stream(reply["arrow"]).read_all().rename_columns(names)
        )

    def close(self) -> None:
        while self._idle:
            self._idle.pop().stop()

    def _worker(self) -> Worker:
        try:
            return self._idle.pop()
        except IndexError:
            path = database_of(self._snapshot)
        worker = new_worker()
        settings = {"database_path": os.fspath(path), "read_only": True, "max_db_size": _MAX_BYTES}
        try:
            worker.request({"open": settings})
        except (EngineError, QueryError) as error:
            worker.stop()
            raise GraphError(
                f"Cannot open the Cypher store: {error}\nDelete {path.parent}, and the next query "
                "makes it again from the graph's tables."
            ) from error
        return worker


def _explained(message: str, cypher: str, tokens: list[Token]) -> QueryError:
    """ladybug's message in the graph's words, at its place in the query where that can be told."""
    message = re.sub(r"^\w+ exception: ", "", message)
    if place := re.search(r"\(line: (\d+), offset: (\d+)\)", message):
        earlier = joined(tokens).split("\n")[: int(place[1]) - 1]
        offset = original_offset(tokens, sum(len(line) + 1 for line in earlier) + int(place[2]))
        if offset >= tokens[-1].end:
            return error_at(cypher, tokens[-1].end, "The query ends too early.")
        cause = message[: place.start()].strip()
        is_syntax = re.match("Invalid input|mismatched|extraneous|missing|no viable", cause)
        return error_at(cypher, offset, "This is not valid Cypher here." if is_syntax else cause)
    properties = [*NODE_PROPERTIES, *EDGE_PROPERTIES]
    explanations: dict[str, Callable[[str], str]] = {
        r"Table (\S+) does not exist": lambda name: (
            f"There is no node label {name}: every node is a Concept."
        ),
        r"Cannot find property (\S+) for": lambda name: (
            f"{message} {suggestion(name, set(properties) - {name})}".strip()
            + f"\nNodes have {', '.join(NODE_PROPERTIES)}. Edges have {', '.join(EDGE_PROPERTIES)}."
        ),
        r"function (\S+) does not exist": lambda name: f"There is no function {name.lower()}().",
        r"Variable (\S+) is not in scope": lambda name: f"The variable {name} is not defined.",
    }
    for pattern, explain in explanations.items():
        if found := re.search(pattern, message):
            named = (token for token in tokens if token.name.lower() == found[1].lower())
            if token := next(named, None):
                return error_at(cypher, token.start, explain(found[1]))
    return QueryError(message)
