"""Corrections of typing errors, among the words of the graph's names."""

import string
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from rapidfuzz import process
from rapidfuzz.distance import OSA

from kgengine import english
from kgengine.graph.arrays import mapped_arrays, mapped_table, row_starts, save_arrays, save_table

_SHORTEST, _LONGEST = 4, 40
_TWO_ERRORS_FROM = 8


class Correction(NamedTuple):
    word: str
    errors: int
    degree: int
    """Of the name that is just this word."""


class Speller:
    def __init__(self, folder: Path) -> None:
        arrays = mapped_arrays(folder)
        self._starts, self._letters, self._degree = (
            arrays[name] for name in ("starts", "letters", "degree")
        )
        self._words = mapped_table(folder / "words.arrow")["word"]

    def corrections(self, word: str) -> list[Correction]:
        """The nearest words, likeliest first. The word itself is among them if the graph has it."""
        if not (_SHORTEST <= len(word) <= _LONGEST and word.isalpha()):
            return []
        near = self._within(word, 1)
        return self._within(word, 2) if not near and len(word) >= _TWO_ERRORS_FROM else near

    def _within(self, word: str, errors: int) -> list[Correction]:
        start, stop = self._starts[len(word) - errors], self._starts[len(word) + errors + 1]
        letters = np.uint32(
            sum(1 << at for at, c in enumerate(string.ascii_lowercase) if c in word)
        )
        # An error adds at most one letter to those that a word uses, and takes away at most one.
        others = self._letters[start:stop]
        added, lost = np.bitwise_count(others & ~letters), np.bitwise_count(letters & ~others)
        rows = start + np.flatnonzero(np.maximum(added, lost) <= errors)
        near = process.extract(
            word,
            self._words.gather(rows).to_list(),
            scorer=OSA.distance,
            score_cutoff=errors,
            limit=None,
        )
        found = (
            Correction(other, int(distance), int(self._degree[rows[at]]))
            for other, distance, at in near
            if not english.are_opposed(word, other)
        )
        return sorted(found, key=lambda each: (each.errors, -each.degree, each.word))


def write_vocabulary(names: pl.DataFrame, folder: Path) -> None:
    word = pl.col("word")
    words = (
        names.filter("is_offered")
        .select("wording", "degree", word=pl.col("wording").str.split(" "))
        .explode("word")
        .group_by("word")
        .agg(degree=(pl.col("degree") * (pl.col("wording") == word)).max())
        .with_columns(length=word.str.len_chars())
        .filter(pl.col("length") <= _LONGEST + 2)
        .sort("length", "word")
    )
    letters = pl.sum_horizontal(
        word.str.contains(each, literal=True).cast(pl.UInt32) * (1 << at)
        for at, each in enumerate(string.ascii_lowercase)
    )
    save_table(folder / "words.arrow", words.select("word"))
    save_arrays(
        folder,
        starts=row_starts(words["length"].to_numpy(), _LONGEST + 3),
        letters=words.select(letters.cast(pl.UInt32)).to_series().to_numpy(),
        degree=words["degree"].to_numpy(),
    )
