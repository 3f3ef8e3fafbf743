"""A graph folder of some of another's edges. Its one source holds them and their ends."""

from collections import Counter
from functools import partial
from pathlib import Path

import polars as pl

from kgengine.cypher.result import Result
from kgengine.errors import BuildError
from kgengine.graph.adjacency import Adjacency
from kgengine.graph.build import record
from kgengine.graph.folder import Snapshot
from kgengine.graph.revision import revising
from kgengine.graph.selection import edge_ids, facts_of
from kgloaders.catalog import SOURCES
from kgloaders.output import Output, as_copied
from kgloaders.run import load_copy


def write_subset(snapshot: Snapshot, graph: Adjacency, rows: Result, out: Path) -> None:
    edges = edge_ids(facts_of(rows, graph, Counter()), graph)
    manifest = snapshot.manifest
    with revising(out) as revision:
        if out.samefile(snapshot.root) or revision.sources.keys() - {"subset"}:
            raise BuildError(f"{out} already holds a graph. Choose another folder.")
        target = revision.new_source_folder("subset")
        origin = f"graph {manifest.fingerprint}"
        report = load_copy(SOURCES["subset"], origin, partial(_load, snapshot, edges), target)
        licence = "; ".join(f"{name}: {each.licence}" for name, each in manifest.sources.items())
        revision.sources["subset"] = record("subset", target, report, licence)


def _load(snapshot: Snapshot, edges: pl.DataFrame, output: Output) -> None:
    ends = [pl.Series(dtype=pl.String)]
    for (relation,), wanted in sorted(edges.partition_by("relation", as_dict=True).items()):
        table = pl.scan_parquet(snapshot.edges_file(relation), glob=False)
        rows = table.filter(pl.col("id").is_in(wanted["id"].implode())).collect()
        output.read += rows.height
        output.add_statements(as_copied(rows.with_columns(relation=pl.lit(relation)), "subset"))
        ends += [rows["head"], rows["tail"]]
    nodes = pl.scan_parquet(snapshot.nodes_file, glob=False)
    nodes = nodes.filter(pl.col("id").is_in(pl.concat(ends).unique().implode()))
    output.add_nodes(nodes.with_columns(has_links=True).collect())
