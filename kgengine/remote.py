"""A graph on a Neo4j server, with the same `query` and `synth` as a graph folder."""

import logging
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from kgengine.api import Graph, Queryable, StrPath, build, open
from kgengine.errors import GraphError
from kgengine.neo4j.connection import Connection
from kgengine.neo4j.store import Neo4jStore

if TYPE_CHECKING:
    from kgengine.api import Store

log = logging.getLogger(__name__)


class RemoteGraph(Queryable):
    def __init__(self, uri: str, database: str | None, local: StrPath | None) -> None:
        self._connection = Connection(uri, database)
        self._local = local

    def close(self) -> None:
        self._connection.close()

    def __repr__(self) -> str:
        return f"RemoteGraph({self._connection.server.uri!r})"

    def _current_store(self) -> Store:
        return Neo4jStore(self._connection)

    @contextmanager
    def _whole_graph(self) -> Iterator[Graph]:
        """Wrong options are checked against the whole graph, so that has to be at hand."""
        try:
            local: Graph | None = open(self._local)
        except GraphError:
            local = None
        if local and self._is_pushed(local):
            yield local
            return
        log.info("No local graph equals the server's, so the server's is read first")
        server = self._connection.server
        with tempfile.TemporaryDirectory() as folder:
            yield build({"neo4j": server.uri}, graph=folder, database=server.database)

    def _is_pushed(self, local: Graph) -> bool:
        from kgengine.neo4j.push import holds_just

        return holds_just(self._connection, local.snapshot())
