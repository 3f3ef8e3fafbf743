"""Leaving out the facts that a benchmark asks about."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from kgengine.datasets.files import read_questions
from kgengine.question import CHECK, Question
from kgengine.synthesis.context import Context
from kgengine.synthesis.meanings import meaning_names
from kgengine.word_classes import stems

_LONGEST_PHRASE = 8


def without_overlap(items: pl.DataFrame, context: Context) -> pl.DataFrame:
    """An item goes if its claim or one of its edges joins a right answer to its question."""
    numbers = {name: at for at, name in enumerate(meaning_names(context.engine))}
    questions = (q for path in context.recipe.benchmarks for q in read_questions(Path(path)))
    pairs = [
        pair
        for question in questions
        for asked, answered in _sides(question)
        for first in _meanings(asked, numbers)
        for second in _meanings(answered, numbers)
        for pair in (first << 32 | second, second << 32 | first)
    ]
    steps, graph = items.select("edges").with_row_index().explode("edges"), context.graph
    heads = context.meaning(np.append(items["head"], graph.head[steps["edges"]]))
    tails = context.meaning(np.append(items["tail"], graph.tail[steps["edges"]]))
    owners = np.append(np.arange(items.height), steps["index"])
    overlaps = np.zeros(items.height, bool)
    overlaps[owners[np.isin(heads << 32 | tails, pairs) & (heads != tails)]] = True
    return context.without(items, "overlaps a benchmark", overlaps)


def _sides(question: Question) -> Iterator[tuple[str, str]]:
    if question.task == CHECK:
        yield from ((statement, statement) for statement in question.options)
        return
    right = question.references if question.label is None else [question.options[question.label]]
    yield from ((f"{question.text} {answer}", answer) for answer in right)


def _meanings(text: str, numbers: dict[str, int]) -> set[int]:
    words = stems(text)
    phrases = (
        " ".join(words[start : start + length])
        for start in range(len(words))
        for length in range(1, _LONGEST_PHRASE + 1)
    )
    return {numbers[phrase] for phrase in phrases if phrase in numbers}
