"""Merging the sources' descriptions of nodes. No merge changes an id."""

import polars as pl

COLUMNS = ("id", "label", "aliases", "kind", "lang", "pos", "gloss", "source")
_NO_ALIASES = pl.lit([], pl.List(pl.String))


def merge(described: pl.LazyFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The nodes, and the table `id, name, rank, is_label, source, has_links` of senses' names.

    The first description of a node gives its label. Other labels become aliases.
    """
    described = described.with_columns(
        pl.col("has_links").fill_null(False), source=pl.coalesce("source", "loader")
    )
    first = (
        described.select("id", "label", "kind", "lang", "pos", "source", "has_links")
        .unique("id", keep="first", maintain_order=True)
        .collect(engine="streaming")
    )
    labels = described.select(
        "id", "source", "has_links", name="label", rank=pl.col("ranks").list.first(), is_label=True
    )
    aliases = (
        described.filter(pl.col("aliases").list.len() > 0)
        .with_columns(pl.col("ranks").list.slice(1))
        .with_columns(position=pl.int_ranges(pl.col("aliases").list.len()))
        .explode("aliases", "position")
        .select(
            "id",
            "source",
            "has_links",
            name="aliases",
            rank=pl.col("ranks").list.get("position", null_on_oob=True),
            is_label=False,
        )
    )
    names = (
        pl.concat([labels, aliases])
        .join(first.lazy().select("id", "label", "kind"), on="id", maintain_order="left")
        .filter((pl.col("kind") == "sense") | (pl.col("name") != pl.col("label")))
        .filter(pl.col("name") != "")
        .unique(["id", "name", "source"], keep="first", maintain_order=True)
        .collect(engine="streaming")
    )
    other_names = (
        names.filter(pl.col("name") != pl.col("label"))
        .unique(["id", "name"], keep="first", maintain_order=True)
        .group_by("id")
        .agg(aliases="name")
    )
    glosses = described.select("id", "gloss").drop_nulls().unique("id", keep="first").collect()
    nodes = (
        first.join(other_names, on="id", how="left")
        .join(glosses, on="id", how="left")
        .with_columns(pl.col("aliases").fill_null(_NO_ALIASES))
    )
    return nodes, names.filter(kind="sense").drop("label", "kind")


def with_terms(nodes: pl.DataFrame, senses: pl.DataFrame) -> pl.DataFrame:
    """Add the term for each name of a sense that lacks one, and sort by id."""
    missing = (
        senses.select("lang", "source", id="term", label="name")
        .join(nodes, on="id", how="anti", maintain_order="left")
        .unique("id", keep="first")
        .with_columns(kind=pl.lit("term"), aliases=_NO_ALIASES, has_links=False)
    )
    return pl.concat([nodes, missing], how="diagonal").sort("id")
