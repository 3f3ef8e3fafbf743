"""Facts as JSON: an object or a list of three on each line, or one array of objects."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from kgloaders.errors import LoadError
from kgloaders.files import InputFile
from kgloaders.triples.fields import REQUIRED, Fact, find_fields, parse_weight

_fields_of_keys = lru_cache(maxsize=64)(find_fields)


def facts(file: InputFile) -> Iterator[Fact]:
    is_array = re.match(r"\[\s*[\[{\]]", file.head())
    with file.open_text() as text:
        if is_array:
            for record in _decode(text.read(), file, 1):
                yield _fact(record, file, 1)
        else:
            for number, line in enumerate(text, 1):
                if line.strip():
                    yield _fact(_decode(line.rstrip(), file, number), file, number)


def _decode(text: str, file: InputFile, line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise LoadError(
            f"{file}, line {line + error.lineno - 1}: not JSON ({error.msg}). "
            "JSON Lines has one whole object on each line."
        ) from error
    except RecursionError as error:
        raise LoadError(f"{file}, line {line}: nested too deeply to be a fact.") from error


def _fact(record: object, file: InputFile, line: int) -> Fact:
    if isinstance(record, list) and len(record) == len(REQUIRED):
        record = dict(zip(REQUIRED, record, strict=True))
    cells = {}
    if isinstance(record, dict):
        values = list(record.values())
        cells = {field: values[at] for field, at in _fields_of_keys(tuple(record)).items()}
    if any(field not in cells or isinstance(cells[field], dict | list) for field in REQUIRED):
        raise LoadError(
            f"{file}, line {line}: a fact needs text for head, relation and tail, "
            f"but this is {json.dumps(record, ensure_ascii=False)[:80]}"
        )
    head, relation, tail, sentence = (
        None if cells.get(field) is None else str(cells[field]) for field in (*REQUIRED, "sentence")
    )
    return Fact(head, relation, tail, parse_weight(cells.get("weight"), file, line), sentence)
