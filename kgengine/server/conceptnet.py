"""The routes of api.conceptnet.io. As there, a miss is an `error` field with status 200."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, urlencode

import polars as pl
from fastapi import FastAPI, Request
from msgspec import to_builtins

from kgengine import english
from kgengine.graph.arrays import Numbers
from kgengine.server import related
from kgengine.server.assertions import CRITERIA, Assertions, node_of
from kgengine.server.limits import MAX_OFFSET, MAX_RESULTS
from kgengine.server.live import Live
from kgengine.server.responses import Json
from kgloaders import words

_FRAME = {
    "@context": ["http://api.conceptnet.io/ld/conceptnet5.7/context.ld.json"],
    "version": "5.7.0",
}
_CRITERION_OF = {"c": "node", "r": "rel", "d": "dataset", "s": "source"}
_ASSERTION = re.compile(r"/a/\[(/r/.+?)/,(/c/.+?)/,(/c/.+?)/\]")
_MOST_RELATED = _MOST_OF_A_GROUP = 100

type Fields = dict[str, Any]


class ConceptNet:
    def __init__(self, live: Live) -> None:
        self._live = live

    def add_to(self, app: FastAPI) -> None:
        # Their parameters are read by hand, since ConceptNet forgives what FastAPI would refuse.
        paging = ["limit", "offset"]
        for path, endpoint, parameters in (
            ("/c/{rest:path}", self.lookup, [*paging, "grouped"]),
            *((f"/{top}/{{rest:path}}", self.lookup, paging) for top in "rds"),
            ("/a/{rest:path}", self.assertion, []),
            *((path, self.query, [*CRITERIA, *paging]) for path in ("/query", "/search")),
            ("/related/{rest:path}", self.related, ["filter", "limit"]),
            ("/relatedness", self.relatedness, ["node1", "node2"]),
            ("/uri", self.uri, ["language", "text"]),
        ):
            places = dict.fromkeys(parameters, "query") | ({"rest": "path"} if "{" in path else {})
            listed = [
                {"name": name, "in": at, "required": at == "path", "schema": {"type": "string"}}
                for name, at in places.items()
            ]
            app.get(path, tags=["ConceptNet"], openapi_extra={"parameters": listed})(endpoint)

    async def lookup(self, request: Request) -> Json:
        """The edges of a concept such as /c/en/dog, a relation, a data set or a source."""
        uri, assertions = request.scope["path"].rstrip("/"), self._live.edition.assertions
        given = request.query_params if request.scope["query_string"] else dict[str, str]()
        limit = _number(given, "limit", 20, MAX_RESULTS)

        def answer() -> Json:
            if given.get("grouped", "").lower() == "true":
                return _grouped(assertions, uri, min(limit, _MOST_OF_A_GROUP))
            found = assertions.select({_CRITERION_OF[uri[1]]: uri})
            offset = _number(given, "offset", 0, MAX_OFFSET)
            page = _page(assertions, found, uri, {}, offset, limit)
            return _reply(page) if len(found) > offset else _missing(page, uri)

        # One word takes less time than handing it to a thread does.
        is_one_word = uri.startswith("/c/") and uri.count("/") > 2 and "grouped" not in given
        return answer() if is_one_word else await self._live.lanes.lookups.run(answer)

    async def assertion(self, request: Request) -> Json:
        """One edge, by its id."""
        uri, assertions = request.scope["path"].rstrip("/"), self._live.edition.assertions

        def answer() -> Json:
            if parts := _ASSERTION.fullmatch(uri):
                named = assertions.select({"rel": parts[1], "start": parts[2], "end": parts[3]})
                for each in assertions.written(named[:MAX_RESULTS]):
                    if each.id == uri:
                        return _reply(to_builtins(each))
            return _failed({"@id": uri}, 404, f"{uri!r} is not an assertion in this graph.")

        return await self._live.lanes.lookups.run(answer)

    async def query(self, request: Request) -> Json:
        """The edges that meet all criteria. Each is a URI, or the start of one such as /c/en."""
        given, assertions = request.query_params, self._live.edition.assertions
        criteria = {key: value for key, value in given.items() if key in CRITERIA}
        paging = _number(given, "offset", 0, MAX_OFFSET), _number(given, "limit", 50, MAX_RESULTS)

        def answer() -> Json:
            found = assertions.select(criteria)
            page = _page(assertions, found, "/query", criteria, *paging)
            return _reply(page | {"numberOfEdges": len(found)})

        return await self._live.lanes.lookups.run(answer)

    async def related(self, request: Request) -> Json:
        """The terms nearest in meaning to /c/en/tea, or to a list such as /list/en/tea,cup@0.5."""
        uri, given = "/" + request.path_params["rest"].rstrip("/ "), request.query_params
        if not (terms := related.weighted_terms(uri)):
            return _failed({"@id": uri}, 404, f"{uri!r} is neither a concept nor a list of terms.")
        how = given.get("filter", "/c"), _number(given, "limit", 50, _MOST_RELATED)
        engine = self._live.edition.engine
        found = await self._live.lanes.vectors.run(lambda: related.nearest(engine, terms, *how))
        listed = [{"@id": term, "weight": weight} for term, weight in found]
        return _reply({"@id": uri, "related": listed})

    async def relatedness(self, request: Request) -> Json:
        """The cosine of two terms."""
        given = {key: request.query_params.get(key, "") for key in ("node1", "node2")}
        if not all(map(related.text_of, given.values())):
            return _failed({}, 400, "Give node1 and node2, each a concept such as /c/en/tea.")
        value = await self._live.lanes.vectors.run(lambda: related.cosine(*given.values()))
        return _reply({"@id": _address("/relatedness", given), "value": value})

    async def uri(self, request: Request) -> Json:
        """The URI that a text would have."""
        given = request.query_params
        language, text = given.get("language", "").lower(), given.get("text") or given.get("term")
        if language and text and (found := _uri_of(text, language)):
            return _reply({"@id": found})
        return _failed({}, 400, "Give a language, and a text with a word in it.", status=400)


def _uri_of(text: str, language: str) -> str | None:
    label = pl.select(words.label(pl.lit(text))).item()
    if language == "en":
        kept = " ".join(word for word in label.split() if word not in english.ARTICLES)
        label = kept.removeprefix("to ") or label
    found: str | None = pl.select(words.term_id(pl.lit(label), language)).item()
    return found


def _page(
    assertions: Assertions,
    found: Numbers,
    path: str,
    criteria: Mapping[str, str],
    offset: int,
    limit: int,
) -> Fields:
    address = _address(path, criteria)
    page: Fields = {"@id": address, "edges": assertions.written(found[offset : offset + limit])}
    has_more = len(found) > offset + limit
    if has_more or offset:
        starts = {"@id": offset, "firstPage": 0}
        if offset:
            starts["previousPage"] = max(0, offset - limit)
        # A client that follows the links must come to an end.
        if has_more and limit and offset + limit <= MAX_OFFSET:
            starts["nextPage"] = offset + limit
        base = f"{address}&" if criteria else f"{quote(path)}?"
        links = {name: f"{base}offset={at}&limit={limit}" for name, at in starts.items()}
        page["view"] = links | {"@type": "PartialCollectionView", "paginatedProperty": "edges"}
    return page


def _grouped(assertions: Assertions, uri: str, limit: int) -> Json:
    """A group for each relation and direction, the weightiest first."""
    if not related.text_of(uri):
        return _failed({}, 400, "Only a concept, such as /c/en/tea, can be grouped.")
    groups: list[Fields] = []
    for relation, is_symmetric in assertions.relations_at(uri):
        for side in ["node"] if is_symmetric else ["start", "end"]:
            feature = {"rel": relation, side: uri}
            if len(found := assertions.select(feature)):
                page = _page(assertions, found, "/query", feature, 0, limit)
                groups.append(page | {"feature": feature, "symmetric": is_symmetric})
    node = to_builtins(node_of(uri, related.text_of(uri)))
    groups.sort(key=lambda group: -sum(edge.weight for edge in group["edges"]))
    return _reply(node | {"features": groups}) if groups else _missing(node, uri)


def _address(path: str, criteria: Mapping[str, str]) -> str:
    return f"{path}?{urlencode(criteria, safe='/')}" if criteria else path


def _number(given: Mapping[str, str], name: str, default: int, highest: int) -> int:
    try:
        return max(0, min(highest, int(given.get(name, default))))
    except ValueError:
        return default


def _reply(fields: Fields, status: int = 200) -> Json:
    return Json(_FRAME | fields, status)


def _failed(fields: Fields, code: int, details: str, status: int = 200) -> Json:
    return _reply(fields | {"error": {"status": code, "details": details}}, status)


def _missing(fields: Fields, uri: str) -> Json:
    return _failed(fields, 404, f"{uri!r} is not a node in this graph.")
