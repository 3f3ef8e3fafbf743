"""What the server refuses, and the lanes that keep one kind of slow work from stalling another."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from fastapi import HTTPException

MAX_BODY_BYTES, MAX_URL_BYTES = 256 << 10, 8 << 10
MAX_RESULTS = 1000
MAX_OFFSET = 100_000
MAX_RESULT_BYTES = 8 << 20
MAX_QUESTIONS = 20_000
MAX_ROWS_FOR_A_SET, MAX_BYTES_FOR_A_SET = 200_000, 256 << 20
MAX_WAITING = 64
LOOKUP_SECONDS, MODEL_SECONDS = 10, 120
QUERIES_AT_ONCE = 8


class Lane:
    def __init__(self, threads: int, seconds: float) -> None:
        self._pool, self._seconds = ThreadPoolExecutor(threads), seconds
        self._room = threads + MAX_WAITING

    async def run[Outcome](self, work: Callable[[], Outcome]) -> Outcome:
        """Past the time limit, work that waits is dropped. A thread cannot be stopped, though."""
        if not self._room:
            raise HTTPException(429, "Too many requests are waiting.", {"Retry-After": "1"})
        self._room -= 1
        try:
            async with asyncio.timeout(self._seconds):
                return await asyncio.wrap_future(self._pool.submit(work))
        except TimeoutError:
            raise HTTPException(
                503,
                f"No answer within {self._seconds:g} seconds. The server is busy, or is fetching "
                "a model or building an index for the first time. Try again later.",
            ) from None
        finally:
            self._room += 1


class Lanes:
    def __init__(self, query_seconds: float) -> None:
        self.lookups = Lane(4, LOOKUP_SECONDS)
        self.queries = Lane(QUERIES_AT_ONCE, query_seconds + LOOKUP_SECONDS)
        self.vectors = Lane(2, LOOKUP_SECONDS)
        self.models = Lane(1, MODEL_SECONDS)
        self.sets = Lane(1, query_seconds + MODEL_SECONDS)
