"""Groups of nodes that `SameAs` links join, and the rule that none holds two senses of one word."""

from collections import defaultdict
from collections.abc import Iterable

import polars as pl

from kgengine.graph.described import INVENTORY


class Groups:
    """Union-find over node ids."""

    def __init__(self, links: Iterable[tuple[str, str]] = ()) -> None:
        self._parent: dict[str, str] = {}
        for head, tail in links:
            self.join(head, tail)

    def root(self, node: str) -> str:
        while (parent := self._parent.setdefault(node, node)) != node:
            self._parent[node] = self._parent[parent]
            node = self._parent[node]
        return node

    def join(self, node: str, into: str) -> None:
        self._parent[self.root(node)] = self.root(into)

    def table(self) -> pl.DataFrame:
        """`id` and `group`, for the nodes that have links."""
        ids = list(self._parent)
        columns = {"id": ids, "group": list(map(self.root, ids))}
        return pl.DataFrame(columns, dict.fromkeys(columns, pl.String))


def refused_links(links: pl.DataFrame, senses: pl.DataFrame) -> pl.DataFrame:
    """The `head` and `tail` of the links that would complete a chain between two senses of a word.

    Surer links come first. Senses count as different if one source tells them apart.
    """
    ends = pl.concat([links["head"], links["tail"]]).implode()
    names = senses.filter(pl.col("id").is_in(ends)).select("id", word=INVENTORY + pl.col("term"))
    words: dict[str, set[str]] = defaultdict(set)
    for node, word in names.iter_rows():
        words[node].add(word)

    groups, refused = Groups(), []
    is_stated = pl.col("method").is_null()
    ordered = links.sort(
        -pl.col("weight"), is_stated, pl.col("method") != "interlingual index", "head", "tail"
    )
    for head, tail in ordered.select("head", "tail").iter_rows():
        small, large = sorted(map(groups.root, (head, tail)), key=lambda root: len(words[root]))
        if small == large:
            continue
        if words[small].isdisjoint(words[large]):
            groups.join(small, into=large)
            words[large] |= words.pop(small)
        else:
            refused.append((head, tail))
    return pl.DataFrame(refused, {"head": pl.String, "tail": pl.String}, orient="row")
