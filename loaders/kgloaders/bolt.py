"""Reaching a Neo4j server. Credentials come from the environment, and go nowhere but the driver."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from neo4j.exceptions import AuthError, DriverError, Neo4jError

import neo4j
from kgloaders.errors import LoadError

_SCHEMES = tuple(f"{base}{tls}://" for base in ("neo4j", "bolt") for tls in ("", "+s", "+ssc"))

# Python would otherwise print each routine retry of a transaction as a warning.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class Server:
    uri: str
    database: str | None = None
    """None is the user's default database."""

    def __post_init__(self) -> None:
        # Neither message repeats the address, which may hold a password.
        if "@" in self.uri or "password" in self.uri.partition("?")[2].lower():
            raise LoadError(
                "Leave credentials out of the Neo4j address. "
                "Set NEO4J_USERNAME and NEO4J_PASSWORD instead."
            )
        if not self.uri.lower().startswith(_SCHEMES):
            raise LoadError(
                "A Neo4j address looks like neo4j://localhost:7687, bolt://host:7687 "
                "or neo4j+s://name.databases.neo4j.io."
            )

    def driver(self) -> neo4j.Driver:
        password = os.environ.get("NEO4J_PASSWORD")
        auth = (os.environ.get("NEO4J_USERNAME") or "neo4j", password) if password else None
        with self.blamed():
            driver = neo4j.GraphDatabase.driver(
                self.uri,
                auth=auth,
                connection_timeout=10,
                # Parallel writers deadlock now and then, and can go on at once.
                initial_retry_delay=0.05,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
            try:
                driver.verify_connectivity()
            except BaseException:
                driver.close()
                raise
        return driver

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Turn the driver's errors into ones that name the server and the cure."""
        try:
            yield
        except AuthError as error:
            raise LoadError(
                f"{self.uri} refused the login. Set NEO4J_USERNAME and NEO4J_PASSWORD."
            ) from error
        except Neo4jError as error:
            raise LoadError(f"{self.uri} answered: {error.message}") from error
        except (DriverError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise LoadError(f"Cannot reach Neo4j at {self.uri}: {cause}") from error
