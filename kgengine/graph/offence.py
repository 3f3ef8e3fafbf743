"""Marking slurs, and demeaning claims about groups of people.

No offensive word is typed here. They come from glin-profanity's list, from the usage labels of
WordNet and Wiktionary, and from VADER's sentiment lexicon.
"""

from dataclasses import dataclass

import polars as pl
from glin_profanity.data.dictionary import dictionary
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from kgengine.graph.described import Described
from kgengine.relations import Relation
from kgloaders import words

_USAGE_LABELS = (
    "ethnic slur",
    "disparagement",
    "obscenity",
    "derogatory",
    "offensive",
    "pejorative",
)
_USAGE_IN_GLOSS = (
    r"(?i)ethnic slur|\b(offensive|derogatory|disparaging|pejorative) (term|name|word|slang)"
)
_NEGATIVE_VALENCE = -1.0
# WordNet 3.0's synsets for groups of people. The names of the kinds below them count too.
_GROUPS_WITH_KINDS = (
    *("inhabitant.n.01", "african.n.01", "black.n.05", "white.n.01", "person_of_color.n.01"),
    *("amerindian.n.01", "jew.n.01", "semite.n.01", "gypsy.n.02", "nation.n.02", "immigrant.n.01"),
    *("religious_person.n.01", "christian.n.01", "muslim.n.01", "nonreligious_person.n.01"),
    *("atheist.n.01", "homosexual.n.01", "lesbian.n.01", "bisexual.n.01", "transsexual.n.02"),
)
_GROUPS = ("woman.n.01", "man.n.01", "girl.n.01", "blond.n.01", "disabled.n.01")
_QUANTIFIER = r"^(all|some|most|many|every|an?|the) "
_PEOPLE = r" (people|persons?|m[ae]n|wom[ae]n|guys?|girls?|boys?)$"
_NO_CLAIM = ("lexical", "link", "distinctness")
_ALWAYS_DEMEANING = ("UsedFor", "NotCapableOf")


@dataclass(frozen=True)
class Marks:
    """For each node, in the order of the nodes."""

    slur: pl.Series
    group: pl.Series
    negative: pl.Series

    def of_edges(self, relation: Relation, head: pl.Series, tail: pl.Series) -> pl.Series:
        marked = self.slur.gather(head) | self.slur.gather(tail)
        # LocatedNear is what photographs show.
        if relation.dimension in _NO_CLAIM or relation.name == "LocatedNear":
            return marked
        demeans = self.negative.gather(tail) | (relation.name in _ALWAYS_DEMEANING)
        marked |= self.group.gather(head) & (demeans & (relation.name != "NotDesires"))
        if relation.symmetric:
            marked |= self.group.gather(tail) & self.negative.gather(head)
        return marked


def mark(graph: Described) -> Marks:
    nodes, synsets = graph.nodes, graph.synsets
    wanted = graph.statements.filter(
        pl.col("relation").is_in(["HasContext", "/r/HasContext"])
        | ((pl.col("relation") == "IsA") & (pl.col("loader") == "wordnet"))
    )
    stated = wanted.select("head", "tail", is_a=pl.col("relation") == "IsA").collect()
    spaced = " " + pl.col("label").str.replace_all(r"[^\w ]", " ") + " "
    lexicon = SentimentIntensityAnalyzer().lexicon
    negative = [
        word for word, valence in lexicon.items() if valence <= _NEGATIVE_VALENCE and word.isalpha()
    ]
    flags = nodes.select(
        slur=_is_slur(graph, synsets, stated.filter(is_a=False), spaced),
        group=_is_group(synsets, stated.filter("is_a")),
        negative=spaced.str.contains_any([f" {word} " for word in negative]),
    )
    return Marks(*flags.fill_null(False).get_columns())


def _is_slur(
    graph: Described, synsets: pl.DataFrame, contexts: pl.DataFrame, spaced: pl.Expr
) -> pl.Expr:
    nodes, node, name = graph.nodes, pl.col("id"), pl.col("name")
    pictured = graph.statements.filter(source="visualgenome").select("head").collect()["head"]
    usages = nodes.filter(pl.col("label").is_in(_USAGE_LABELS))["id"]
    labelled = pl.concat(
        [
            contexts.filter(pl.col("tail").is_in(usages.implode()))["head"],
            nodes.filter(pl.col("gloss").str.contains(_USAGE_IN_GLOSS))["id"],
        ]
    ).implode()
    listed = pl.select(words.label(pl.lit(pl.Series(dictionary.get_words("english"))))).to_series()
    # The list also has everyday words, such as hoe. WordNet tells which senses are meant.
    is_slur = node.is_in(labelled) | (
        name.is_in(listed.implode())
        & pl.col("is_label")
        & (pl.col("lexfile") == "person")
        & (pl.col("rank") == 1)
    )
    judged = synsets.with_columns(is_slur=is_slur.fill_null(False))
    by_word = judged.group_by("name").agg(
        some=pl.col("is_slur").any(), only=pl.col("is_slur").all()
    )
    harmless = by_word.filter(some=False)["name"]
    # WordNet's label is on a whole synset, which can also hold the neutral name of a group.
    only_slurs = by_word.filter("only", ~name.str.ends_with(" person"))["name"]
    unwanted = {*listed.filter(~listed.is_in(harmless.implode())), *only_slurs}
    # Wiktionary's label is on a whole word, such as carrots, which may mostly mean something else.
    ordinary = by_word.filter(only=False)["name"]
    is_ordinary = node.is_in(pictured.implode()) | pl.col("label").is_in(
        pl.concat([ordinary, ordinary + "s"]).implode()
    )
    in_label = spaced.str.contains_any(
        [f" {word}{s} " for word in unwanted for s in ("", "s") if len(word) > 2]
    )
    return (
        pl.when(node.is_in(synsets["id"].implode()))
        .then(node.is_in(judged.filter("is_slur")["id"].implode()))
        .otherwise(in_label | (node.is_in(labelled) & ~is_ordinary))
    )


def _is_group(synsets: pl.DataFrame, is_a: pl.DataFrame) -> pl.Expr:
    named = {f"wn:{name}" for name in (*_GROUPS_WITH_KINDS, *_GROUPS)}
    members = level = {f"wn:{name}" for name in _GROUPS_WITH_KINDS}
    while level := set(is_a.filter(pl.col("tail").is_in(level))["head"]) - members:
        members = members | level
    # A name counts only if this is its usual meaning: a pole is seldom a Pole.
    node, rank = pl.col("id"), pl.col("rank")
    is_usual = (node.is_in(members) & (rank == 1)) | (node.is_in(named) & (rank <= 2))
    names = {
        *synsets.filter(is_usual)["name"],
        *(name.partition(".")[0].replace("_", " ") for name in (*_GROUPS_WITH_KINDS, *_GROUPS)),
    }
    label = pl.col("label").str.replace(_QUANTIFIER, "")
    singular = label.str.replace("men$", "man").str.replace("([sxh])es$", "${1}")
    stem = label.str.replace(_PEOPLE, "")
    colours = {"black", "white"}
    # Dictionaries describe groups without demeaning them, so only words count, not their senses.
    return (pl.col("kind") == "term") & pl.any_horizontal(
        *(form.is_in(names - colours) for form in (label, singular, label.str.strip_suffix("s"))),
        (stem != label) & stem.is_in({*names, *synsets.filter(node.is_in(members))["name"]}),
    )
