"""The graph as memory-mapped arrays. A node or edge is its row number."""

import logging
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from kgengine import relations
from kgengine.graph.arrays import (
    Flags,
    Numbers,
    mapped_arrays,
    mapped_table,
    row_places,
    row_starts,
    save_arrays,
    save_table,
    take,
)
from kgengine.graph.folder import Snapshot
from kgloaders.catalog import OWN_SOURCES

log = logging.getLogger(__name__)

_LAYOUT = "adjacency-2"


@dataclass(frozen=True)
class Edge:
    """A stored edge, in its stored direction. `head` and `tail` are node ids."""

    id: str
    head: str
    relation: str
    tail: str
    sources: list[str]


class Adjacency:
    """Each node's edges in both directions, in compressed sparse rows."""

    def __init__(self, snapshot: Snapshot, include_offensive: bool = False) -> None:
        folder = snapshot.derived(_LAYOUT, lambda target: _write(snapshot, target))
        arrays = mapped_arrays(folder)
        self.relations = [relations.relation(name) for name in snapshot.manifest.relations]
        self.codes = {relation.name: code for code, relation in enumerate(self.relations)}
        self.is_link = np.array([r.name in relations.LINKS for r in self.relations], bool)
        self.starts, self.incident = arrays["starts"], arrays["incident"]
        self.head, self.tail, self.relation = arrays["head"], arrays["tail"], arrays["relation"]
        self.weight = arrays["weight"]
        self.is_own = arrays["is_own"]
        """Whether an edge is one of the user's own facts."""
        self.offensive = arrays["offensive"]
        self.hides_offensive = not include_offensive
        self.word = arrays["word"]
        """For each node, a number that it shares with all nodes of the same label."""
        self.nodes = mapped_table(folder / "nodes.arrow")
        self.ids, self.labels, self.kinds, self.glosses, self.sources = (
            self.nodes[name] for name in ("id", "label", "kind", "gloss", "source")
        )
        self.edge_sources, self._sentences = mapped_table(folder / "edges.arrow")

    def find(self, ids: pl.Series) -> Numbers:
        """The number of each id, or -1."""
        known = self.nodes["id"]
        if known.is_empty() or ids.is_empty():
            return np.full(len(ids), -1)
        places = known.search_sorted(ids.fill_null("")).clip(upper_bound=len(known) - 1)
        found = (known.gather(places) == ids).fill_null(False)
        return np.where(found.to_numpy(), places.to_numpy().astype(np.int64), -1)

    def steps(self, nodes: Numbers) -> tuple[Numbers, Numbers, Numbers]:
        """Each shown edge at these nodes: its node's place in `nodes`, itself, its other end."""
        origins, places = row_places(self.starts, nodes)
        edges = self.incident[places].astype(np.int64)
        shown = ~self.is_hidden(edges)
        origins, edges = origins[shown], edges[shown]
        heads = self.head[edges].astype(np.int64)
        return origins, edges, np.where(heads == nodes[origins], self.tail[edges], heads)

    def is_hidden(self, edges: Numbers) -> Flags:
        """Whether edges are to stay out of evidence, answers and training sets."""
        return np.asarray(self.offensive[edges] & self.hides_offensive)

    def of_relation(self, edges: Numbers, *names: str) -> Flags:
        wanted = np.array([r.name in names for r in self.relations], bool)
        return np.asarray(wanted[self.relation[edges]])

    def relation_of(self, edge: int) -> relations.Relation:
        return self.relations[int(self.relation[edge])]

    def label(self, node: int) -> str:
        return str(self.labels[int(node)])

    def edges(self, numbers: Numbers) -> list[Edge]:
        heads, tails = (take(self.ids, end[numbers]) for end in (self.head, self.tail))
        names = [self.relations[code].name for code in self.relation[numbers].tolist()]
        sources = take(self.edge_sources, numbers)
        return [
            Edge(f"{head} {name} {tail}", head, name, tail, stated_by.split("|"))
            for head, name, tail, stated_by in zip(heads, names, tails, sources, strict=True)
        ]

    def stated_sentence(self, number: int) -> str | None:
        sentence: str | None = self._sentences[int(number)]
        return sentence


def _write(snapshot: Snapshot, folder: Path) -> None:
    log.info("Indexing the graph's edges, once for this build")
    columns = ["id", "label", "kind", "pos", "gloss", "source"]
    nodes = pl.read_parquet(snapshot.nodes_file, columns=columns, glob=False)
    numbers = nodes.lazy().select("id").with_row_index("number")
    schema = {"head": pl.String, "tail": pl.String, "weight": pl.Float64, "sentence": pl.String}
    schema |= {"offensive": pl.Boolean}
    nothing = pl.LazyFrame(schema=schema | {"sources": pl.List(pl.String), "relation": pl.UInt16})
    tables = (
        pl.scan_parquet(snapshot.edges_file(name), glob=False).select(
            *schema, "sources", relation=pl.lit(code, pl.UInt16)
        )
        for code, name in enumerate(snapshot.manifest.relations)
    )
    rows = pl.concat([nothing, *tables]).with_columns(
        pl.col("sources").list.join("|"),
        pl.col("weight").cast(pl.Float32),
        is_own=pl.any_horizontal(pl.col("sources").list.contains(name) for name in OWN_SOURCES),
    )
    for end in ("head", "tail"):
        rows = rows.join(numbers, left_on=end, right_on="id", maintain_order="left")
        rows = rows.with_columns(pl.col("number").alias(end)).drop("number")
    edges = rows.collect(engine="streaming")

    ends = pl.concat([edges["head"], edges["tail"]])
    by_node = ends.to_frame().with_row_index().sort("head", maintain_order=True)["index"]
    arrays = {
        **{
            n: edges[n].to_numpy()
            for n in ("head", "tail", "relation", "weight", "is_own", "offensive")
        },
        "starts": row_starts(ends.to_numpy(), nodes.height),
        "incident": (by_node % max(1, edges.height)).to_numpy(),
        "word": nodes["label"].rank("dense").to_numpy(),
    }
    save_arrays(folder, **arrays)
    save_table(folder / "nodes.arrow", nodes)
    save_table(folder / "edges.arrow", edges.select("sources", "sentence"))
