"""The errors that kgengine raises for bad input. Each message names the cause and the cure."""

from collections.abc import Iterator
from contextlib import contextmanager


class KgengineError(Exception):
    """The base of all of them."""


class BuildError(KgengineError):
    """A build stopped. The previous graph, if there was one, is unchanged."""


class GraphError(KgengineError):
    """A graph folder is missing, damaged or from a later release."""


class QueryError(KgengineError):
    """A Cypher query is invalid, does more than read, or passed a limit."""


class ServerError(KgengineError):
    """A Neo4j server or a Ray cluster cannot be reached, or refused a request."""


class InputError(KgengineError):
    """A question, a file of questions, a model or an option cannot be used."""


def within(lowest: int, highest: int | None, **values: int | None) -> None:
    for name, value in values.items():
        if value is not None and not lowest <= value <= (highest or value):
            allowed = f"from {lowest} to {highest:,}" if highest else f"{lowest} or more"
            raise InputError(f"{name} must be {allowed}, not {value}.")


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import into the command that installs what is missing."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise KgengineError(
            f"This needs the package '{error.name}'. "
            f"Install it with: pip install 'kgengine[{extra}]'"
        ) from error
