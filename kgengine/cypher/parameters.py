"""A query's parameters, as they are written on the command line and in the cookbook."""

from collections.abc import Iterable
from typing import Any

import msgspec

from kgengine.errors import InputError


def parameter_values(assignments: Iterable[str]) -> dict[str, Any]:
    values = {}
    for assignment in assignments:
        name, equals, text = assignment.partition("=")
        if not equals:
            raise InputError(f"--param {assignment} has no value. Write --param NAME=VALUE.")
        try:
            value = msgspec.json.decode(text)
        except msgspec.DecodeError, RecursionError:
            value = text
        values[name.strip().removeprefix("$")] = value
    return values
