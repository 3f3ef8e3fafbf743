"""Merging statements into edges: one for each fact, however many sources state it."""

from collections.abc import Iterator, Sequence

import polars as pl

from kgengine import relations
from kgengine.graph.offence import Marks
from kgengine.graph.schema import EDGE_PROPERTIES
from kgengine.relations import Relation
from kgloaders.catalog import SOURCES
from kgloaders.output import PREDICATE_SEPARATOR

COLUMNS = ("head", "tail", *EDGE_PROPERTIES)
_FACT = ("head", "tail")
_TRUST = {name: source.trust for name, source in SOURCES.items()}


def merge(
    ids: pl.Series,
    statements: pl.LazyFrame,
    links: pl.DataFrame,
    without_sources: Sequence[str] = (),
) -> Iterator[tuple[str, pl.DataFrame]]:
    """Each relation with its edges, whose ends are positions in the sorted `ids`."""
    spellings = statements.select(pl.col("relation").unique()).collect(engine="streaming")
    names = relations.resolve_names(spellings["relation"])
    trust = pl.col("source").replace_strict(_TRUST, default=_TRUST["cskg"], return_dtype=pl.Float64)
    raw = pl.col("weight")
    stated = (
        statements.with_columns(pl.col("source").str.split("|"))
        .explode("source")
        .remove(pl.any_horizontal(pl.col("source", "loader").is_in(without_sources)))
        .select(
            *_FACT,
            pl.col("relation").replace_strict(names, return_dtype=pl.String),
            *("source", "predicate", "sentence", "method", "offensive", "is_copy"),
            weight=pl.when("is_copy").then(raw).otherwise(1 - (1 - trust) ** raw),
            is_derived=False,
        )
    )
    numbers = ids.to_frame("id").with_row_index("number").lazy()
    derived = links.lazy().with_columns(is_copy=False, is_derived=True)
    rows = pl.concat([stated, derived], how="diagonal")
    for end in _FACT:
        rows = rows.join(numbers, left_on=end, right_on="id", build_side="force_right")
        rows = rows.with_columns(pl.col("number").alias(end)).drop("number")
    rows = rows.with_columns(
        pl.col("relation", "source", "predicate", "method").cast(pl.Categorical)
    )
    parts = rows.collect(engine="streaming").partition_by("relation", as_dict=True)
    while parts:
        (name,), part = parts.popitem()
        yield name, _merged(relations.relation(name), part)


def _merged(relation: Relation, rows: pl.DataFrame) -> pl.DataFrame:
    if relation.symmetric:
        rows = rows.with_columns(head=pl.max_horizontal(_FACT), tail=pl.min_horizontal(_FACT))
    rows = rows.with_columns(
        pl.col("source", "predicate", "method").cast(pl.String),
        fact=pl.col("head").cast(pl.UInt64) * (1 << 32) + pl.col("tail"),
    )
    # Most facts are stated once, and need no grouping.
    repeated = rows["fact"].is_duplicated()
    single = rows.filter(~repeated).select(
        *("fact", *_FACT, "weight", "sentence", "method", "offensive"),
        sources=pl.concat_list("source"),
        predicates="predicate",
    )
    predicates = pl.col("predicates").fill_null("").str.extract_all(f"[^{PREDICATE_SEPARATOR}]+")
    several = _combined(rows.filter(repeated), relation)
    merged = pl.concat(
        [
            single.with_columns(predicates),
            several.with_columns(predicates.list.unique(maintain_order=True)),
        ]
    )
    return merged.sort("fact").with_columns(pl.col("weight").round(4).clip(lower_bound=0.0001))


def _combined(rows: pl.DataFrame, relation: Relation) -> pl.DataFrame:
    """Each source counts once, by its strongest statement, and sources count as independent.

    A finished edge that is copied from another graph already sums up its sources, so it stands.
    """
    is_link = relation.name in relations.LINKS
    if is_link:
        # A link that a source states is not credited to whatever else implies it.
        rows = rows.filter(pl.col("is_derived") == pl.col("is_derived").all().over("fact"))
    order = (~pl.col("is_copy"), -pl.col("weight"), "source", "predicate", "sentence", "method")
    strongest = pl.col("weight").first()
    counted = pl.col("weight").filter(pl.col("source").is_first_distinct())
    return (
        rows.sort(order, nulls_last=True)
        .group_by("fact")
        .agg(
            pl.col(_FACT).first(),
            weight=pl.when(pl.col("is_copy").first() | is_link)
            .then(strongest)
            .otherwise(1 - (1 - counted).log().sum().exp()),
            sentence=pl.col("sentence").drop_nulls().first(),
            method=pl.col("method").drop_nulls().first(),
            offensive=pl.col("offensive").first(),
            sources=pl.col("source").unique().sort(),
            predicates=pl.col("predicate").str.join(PREDICATE_SEPARATOR),
        )
    )


def finished(relation: Relation, edges: pl.DataFrame, ids: pl.Series, marks: Marks) -> pl.DataFrame:
    """Edges with all their properties. The ends' numbers move to `head_node`, `tail_node`."""
    head, tail = edges["head"], edges["tail"]
    is_same_as = pl.lit(relation.name == relations.SAME_AS)
    return edges.with_columns(
        pl.col("offensive").fill_null(marks.of_edges(relation, head, tail)),
        head_node=head,
        tail_node=tail,
        head=ids.gather(head),
        tail=ids.gather(tail),
    ).with_columns(
        id=pl.concat_str("head", pl.lit(relation.name), "tail", separator=" "),
        dimension=pl.lit(relation.dimension),
        method=pl.when(is_same_as).then(pl.col("method").fill_null("stated")),
        score=pl.when(is_same_as).then("weight"),
    )
