"""Arguments and options that several commands share."""

import sys
from pathlib import Path
from typing import Annotated, Any

import msgspec
from typer import Argument, Option

from kgengine.errors import InputError

GraphFolder = Annotated[
    str | None,
    Option(
        "--graph",
        metavar="DIR",
        help="The graph's folder, or 'sample'. Default: KGENGINE_GRAPH, else your data folder.",
    ),
]
Cypher = Annotated[str | None, Argument(metavar="CYPHER", help="A read-only query.")]
CypherFile = Annotated[
    Path | None, Option("--file", "-f", help="Read the query from a file, or from - for stdin.")
]
Parameters = Annotated[
    list[str] | None,
    Option("--param", metavar="NAME=VALUE", help="A value for $NAME: JSON, or else plain text."),
]
Timeout = Annotated[float, Option(metavar="SECONDS", help="Stop the query after this long.")]
Model = Annotated[str, Option(help="The reader: a name on the Hugging Face hub, or a folder.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


def query_text(cypher: str | None, file: Path | None) -> str:
    if file is None and cypher is not None:
        return cypher
    if file is None or cypher is not None:
        raise InputError("Give one query: as an argument, or with -f FILE.")
    try:
        content = sys.stdin.buffer.read() if file == Path("-") else file.read_bytes()
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{file} is not UTF-8 text. Save it with the UTF-8 encoding.") from error


def parameter_values(assignments: list[str] | None) -> dict[str, Any]:
    values = {}
    for assignment in assignments or ():
        name, equals, text = assignment.partition("=")
        if not equals:
            raise InputError(f"--param {assignment} has no value. Write --param NAME=VALUE.")
        try:
            value = msgspec.json.decode(text)
        except (msgspec.DecodeError, RecursionError):
            value = text
        values[name.strip().removeprefix("$")] = value
    return values
