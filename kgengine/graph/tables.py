"""From the sources' tables to the graph's: one row for each node, and one for each fact."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from kgengine import relations
from kgengine.graph import edges, identity, links, mappings, nodes, offence, similarity
from kgengine.graph.described import Described, scan
from kgengine.graph.folder import Contents, Filters, edges_file
from kgengine.graph.tally import Tally


def describe(sources: Mapping[str, Path]) -> Described:
    concepts, names = nodes.merge(scan(sources, "nodes"))
    senses = links.senses_of_words(concepts, names)
    return Described(
        nodes.with_terms(concepts, senses.remove("has_links")),
        senses,
        scan(sources, "identifiers").collect(),
        scan(sources, "statements"),
    )


def write_tables(
    sources: Mapping[str, Path], filters: Filters, target: Path, similarity_store: Path | None
) -> Contents:
    """`similarity_store` is where embeddings' results are kept, or None to link without them."""
    (target / "edges").mkdir(parents=True)
    graph = describe(sources)
    graph.nodes.select(nodes.COLUMNS).write_parquet(target / "nodes.parquet", compression_level=1)
    derived = [
        links.has_sense(graph.senses.remove("has_links")),
        links.events_to_terms(graph.nodes),
        mappings.by_identifier(graph),
        mappings.by_sense_name(graph),
    ]
    kept_in = None
    if similarity_store:
        by_description, kept_in = similarity.by_description(graph, similarity_store)
        derived.append(by_description)

    tally, marks = Tally(graph.nodes), offence.mark(graph)
    ids, senses, statements = graph.nodes["id"], graph.senses.select("id", "term"), graph.statements
    del graph
    merged = edges.merge(ids, statements, pl.concat(derived), filters.without_sources)
    for relation, numbered in merged:
        table = edges.finished(relations.relation(relation), numbered, ids, marks)
        kept = _filtered(relation, table, filters)
        tally.filtered += table.height - kept.height
        if relation == relations.SAME_AS:
            refused = identity.refused_links(kept, senses)
            kept = kept.join(refused, on=["head", "tail"], how="anti", maintain_order="left")
            tally.refused_links = refused.height
        if kept.height:
            kept.select(edges.COLUMNS).write_parquet(
                edges_file(target, relation), compression_level=1
            )
            tally.add(relation, kept)
    return tally.contents(kept_in)


def _filtered(relation: str, table: pl.DataFrame, filters: Filters) -> pl.DataFrame:
    if relation in filters.without_relations:
        return table.clear()
    # A link's weight ranks senses, and says nothing of how true a fact is.
    if filters.min_weight and relation not in relations.LINKS:
        table = table.filter(pl.col("weight") >= filters.min_weight)
    if filters.excluded:
        table = table.remove(
            pl.any_horizontal(pl.col("id", "head", "tail").is_in(filters.excluded))
        )
    return table
