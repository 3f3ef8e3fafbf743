"""Candidate links between senses, from shared identifiers and from ConceptNet's sense names."""

import logging

import polars as pl

from kgengine.graph.described import INVENTORY, Described
from kgengine.graph.links import CONCEPTNET_TERM, as_links
from kgengine.relations import HAS_SENSE, SAME_AS

log = logging.getLogger(__name__)

_OFFSETS = ("pwn30", "pwn31")
_SHARE_IN_INDEX = 0.9
# ConceptNet gives no category to the senses in these files.
_GENERAL_FILES = ("all", "pert", "tops", "ppl")
_METHODS = {
    "wordnet": "interlingual index",
    "conceptnet": "conceptnet external link",
    "wikidata": "wikidata identifier",
}


def by_identifier(graph: Described) -> pl.DataFrame:
    """Link nodes to the synsets, of each edition, that have the same offset or ILI id."""
    known = keyed(graph)
    synsets = known.filter(loader="wordnet").select("key", tail="id", edition=INVENTORY)
    pairs = known.join(synsets, on="key").filter(pl.col("edition") != INVENTORY)
    # ConceptNet's offsets are from an early WordNet RDF, so the word must agree as well.
    words = graph.synsets.select(tail="id", term="term")
    is_checked = (pl.col("loader") == "conceptnet") & (pl.col("lang") == "en")
    agreeing = (
        pairs.filter(is_checked)
        .with_columns(term=CONCEPTNET_TERM)
        .join(words, on=["tail", "term"], how="semi")
    )
    items = (
        known.filter(scheme="wikidata")
        .with_columns(tail="value", edition=pl.lit("Q"))
        .join(graph.nodes, left_on="tail", right_on="id", how="semi")
    )
    columns = ("id", "tail", "edition", "kind", "loader")
    found = pl.concat(each.select(columns) for each in (pairs.remove(is_checked), agreeing, items))
    found = found.unique().with_columns(
        head="id", source="loader", method=pl.col("loader").replace(_METHODS), weight=1.0
    )
    # A word is not identical with any one meaning.
    is_term = pl.col("kind") == "term"
    unique = found.remove(is_term).filter(pl.len().over("id", "edition") == 1)
    of_terms = found.filter(is_term).with_columns(method=None)
    return pl.concat([as_links(unique, SAME_AS), as_links(of_terms, HAS_SENSE)])


def keyed(graph: Described) -> pl.DataFrame:
    """Nodes' identifiers with a `key`: the ILI id where that can be told, else scheme and value."""
    known = graph.identifiers.join(graph.nodes.select("id", "kind", "label", "lang"), on="id")
    index = graph.identifiers.filter(loader="ili")
    # Satellite adjectives are -s in some sources and -a in others.
    offset = pl.col("value").str.replace("-s$", "-a")
    index = index.select("scheme", offset, ili="id").unique()
    offsets = known.filter(pl.col("scheme").is_in(_OFFSETS)).with_columns(offset)
    is_synset = pl.col("loader") == "wordnet"
    parts = offsets.filter(is_synset).with_columns(pos=pl.col("value").str.tail(1))
    published = [_as_published(part, index) for part in parts.partition_by("scheme", "pos")]
    offsets = pl.concat([offsets.remove(is_synset), *(part.drop("pos") for part in published)])
    indexed = offsets.join(index, on=["scheme", "value"], how="left").with_columns(
        key=pl.coalesce("ili", pl.col("scheme") + pl.col("value"))
    )
    direct = known.filter(pl.col("scheme").is_in(["ili", "wikidata"])).with_columns(key="value")
    schemes = set(known["scheme"].unique())
    if index.is_empty() and "pwn30" in schemes and schemes & {"pwn31", "ili"}:
        log.warning("Linking WordNet 3.0 by identifiers needs the index: kgengine build ili")
    return pl.concat([indexed.drop("ili"), direct])


def _as_published(synsets: pl.DataFrame, index: pl.DataFrame) -> pl.DataFrame:
    """One edition's synsets of one part of speech, with Princeton's offsets."""
    scheme, pos = synsets["scheme"][0], synsets["pos"][0]
    theirs = (
        index.filter(pl.col("value").str.ends_with(pos), scheme=scheme)["value"].unique().sort()
    )
    synsets = synsets.unique("id").sort("value")
    # Debian's patches shift offsets, but keep every synset and their order.
    if len(theirs) == len(synsets):
        return synsets.with_columns(value=theirs)
    # In any other altered copy, an offset that is in the index is there by chance.
    listed = synsets["value"].is_in(theirs.implode()).sum()
    is_unaltered = theirs.is_empty() or listed > _SHARE_IN_INDEX * len(synsets)
    return synsets if is_unaltered else synsets.clear()


def by_sense_name(graph: Described) -> pl.DataFrame:
    """Link /c/en/test/n/wn/act to the one synset of 'test' in noun.act, if there is only one.

    ConceptNet names a sense after the synset's topic if it has one, and else after its file.
    """
    synsets = graph.synsets
    topics = (
        graph.statements.filter(loader="wordnet", predicate="domain_topic")
        .select(id="head", topic="tail")
        .collect()
        .join(
            synsets.select(topic="id", category=pl.col("term").str.extract("([^/]+)$")), on="topic"
        )
    )
    file = pl.col("lexfile").replace(dict.fromkeys(_GENERAL_FILES, "") | {"relation": "linkdef"})
    # Topics differ between editions, so a synset with one may still be meant by its file.
    named = pl.concat(
        [
            synsets.join(topics, on="id").with_columns(fit=0),
            synsets.with_columns(
                category=file, fit=pl.col("id").is_in(topics["id"].implode()).cast(pl.Int32)
            ),
        ],
        how="diagonal",
    )
    head = pl.format("{term}/{pos}/wn/{category}").str.strip_suffix("/")
    group = ("head", "edition")
    candidates = (
        named.select("edition", "fit", head=head, tail="id")
        .join(graph.nodes, left_on="head", right_on="id", how="semi")
        .filter(pl.col("fit") == pl.col("fit").min().over(group))
        .unique()
        .filter(pl.len().over(group) == 1)
    )
    return as_links(
        candidates.with_columns(
            source=pl.lit("conceptnet"), method=pl.lit("conceptnet sense name"), weight=0.95
        ),
        SAME_AS,
    )
