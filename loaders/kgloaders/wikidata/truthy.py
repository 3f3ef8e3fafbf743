"""The truthy N-Triples dump, filtered by line: an RDF parser would need days for it."""

import polars as pl
from rdflib.compat import decodeUnicodeEscape

from kgloaders.files import InputFile
from kgloaders.lines import line_frames
from kgloaders.output import Account, Output
from kgloaders.wikidata import commonsense
from kgloaders.wikidata.commonsense import Candidates
from kgloaders.workers import spread

_ENTITY = r"<http://www\.wikidata\.org/entity/([QP]\d+)>"
_DIRECT = "<http://www.wikidata.org/prop/direct/"
_WHOLE_ROW = r'(>|"|@[\w-]+) ?\.$|^#'
_FIELDS = {
    "<http://www.w3.org/2000/01/rdf-schema#label>": "label",
    "<http://www.w3.org/2004/02/skos/core#altLabel>": "alias",
    "<http://schema.org/description>": "gloss",
}
_USED = {f"{_DIRECT}{prop}>": prop for prop in commonsense.PROPERTIES}


def is_dump(file: InputFile) -> bool:
    head = file.head()
    return head.startswith(("<http", "_:", "#")) and "<http://www.wikidata.org/entity/" in head


def read(file: InputFile, candidates: Candidates, output: Output) -> None:
    for claims, texts, account in spread(_sifted, line_frames(file, _WHOLE_ROW)):
        output.include(account)
        candidates.add(claims, texts)


def _sifted(lines: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame, Account]:
    account = Account()
    line, subject, predicate, value = map(pl.col, ("line", "subject", "predicate", "object"))
    parts = line.str.splitn(" ", 3).struct.rename_fields(["subject", "predicate", "object"])
    rules = {
        "malformed row": value.is_null() | ~value.str.ends_with("."),
        "label, description or metadata": ~predicate.str.starts_with(_DIRECT),
        commonsense.OTHER_PROPERTY: ~predicate.is_in(list(_USED)),
    }
    triples = lines.remove(line.str.starts_with("#")).select(parts.struct.unnest())
    account.read += triples.height
    claims = account.sift(triples, rules).select(
        subject.str.extract(f"^{_ENTITY}"),
        predicate.replace(_USED),
        pl.when(predicate.replace(_USED).is_in(list(commonsense.IDENTIFIER_SCHEMES)))
        .then(value.str.extract(r'^"([^"]+)"'))
        .otherwise(value.str.extract(f"^{_ENTITY}")),
    )
    claims = account.sift(claims, {commonsense.NO_ENTITY: subject.is_null() | value.is_null()})
    texts = triples.filter(value.str.ends_with('"@en .'), predicate.is_in(list(_FIELDS))).select(
        id=subject.str.extract(f"^{_ENTITY}"),
        field=predicate.replace(_FIELDS),
        text=value.str.slice(1).str.strip_suffix('"@en .'),
    )
    return claims, _unescaped(texts.drop_nulls()), account


def _unescaped(texts: pl.DataFrame) -> pl.DataFrame:
    escaped = texts["text"].filter(texts["text"].str.contains("\\", literal=True)).unique()
    plain = pl.Series([_unescape(text) for text in escaped], dtype=pl.String)
    return texts.with_columns(pl.col("text").replace(escaped, plain))


def _unescape(text: str) -> str:
    # Older dumps spell a character beyond U+FFFF as two escapes.
    return decodeUnicodeEscape(text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
