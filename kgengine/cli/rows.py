"""A query's rows as a table, CSV, JSON Lines or Parquet."""

import csv
import io
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

import msgspec

from kgengine.cypher.result import Result
from kgengine.errors import InputError
from kgengine.spreadsheets import as_text
from kgengine.writing import replacing

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


FORMATS = ("table", "csv", "jsonl", "parquet")


def write(result: Result, chosen: str | None, out: Path | None) -> None:
    ending = out.suffix[1:].lower() if out else ""
    chosen = chosen or (ending if ending in FORMATS else "table")
    writer = {"table": _table, "csv": _csv, "jsonl": _jsonl, "parquet": _parquet}[chosen]
    if out is None:
        if chosen == "parquet" and sys.stdout.isatty():
            raise InputError("Parquet is not text. Give --out FILE, or redirect the output.")
        writer(result, sys.stdout.buffer)
        sys.stdout.buffer.flush()
    else:
        with replacing(out) as staged, staged.open("wb") as file:
            writer(result, file)


def printable(text: str) -> str:
    """A source's text must not move the terminal's cursor or break a line."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """Columns under a header."""
    widths = [min(60, max(map(len, column))) for column in zip(*rows, strict=True)]
    lines = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(
        "  ".join(map(str.ljust, line, widths, strict=True)).rstrip() for line in lines
    )


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_shown, value))}]"
    if not isinstance(value, dict):
        return (
            "null" if value is None else str(value).lower() if type(value) is bool else str(value)
        )
    if value.keys() == {"nodes", "edges"} and isinstance(value["edges"], list):
        steps = (
            f"-[:{edge['relation']}]->"
            if edge["tail"] == node["id"]
            else f"<-[:{edge['relation']}]-"
            for edge, node in zip(value["edges"], value["nodes"][1:], strict=True)
        )
        ends = list(map(_shown, value["nodes"]))
        return ends[0] + "".join(step + end for step, end in zip(steps, ends[1:], strict=True))
    if value.keys() >= {"id", "kind", "label"}:
        return f"({value['id']})"
    if value.keys() >= {"id", "relation", "sources"}:
        return f"[{value['id']}]"
    return "{" + ", ".join(f"{key}: {_shown(each)}" for key, each in value.items()) + "}"


def _table(result: Result, file: IO[bytes]) -> None:
    cells = [[printable(_shown(value)) for value in row] for row in (result.columns, *result.rows)]
    file.write(f"{aligned(cells)}\n".encode())
    file.flush()
    print(f"{len(result):,} row{'s' * (len(result) != 1)}", file=sys.stderr)


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return as_text(value)
    return msgspec.json.encode(value).decode() if isinstance(value, list | dict | bool) else value


def _csv(result: Result, file: IO[bytes]) -> None:
    text = io.TextIOWrapper(file, "utf-8", newline="")
    csv.writer(text).writerows(map(_cell, row) for row in (result.columns, *result.rows))
    text.detach()


def _jsonl(result: Result, file: IO[bytes]) -> None:
    encode = msgspec.json.Encoder().encode
    file.writelines(encode(row) + b"\n" for row in result)


def _parquet(result: Result, file: IO[bytes]) -> None:
    import pyarrow.parquet

    pyarrow.parquet.write_table(result.to_arrow(), file)
