"""From the sources' tables to the graph's: one row for each node, and one for each fact."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from kgengine.graph import edges, links, nodes
from kgengine.graph.folder import edges_file


def write_tables(
    sources: Mapping[str, Path], target: Path
) -> tuple[dict[str, int], dict[str, int]]:
    """Write the tables, and count nodes by kind and edges by relation."""
    (target / "edges").mkdir(parents=True)
    concepts, names = nodes.merge(_scan(sources, "nodes"))
    senses = links.senses_of_words(concepts, names)
    concepts = nodes.with_terms(concepts, senses)
    concepts.write_parquet(target / "nodes.parquet", compression_level=1)
    kinds = dict(concepts["kind"].value_counts().sort("kind").rows())

    ids = concepts["id"]
    linked = pl.concat([links.has_sense(senses), links.events_to_terms(concepts)])
    del concepts, names, senses
    counts = {}
    for relation, table in edges.merge(ids, _scan(sources, "statements"), linked):
        table.write_parquet(edges_file(target, relation), compression_level=1)
        counts[relation] = table.height
    return kinds, dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))


def _scan(sources: Mapping[str, Path], table: str) -> pl.LazyFrame:
    """All sources' rows in order, with the name of the source that loaded each in `loader`."""
    return pl.concat(
        pl.scan_parquet(sorted((path / table).iterdir()), glob=False).with_columns(
            loader=pl.lit(name)
        )
        for name, path in sources.items()
    )
