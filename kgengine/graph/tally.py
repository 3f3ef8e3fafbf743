"""Counting what a build wrote, for `info`."""

from collections import Counter
from itertools import combinations

import polars as pl

from kgengine import relations
from kgengine.graph.folder import Contents, Overlap


class Tally:
    def __init__(self, nodes: pl.DataFrame) -> None:
        self.filtered = self.refused_links = 0
        self._kinds = dict(nodes["kind"].value_counts().sort("kind").rows())
        self._named_by = nodes["source"]
        self._relations, self._methods, self._offensive = Counter[str](), Counter[str](), 0
        self._shared: dict[str, Counter[tuple[str, str]]] = {"facts": Counter(), "links": Counter()}
        self._used: list[pl.DataFrame] = []

    def add(self, relation: str, edges: pl.DataFrame) -> None:
        """`edges` also has its ends as numbers, in `head_node` and `tail_node`."""
        self._relations[relation] = edges.height
        self._offensive += int(edges["offensive"].sum())
        if relation == relations.SAME_AS:
            self._methods.update(dict(edges["method"].value_counts().rows()))
            ends = {end: self._named_by.gather(edges[f"{end}_node"]) for end in ("head", "tail")}
            for head, tail, count in pl.DataFrame(ends).group_by("head", "tail").len().rows():
                self._shared["links"][min(head, tail), max(head, tail)] += count
        if relation not in relations.LINKS:
            agreed = edges.filter(pl.col("sources").list.len() > 1)["sources"].list.join("|")
            for sources, count in agreed.value_counts().rows():
                self._shared["facts"].update(
                    dict.fromkeys(combinations(sources.split("|"), 2), count)
                )
            stated = edges.select("head_node", "tail_node", "sources").explode("sources")
            source = pl.col("sources").cast(pl.Categorical)
            self._used += (
                stated.select(source, node=f"{end}_node").unique() for end in ("head", "tail")
            )

    def contents(self, similarity: str | None) -> Contents:
        shared = self._shared | {"nodes": self._shared_nodes()}
        pairs = sorted({pair for counts in shared.values() for pair in counts if len({*pair}) > 1})
        return Contents(
            nodes=len(self._named_by),
            kinds=self._kinds,
            relations=_largest_first(self._relations),
            links=_largest_first(self._methods),
            overlap=[
                Overlap(pair, **{k: counts[pair] for k, counts in shared.items()}) for pair in pairs
            ],
            offensive=self._offensive,
            filtered=self.filtered,
            refused_links=self.refused_links,
            similarity=similarity,
        )

    def _shared_nodes(self) -> Counter[tuple[str, str]]:
        if not self._used:
            return Counter()
        used = pl.concat(self._used).unique().with_columns(pl.col("sources").cast(pl.String))
        both = used.join(used, on="node").filter(pl.col("sources") < pl.col("sources_right"))
        return Counter(
            {(a, b): n for a, b, n in both.group_by("sources", "sources_right").len().rows()}
        )


def _largest_first(counts: Counter[str]) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))
