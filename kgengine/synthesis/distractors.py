"""Wrong options: tails of the same relation that the graph does not tie to the head or answer.

Everything is compared by label, so a fact about any sense of a word rules a candidate out.
"""

from functools import lru_cache

import numpy as np
import polars as pl

from kgengine import english
from kgengine.graph.adjacency import Adjacency
from kgengine.graph.arrays import Flags, Numbers
from kgengine.inference.taxonomy import Taxonomy

NO_ANSWER = r"^(none|n/?a)$|___"
_ROUNDS = 8
# Tails of the query's own rows look most like its answers. Later rounds use the whole graph.
_ROUNDS_ON_OWN_ROWS = 3
_ANCESTOR_LEVELS = 2


def keywords_of(graph: Adjacency, nodes: Numbers) -> pl.Series:
    """For each node, the lemmas of its label's content words."""
    labels = graph.nodes["label"].gather(nodes)
    distinct = labels.unique()
    lemmas = pl.Series([_keywords(label) for label in distinct.to_list()], dtype=pl.String)
    per_node = labels.replace_strict(distinct, lemmas, return_dtype=pl.String)
    return per_node.str.extract_all(r"\S+")


@lru_cache(maxsize=1 << 20)
def _keywords(label: str) -> str:
    return " ".join(english.keywords(label))


def overlap(first: pl.Series, second: pl.Series) -> Flags:
    return (first.list.set_intersection(second).list.len() > 0).to_numpy()


class Chooser:
    def __init__(
        self, facts: pl.DataFrame, taxonomy: Taxonomy, count: int, rng: np.random.Generator
    ) -> None:
        self._graph, self._count, self._rng = taxonomy.network.graph, count, rng
        self._own_edges = facts["edge"].to_numpy()
        self._ties = _Ties(taxonomy)

    def choose(self, facts: pl.DataFrame) -> pl.DataFrame:
        """`edge` and a list of nodes in `distractors`, for the facts that have enough."""
        chosen = pl.DataFrame(schema={"edge": pl.Int64, "node": pl.Int64, "meaning": pl.String})
        waiting = facts
        for attempt in range(_ROUNDS):
            tries = waiting[np.repeat(np.arange(waiting.height), self._count + attempt**2)]
            drawn = self._draw(tries["relation"].to_numpy(), attempt < _ROUNDS_ON_OWN_ROWS)
            chosen = (
                pl.concat([chosen, self._acceptable(tries, drawn)])
                .unique(["edge", "meaning"], keep="first", maintain_order=True)
                .filter(pl.int_range(pl.len()).over("edge") < self._count)
            )
            complete = chosen.filter(pl.len().over("edge") == self._count)
            waiting = facts.join(complete, on="edge", how="anti", maintain_order="left")
            if waiting.is_empty():
                break
        return complete.group_by("edge").agg(distractors="node")

    def _draw(self, relations: Numbers, from_own_rows: bool) -> Numbers:
        """A random edge of each relation. Edges are numbered in order of relation."""
        codes = self._graph.relation[self._own_edges] if from_own_rows else self._graph.relation
        wanted = relations.astype(codes.dtype)
        places = self._rng.integers(codes.searchsorted(wanted), codes.searchsorted(wanted, "right"))
        return np.asarray(self._own_edges[places] if from_own_rows else places)

    def _acceptable(self, tries: pl.DataFrame, drawn: Numbers) -> pl.DataFrame:
        graph = self._graph
        head, answer = tries["head"].to_numpy(), tries["tail"].to_numpy()
        other_head, candidate = graph.head[drawn], graph.tail[drawn].astype(np.int64)
        lemmas = keywords_of(graph, np.concatenate([head, answer, other_head, candidate]))
        of_head, of_answer, of_other_head, of_candidate = (
            lemmas.slice(part * tries.height, tries.height) for part in range(4)
        )
        labels = graph.nodes["label"].gather(candidate)
        rejected = (
            graph.is_hidden(drawn)
            | overlap(of_head, of_other_head)
            | overlap(of_head, of_candidate)
            | overlap(of_answer, of_candidate)
            | labels.str.contains(NO_ANSWER).to_numpy()
            | self._ties.between(answer, candidate)
            | self._ties.between_with_ancestors(head, candidate)
        )
        meaning = pl.when(pl.col("lemmas") == "").then("label").otherwise("lemmas")
        return (
            tries.select("edge", node=candidate, lemmas=of_candidate.list.join(" "), label=labels)
            .filter(~rejected)
            .select("edge", "node", meaning=meaning)
        )


class _Ties:
    """Which labels the graph joins by any edge."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy = taxonomy
        self._graph = graph = taxonomy.network.graph
        heads, tails = self._word(graph.head), self._word(graph.tail)
        self._pairs = np.sort(_pair(heads, tails))
        is_a = graph.of_relation(np.arange(len(heads)), "IsA")
        self._parents = pl.DataFrame({"word": heads[is_a], "parent": tails[is_a]}).unique()

    def _word(self, nodes: Numbers) -> Numbers:
        return self._graph.word[nodes].astype(np.int64)

    def between(self, nodes: Numbers, others: Numbers) -> Flags:
        return self._tied(self._word(nodes), self._word(others))

    def between_with_ancestors(self, nodes: Numbers, others: Numbers) -> Flags:
        """With the kinds that `facts --inherit` trusts, and two levels of all the others."""
        tied, other_words = self.between(nodes, others), self._word(others)
        things = pl.DataFrame({"node": nodes.astype(np.int64)}).with_row_index()
        distinct = things["node"].unique().to_numpy()
        kinds = self._taxonomy.kinds_of(self._taxonomy.network.concept[distinct])
        ancestors = [
            pl.DataFrame({"node": distinct[kinds.origin], "word": self._word(kinds.concept)})
        ]
        level = pl.DataFrame({"node": distinct, "word": self._word(distinct)})
        for _ in range(_ANCESTOR_LEVELS):
            level = level.join(self._parents, on="word").select("node", word="parent").unique()
            ancestors.append(level)
        pairs = things.join(pl.concat(ancestors).unique(), on="node")
        rows = pairs["index"].to_numpy()
        tied[rows[self._tied(pairs["word"].to_numpy(), other_words[rows])]] = True
        return tied

    def _tied(self, words: Numbers, others: Numbers) -> Flags:
        pairs = _pair(words, others)
        # Look-ups in order are several times as fast: they stay in the processor's cache.
        order = pairs.argsort()
        places = np.empty_like(order)
        places[order] = self._pairs.searchsorted(pairs[order]).clip(max=len(self._pairs) - 1)
        return np.asarray((self._pairs[places] == pairs) | (words == others))


def _pair(words: Numbers, others: Numbers) -> Numbers:
    return np.asarray(np.minimum(words, others) << 32 | np.maximum(words, others))
