"""Arguments and options that several commands share."""

import sys
from collections.abc import Callable
from pathlib import Path

import click

import kgengine
from kgengine.api import DEFAULT_TIMEOUT, Queryable
from kgengine.errors import InputError
from kgengine.scoring.methods import DEFAULT_MODEL, METHODS

type Many = tuple[str, ...]
PATH = click.Path(path_type=Path)

graph = click.option(
    "--graph",
    metavar="DIR",
    help="The graph's folder, or 'sample'. Default: KGENGINE_GRAPH, else your data folder.",
)
database = click.option("--database", help="The server's database, if not your default one.")
neo4j = click.option("--neo4j", metavar="URI", help="Run the query on this Neo4j server.")
include_offensive = click.option(
    "--include-offensive", is_flag=True, help="Also use the edges that are marked offensive."
)
endpoint = click.option(
    "--endpoint",
    metavar="URL",
    help="An OpenAI-compatible server that has the model. Its key goes in KGENGINE_API_KEY.",
)
model = click.option(
    "--model",
    multiple=True,
    help=f"A Hugging Face name or a folder; several make an ensemble. Default: {DEFAULT_MODEL}.",
)
method = click.option(
    "--method",
    multiple=True,
    help=f"How a model is used: {', '.join(METHODS)}. Default: as it was trained.",
)
ray = click.option(
    "--ray", metavar="ADDRESS", help="Spread the work over this Ray cluster: auto, or HOST:PORT."
)
json = click.option("--json", is_flag=True, help="Print JSON.")


def cypher[Command: Callable[..., None]](command: Command) -> Command:
    """A query: `cypher` or `file`, with `param` and `timeout`."""
    for decorate in (
        click.option("--timeout", default=DEFAULT_TIMEOUT, help="Seconds that a query may take."),
        click.option(
            "--param",
            multiple=True,
            metavar="NAME=VALUE",
            help="A value for $NAME: JSON, or else plain text.",
        ),
        click.option("--file", "-f", type=PATH, help="Read the query from a file, or - for stdin."),
        click.argument("cypher", required=False),
    ):
        command = decorate(command)
    return command


def store(graph: str | None, neo4j: str | None, database: str | None) -> Queryable:
    if neo4j is not None:
        return kgengine.connect(neo4j, database=database, graph=graph)
    if database:
        raise InputError("--database names a database on a server, so it needs --neo4j URI.")
    return kgengine.open(graph)


def query_text(cypher: str | None, file: Path | None) -> str:
    if file is None and cypher is not None:
        return cypher
    if file is None or cypher is not None:
        raise InputError("Give one query: as an argument, or with -f FILE.")
    return _read(file)


def texts(given: Many, file: Path | None, what: str) -> list[str]:
    """The arguments, or the lines of a file that are not blank."""
    if bool(given) == (file is not None):
        raise InputError(f"Give the {what} as an argument, or one on each line of -f FILE.")
    lines = [line.strip() for line in _read(file).splitlines() if line.strip()] if file else given
    if not lines:
        raise InputError(f"{file} is empty.")
    return list(lines)


def _read(file: Path) -> str:
    try:
        content = sys.stdin.buffer.read() if file == Path("-") else file.read_bytes()
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{file} is not UTF-8 text. Save it with the UTF-8 encoding.") from error
