"""Questions that a model words from their facts, kept only if a reader answers them back."""

from functools import partial

import numpy as np
import polars as pl

from kgengine.chat.address import at_endpoint
from kgengine.question import Question
from kgengine.scoring import ensemble
from kgengine.scoring.methods import Models
from kgengine.synthesis.context import Context
from kgengine.word_classes import stems
from kgloaders.workers import spread

PIECE = 512
_FEWEST_WORDS = 3
_WRITTEN = {"question": pl.String, "fault": pl.String}
_FAULTS = _NO_QUESTION, _GIVEN_AWAY, _MISSED = (
    "the generator wrote no question",
    "the generator gave the answer away",
    "the reader missed it",
)


def reworded(worded: pl.DataFrame, context: Context) -> pl.DataFrame:
    recipe = context.recipe
    generator, reader = (
        name and ensemble.on_any_machine(name) for name in (recipe.generator, recipe.reader)
    )
    writer = at_endpoint(generator, recipe.endpoint)
    work = partial(_written, writer, reader or (writer if recipe.endpoint else None))
    # The pieces are the same on a cluster, so that the models see the same batches.
    pieces = worded.select("rationale", "right", "options", "label").iter_slices(PIECE)
    done = map(work, pieces) if recipe.endpoint else spread(work, pieces, uses_model=True)
    written = pl.DataFrame([row for rows in done for row in rows], _WRITTEN, orient="row")
    worded = worded.with_columns(written)
    for fault in _FAULTS:
        worded = context.without(worded, fault, worded["fault"].eq_missing(fault))
    return worded.drop("fault")


def _written(writer: Models, reader: Models, items: pl.DataFrame) -> list[tuple[str, str | None]]:
    """Each item's question, and what is wrong with it."""
    prompts = [
        f'{rationale}\nWrite a question about this whose answer is "{right}".'
        for rationale, right in items.select("rationale", "right").iter_rows()
    ]
    texts = ensemble.completions(prompts, writer)
    faults = list(map(_fault, texts, items["right"], strict=True))
    questions = {
        at: Question(texts[at], options, label)
        for at, (options, label) in enumerate(items.select("options", "label").iter_rows())
        if not faults[at]
    }
    opinions = ensemble.logits(list(questions.values()), reader, None) if questions else []
    for (at, question), logits in zip(questions.items(), opinions, strict=True):
        if not logits[question.label] > np.delete(logits, question.label or 0).max():
            faults[at] = _MISSED
    return list(zip(texts, faults, strict=True))


def _fault(question: str, right: str) -> str | None:
    if not question.endswith("?") or question.count(" ") < _FEWEST_WORDS - 1:
        return _NO_QUESTION
    return None if set(stems(right)).isdisjoint(stems(question)) else _GIVEN_AWAY
