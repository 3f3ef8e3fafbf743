"""Which edges may be climbed from a thing to its kinds.

Public data says that a bird is an eagle, and uses one word for a factory and a living plant. So a
word is tied to the one sense that its own facts bear out, and WordNet takes over from there.
"""

import numpy as np
import polars as pl

from kgengine import english
from kgengine.graph.network import Network
from kgengine.graph.schema import WORDNET_ID
from kgengine.relations import HAS_SENSE, INSTANCE_OF, KINDS

_DEEPEST_VOTE = 6
# WordNet's first sense counts as this many facts, its second as a quarter of that, and so on.
_FIRST_SENSE_VOTES = 1.5
_GLOSS_VOTE = 0.5
_MAIN, _DOMINANT = 0.4, 0.65
_SURE, _STATED_ONCE = 0.85, 0.45
_PARENTS = 2
_NEARLY_THE_BEST = 0.9


def find_rungs(network: Network) -> pl.DataFrame:
    """`concept`, `above`, `step`, `strength`, and `climbs`, which is false for a mere renaming."""
    graph = network.graph
    nodes = graph.nodes.select(
        is_wordnet=pl.col("id").str.contains(WORDNET_ID),
        is_noun=pl.col("pos").eq_missing("n"),
        # ConceptNet files some of a word's facts under the word as a noun: /c/en/dog/n.
        is_word=pl.col("id").str.contains("^/c/[^/]+/[^/]+(/n)?$"),
    )
    kinds, senses = (_edges(network, nodes, *names) for names in (KINDS, [HAS_SENSE]))
    as_noun = senses.filter("is_word")
    wordnet = kinds.filter("is_wordnet", "from_wordnet")
    proper = wordnet.filter(is_instance=True)["concept"].implode()
    nouns = senses.filter("is_wordnet", "is_noun").with_columns(
        is_proper=pl.col("above").is_in(proper)
    )
    votes = [
        _votes_by_kinds(nouns, kinds.filter("is_word", "from_word"), wordnet),
        _votes_by_glosses(nouns, network),
    ]
    main = _main_senses(nouns, pl.concat(votes, how="vertical_relaxed"))

    # What WordNet places, it places alone. So a word with a main sense keeps only the user's kinds.
    placed = pl.concat([main["concept"], wordnet["concept"], wordnet["above"]])
    placed = pl.concat([placed, as_noun.filter(pl.col("concept").is_in(placed.implode()))["above"]])
    unclear = nouns.join(main.filter(pl.col("share") >= _DOMINANT), on="concept", how="anti")
    is_ambiguous = pl.any_horizontal(pl.col("concept", "above").is_in(unclear["concept"].implode()))
    # Nothing is a kind of Africa.
    names = pl.concat(
        [wordnet.filter("is_instance")["concept"], main.filter("is_proper")["concept"]]
    )
    others = kinds.filter(
        ~pl.col("concept").is_in(placed.implode()),
        # A dog is no taxon, although its species is an instance of one.
        ~(pl.col("is_instance") & pl.col("concept").is_in(kinds["above"].implode())),
        ~pl.col("above").is_in(names.implode()),
        pl.col("weight") >= pl.when(is_ambiguous).then(_SURE).otherwise(_STATED_ONCE),
    )
    climbing = pl.concat([wordnet, kinds.filter("is_own"), _strongest(others, kinds)])
    renaming = pl.concat(each.select("concept", "above", "step") for each in (main, as_noun))
    # A word's facts hold of its main sense only if few of them can be about another.
    back = pl.concat(
        each.select(concept="above", above="concept", step=pl.col("step") ^ 1)
        for each in (main.filter(pl.col("share") >= _DOMINANT), as_noun)
    )
    strength = pl.when(pl.col("weight") >= _SURE).then(1.0).otherwise("weight").cast(pl.Float32)
    rungs = [
        climbing.select("concept", "above", "step", strength=strength, climbs=True),
        pl.concat([renaming, back]).with_columns(strength=pl.lit(1, pl.Float32), climbs=False),
    ]
    return pl.concat(rungs).unique("step").sort("concept", "step")


def _edges(network: Network, nodes: pl.DataFrame, *names: str) -> pl.DataFrame:
    graph = network.graph
    edges = np.flatnonzero(graph.of_relation(np.arange(len(graph.head)), *names))
    heads, tails = graph.head[edges], graph.tail[edges]
    columns = {
        "concept": network.concept[heads],
        "above": network.concept[tails],
        "step": 2 * edges + 1,
        "weight": graph.weight[edges],
        "is_own": graph.is_own[edges],
        "is_instance": graph.of_relation(edges, INSTANCE_OF),
        "from_wordnet": nodes["is_wordnet"].gather(heads),
        "from_word": nodes["is_word"].gather(heads),
    }
    return pl.DataFrame(columns).hstack(nodes[tails]).filter(pl.col("concept") != pl.col("above"))


