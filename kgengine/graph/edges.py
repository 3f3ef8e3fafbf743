"""Merging statements into edges: one for each fact, however many sources state it."""

from collections.abc import Iterator

import polars as pl

from kgengine import relations
from kgengine.relations import Relation
from kgloaders.catalog import SOURCES

COLUMNS = (
    *("head", "tail", "id", "weight", "sources", "predicates"),
    *("dimension", "sentence", "method", "score"),
)
_FACT = ("head", "tail")
_TRUST = {name: source.trust for name, source in SOURCES.items()}


def merge(
    ids: pl.Series, statements: pl.LazyFrame, links: pl.DataFrame
) -> Iterator[tuple[str, pl.DataFrame]]:
    """Each relation with its edges. `ids` are the nodes' ids, sorted."""
    spellings = statements.select(pl.col("relation").unique()).collect(engine="streaming")
    names = relations.resolve_names(spellings["relation"])
    trust = pl.col("source").replace_strict(_TRUST, default=_TRUST["cskg"], return_dtype=pl.Float64)
    stated = (
        statements.with_columns(pl.col("source").str.split("|"))
        .explode("source")
        .select(
            *_FACT,
            pl.col("relation").replace_strict(names, return_dtype=pl.String),
            *("source", "predicate", "sentence"),
            weight=1 - (1 - trust) ** pl.col("weight"),
        )
    )
    numbers = ids.to_frame("id").with_row_index("number").lazy()
    rows = pl.concat([stated, links.lazy()], how="diagonal")
    for end in _FACT:
        rows = rows.join(numbers, left_on=end, right_on="id", build_side="force_right")
        rows = rows.with_columns(pl.col("number").alias(end)).drop("number")
    rows = rows.with_columns(
        pl.col("relation", "source", "predicate", "method").cast(pl.Categorical)
    )
    parts = rows.collect(engine="streaming").partition_by("relation", as_dict=True)
    while parts:
        (name,), part = parts.popitem()
        yield name, _edges(relations.relation(name), part, ids)


def _edges(relation: Relation, rows: pl.DataFrame, ids: pl.Series) -> pl.DataFrame:
    if relation.symmetric:
        rows = rows.with_columns(head=pl.max_horizontal(_FACT), tail=pl.min_horizontal(_FACT))
    rows = rows.with_columns(
        pl.col("source", "predicate", "method").cast(pl.String),
        fact=pl.col("head").cast(pl.UInt64) * len(ids) + pl.col("tail"),
    )
    # Most facts are stated once, and need no grouping.
    repeated = rows["fact"].is_duplicated()
    single = rows.filter(~repeated).select(
        *("fact", *_FACT, "weight", "sentence", "method"),
        sources=pl.concat_list("source"),
        predicates=pl.concat_list("predicate").list.drop_nulls(),
    )
    merged = pl.concat([single, _combined(rows.filter(repeated), relation)]).sort("fact")
    edges = merged.with_columns(
        pl.col("weight").round(4).clip(lower_bound=0.0001),
        head=ids.gather(merged["head"]),
        tail=ids.gather(merged["tail"]),
    )
    is_same_as = pl.lit(relation.name == relations.SAME_AS)
    return edges.with_columns(
        id=pl.concat_str("head", pl.lit(relation.name), "tail", separator=" "),
        dimension=pl.lit(relation.dimension),
        method=pl.when(is_same_as).then(pl.col("method").fill_null("stated")),
        score=pl.when(is_same_as).then("weight"),
    ).select(COLUMNS)


def _combined(rows: pl.DataFrame, relation: Relation) -> pl.DataFrame:
    """Each source counts once, by its strongest statement, and sources count as independent."""
    rows = rows.sort(pl.col("weight").neg(), "source", "predicate", "sentence", nulls_last=True)
    counted = pl.col("weight").filter(pl.col("source").is_first_distinct())
    is_link = relation.name in relations.LINKS
    return rows.group_by("fact").agg(
        pl.col(_FACT).first(),
        weight=pl.col("weight").first() if is_link else 1 - (1 - counted).log().sum().exp(),
        sentence=pl.col("sentence").drop_nulls().first(),
        method=pl.col("method").drop_nulls().first(),
        sources=pl.col("source").unique().sort(),
        predicates=pl.col("predicate").drop_nulls().unique(maintain_order=True),
    )
