"""The records of a JSON Lines, CSV or Parquet file, under plain field names."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from kgengine.errors import InputError
from kgloaders.delimited import first_rows, table_rows
from kgloaders.files import InputFile


class Record(NamedTuple):
    fields: dict[str, Any]
    file: InputFile
    line: int

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.file}, line {self.line}: {cause}")


def field_name(written: str) -> str:
    """OptionA, option_a and "Option A" are one name."""
    return re.sub(r"[\W_]", "", written.lower())


def read_records(file: InputFile, is_header: Callable[[Iterable[str]], bool]) -> list[Record]:
    if file.name.endswith(".parquet"):
        return list(_parquet(file))
    if file.head().lstrip().startswith(("{", "[")) or file.name.endswith((".jsonl", ".json")):
        return list(_json_lines(file))
    return list(_table(file, is_header))


def _parquet(file: InputFile) -> Iterator[Record]:
    import pyarrow.parquet

    try:
        with file.open() as data:
            rows = pyarrow.parquet.read_table(pyarrow.py_buffer(data.read())).to_pylist()
    except pyarrow.ArrowException as error:
        raise InputError(f"{file} is not Parquet: {error}") from error
    for number, fields in enumerate(rows, 1):
        yield Record({field_name(name): value for name, value in fields.items()}, file, number)


def _json_lines(file: InputFile) -> Iterator[Record]:
    with file.open_text() as text:
        for number, line in enumerate(text, 1):
            if not line.strip():
                continue
            record = Record({}, file, number)
            try:
                fields = json.loads(line)
            except json.JSONDecodeError as error:
                raise record.error(
                    f"not JSON ({error.msg}). JSON Lines has one whole record on each line."
                ) from error
            except RecursionError as error:
                raise record.error("nested too deeply to be a question.") from error
            if not isinstance(fields, dict):
                raise record.error("not a record. JSON Lines has one {...} on each line.")
            yield record._replace(fields={field_name(name): v for name, v in fields.items()})


def _table(file: InputFile, is_header: Callable[[Iterable[str]], bool]) -> Iterator[Record]:
    headers = (
        (separator, row)
        for separator, rows in first_rows(file).items()
        for row in rows
        if is_header(map(field_name, row))
    )
    separator, header = next(headers, ("", []))
    if not header:
        raise InputError(
            f"{file} has no header that names its columns: it starts with "
            f"{file.first_line()[:60]!r}. Give it one such as question,option1,option2,answer."
        )
    names = list(map(field_name, header))
    if repeated := [name for name in names if name and names.count(name) > 1]:
        raise InputError(f"{file} has two columns named {repeated[0]}.")
    for line, row in table_rows(file, separator, header, len(header)):
        if row != header:
            yield Record(dict(zip(names, map(str.strip, row), strict=False)), file, line)
