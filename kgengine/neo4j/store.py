"""Read-only Cypher on a Neo4j server, with the embedded store's guarantees and result shapes."""

import re
import threading
from collections.abc import Mapping
from concurrent.futures import Future
from typing import Any

from neo4j.exceptions import AuthError, ClientError
from neo4j.graph import Node, Path, Relationship

from kgengine.cypher.columns import column_names
from kgengine.cypher.guard import checked_tokens
from kgengine.cypher.process import timed_out
from kgengine.cypher.result import Result
from kgengine.cypher.tokens import Token, error_at, joined, original_offset
from kgengine.errors import QueryError
from kgengine.graph.schema import EDGE_PROPERTIES, NODE_PROPERTIES
from kgengine.neo4j.changes import MARK
from kgengine.neo4j.connection import Connection
from neo4j import READ_ACCESS, Query, Session

_EXPLAIN = "EXPLAIN "
_FORBIDDEN_STEPS = ("LoadCSV", "ProcedureCall")


class Neo4jStore:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def query(self, cypher: str, parameters: Mapping[str, Any], timeout: float) -> Result:
        outcome: Future[Result] = Future()

        def run() -> None:
            try:
                with self._connection.session(READ_ACCESS) as session:
                    outcome.set_result(_query(session, cypher, dict(parameters), timeout))
            except Exception as error:  # The caller's thread raises it.
                if not outcome.done():
                    outcome.set_exception(error)

        # The server stops the query too, but seconds late. The caller does not wait for that.
        threading.Thread(target=run, daemon=True).start()
        try:
            return outcome.result(timeout)
        except TimeoutError:
            raise QueryError(timed_out(timeout)) from None


def _query(session: Session, cypher: str, parameters: dict[str, Any], timeout: float) -> Result:
    types = session.run("CALL db.relationshipTypes()").value()
    tokens = checked_tokens(cypher, parameters, types)
    names, text = column_names(cypher, tokens), joined(tokens)
    try:
        # The server's own reading of the query is a second check, independent of the tokeniser.
        planned = session.run(Query(_EXPLAIN + text, timeout=timeout), parameters).consume()
        if planned.query_type != "r" or not planned.plan or _is_forbidden(planned.plan):
            raise QueryError("Queries only read the graph, and the server's plan does more.")
        result = session.run(Query(text, timeout=timeout), parameters)
        return Result(names or list(result.keys()), [_plain(list(record)) for record in result])
    except AuthError:
        raise
    except ClientError as error:
        if "TimedOut" in str(error.code):
            raise QueryError(timed_out(timeout)) from None
        raise _explained(str(error.message), cypher, tokens) from None
    except (TypeError, OverflowError) as error:
        raise QueryError("Parameters must be plain text, numbers, lists or dicts.") from error


def _is_forbidden(step: dict[str, Any]) -> bool:
    return step["operatorType"].startswith(_FORBIDDEN_STEPS) or any(
        map(_is_forbidden, step.get("children", ()))
    )


def _explained(message: str, cypher: str, tokens: list[Token]) -> QueryError:
    place = re.search(r"\(line \d+, column \d+ \(offset: (\d+)\)\)", message)
    if not place:
        return QueryError(message)
    cause = message[: place.start()].strip()
    return error_at(
        cypher,
        original_offset(tokens, int(place[1]) - len(_EXPLAIN)),
        "This is not valid Cypher here." if cause.startswith("Invalid input") else cause,
    )


def _plain(value: Any) -> Any:
    """The driver's value as `Result` describes it."""
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, list):
        return [_plain(each) for each in value]
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, Path):
        return {"nodes": _plain(list(value.nodes)), "edges": _plain(list(value.relationships))}
    if not isinstance(value, Node | Relationship):
        return str(value)
    stored = {key: _plain(each) for key, each in value.items() if not key.startswith(MARK)}
    if isinstance(value, Node):
        return dict.fromkeys(NODE_PROPERTIES) | stored
    # The server sends an edge without its ends' properties, unless the query returns them too.
    head, tail = (None if end is None else end.get("id") for end in value.nodes)
    if len(parts := str(stored.get("id")).split(" ")) == 3:
        head, tail = head or parts[0], tail or parts[2]
    fact = {"id": None, "head": head, "relation": value.type, "tail": tail}
    return fact | dict.fromkeys(EDGE_PROPERTIES) | stored
