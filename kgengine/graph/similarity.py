"""Linking Wikidata items to synsets that share a name with them, by their descriptions."""

import hashlib
import logging
from pathlib import Path

import numpy as np
import polars as pl

from kgengine import embedding
from kgengine.errors import KgengineError
from kgengine.graph.described import Described
from kgengine.graph.links import as_links
from kgengine.graph.schema import WIKIDATA_ID
from kgengine.relations import SAME_AS

log = logging.getLogger(__name__)

METHOD = "description similarity"
# A logistic model of whether a pair is right. benchmarks/wikidata_links.py fits and judges it.
WEIGHTS = {
    "bias": -3.08,
    "cosine": 2.79,
    "behind_other_synset": -8.14,
    "newer_than_other_item": -6.47,
    "only_synset": 0.98,
    "item_log_degree": -0.22,
    "synset_log_degree": 0.12,
    "log_rank": -2.07,
    "log_shared_names": 1.08,
    "by_label": 2.66,
    "first_lemma": 0.67,
    "shared_kind": 0.98,
    "item_has_gloss": -0.11,
}
THRESHOLD = 0.25


def by_description(graph: Described, store: Path) -> tuple[pl.DataFrame, str | None]:
    """The links, and the name of the folder in `store` that keeps their costly part."""
    pairs = candidates(graph)
    if pairs.is_empty():
        return as_links(None, SAME_AS), None
    texts = pairs.select("item_text", "synset_text")
    digest = hashlib.sha256((embedding.MODEL + texts.write_csv()).encode()).hexdigest()
    file = store / f"similarity-{digest[:8]}" / "cosines.parquet"
    if not file.exists():
        try:
            cosines = _cosines(texts)
        except KgengineError as error:
            log.warning("Wikidata is not linked by descriptions. %s", error)
            return as_links(None, SAME_AS), None
        file.parent.mkdir()
        cosines.to_frame().write_parquet(file)
    chosen = best(features(pairs.hstack(pl.read_parquet(file, glob=False))), WEIGHTS, THRESHOLD)
    links = chosen.with_columns(source=pl.lit("wikidata"), method=pl.lit(METHOD))
    return as_links(links, SAME_AS), file.parent.name


def candidates(graph: Described) -> pl.DataFrame:
    """Each item (`head`) with each noun synset (`tail`) that shares a name with it."""
    names = graph.senses.filter(pl.col("id").str.contains(WIKIDATA_ID), source="wikidata")
    synsets = graph.synsets.filter(pos="n")
    pairs = (
        names.join(synsets, on="term")
        .group_by(head="id", tail="id_right")
        .agg(
            pl.col("edition").first(),
            by_label=pl.col("is_label").any(),
            first_lemma=(pl.col("is_label") & pl.col("is_label_right")).any(),
            rank=pl.col("rank_right").sort_by(~pl.col("is_label"), "rank_right").first(),
            shared_names=pl.col("term").n_unique(),
        )
    )
    stated = graph.statements.filter(pl.col("loader").is_in(["wikidata", "wordnet"]))
    facts = stated.select("head", "relation", "tail").collect()
    degrees = pl.concat([facts["head"], facts["tail"]]).rename("id").value_counts(name="degree")
    # Both have the shared name, so putting it in their texts would only blur the difference.
    ends = graph.nodes.join(degrees, on="id", how="left").select(
        "id",
        text=pl.coalesce("gloss", "label"),
        has_gloss=pl.col("gloss").is_not_null(),
        log_degree=pl.col("degree").fill_null(1).log(),
    )
    kinds = (
        facts.filter(pl.col("relation").is_in(["IsA", "/r/IsA"]))
        .join(graph.senses, left_on="tail", right_on="id")
        .select("term", id="head")
    )
    shared_kind = (
        pairs.join(kinds, left_on="head", right_on="id")
        .join(kinds, left_on=["tail", "term"], right_on=["id", "term"], how="semi")
        .select("head", "tail", shared_kind=True)
        .unique()
    )
    return (
        pairs.join(ends.select(pl.all().name.prefix("item_")), left_on="head", right_on="item_id")
        .join(ends.select(pl.all().name.prefix("synset_")), left_on="tail", right_on="synset_id")
        .join(shared_kind, on=["head", "tail"], how="left")
        .with_columns(pl.col("shared_kind").fill_null(False))
        .sort("head", "tail")
    )


def _cosines(texts: pl.DataFrame) -> pl.Series:
    distinct = pl.concat(texts.get_columns()).unique().sort()
    log.info("Comparing %s descriptions, once for these sources", f"{len(distinct):,}")
    vectors = embedding.embed(distinct.to_list())
    items, synsets = (vectors[distinct.search_sorted(column)] for column in texts)
    return pl.Series("cosine", np.einsum("ij,ij->i", items, synsets))


def features(pairs: pl.DataFrame) -> pl.DataFrame:
    cosine = pl.col("cosine")
    # Of several items with one name, the basic concept tends to be the oldest.
    number = pl.col("head").str.slice(1).cast(pl.Float64).log() / 10
    return pairs.with_columns(
        bias=1,
        behind_other_synset=cosine.max().over("head", "edition") - cosine,
        newer_than_other_item=number - number.min().over("tail"),
        only_synset=pl.len().over("head", "edition") == 1,
        log_rank=pl.col("rank").log(),
        log_shared_names=pl.col("shared_names").log(),
    )


def best(pairs: pl.DataFrame, weights: dict[str, float], threshold: float) -> pl.DataFrame:
    """The pairs whose item and synset are each other's likeliest. `weight` is the chance."""
    logit = pl.sum_horizontal(pl.col(name) * weight for name, weight in weights.items())
    return (
        pairs.with_columns(weight=1 / (1 + (-logit).exp()))
        .sort(-pl.col("weight"), "head", "tail")
        .filter(pl.struct("head", "edition").is_first_distinct(), pl.col("weight") >= threshold)
        .filter(pl.col("tail").is_first_distinct())
    )
