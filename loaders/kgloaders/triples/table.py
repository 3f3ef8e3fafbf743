"""Facts in CSV or TSV, as people and spreadsheets save them."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from kgloaders.delimited import first_rows, table_rows
from kgloaders.errors import LoadError
from kgloaders.files import InputFile
from kgloaders.output import Output
from kgloaders.triples.fields import REQUIRED, Fact, find_fields, parse_weight


class _Layout(NamedTuple):
    separator: str
    header: list[str] | None
    columns: dict[str, int]
    width: int


def facts(file: InputFile, output: Output) -> Iterator[Fact]:
    layout = _layout(file, output)
    for line, row in table_rows(file, layout.separator, layout.header, layout.width):
        if row == layout.header:
            output.read += 1
            output.drop("repeated header")
            continue
        cells = {field: row[at] for field, at in layout.columns.items() if at < len(row)}
        weight = parse_weight(cells.get("weight"), file, line)
        yield Fact(
            cells.get("head"),
            cells.get("relation"),
            cells.get("tail"),
            weight,
            cells.get("sentence"),
        )


def _layout(file: InputFile, output: Output) -> _Layout:
    readings = first_rows(file)
    for separator, rows in readings.items():
        for row in rows:
            columns = find_fields(row)
            if columns.keys() >= set(REQUIRED):
                return _Layout(separator, row, columns, len(row))

    for separator, rows in readings.items():
        for width, _ in Counter(map(len, rows)).most_common(1):
            if width in (3, 4) and _starts_with_a_fact(rows, output):
                fields = {field: at for at, field in enumerate(Fact._fields[:width])}
                return _Layout(separator, None, fields, width)
    raise LoadError(
        f"{file} has no header that names its columns, and its first row, "
        f"{file.first_line()[:60]!r}, is not plainly a fact. If it is a table of facts, give it "
        "the header head,relation,tail."
    )


def _starts_with_a_fact(rows: list[list[str]], output: Output) -> bool:
    """An unknown header must not become a fact, so the first row needs a telling relation."""
    relations = [row[1].strip() for row in rows if len(row) > 2]
    if not relations:
        return False
    first = relations[0]
    looks_coded = re.fullmatch(r"[A-Za-z]+([a-z][A-Z]|_)\w+", first) and "rel" not in first.lower()
    return bool(output.options.is_relation(first) or first in relations[1:] or looks_coded)
