"""The graph as memory-mapped arrays. A node or edge is its row number."""

import logging
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow
from numpy.typing import NDArray

from kgengine import relations
from kgengine.graph.folder import Snapshot
from kgloaders.catalog import OWN_SOURCES

log = logging.getLogger(__name__)

Numbers = NDArray[np.int64]
Flags = NDArray[np.bool_]
_LAYOUT = "adjacency-1"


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

        def array(name: str) -> NDArray[np.generic]:
            return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))

        def numbers(name: str) -> Numbers:
            return array(name)  # type: ignore[return-value]

        def table(name: str) -> pyarrow.Table:
            return pyarrow.ipc.open_file(pyarrow.memory_map(str(folder / name))).read_all()

        self.relations = [relations.relation(name) for name in snapshot.manifest.relations]
        self.is_link = np.array([r.name in relations.LINKS for r in self.relations], bool)
        self.starts, self.incident = numbers("starts"), numbers("incident")
        self.head, self.tail, self.relation = numbers("head"), numbers("tail"), numbers("relation")
        self.weight = array("weight").view(np.float32)
        self.is_own = array("is_own").view(np.bool_)
        """Whether an edge is one of the user's own facts."""
        self.offensive = array("offensive").view(np.bool_)
        self.hides_offensive = not include_offensive
        self.word = numbers("word")
        """For each node, a number that it shares with all nodes of the same label."""
        self.nodes = pl.DataFrame(table("nodes.arrow"))
        self._edge_texts = pl.DataFrame(table("edges.arrow"))

    def find(self, ids: pl.Series) -> Numbers:
        """The number of each id, or -1."""
        known = self.nodes["id"]
        if known.is_empty() or ids.is_empty():
            return np.full(len(ids), -1)
        places = known.search_sorted(ids.fill_null("")).clip(upper_bound=len(known) - 1)
        found = (known.gather(places) == ids).fill_null(False)
        return np.where(found.to_numpy(), places.to_numpy().astype(np.int64), -1)

    def degree(self, nodes: Numbers) -> Numbers:
        return self.starts[nodes + 1] - self.starts[nodes]

    def steps(self, nodes: Numbers) -> tuple[Numbers, Numbers, Numbers]:
        """Each shown edge at these nodes: its node's place in `nodes`, itself, its other end."""
        counts = self.degree(nodes)
        origins = np.repeat(np.arange(len(nodes)), counts)
        offsets = np.arange(len(origins)) - (np.cumsum(counts) - counts)[origins]
        edges = self.incident[self.starts[nodes][origins] + offsets].astype(np.int64)
        shown = ~self.is_hidden(edges)
        origins, edges = origins[shown], edges[shown]
        heads = self.head[edges].astype(np.int64)
        return origins, edges, np.where(heads == nodes[origins], self.tail[edges], heads)

    def is_hidden(self, edges: Numbers) -> Flags:
        """Whether edges are to stay out of evidence, answers and training sets."""
        return self.offensive[edges] & self.hides_offensive

    def of_relation(self, edges: Numbers, name: str) -> Flags:
        return np.array([r.name == name for r in self.relations], bool)[self.relation[edges]]

    def label(self, node: int) -> str:
        return str(self.nodes["label"][int(node)])

    def edge(self, number: int) -> Edge:
        head, tail = (self.nodes["id"][int(end[number])] for end in (self.head, self.tail))
        name = self.relations[self.relation[number]].name
        sources = self._edge_texts["sources"][int(number)].split("|")
        return Edge(f"{head} {name} {tail}", head, name, tail, sources)

    def stated_sentence(self, number: int) -> str | None:
        sentence: str | None = self._edge_texts["sentence"][int(number)]
        return sentence


def _write(snapshot: Snapshot, folder: Path) -> None:
    log.info("Indexing the graph's edges, once for this build")
    nodes = pl.read_parquet(snapshot.nodes_file, columns=["id", "label", "source"], glob=False)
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
    degrees = np.bincount(ends.to_numpy(), minlength=nodes.height)
    arrays = {
        **{
            n: edges[n].to_numpy()
            for n in ("head", "tail", "relation", "weight", "is_own", "offensive")
        },
        "starts": np.concatenate([[0], np.cumsum(degrees)]),
        "incident": (by_node % max(1, edges.height)).to_numpy(),
        "word": nodes["label"].rank("dense").to_numpy(),
    }
    for name, values in arrays.items():
        np.save(folder / f"{name}.npy", values)
    for name, frame in (("nodes", nodes), ("edges", edges.select("sources", "sentence"))):
        frame.write_ipc(folder / f"{name}.arrow", record_batch_size=max(1, frame.height))
