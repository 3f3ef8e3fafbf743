"""The fields of a user's fact, and the names that people give them."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

from kgloaders.errors import LoadError


class Fact(NamedTuple):
    head: str | None
    relation: str | None
    tail: str | None
    weight: float = 1.0
    sentence: str | None = None


REQUIRED = ("head", "relation", "tail")

# Where a file has several names of one field, the first here wins.
_NAMES = {
    "head": "head headlabel subject subj node1label node1 start from concept1 entity1 source h s",
    "relation": "relation predicate relationship rel pred relationtype property edge type r p",
    "tail": "tail taillabel object obj node2label node2 end to concept2 entity2 target value t o",
    "weight": "weight confidence score",
    "sentence": "sentence",
}


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def find_fields(names: Iterable[str]) -> dict[str, int]:
    """The position of each field among column names or keys, in any letter case."""
    position = {_plain(name): at for at, name in reversed(list(enumerate(names)))}
    return {
        field: position[found]
        for field, spellings in _NAMES.items()
        if (found := next((name for name in spellings.split() if name in position), None))
    }


def parse_weight(cell: object, file: object, line: int) -> float:
    text = "" if cell is None else str(cell).strip()
    if not text:
        return 1.0
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise LoadError(
            f"{file}, line {line}: the weight '{text}' could be a decimal or a thousand. "
            "Write it with a point, or with no separator."
        )
    try:
        weight = float(text.replace(",", "."))
    except ValueError:
        weight = math.nan
    if not 0 <= weight < math.inf:
        raise LoadError(f"{file}, line {line}: the weight '{text}' is not a number from 0 up.")
    return weight
