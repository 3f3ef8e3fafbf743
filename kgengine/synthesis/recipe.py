"""What a user chooses about a training set."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from kgengine.errors import InputError, within
from kgengine.question import MAX_OPTIONS

SPLITS = {"train": 0.8, "dev": 0.1, "test": 0.1}
ONE_HOP, INVERSE, TWO_HOP, THREE_HOP, CONJUNCTION = (
    "one-hop",
    "inverse",
    "two-hop",
    "three-hop",
    "conjunction",
)
KINDS = {ONE_HOP: 0.6, INVERSE: 0.12, TWO_HOP: 0.12, THREE_HOP: 0.04, CONJUNCTION: 0.12}
"""Each with its share, where there are more questions than were asked for."""
ALL = "all"
STYLES = ("choice", "true-false", "comve", "text", "chat", "preference")
FORMATS = ("jsonl", "parquet")

type Location = str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class Recipe:
    n: int | None = None
    options: int = 3
    seed: int = 0
    kind: str | Sequence[str] = ()
    """By default one-hop for a query, and all for the whole graph."""
    style: str = STYLES[0]
    format: str = FORMATS[0]
    difficulty: float = 0.0
    """From 0, for wrong options at random, to 1, for the nearest to the answer."""
    adversarial: bool = False
    templates: Location | None = None
    exclude: Location | Sequence[Location] = ()
    """Benchmarks whose facts are left out."""
    generator: str | None = None
    reader: str | None = None
    """The model that must answer a generated question."""
    endpoint: str | None = None
    """The server that has the generator. The reader is there too, unless another is named."""

    def __post_init__(self) -> None:
        within(1, None, n=self.n)
        within(0, None, seed=self.seed)
        if not 2 <= self.options <= MAX_OPTIONS:
            raise InputError(f"A question has from 2 to {MAX_OPTIONS} options, not {self.options}.")
        if not 0 <= self.difficulty <= 1:
            raise InputError(f"The difficulty is from 0 to 1, not {self.difficulty}.")
        named = [("style", self.style, STYLES), ("format", self.format, FORMATS)]
        for what, given, known in (*named, *(("kind", k, (*KINDS, ALL)) for k in self._kinds)):
            if given not in known:
                raise InputError(f"There is no {what} {given!r}. Choose from: {', '.join(known)}.")
        if (self.reader or self.endpoint) and not self.generator:
            raise InputError("A reader or an endpoint is for a generator. Name the generator too.")
        if self.generator and self.is_of_statements:
            raise InputError(f"A generator words questions, and {self.style} has only statements.")

    @property
    def is_of_statements(self) -> bool:
        return self.style in ("true-false", "comve")

    @property
    def benchmarks(self) -> Sequence[Location]:
        return [self.exclude] if isinstance(self.exclude, str | os.PathLike) else self.exclude

    def kinds(self, is_whole_graph: bool) -> list[str]:
        chosen = self._kinds or [ALL if is_whole_graph else ONE_HOP]
        return [kind for kind in KINDS if kind in chosen or ALL in chosen]

    @property
    def _kinds(self) -> Sequence[str]:
        return [self.kind] if isinstance(self.kind, str) else self.kind
