"""The graph between meanings: labels with the same content words, in any inflection, are one.

So a fact about any sense or form of a word rules a wrong option out.
"""

import logging
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from kgengine.engine import Engine
from kgengine.graph.adjacency import Adjacency
from kgengine.graph.arrays import Numbers, mapped_arrays, row_starts, save_arrays, save_table
from kgengine.relations import HAS_SENSE, KINDS, LINKS
from kgengine.word_classes import stems

log = logging.getLogger(__name__)

_LAYOUT = "ties-1"
_ALIKE = (*LINKS, "Synonym", "FormOf")
_MOST_NAMES = 30
_SAYS_THE_SAME = {
    "InstanceOf": "IsA",
    "MadeUpOf": "PartOf",
    "MayHaveProperty": "HasProperty",
    "SimilarTo": "Synonym",
    "DistinctFrom": "Antonym",
    "HasFirstSubevent": "HasSubevent",
    "HasLastSubevent": "HasSubevent",
}


class Meanings(NamedTuple):
    """Compressed sparse rows, by meaning."""

    of_node: NDArray[np.int32]
    keyword_starts: Numbers
    keyword: NDArray[np.int32]
    tie_starts: Numbers
    tie: NDArray[np.int32]
    """Those that any edge joins it to, in order."""
    tie_relations: NDArray[np.uint64]
    """For each tie, the `relation_bits` of its edges."""
    same_starts: Numbers
    same: NDArray[np.int32]
    """Its synonyms, and what links join it to."""
    wider_starts: Numbers
    wider: NDArray[np.int32]
    """Its kinds, and the tails of its other transitive facts."""
    wider_relations: NDArray[np.uint64]
    """For each of those, the relations that it matters to: a kind matters to all."""


def meanings_of(engine: Engine) -> Meanings:
    return Meanings(**mapped_arrays(_folder(engine)))


def meaning_names(engine: Engine) -> pl.Series:
    """For each meaning, its content words' lemmas."""
    return pl.read_ipc(_folder(engine) / "names.arrow").to_series()


def relation_bits(graph: Adjacency) -> NDArray[np.uint64]:
    """A bit for each relation. Its inverse, and others that may say the same, share it."""
    names = [_SAYS_THE_SAME.get(r.name, r.inverse or r.name) for r in graph.relations]
    return np.uint64(1) << (np.unique(names, return_inverse=True)[1] % 64).astype(np.uint64)


def _folder(engine: Engine) -> Path:
    return engine.snapshot.derived(_LAYOUT, lambda target: _write(engine.graph, target))


def _write(graph: Adjacency, folder: Path) -> None:
    log.info("Indexing the graph for wrong options, once for this build")
    named = _keywords(graph.labels)
    names = named.unique().sort()
    of_node = (named.rank("dense") - 1).cast(pl.Int32).to_numpy()
    heads, tails, edges = of_node[graph.head], of_node[graph.tail], np.arange(len(graph.head))

    def rows(
        name: str, first: Numbers, second: Numbers, both_ways: bool, bits: Any = 0
    ) -> dict[str, Numbers]:
        pairs = pl.DataFrame({"a": first, "b": second}).cast(pl.Int32).with_columns(bits=bits)
        pairs = pl.concat(
            [pairs, pairs.select(a="b", b="a", bits="bits").head(both_ways * len(pairs))]
        )
        pairs = pairs.group_by("a", "b").agg(pl.col("bits").bitwise_or()).sort("a", "b")
        starts, ends, merged = (
            row_starts(pairs["a"].to_numpy(), len(names)),
            pairs["b"],
            pairs["bits"],
        )
        return {
            f"{name}_starts": starts,
            name: ends.to_numpy(),
            f"{name}_relations": merged.to_numpy(),
        }

    words = names.str.split(" ").to_frame("word").with_row_index().explode("word")
    alike = edges[graph.of_relation(edges, *_ALIKE)]
    same = np.concatenate([[heads[alike], tails[alike]], _names_of_one_sense(graph, heads)], 1)
    transitive = (relation.name for relation in graph.relations if relation.transitive)
    wider = edges[graph.of_relation(edges, *KINDS, *transitive)]
    bits = relation_bits(graph)[graph.relation]
    matters_to = np.where(graph.of_relation(wider, *KINDS), ~np.uint64(0), bits[wider])
    arrays = {
        "of_node": of_node,
        **rows("keyword", words["index"].to_numpy(), words["word"].rank("dense").to_numpy(), False),
        **rows("tie", heads, tails, True, bits),
        **rows("same", same[0], same[1], True),
        **rows("wider", heads[wider], tails[wider], False, matters_to),
    }
    save_arrays(folder, **{name: arrays[name] for name in Meanings._fields})
    save_table(folder / "names.arrow", names.to_frame())


def _keywords(labels: pl.Series) -> pl.Series:
    """A label with no content word stands for itself."""
    words = labels.str.split(" ")
    distinct = words.explode().unique().drop_nulls()
    lemmas = pl.Series([" ".join(stems(word)) for word in distinct], dtype=pl.String)
    kept = pl.element().replace_strict(distinct, lemmas, return_dtype=pl.String)
    joined = words.list.eval(kept.filter(kept != "")).list.join(" ")
    return joined.zip_with(joined != "", labels)


def _names_of_one_sense(graph: Adjacency, heads: Numbers) -> Numbers:
    links = np.flatnonzero(graph.of_relation(np.arange(len(heads)), HAS_SENSE))
    named = pl.DataFrame({"sense": graph.tail[links], "name": heads[links]})
    named = named.filter(pl.len().over("sense") <= _MOST_NAMES)
    return named.join(named, on="sense").drop("sense").to_numpy().T