def _votes_by_kinds(
    nouns: pl.DataFrame, stated: pl.DataFrame, wordnet: pl.DataFrame
) -> pl.DataFrame:
    """'A fern is a plant' votes for the senses of both words that WordNet relates in that way."""
    senses = nouns.select(word="concept", sense="above")
    parents = wordnet.select(reached="concept", parent="above")
    frontier = senses.join(stated, left_on="word", right_on="concept", how="semi").with_columns(
        reached="sense"
    )
    levels = []
    for _ in range(_DEEPEST_VOTE):
        frontier = frontier.join(parents, on="reached").select("word", "sense", reached="parent")
        frontier = frontier.unique()
        levels.append(frontier)
    borne_out = (
        pl.concat(levels)
        .unique()
        .join(senses.select(kind="word", reached="sense"), on="reached")
        .join(stated.select("weight", word="concept", kind="above"), on=["word", "kind"])
    )
    return pl.concat(
        [
            borne_out.select("weight", concept="word", above="sense"),
            borne_out.select("weight", concept="kind", above="reached"),
        ]
    )


def _votes_by_glosses(nouns: pl.DataFrame, network: Network) -> pl.DataFrame:
    """'A hammer is found in a tool box' votes for the senses that have "tool" in their gloss."""
    graph = network.graph
    senses = nouns.filter(pl.len().over("concept") > 1)
    words = senses["concept"].unique().to_numpy()
    origins, steps, ends = network.steps(words)
    stated = np.flatnonzero(~graph.is_link[graph.relation[steps >> 1]])

    def keywords(texts: pl.Series) -> pl.Series:
        return texts.str.extract_all("[a-z]{3,}").list.eval(pl.element().str.strip_suffix("s"))

    facts = {
        "concept": words[origins[stated]],
        "keyword": keywords(graph.labels.gather(ends[stated])),
        "weight": graph.weight[steps[stated] >> 1],
    }
    of_facts = pl.DataFrame(facts).explode("keyword").group_by("concept", "keyword").max()
    glosses = graph.nodes["gloss"].gather(graph.tail[senses["step"].to_numpy() >> 1])
    return (
        senses.select("concept", "above", keyword=keywords(glosses))
        .explode("keyword")
        .unique()
        .filter(~pl.col("keyword").is_in(sorted(english.FILLER)))
        .filter(pl.len().over("concept", "keyword") == 1)
        .join(of_facts, on=["concept", "keyword"])
        .select(pl.col("weight") * _GLOSS_VOTE, "concept", "above")
    )


def _main_senses(nouns: pl.DataFrame, votes: pl.DataFrame) -> pl.DataFrame:
    counted = votes.group_by("concept", "above").agg(votes=pl.col("weight").sum())
    # A common word that is also someone's name, as crane is, means the common thing.
    weight = pl.col("weight") * pl.when("is_proper").then(0.1).otherwise(1)
    prior = _FIRST_SENSE_VOTES * (weight / weight.max().over("concept")) ** 2
    return (
        nouns.unique(["concept", "above"], keep="first", maintain_order=True)
        .join(counted, on=["concept", "above"], how="left")
        .with_columns(votes=pl.col("votes").fill_null(0) + prior)
        # Rounded, so that the order of a sum cannot decide.
        .with_columns(share=(pl.col("votes") / pl.col("votes").sum().over("concept")).round(3))
        .sort(-pl.col("share"), "step")
        .filter(pl.col("concept").is_first_distinct(), pl.col("share") >= _MAIN)
    )


def _strongest(kinds: pl.DataFrame, stated: pl.DataFrame) -> pl.DataFrame:
    """A thing's best-supported kinds, if they stand out and are not also stated backwards."""
    backwards = stated.group_by(concept="above", above="concept").agg(
        against=pl.col("weight").max()
    )
    weight = pl.col("weight")
    return (
        kinds.join(backwards, on=["concept", "above"], how="left")
        .filter(weight > pl.col("against").fill_null(0))
        .drop("against")
        .filter(weight >= _NEARLY_THE_BEST * weight.max().over("concept"))
        .filter((pl.len().over("concept") <= _PARENTS) | (weight >= _SURE))
    )
