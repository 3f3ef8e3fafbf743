"""The graph that is being served. A new build takes over only when it is warm."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress

from kgengine.api import Graph
from kgengine.asking import Asking
from kgengine.engine import Engine
from kgengine.errors import KgengineError
from kgengine.graph.folder import Snapshot
from kgengine.lookups import Lookups
from kgengine.server.assertions import Assertions
from kgengine.server.limits import Lanes
from kgengine.server.settings import Settings

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.5


class Edition(Lookups, Asking):
    """One build. Its files are mapped, so it goes on working when the next build deletes them."""

    def __init__(self, engine: Engine, with_vectors: bool) -> None:
        self.engine, self.assertions = engine, Assertions(engine.graph, engine.ranking)
        engine.warm()
        if with_vectors or self.has_vectors:
            engine.matcher.by_meaning(["warm"], 1)

    @property
    def has_vectors(self) -> bool:
        return self.engine.snapshot.has_derived("meaning")

    def _engine(self, include_offensive: bool = False) -> Engine:
        return self.engine


class Live:
    def __init__(self, graph: Graph, settings: Settings) -> None:
        self.graph, self.settings, self.lanes = graph, settings, Lanes(settings.timeout)
        self.edition = self._latest(settings.preload)

    async def follow_builds(self) -> None:
        failed: Snapshot | None = None
        had_vectors = False
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            had_vectors |= self.edition.has_vectors
            latest = None
            with suppress(KgengineError, OSError):
                latest = self.graph.snapshot()
            if latest not in (None, failed, self.edition.engine.snapshot):
                try:
                    self.edition = await asyncio.to_thread(self._latest, had_vectors)
                    log.info("Serving the new build.")
                except Exception as error:
                    failed = latest
                    log.warning("Still serving the earlier build: %s", error)

    def on_latest[Outcome](self, work: Callable[[], Outcome]) -> Outcome:
        """For work that opens the graph's files, which a build may replace just then."""
        before = self.graph.snapshot()
        try:
            return work()
        except KgengineError, OSError:
            if self.graph.snapshot() == before:
                raise
        return work()

    def _latest(self, with_vectors: bool) -> Edition:
        return Edition(self.graph._engine(self.settings.include_offensive), with_vectors)
