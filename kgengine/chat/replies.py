"""What any chat model gives, and what it cost."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Protocol

import msgspec

TOP_TOKENS = 20


class Reply(msgspec.Struct):
    text: str
    first_tokens: dict[str, float] = {}
    """The log-probabilities of the likeliest first tokens, if the model tells them."""
    prompt_tokens: int = 0
    completion_tokens: int = 0


class Chat(Protocol):
    def replies(self, prompts: Sequence[str], longest: int) -> list[Reply]:
        """To each prompt as a user's message. `longest` is in tokens."""


@dataclass
class Usage:
    calls: int = 0
    cached: int = 0
    """Replies that an earlier run had stored. Their tokens are not counted again."""
    prompt_tokens: int = 0
    completion_tokens: int = 0

    def __str__(self) -> str:
        return (
            f"{self.calls:,} calls, {self.cached:,} more from the cache: {self.prompt_tokens:,} "
            f"prompt tokens and {self.completion_tokens:,} completion tokens"
        )


_totals: ContextVar[tuple[Usage, ...]] = ContextVar("totals", default=())


@contextmanager
def counting() -> Iterator[Usage]:
    """Adds up what this thread `spends` meanwhile."""
    with _totals.set((*_totals.get(), usage := Usage())):
        yield usage


def spend(reply: Reply, is_cached: bool) -> None:
    for usage in _totals.get():
        usage.cached += is_cached
        if not is_cached:
            usage.calls += 1
            usage.prompt_tokens += reply.prompt_tokens
            usage.completion_tokens += reply.completion_tokens
