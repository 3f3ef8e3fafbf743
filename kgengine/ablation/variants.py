"""Altered copies of a graph. They are whole graphs, so that every stage sees the alteration."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import numpy as np
import polars as pl

from kgengine.engine import Engine
from kgengine.graph.folder import Snapshot
from kgengine.relations import LINKS

_SWAPS = 20


def rewired(snapshot: Snapshot, seed: int) -> AbstractContextManager[Engine]:
    """Each relation's tails are dealt out anew, so a node keeps its degrees. Links stay."""
    random = np.random.default_rng(seed)

    def rewire(relation: str, edges: pl.DataFrame) -> pl.DataFrame:
        if relation in LINKS:
            return edges
        heads, tails = (edges[end].hash().to_numpy() for end in ("head", "tail"))
        order = random.permutation(edges.height)
        for _ in range(_SWAPS):
            # A loop or a repeated edge would be lost to its nodes.
            is_new = pl.DataFrame([heads, tails[order]]).select(
                pl.struct(pl.all()).is_first_distinct()
            )
            spoilt = np.flatnonzero((heads == tails[order]) | ~is_new.to_series().to_numpy())
            if not len(spoilt):
                break
            dealt = np.union1d(spoilt, random.integers(edges.height, size=len(spoilt)))
            order[dealt] = random.permutation(order[dealt])
        return edges.with_columns(pl.col("tail").gather(order), sentence=pl.lit(None, pl.String))

    return _altered(snapshot, rewire)


def without_source(snapshot: Snapshot, source: str) -> AbstractContextManager[Engine]:
    """A fact that another source states too stays."""
    has_another = pl.col("sources").list.eval(pl.element() != source).list.any()
    return _altered(snapshot, lambda _, edges: edges.filter(has_another))


def sources_of_facts(snapshot: Snapshot) -> list[str]:
    files = [snapshot.edges_file(name) for name in snapshot.manifest.relations if name not in LINKS]
    stated = (pl.read_parquet(file, columns=["sources"], glob=False)["sources"] for file in files)
    return sorted({source for each in stated for source in each.explode().unique()})


@contextmanager
def _altered(
    snapshot: Snapshot, alter: Callable[[str, pl.DataFrame], pl.DataFrame]
) -> Iterator[Engine]:
    with tempfile.TemporaryDirectory(prefix="kgengine-") as folder:
        copy = Snapshot(Path(folder), snapshot.manifest)
        copy.edges_file("").parent.mkdir(parents=True)
        shutil.copyfile(snapshot.nodes_file, copy.nodes_file)
        for relation in snapshot.manifest.relations:
            edges = pl.read_parquet(snapshot.edges_file(relation), glob=False)
            alter(relation, edges).write_parquet(copy.edges_file(relation))
        yield Engine(copy, include_offensive=False)
