"""The one shape of a question, for benchmarks, synthesis, readers and evaluation."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Question:
    text: str
    options: Sequence[str] = ()
    label: int | None = None
    """The index of the right option, where it is known."""
    evidence: Sequence[str] = ()
    """Ids of the edges that the question was made from."""
    id: str | None = None
