"""A connection to a server, whose failures are kgengine's own errors."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import neo4j
from kgengine.errors import ServerError
from kgloaders.bolt import Server
from kgloaders.errors import LoadError


@contextmanager
def as_server_error() -> Iterator[None]:
    try:
        yield
    except LoadError as error:
        raise ServerError(str(error)) from error


class Connection:
    def __init__(self, uri: str, database: str | None) -> None:
        with as_server_error():
            self.server = Server(uri, database)
            self._driver = self.server.driver()

    @contextmanager
    def session(self, mode: str = neo4j.WRITE_ACCESS) -> Iterator[neo4j.Session]:
        # On a cluster, the shared bookmarks make each session see what earlier ones wrote.
        with (
            as_server_error(),
            self.server.blamed(),
            self._driver.session(
                database=self.server.database,
                default_access_mode=mode,
                fetch_size=20_000,
                bookmark_manager=self._driver.execute_query_bookmark_manager,
            ) as session,
        ):
            yield session

    def write(self, query: str, **parameters: Any) -> list[list[Any]]:
        """Run one statement in a transaction that is tried again after a passing failure."""
        with self.session() as session:
            return session.execute_write(lambda tx: tx.run(query, parameters).values())

    def read(self, query: str, **parameters: Any) -> list[list[Any]]:
        with self.session(neo4j.READ_ACCESS) as session:
            return session.execute_read(lambda tx: tx.run(query, parameters).values())

    def close(self) -> None:
        self._driver.close()


def quoted(name: str) -> str:
    return "`" + name.replace("\\u0060", "`").replace("`", "``") + "`"
