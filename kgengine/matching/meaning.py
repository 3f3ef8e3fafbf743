"""The names that mean about the same as a phrase, and never its opposite."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from kgengine import embedding, english
from kgengine.graph.adjacency import Adjacency
from kgengine.graph.arrays import mapped_arrays, save_arrays
from kgengine.graph.folder import Snapshot
from kgengine.matching import nearest
from kgengine.matching.embedded_names import EmbeddedNames
from kgengine.matching.lexicon import Lexicon, Name
from kgengine.matching.polarity import agreeing

# It holds row numbers of the lexicon, so its version changes with that one's.
_LAYOUT = "meaning-1"
_CANDIDATES = 32
_SOMEONE = "someone"
_PRONOUNS = english.SUBJECTS | {"me", "him", "us", "them"}
_COMPANIONS = frozenset(
    """mother mom mum father dad parents sister brother son daughter wife husband partner girlfriend
    boyfriend friend neighbour neighbor boss colleague aunt uncle cousin grandmother
    grandfather""".split()  # noqa: SIM905
)
_BEFORE_NO_PERSON = english.ARTICLES | {"in", "at", "from", "of", "on"}


@dataclass(frozen=True)
class IndexReport:
    names: int
    embedded: int
    """The names that this call had to embed."""
    on_gpu: bool


class Meanings:
    def __init__(self, snapshot: Snapshot, lexicon: Lexicon, graph: Adjacency) -> None:
        self._lexicon, self._graph, self._embedded = lexicon, graph, 0
        self.folder = snapshot.derived(_LAYOUT, lambda target: self._write(snapshot, target))
        self._rows = mapped_arrays(self.folder)["rows"]
        self.nearest = nearest.Nearest(self.folder / "names.faiss")

    def report(self) -> IndexReport:
        embedded, self._embedded = self._embedded, 0
        return IndexReport(len(self._rows), embedded, self.nearest.on_gpu)

    def near(self, phrases: Sequence[str], floor: float) -> list[list[tuple[Name, float]]]:
        """For each phrase, the names whose cosine with it is at least `floor`, nearest first."""
        wordings = [
            (at, wording) for at, phrase in enumerate(phrases) for wording in _wordings(phrase)
        ]
        vectors = embedding.embed([wording for _, wording in wordings])
        found: list[dict[Name, float]] = [{} for _ in phrases]
        for (at, _), cosines, ids in zip(
            wordings, *self.nearest.search(vectors, _CANDIDATES), strict=True
        ):
            close = (cosines >= floor) & (ids >= 0)
            names = self._lexicon.at(self._rows[ids[close]])
            for name, cosine in zip(names, cosines[close].tolist(), strict=True):
                found[at][name] = max(min(cosine, 1), found[at].get(name, 0))
        return [
            sorted(agreeing(phrase, names, self._lexicon, self._graph), key=lambda pair: -pair[1])
            for phrase, names in zip(phrases, found, strict=True)
        ]

    def nodes_near(self, vector: embedding.Vectors, count: int) -> tuple[list[int], list[float]]:
        """The nodes of the nearest names, opposites too, and their cosines."""
        (cosines,), (ids,) = self.nearest.search(vector[None], count)
        names = self._lexicon.at(self._rows[ids[ids >= 0]])
        return [name.node for name in names], cosines[ids >= 0].tolist()

    def _write(self, snapshot: Snapshot, folder: Path) -> None:
        names = indexed_names(self._lexicon)
        stored = EmbeddedNames(snapshot.root)
        self._embedded = stored.add(names["text"])
        nearest.write_index(
            folder / "names.faiss", names.height, lambda: stored.of(names["text"]), stored.folder
        )
        save_arrays(folder, rows=names["row"].to_numpy())


def indexed_names(lexicon: Lexicon) -> pl.DataFrame:
    """Each `text` to embed, in order, with the `row` of the lexicon that it stands for."""
    text = pl.col("wording").str.replace_many(sorted(english.PEOPLE), [_SOMEONE])
    return (
        lexicon.table.with_row_index("row")
        .filter("is_offered")
        .select("row", text=text)
        .unique("text", keep="first")
        .sort("text")
    )


def _wordings(phrase: str) -> list[str]:
    """A sentence as it is, and as events put it: "someone gave someone a present"."""
    plain, unnamed, general = english.words_of(phrase), list[str](), list[str]()
    for written in english.WORD.findall(phrase):
        word, *rest = english.spelled_out(written)
        is_named = english.is_name(written) and not _BEFORE_NO_PERSON.intersection(unnamed[-1:])
        unnamed += [_SOMEONE if word in _PRONOUNS or is_named else word, *rest]
    for word in unnamed:
        if word in _COMPANIONS and english.POSSESSIVES.intersection(general[-1:]):
            general[-1] = _SOMEONE
        else:
            general.append(word)
    wordings = (plain, unnamed, general) if len(plain) > 2 else (plain,)
    return list(dict.fromkeys(map(" ".join, wordings)))
