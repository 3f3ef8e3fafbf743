"""Questions that a model words from their facts, kept only if a reader answers them back."""

import numpy as np
import polars as pl

from kgengine.chat.address import at_endpoint
from kgengine.question import Question
from kgengine.scoring import ensemble
from kgengine.synthesis.context import Context
from kgengine.word_classes import stems

_FEWEST_WORDS = 3


def reworded(worded: pl.DataFrame, context: Context) -> pl.DataFrame:
    recipe = context.recipe
    generator = at_endpoint(recipe.generator, recipe.endpoint)
    reader = recipe.reader or (generator if recipe.endpoint else None)
    prompts = [
        f'{rationale}\nWrite a question about this whose answer is "{right}".'
        for rationale, right in worded.select("rationale", "right").iter_rows()
    ]
    written = pl.Series(ensemble.completions(prompts, generator), dtype=pl.String)
    worded = worded.with_columns(question=written)
    is_bare = ~written.str.ends_with("?") | (written.str.count_matches(" ") < _FEWEST_WORDS - 1)
    worded = context.without(worded, "the generator wrote no question", is_bare)
    gives_away = [
        not set(stems(right)).isdisjoint(stems(question))
        for question, right in worded.select("question", "right").iter_rows()
    ]
    worded = context.without(
        worded, "the generator gave the answer away", np.array(gives_away, bool)
    )
    questions = [Question(*row) for row in worded.select("question", "options", "label").rows()]
    logits = ensemble.logits(questions, reader, None) if questions else []
    missed = [
        not each[q.label] > np.delete(each, q.label or 0).max()
        for each, q in zip(logits, questions, strict=True)
    ]
    return context.without(worded, "the reader missed it", np.array(missed, bool))
