"""The commonsense cut: chosen properties, between entities with lower-case English labels.

A label may come after the statements that need it, or in another file. So candidates wait on disk,
and memory holds only the ids of common nouns, however many named things the dump has.
"""

import polars as pl

from kgloaders import words
from kgloaders.output import Output, Parts

ENTITY = r"^[QP]\d+$"

_SUBJECT_TO_OBJECT = {
    "IsA": "P279 P31 P1647",
    "PartOf": "P361",
    "MadeOf": "P186",
    "UsedFor": "P366 P1535",
    "Causes": "P1542 P780",
    "HasProperty": "P462 P1552 P1963",
    "Antonym": "P461",
    "Synonym": "P460",
    "DistinctFrom": "P1889",
    "SimilarTo": "P1382",
    "DerivedFrom": "P138 P1074",
    "HasContext": "P1269 P641 P425 P1995 P2094 P136 P2579 P101 P689 P180 P921",
    "RelatedTo": "P1659 P1629",
    # What follows something needs it first; "followed by" is the same fact from the other end.
    "HasPrerequisite": "P155",
}
_OBJECT_TO_SUBJECT = {
    "PartOf": "P527 P2670",
    "CreatedBy": "P1056",
    "UsedFor": "P2283",
    "Causes": "P828",
    "HasContext": "P3095",
    "HasPrerequisite": "P156",
}
_REVERSED = " ".join(_OBJECT_TO_SUBJECT.values()).split()
RELATION_OF = {
    prop: relation
    for table in (_SUBJECT_TO_OBJECT, _OBJECT_TO_SUBJECT)
    for relation, props in table.items()
    for prop in props.split()
}

IDENTIFIER_SCHEMES = {"P8814": "pwn31", "P5063": "ili"}
PROPERTIES = {*RELATION_OF, *IDENTIFIER_SCHEMES}

OTHER_PROPERTY = "property not used"
NO_ENTITY = "value is not an entity"
NOT_COMMON = "an end has no lower-case English label"

CLAIMS = pl.Schema(dict.fromkeys(("subject", "predicate", "object"), pl.String))
TEXTS = pl.Schema(dict.fromkeys(("id", "field", "text"), pl.String))
"""`field` is label, alias or gloss."""


class Candidates:
    """Claims and English texts that a reader has counted, and that wait for the last label."""

    def __init__(self, output: Output) -> None:
        self._output = output
        self._identified: list[pl.Series] = []
        self._claims = Parts(output.scratch / "claims", CLAIMS)
        self._texts = Parts(output.scratch / "texts", TEXTS)

    def add(self, claims: pl.DataFrame, texts: pl.DataFrame) -> None:
        text = pl.col("text")
        is_name = (pl.col("field") == "label") & (
            text.str.contains(r"\p{Lu}") | ~text.str.contains(r"\p{Ll}")
        )
        self._claims.add(claims)
        self._texts.add(texts.remove(is_name))

    def keep_commonsense(self) -> None:
        output = self._output
        labels = self._texts.scan().filter(pl.col("field") == "label")
        common = labels.select("id").collect(engine="streaming")["id"].unique().sort()
        ends = [pl.Series("id", dtype=pl.String)]
        backward = pl.col("predicate").is_in(_REVERSED)
        for path in self._claims.paths:
            claims = pl.read_parquet(path, glob=False)
            is_identifier = pl.col("predicate").is_in(list(IDENTIFIER_SCHEMES))
            self._keep_identifiers(claims.filter(is_identifier), common)
            claims = claims.remove(is_identifier)
            is_common = _among(common, claims["subject"]) & _among(common, claims["object"])
            kept = output.add_statements(
                output.sift(claims, {NOT_COMMON: pl.lit(~is_common)}).select(
                    "predicate",
                    head=pl.when(backward).then("object").otherwise("subject"),
                    tail=pl.when(backward).then("subject").otherwise("object"),
                    relation=pl.col("predicate").replace(RELATION_OF),
                )
            )
            ends += [kept["head"].unique(), kept["tail"].unique()]
        output.add_nodes(self._describe(pl.concat(ends + self._identified).unique().sort()))

    def _keep_identifiers(self, claims: pl.DataFrame, common: pl.Series) -> None:
        claims = self._output.sift(claims, {NOT_COMMON: pl.lit(~_among(common, claims["subject"]))})
        scheme = pl.col("predicate").replace(IDENTIFIER_SCHEMES)
        self._output.add_identifiers(claims.select(id="subject", scheme=scheme, value="object"))
        self._identified.append(claims["subject"])

    def _describe(self, ids: pl.Series) -> pl.DataFrame:
        parts = (pl.read_parquet(path, glob=False) for path in self._texts.paths)
        texts = pl.concat(part.filter(_among(ids, part["id"])) for part in parts)
        field, text = pl.col("field"), pl.col("text")
        return (
            texts.with_columns(pl.when(field == "gloss").then(text).otherwise(words.label(text)))
            .group_by("id")
            .agg(
                label=text.filter(field == "label").first(),
                aliases=text.filter(field == "alias").unique(maintain_order=True),
                gloss=text.filter(field == "gloss").first(),
            )
            .with_columns(kind=pl.lit("sense"), lang=pl.lit("en"))
        )


def _among(sorted_ids: pl.Series, ids: pl.Series) -> pl.Series:
    """Like `is_in`, without hashing millions of ids anew for each of thousands of parts."""
    if sorted_ids.is_empty() or ids.is_empty():
        return pl.repeat(False, len(ids), eager=True)
    places = sorted_ids.search_sorted(ids).clip(upper_bound=len(sorted_ids) - 1)
    return sorted_ids.gather(places) == ids
