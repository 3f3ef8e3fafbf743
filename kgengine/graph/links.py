"""The links that labels give: a word to its senses, and an event to the term for it.

Visual Genome's synsets need none: they have WordNet 3.0's ids, so they are WordNet's nodes.
"""

import polars as pl

from kgengine.relations import HAS_SENSE, SAME_AS
from kgloaders import words

_LINK = pl.Schema(
    {
        **dict.fromkeys(("head", "relation", "tail", "source", "method"), pl.String()),
        "weight": pl.Float64(),
    }
)
# A ConceptNet node has its term in its id, spelled as ConceptNet spells it.
CONCEPTNET_TERM = pl.col("id").str.extract("^(/c/[^/]+/[^/]+)")
_OTHER_PERSON = rf"\bperson[yz]\b|{words.BLANK}"
_IRREGULAR = {"is": "be", "has": "have", "does": "do", "goes": "go"}


def as_links(rows: pl.DataFrame | None, relation: str) -> pl.DataFrame:
    if rows is None:
        return _LINK.to_frame()
    return rows.with_columns(relation=pl.lit(relation)).select(_LINK.names()).cast(_LINK)


def senses_of_words(nodes: pl.DataFrame, names: pl.DataFrame) -> pl.DataFrame:
    """The names of senses, each with the id of its `term`."""
    own_term = pl.when("is_label").then(CONCEPTNET_TERM)
    return (
        names.join(nodes.select("id", "lang"), on="id", maintain_order="left")
        .with_columns(term=pl.coalesce(own_term, words.term_id(pl.col("name"), pl.col("lang"))))
        .drop_nulls("term")
    )


def has_sense(senses: pl.DataFrame) -> pl.DataFrame:
    """WordNet orders a word's senses by use, so its nth sense weighs 1/n."""
    unranked = pl.when("is_label").then(0.5).otherwise(0.25)
    rows = senses.select(
        "source",
        head="term",
        tail="id",
        method=None,
        weight=(1 / pl.col("rank")).fill_null(unranked),
    )
    # A source that only mentions a synset must not outweigh WordNet's rank for it.
    best = (
        rows.filter(senses["rank"].is_not_null())
        .group_by("head", "tail")
        .agg(ranked=pl.col("weight").max())
    )
    rows = rows.join(best, on=["head", "tail"], how="left")
    return as_links(rows.with_columns(weight=pl.coalesce("ranked", "weight")), HAS_SENSE)


def events_to_terms(nodes: pl.DataFrame) -> pl.DataFrame:
    """Link 'personx bakes a cake' and 'to bake a cake' to the term 'bake cake'.

    An event with a second person or a blank says more than any term, so it gets no link.
    """
    label = pl.col("label")
    events = nodes.filter(
        pl.col("kind") == "event", ~pl.col("has_links"), ~label.str.contains(_OTHER_PERSON)
    ).select(
        "source",
        "label",
        head="id",
        acts=label.str.starts_with("personx "),
        phrase=label.str.replace(r"^(personx|to) ", ""),
    )
    phrase = pl.col("phrase")
    bare = phrase.str.replace_all(r"\b(an?|the|personx's|his|her|their) ", "")
    terms = nodes.filter(kind="term").select(tail="id")
    # An event takes the first of these that names a term.
    candidates = [
        ("same label", 1.0, pl.when(phrase == label).then(label)),
        *(
            ("event phrase", 0.9, form)
            for text in (phrase, bare)
            for form in (pl.when(~pl.col("acts")).then(text), *_base_forms(text))
        ),
    ]
    found = []
    for method, score, form in candidates:
        matched = (
            events.select("head", "source", text=form)
            .drop_nulls()
            .with_columns(tail=words.term_id(pl.col("text")))
            .join(terms, on="tail", how="semi")
        )
        found.append(as_links(matched.with_columns(method=pl.lit(method), weight=score), SAME_AS))
        events = events.join(matched, on="head", how="anti")
    return pl.concat(found)


def _base_forms(phrase: pl.Expr) -> list[pl.Expr]:
    """What the phrase may be with its verb uninflected: bakes, tries, washes, has."""
    irregular = phrase.str.extract(rf"^({'|'.join(_IRREGULAR)})\b").replace(_IRREGULAR)
    endings = {
        r"^(\w+[^s\W])s\b": "${1}",
        r"^(\w+)ies\b": "${1}y",
        r"^(\w+(?:[sxz]|[cs]h))es\b": "${1}",
    }
    acts = pl.col("acts")
    return [
        pl.when(acts).then(irregular + phrase.str.replace(r"^\w+", "")),
        *(
            pl.when(acts, irregular.is_null(), phrase.str.contains(ending)).then(
                phrase.str.replace(ending, base)
            )
            for ending, base in endings.items()
        ),
    ]
