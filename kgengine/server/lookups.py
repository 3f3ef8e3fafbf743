"""The JSON API's routes that take words or ids."""

from collections.abc import Callable, Iterable
from typing import Annotated, Any

from fastapi import FastAPI, HTTPException, Query

from kgengine.graph.adjacency import Adjacency
from kgengine.lookups import MAX_HOPS
from kgengine.paths.wording import Path
from kgengine.question import MAX_CHARACTERS
from kgengine.server.limits import MAX_RESULTS
from kgengine.server.live import Edition, Live
from kgengine.server.responses import Json

Limit = Annotated[int, Query(ge=1, le=MAX_RESULTS)]
Text = Annotated[str, Query(max_length=MAX_CHARACTERS)]


class Lookups:
    """None of these builds the vector index, which is slow. They use it where it is built."""

    def __init__(self, live: Live) -> None:
        self._live = live

    def add_to(self, app: FastAPI) -> None:
        for name in "health", "concept", "suggest", "match", "facts", "paths", "prove", "ground":
            app.get(f"/api/{name}", tags=["Look-ups"])(getattr(self, name))
        app.get("/api/info", tags=["Look-ups"])(self.info)

    async def health(self) -> Json:
        """An empty reply."""
        return Json({})

    async def info(self) -> Json:
        """As `kgengine info --json`, without the paths of files."""
        described = self._live.graph.info()
        del described["path"]
        for source in described["sources"].values():
            del source["files"], source["notices"]
        return Json(described)

    async def concept(
        self,
        id: str,
        relation: str | None = None,
        offset: Annotated[int, Query(ge=0)] = 0,
        limit: Limit = 20,
    ) -> Json:
        """A page of a node's edges, strongest first, with the label and gloss of each end."""
        engine = self._live.edition.engine
        graph, node = engine.graph, engine.ranking.node(id)
        if node is None:
            raise HTTPException(404, f"No node has the id {id!r}. /api/match finds ids.")
        edges = engine.ranking.at(range(node, node + 1))
        if graph.hides_offensive:
            edges = edges[~graph.offensive.take(edges)]
        if relation:
            edges = edges[graph.of_relation(edges, engine.relation(relation, links=True).name)]
        page = edges[offset : offset + limit]
        ends = {node, *graph.head.take(page).tolist(), *graph.tail.take(page).tolist()}
        return Json({"total": len(edges), "edges": graph.edges(page), "nodes": _nodes(ends, graph)})

    async def suggest(self, text: Text, limit: Limit = 10) -> Json:
        """What the start of a phrase may become, best known first."""
        return await self._answer(lambda e: {"matches": e.suggest(text, limit=limit)})

    async def match(self, phrase: Text, context: Text = "", limit: Limit = 5) -> Json:
        """The concepts that a phrase names. A context picks among its senses."""
        return await self._answer(
            lambda e: {
                "phrase": phrase,
                "matches": e.match(phrase, context=context, limit=limit, meaning=e.has_vectors),
            }
        )

    async def facts(
        self, phrase: Text, relation: str | None = None, inherit: bool = False, limit: Limit = 100
    ) -> Json:
        """What is known of a phrase or id, across its senses. Each fact is a path's last edge."""

        def find(edition: Edition) -> dict[str, Any]:
            how = {"relation": relation, "inherit": inherit, "meaning": edition.has_vectors}
            found = edition.facts(phrase, limit=limit + 1, **how)
            shown = found[:limit]
            return {"facts": shown, "truncated": found != shown, "nodes": nodes_on(shown, edition)}

        return await self._answer(find)

    async def paths(
        self, start: Text, end: Text, hops: int = MAX_HOPS, limit: Limit = 10, context: Text = ""
    ) -> Json:
        """The best paths between two phrases or ids."""

        def find(e: Edition) -> dict[str, Any]:
            how = {"hops": hops, "limit": limit, "context": context, "meaning": e.has_vectors}
            found = e.paths(start, end, **how)
            return {"paths": found, "nodes": nodes_on(found, e)}

        return await self._answer(find)

    async def prove(self, head: Text, relation: Text, tail: Text) -> Json:
        """Whether the graph supports a claim."""
        return await self._answer(lambda edition: edition.prove(head, relation, tail))

    async def ground(self, text: Text, hops: int = 2, limit: Limit = 200) -> Json:
        """The concepts in a text, and the subgraph between them."""
        return await self._answer(
            lambda e: e.ground(text, hops=hops, limit=limit, meaning=e.has_vectors)
        )

    async def _answer(self, find: Callable[[Edition], object]) -> Json:
        return await self._live.lanes.lookups.run(lambda: Json(find(self._live.edition)))


def nodes_on(paths: Iterable[Path], edition: Edition) -> dict[str, Any]:
    """What a drawing of them needs."""
    ids = {end for path in paths for edge in path.edges for end in (edge.head, edge.tail)}
    return _nodes(map(edition.engine.ranking.place, ids), edition.engine.graph)


def _nodes(nodes: Iterable[int], graph: Adjacency) -> dict[str, Any]:
    name, label, kind, gloss = (
        graph.ids.item,
        graph.labels.item,
        graph.kinds.item,
        graph.glosses.item,
    )
    return {name(n): {"label": label(n), "kind": kind(n), "gloss": gloss(n)} for n in nodes}
