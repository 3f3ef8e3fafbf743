"""The JSON API's routes for the three jobs: Cypher, answers and training sets."""

import io
import json
import re
import tempfile
import zipfile
from collections.abc import Callable
from importlib.resources import files
from itertools import islice
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Response
from pydantic import BaseModel, ConfigDict, Field

from kgengine.answering.results import Answer
from kgengine.cypher.parameters import parameter_values
from kgengine.cypher.result import Result
from kgengine.errors import InputError
from kgengine.scoring.methods import GRAPH
from kgengine.server import limits
from kgengine.server.live import Edition, Live
from kgengine.server.lookups import nodes_on
from kgengine.server.responses import Json
from kgengine.synthesis.card import TrainingSet
from kgengine.synthesis.recipe import SPLITS, Recipe
from kgengine.synthesis.training_set import write_set

_PREVIEWED = 10


class _Body(BaseModel):
    # With a bound on text, pydantic also refuses what is not valid Unicode.
    model_config = ConfigDict(extra="forbid", str_max_length=limits.MAX_BODY_BYTES)


class Cypher(_Body):
    cypher: str
    parameters: dict[str, Any] = {}


class Query(Cypher):
    limit: int = Field(limits.MAX_RESULTS, ge=1, le=limits.MAX_RESULTS)


class Set(Cypher):
    """The fields are the options of `kgengine synth`."""

    n: int = Field(1000, ge=1, le=limits.MAX_QUESTIONS)
    options: int = Recipe.options
    seed: int = Field(Recipe.seed, lt=2**63)
    kind: list[str] = []
    style: str = Recipe.style
    format: str = Recipe.format
    difficulty: float = Recipe.difficulty


class _Asked(_Body):
    reader: bool = Field(True, description="False answers from the graph alone.")


class Ask(_Asked):
    question: str
    options: list[str] = []


class Check(_Asked):
    statements: list[str]


class Explain(_Asked):
    statement: str
    options: list[str] = []


class Jobs:
    def __init__(self, live: Live) -> None:
        self._live = live

    def add_to(self, app: FastAPI) -> None:
        app.get("/api/examples", tags=["Jobs"])(self.examples)
        for name in "query", "ask", "check", "explain", "preview", "synth":
            app.post(f"/api/{name}", tags=["Jobs"])(getattr(self, name))

    async def examples(self) -> Json:
        """The cookbook's queries, each with values for its parameters."""
        found = sorted(files(__package__).joinpath("examples").iterdir(), key=str)
        return Json({"examples": [_example(file.name, file.read_text("utf-8")) for file in found]})

    async def query(self, body: Query) -> Json:
        """The first rows of a read-only Cypher query, and how many it has."""

        def run() -> Json:
            found = self._rows(body, body.limit, limits.MAX_RESULT_BYTES)
            return Json({"columns": found.columns, "rows": found.rows, "total": found.total})

        return await self._live.lanes.queries.run(lambda: self._live.on_latest(run))

    async def ask(self, body: Ask) -> Json:
        """Pick among options, or with none, propose answers from the graph."""
        return await self._answer(Edition.ask, body, body.question, body.options)

    async def check(self, body: Check) -> Json:
        """Whether a statement, or which of several, is against common sense."""
        return await self._answer(Edition.check, body, body.statements)

    async def explain(self, body: Explain) -> Json:
        """Pick the reason why a statement is against common sense, or write one."""
        return await self._answer(Edition.explain, body, body.statement, body.options)

    async def preview(self, body: Set) -> Json:
        """The manifest and the first items of the set that /api/synth gives."""

        def pack(made: TrainingSet, folder: Path) -> Json:
            largest = max(SPLITS, key=made.questions.__getitem__)
            with (folder / f"{largest}.jsonl").open("rb") as lines:
                items = list(map(json.loads, islice(lines, _PREVIEWED)))
            return Json({"manifest": made, "items": items})

        return await self._set(body.model_copy(update={"format": "jsonl"}), pack)

    async def synth(self, body: Set) -> Response:
        """A training set from a query's edges, as a ZIP archive."""

        def pack(_: TrainingSet, folder: Path) -> Response:
            with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
                for file in sorted(folder.iterdir()):
                    archive.write(file, file.name)
            named = {"Content-Disposition": 'attachment; filename="training-set.zip"'}
            return Response(content.getvalue(), headers=named, media_type="application/zip")

        return await self._set(body, pack)

    def _rows(self, body: Cypher, most_rows: int, most_bytes: int) -> Result:
        store, seconds = self._live.graph._current_store(), self._live.settings.timeout
        return store.query(body.cypher, body.parameters, seconds, (most_rows, most_bytes))

    async def _answer(self, task: Callable[..., Answer], body: _Asked, *given: object) -> Json:
        settings, edition = self._live.settings, self._live.edition
        with_reader = {name: getattr(settings, name) for name in ("model", "method", "endpoint")}

        def answer() -> Json:
            found = task(edition, *given, **(with_reader if body.reader else {"method": GRAPH}))
            options = (option for each in (found, *found.sentences) for option in each.options)
            nodes = nodes_on((path for option in options for path in option.evidence), edition)
            return Json(vars(found) | {"nodes": nodes})

        return await self._live.lanes.models.run(answer)

    async def _set[Packed](self, body: Set, pack: Callable[[TrainingSet, Path], Packed]) -> Packed:
        live, recipe = self._live, Recipe(**body.model_dump(exclude=set(Cypher.model_fields)))

        def make() -> Packed:
            rows = self._rows(body, limits.MAX_ROWS_FOR_A_SET, limits.MAX_BYTES_FOR_A_SET)
            if rows.total > len(rows):
                raise InputError(
                    f"The query has {rows.total:,} rows, and the server makes sets from up to "
                    f"{len(rows):,}. Add a LIMIT, or use `kgengine synth`."
                )
            engine = live.graph._engine(live.settings.include_offensive)
            with tempfile.TemporaryDirectory(prefix="kgengine-") as scratch:
                folder = Path(scratch)
                made = write_set(folder, rows, engine, body.cypher, body.parameters, recipe)
                return pack(made, folder)

        return await live.lanes.sets.run(lambda: live.on_latest(make))


def _example(file_name: str, text: str) -> dict[str, Any]:
    return {
        "name": file_name.removesuffix(".cypher"),
        "cypher": re.sub(r"// --param.*\n", "", text),
        "parameters": parameter_values(re.findall(r"--param (\S+)", text)),
    }
