"""From facts to finished rows, a batch at a time, so that memory does not grow with the set."""

from collections.abc import Iterator

import polars as pl

from kgengine.synthesis import distractors, facts, splits, styles
from kgengine.synthesis.context import Context
from kgengine.synthesis.items import in_balanced_order, items_of
from kgengine.synthesis.wording import Wordsmith
from kgloaders.progress import progress_bar

_BATCH, _BATCH_WITH_MODELS = 100_000, 10_000
# Wrong options are the answers of an item's own batch. One much larger than what is then taken
# would bring in answers that are never right, which a model could learn.
_SMALLEST_BATCH, _SURPLUS = 200, 1.1
_BEYOND = "beyond the number asked for"


def batches(selected: pl.DataFrame, context: Context) -> Iterator[pl.DataFrame]:
    recipe, wordsmith = context.recipe, Wordsmith(context)
    items = splits.with_splits(*items_of(facts.askable(selected, context), context), context)
    if recipe.benchmarks:
        from kgengine.synthesis.overlap import without_overlap

        items = without_overlap(items, context)
    waiting = in_balanced_order(items, context)
    most = _BATCH_WITH_MODELS if recipe.difficulty or recipe.adversarial else _BATCH
    wanted = total = min(recipe.n or waiting.height, waiting.height)
    with progress_bar("Making questions", total, total > most) as report:
        while wanted and waiting.height:
            size = min(most, max(_SMALLEST_BATCH, round(_SURPLUS * wanted)))
            parts: list[pl.DataFrame] = []
            while waiting.height and (lacking := size - sum(map(len, parts))) > size // 20:
                parts.append(distractors.with_answers(waiting.head(lacking), context))
                waiting = waiting.slice(lacking)
            ready = _with_options(pl.concat(parts), context)
            while wanted and ready.height:
                taken, ready = ready.head(wanted), ready.slice(wanted)
                worded = wordsmith.worded(taken[context.random.permutation(taken.height)])
                if recipe.generator:
                    from kgengine.synthesis.generator import reworded

                    worded = reworded(worded, context)
                wanted -= worded.height
                report(total - wanted)
                yield styles.laid_out(worded, context)
            context.dropped[_BEYOND] += ready.height
    context.dropped[_BEYOND] += waiting.height


def _with_options(items: pl.DataFrame, context: Context) -> pl.DataFrame:
    recipe, near = context.recipe, None
    if recipe.difficulty or recipe.adversarial:
        from kgengine.synthesis import hardness
    if items.is_empty():
        return items
    if recipe.difficulty:
        near = hardness.near_answers(items, context)
    count = 1 if recipe.is_of_statements else recipe.options - 1
    items = distractors.Dealer(items, context).deal(count, near)
    return hardness.without_easy(items, context) if recipe.adversarial and items.height else items
