"""The rules that turn text into labels and ids, and ids back into nodes."""

import polars as pl

PERSON = r"\bperson[xyz]\b"
BLANK = "___"


def label(text: pl.Expr) -> pl.Expr:
    """Plain text in lower case with single spaces."""
    return (
        text.str.normalize("NFKC")
        .str.to_lowercase()
        .str.replace_all("[’‘]", "'")
        .str.replace_all(r"[\s_\p{Cc}\x{200b}\x{feff}]+", " ")
        .str.strip_chars(" ")
    )


def phrase_label(text: pl.Expr) -> pl.Expr:
    """A label that keeps ATOMIC's blank."""
    spaced = label(text.str.replace_all("_{2,}", " \ue000 "))
    return spaced.str.replace_all("\ue000", BLANK, literal=True).str.replace_all(r"_ 's\b", "_'s")


def slug(label: pl.Expr) -> pl.Expr:
    """A label as ConceptNet spells it in an id. Signs that carry meaning (c++, -5) stay."""
    return (
        label.str.replace_all(r"""\b-+\b|\.+(?: |$)|[/,;:!?"“”()\[\]{}|\\]| -+ """, " ")
        .str.strip_chars(" ")
        .str.replace_all(" +", "_")
    )


def term_id(label: pl.Expr, lang: pl.Expr | str = "en") -> pl.Expr:
    """The id of a label's term, or null where the label is only punctuation."""
    text = slug(label)
    language = pl.lit(lang) if isinstance(lang, str) else lang
    return pl.when(text != "").then(pl.concat_str(pl.lit("/c/"), language, pl.lit("/"), text))


def event_id(label: pl.Expr) -> pl.Expr:
    text = slug(label)
    return pl.when(text != "").then(pl.lit("at:") + text)


def as_terms(labelled: pl.DataFrame, lang: str) -> pl.DataFrame:
    """Make term nodes of rows that have a `label`."""
    return labelled.with_columns(
        id=term_id(pl.col("label"), lang), kind=pl.lit("term"), lang=pl.lit(lang)
    ).drop_nulls("id")


def nodes_of_ids(ids: pl.Series) -> pl.DataFrame:
    """Nodes with all that their ids alone say. An id of no known scheme is a sense."""
    node = pl.col("id")
    nodes = ids.unique().to_frame("id")
    is_concept = node.str.starts_with("/c/")

    # /c/<language>/<text>[/<part of speech>[/<more of the sense>]]
    parts = node.str.slice(3).str.split_exact("/", 2).struct.rename_fields(["lang", "label", "pos"])
    concepts = nodes.filter(is_concept).select(node, parts.struct.unnest())
    concepts = concepts.with_columns(
        pl.col("label").str.replace_all("_", " ", literal=True),
        pl.col("pos").replace("s", "a"),
        kind=pl.when(pl.col("pos").is_null()).then(pl.lit("term")).otherwise(pl.lit("sense")),
    )

    synset = r"^wn\d*:(.+)\.([nvasr])\.\d+$"
    is_event = node.str.starts_with("at:")
    others = nodes.filter(~is_concept).select(
        node,
        lang=pl.lit("en"),
        label=label(pl.coalesce(node.str.extract(synset), node.str.replace(r"^(\w+:)+", ""))),
        pos=node.str.extract(synset, 2).replace("s", "a"),
        kind=pl.when(is_event).then(pl.lit("event")).otherwise(pl.lit("sense")),
    )
    return pl.concat([concepts, others])


def plain_sentence(text: pl.Expr) -> pl.Expr:
    """ConceptNet's surface text without its marks: '*[[a dog]] can [[bark]]'."""
    return text.str.replace_many(["[[", "]]"], [""]).str.strip_prefix("*")
