"""The JSON dump: an array with one entity a line."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec
import polars as pl

from kgloaders.errors import LoadError
from kgloaders.files import InputFile
from kgloaders.lines import line_blocks
from kgloaders.output import Account, Output
from kgloaders.streams import chunks
from kgloaders.wikidata import commonsense
from kgloaders.wikidata.commonsense import Candidates
from kgloaders.workers import spread

# Undeclared fields are skipped without being built, which is most of each entity.
# Old dumps write an empty object as [], hence the lists in these unions.


class _Text(msgspec.Struct, gc=False):
    value: str


class _English(msgspec.Struct, gc=False):
    en: _Text | None = None


class _EnglishAliases(msgspec.Struct, gc=False):
    en: list[_Text] = []


class _Value(msgspec.Struct, gc=False):
    value: Any


class _Snak(msgspec.Struct, gc=False):
    datavalue: _Value | None = None


class _Claim(msgspec.Struct, gc=False):
    mainsnak: _Snak
    rank: str = "normal"


class _Entity(msgspec.Struct, gc=False):
    id: str
    labels: _English | list[Any] = []
    descriptions: _English | list[Any] = []
    aliases: _EnglishAliases | list[Any] = []
    claims: dict[str, list[msgspec.Raw]] | list[Any] = {}


_ENTITY = msgspec.json.Decoder(_Entity)
_CLAIM = msgspec.json.Decoder(_Claim)
_BLOCKS_A_PIECE = 16
_PREFIXES = {"item": "Q", "property": "P"}

type Row = tuple[str, str, str]


def is_dump(file: InputFile) -> bool:
    head = file.head()
    return head[0] in "[{" and bool(re.search(r'"id": ?"[QP]\d+"', head))


class _Piece(msgspec.Struct):
    """What some whole lines hold."""

    account: Account = msgspec.field(default_factory=Account)
    claims: pl.DataFrame = msgspec.field(default_factory=pl.DataFrame)
    texts: pl.DataFrame = msgspec.field(default_factory=pl.DataFrame)
    lines: int = 0
    entities: int = 0
    brackets: bytes = b""
    fault: str | None = None
    """What is wrong with the last of its lines."""


def read(file: InputFile, candidates: Candidates, output: Output) -> None:
    lines, entities, brackets = 0, 0, b""
    for piece in spread(_sifted, chunks(line_blocks(file), _BLOCKS_A_PIECE)):
        lines, entities = lines + piece.lines, entities + piece.entities
        brackets += piece.brackets
        if piece.fault:
            raise LoadError(
                f"{file}, line {lines}: not a whole entity ({piece.fault}). "
                "A dump has one entity a line; cut it only at the end of a line."
            )
        output.include(piece.account)
        candidates.add(piece.claims, piece.texts)
    if b"[" in brackets and b"]" not in brackets:
        output.notice(
            f"{file} has no closing bracket: loaded as the head of a dump, {entities:,} entities."
        )


def _sifted(blocks: list[bytes]) -> _Piece:
    """With the claims and texts of each entity whose own label does not rule it out."""
    piece, claims, texts = _Piece(), list[Row](), list[Row]()
    for line in (line for block in blocks for line in block.removesuffix(b"\n").split(b"\n")):
        piece.lines += 1
        record = line.strip(b", \r")
        if record in (b"", b"[", b"]"):
            piece.brackets += record
            continue
        try:
            entity = _ENTITY.decode(record)
            own = _texts(entity)
            is_name = any(field == "label" and not text.islower() for _, field, text in own)
            claims += _claims(entity, is_name, piece.account)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            piece.fault = str(error)
            return piece
        piece.entities += 1
        if not is_name:
            texts += own
    piece.claims = pl.DataFrame(claims, schema=commonsense.CLAIMS, orient="row")
    piece.texts = pl.DataFrame(texts, schema=commonsense.TEXTS, orient="row")
    return piece


def _texts(entity: _Entity) -> list[Row]:
    texts = [
        (entity.id, field, by_language.en.value)
        for field, by_language in (("label", entity.labels), ("gloss", entity.descriptions))
        if isinstance(by_language, _English) and by_language.en
    ]
    if isinstance(entity.aliases, _EnglishAliases):
        texts += [(entity.id, "alias", alias.value) for alias in entity.aliases.en]
    return texts


def _claims(entity: _Entity, is_name: bool, account: Account) -> Iterator[Row]:
    for prop, encoded in entity.claims.items() if isinstance(entity.claims, dict) else ():
        account.read += len(encoded)
        if prop not in commonsense.PROPERTIES:
            account.drop(commonsense.OTHER_PROPERTY, len(encoded))
        elif is_name:
            account.drop(commonsense.NOT_COMMON, len(encoded))
        else:
            claims = [_CLAIM.decode(claim) for claim in encoded]
            # As in the truthy dump, only the best rank counts.
            best = "preferred" if any(claim.rank == "preferred" for claim in claims) else "normal"
            for claim in claims:
                if claim.rank != best:
                    account.drop("deprecated or outranked")
                elif target := _target(prop, claim.mainsnak):
                    yield entity.id, prop, target
                else:
                    account.drop(commonsense.NO_ENTITY)


def _target(prop: str, snak: _Snak) -> str | None:
    value = snak.datavalue and snak.datavalue.value
    if prop in commonsense.IDENTIFIER_SCHEMES:
        return value if isinstance(value, str) else None
    if not isinstance(value, dict) or value.get("entity-type") not in _PREFIXES:
        return None
    return value.get("id") or f"{_PREFIXES[value['entity-type']]}{value.get('numeric-id')}"
