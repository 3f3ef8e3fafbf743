"""The names of terms and events, filed under their gist. Senses are reached through their terms."""

import logging
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from kgengine import english
from kgengine.graph.arrays import mapped_table, range_places, save_table, take
from kgengine.graph.folder import Snapshot
from kgengine.graph.network import OFFENSIVE, SENSE, Network
from kgengine.graph.schema import WIKIDATA_ID, WORDNET_ID
from kgengine.matching import spelling
from kgloaders.catalog import OWN_SOURCES

log = logging.getLogger(__name__)

_LAYOUT = "lexicon-1"


class Name(NamedTuple):
    wording: str
    """Its words, with single spaces between."""
    label: str
    """The label of its node, of which it may be an alias."""
    node: int
    degree: int
    """The steps at its concept and at that concept's senses."""
    is_term: bool
    is_headword: bool
    """WordNet, Wikidata or the user has it, so it is no mere inflection or misspelling."""


class Lexicon:
    def __init__(self, snapshot: Snapshot, network: Network) -> None:
        self.folder = snapshot.derived(_LAYOUT, lambda target: _write(snapshot, network, target))
        self.table = mapped_table(self.folder / "names.arrow")
        self._gists, *self._columns = (self.table[name] for name in ("gist", *Name._fields))

    def under(self, gists: Sequence[str]) -> list[list[Name]]:
        """The names with each gist, best connected first."""
        keys = pl.Series(gists, dtype=pl.String)
        starts, stops = (
            self._gists.search_sorted(keys, side).to_numpy().astype(np.int64)
            for side in ("left", "right")
        )
        found: list[list[Name]] = [[] for _ in gists]
        origins, rows = range_places(starts, stops)
        for origin, name in zip(origins.tolist(), self.at(rows), strict=True):
            found[origin].append(name)
        return found

    def starting_with(self, start: str, limit: int) -> list[Name]:
        """The best connected names whose gist starts so."""
        first, stop = self._gists.search_sorted(pl.Series([start, start + chr(sys.maxunicode)]))
        degree, is_offered = (
            self.table[name][first:stop].to_numpy() for name in ("degree", "is_offered")
        )
        rows = np.flatnonzero(is_offered)
        return self.at(first + rows[np.argsort(-degree[rows], kind="stable")[:limit]])

    def at(self, rows: Sequence[int] | np.ndarray) -> list[Name]:
        columns = (take(column, rows) for column in self._columns)
        return list(map(Name._make, zip(*columns, strict=True)))


def words_of_name(text: str) -> list[str]:
    """A name of signs alone, such as :-) , is one word."""
    return english.words_of(text) or text.split()


def _write(snapshot: Snapshot, network: Network, folder: Path) -> None:
    log.info("Indexing the graph's names, once for this build")
    columns = ["id", "label", "aliases", "kind", "lang", "source"]
    nodes = pl.read_parquet(snapshot.nodes_file, columns=columns, glob=False)
    names = (
        nodes.with_row_index("node")
        .with_columns(**_standing(network), is_term=pl.col("kind") == "term")
        .filter((pl.col("kind") != "sense") | ~pl.col("has_term"))
        .with_columns(
            pl.col("is_headword") | pl.col("source").is_in(OWN_SOURCES),
            text=pl.concat_list("label", pl.col("aliases").fill_null([])),
            is_english=pl.col("lang").fill_null("en") == "en",
        )
        .explode("text")
    )
    keys = [_keys(chunk["text"]) for chunk in names.iter_slices(100_000)] or [_keys(names["text"])]
    names = (
        names.hstack(pl.concat(keys))
        .unique(["wording", "node"], keep="first", maintain_order=True)
        .sort("gist", ~pl.col("is_english"), ~pl.col("is_term"), -pl.col("degree"), "node")
        # Slurs are found when they are typed, and never offered for something else.
        .select("gist", *Name._fields, is_offered=pl.col("is_english") & ~pl.col("is_offensive"))
    )
    save_table(folder / "names.arrow", names)
    spelling.write_vocabulary(names, folder)


def _keys(texts: pl.Series) -> pl.DataFrame:
    words = list(map(words_of_name, texts.to_list()))
    keys = {"wording": list(map(" ".join, words)), "gist": list(map(english.gist, words))}
    return pl.DataFrame(keys, schema=dict.fromkeys(keys, pl.String))


def _standing(network: Network) -> dict[str, pl.Series]:
    graph, rows, concept = network.graph, network.rows, network.concept
    count, own_degree = len(concept), np.diff(rows.starts)
    links = rows.step[(rows.flags & SENSE != 0) & (rows.step & 1 == 1)] >> 1
    terms, senses = graph.head[links], graph.tail[links]
    ids = graph.ids.gather(senses)
    # The aliases from Wikidata and Visual Genome include plurals and common misspellings.
    is_label = pl.Series(graph.word[terms] == graph.word[senses])
    is_lemma = graph.edge_sources.gather(links).str.contains("wordnet|cskg")
    in_wordnet = ids.str.contains(WORDNET_ID) & (is_label | is_lemma)
    in_dictionary = (in_wordnet | (ids.str.contains(WIKIDATA_ID) & is_label)).to_numpy()
    through_senses = np.bincount(terms, own_degree[concept[senses]] * graph.weight[links], count)
    marked = np.flatnonzero(rows.flags & OFFENSIVE)
    marked_steps = np.bincount(rows.starts.searchsorted(marked, "right") - 1, minlength=count)
    standing = {
        "degree": own_degree[concept] + through_senses.astype(np.int64),
        "is_headword": np.bincount(terms[in_dictionary], minlength=count) > 0,
        "has_term": np.bincount(senses, minlength=count) > 0,
        "is_offensive": (2 * marked_steps > own_degree)[concept],
    }
    return {name: pl.Series(values) for name, values in standing.items()}
