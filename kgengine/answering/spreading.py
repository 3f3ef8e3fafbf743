"""Answering a large batch in pieces, on workers that open the same graph folder."""

from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import batched
from pathlib import Path

from kgengine.answering.answers import answer
from kgengine.answering.results import Answer
from kgengine.chat.address import is_endpoint
from kgengine.engine import Engine
from kgengine.errors import GraphError
from kgengine.graph.folder import TABLES, read_snapshot
from kgengine.question import Question
from kgengine.scoring.ensemble import named, on_any_machine
from kgengine.scoring.methods import Methods, Models
from kgloaders.progress import progress_bar
from kgloaders.workers import is_spread, spread

PIECE = 256


def answer_anywhere(
    questions: Sequence[Question], engine: Engine, models: Models, methods: Methods
) -> list[Answer]:
    """A model behind an endpoint is always asked from here, where its key and its cache are."""
    names = [name for name, _ in named(models, None)]
    if not is_spread() or any(map(is_endpoint, names)):
        return answer(questions, engine, models, methods)
    graph = engine.snapshot.root, engine.snapshot.manifest.tables, not engine.graph.hides_offensive
    work = partial(_answer, graph, list(map(on_any_machine, names)), methods)
    answers: list[Answer] = []
    with progress_bar("Answering", len(questions)) as report:
        for found in spread(work, batched(questions, PIECE, strict=False), uses_model=True):
            answers += found
            report(len(answers))
    return answers


def _answer(
    graph: tuple[Path, str, bool],
    models: Models,
    methods: Methods,
    questions: Sequence[Question],
) -> list[Answer]:
    return answer(questions, _engine(*graph), models, methods)


@lru_cache(maxsize=1)
def _engine(root: Path, tables: str, include_offensive: bool) -> Engine:
    if not (root / TABLES / tables).is_dir():
        raise GraphError(f"A worker lacks this build of {root}. Every machine needs that folder.")
    return Engine(read_snapshot(root), include_offensive)
