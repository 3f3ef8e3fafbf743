"""ATOMIC: the 2019 release (v4, a CSV of JSON lists) and ATOMIC-2020 (a TSV of triples)."""

import json
from collections.abc import Callable, Iterator

import polars as pl

from kgloaders import words
from kgloaders.delimited import csv_rows
from kgloaders.errors import LoadError
from kgloaders.files import InputFile
from kgloaders.lines import tab_frames
from kgloaders.output import Output
from kgloaders.streams import chunks

FORMATS = "ATOMIC (v4 .csv or 2020 .tsv)"

_SOCIAL = ("oEffect", "oReact", "oWant", "xAttr", "xEffect", "xIntent", "xNeed", "xReact", "xWant")
_BETWEEN_EVENTS = (*_SOCIAL, "HinderedBy", "isAfter", "isBefore", "isFilledBy")
_BETWEEN_WORDS = (
    *("AtLocation", "CapableOf", "Causes", "Desires", "HasProperty", "HasSubEvent"),
    *("MadeUpOf", "NotDesires", "ObjectUse", "xReason"),
)
_RELATIONS = (*_BETWEEN_EVENTS, *_BETWEEN_WORDS)
_RENAMED = {"ObjectUse": "UsedFor", "HasSubEvent": "HasSubevent"}
_NO_ANSWER = r"^(none( none)*|non|n ?/? ?a|null|nil|not applicable)$"
_WHOLE_V4 = "v4_atomic_all.csv"
_COLUMNS = ["event", "predicate", "inference"]


def wants(name: str) -> bool:
    return name.endswith((".csv", ".tsv"))


def load(files: list[InputFile], output: Output) -> None:
    readers = [(_reader_for(file), file) for file in _without_copies(files)]
    for read, file in readers:
        for rows in read(file, output):
            _add(rows, output)


def _without_copies(files: list[InputFile]) -> list[InputFile]:
    """v4 comes whole, aggregated and by split. Beside the whole file, the others add nothing."""
    covered = {file.location.parent for file in files if file.name == _WHOLE_V4}
    copies = {f"v4_atomic_{part}.csv" for part in ("all_agg", "trn", "dev", "tst")}
    return [f for f in files if not (f.name in copies and f.location.parent in covered)]


def _reader_for(file: InputFile) -> Callable[[InputFile, Output], Iterator[pl.DataFrame]]:
    first = file.first_line()
    if {"event", *_SOCIAL} <= {name.strip('"') for name in first.split(",")}:
        return _read_v4
    cells = first.split("\t")
    if len(cells) == len(_COLUMNS) and cells[1] in _RELATIONS:
        return _read_2020
    raise file.foreign(FORMATS)


def _read_v4(file: InputFile, output: Output) -> Iterator[pl.DataFrame]:
    for chunk in chunks(_v4_answers(file)):
        output.read += len(chunk)
        yield pl.DataFrame(chunk, schema=dict.fromkeys(_COLUMNS, pl.String), orient="row")


def _v4_answers(file: InputFile) -> Iterator[tuple[str, str, str]]:
    rows = csv_rows(file)
    _, header = next(rows)
    for line, row in rows:
        try:
            cells = dict(zip(header, row, strict=True))
            for relation in _SOCIAL:
                if cells[relation] != "[]":
                    for answer in json.loads(cells[relation]):
                        yield cells["event"], relation, answer
        except (ValueError, TypeError) as error:
            raise LoadError(
                f"{file}, line {line}: expected {len(header)} cells, with a JSON list for each "
                "relation. The file is cut off or was changed."
            ) from error


def _read_2020(file: InputFile, output: Output) -> Iterator[pl.DataFrame]:
    rules = {
        "malformed row": pl.col("extra").is_not_null() | pl.col("predicate").is_null(),
        "unknown relation": ~pl.col("predicate").is_in(_RELATIONS),
    }
    for rows in tab_frames(file, _COLUMNS, whole_row="\t.*\t"):
        output.read += rows.height
        yield output.sift(rows, rules)


def _phrase(text: pl.Expr) -> pl.Expr:
    """A label with one spelling for each person and for the blank, and no final stop."""
    return (
        words.phrase_label(text)
        .str.replace_all(r" 's\b", "'s")
        .str.replace_all(r"\bperson ?([xyz])s\b", "person${1}'s")
        # A lone x or y is a person too, but not in x-ray or x box.
        .str.replace_all(r"\bx[ -](rays?|rayed|box|mas)\b", "x\ue000${1}")
        .str.replace_all(r"\b(?:person[ -]?([xyz])|([xy]))($|[ ,.']|\?)", "person${1}${2}${3}")
        .str.replace_all("\ue000", "-", literal=True)
        .str.strip_chars(" .,;!")
    )


def _add(rows: pl.DataFrame, output: Output) -> None:
    rows = rows.with_columns(_phrase(pl.col("event", "inference")))
    ends = {"head": "event", "tail": "inference"}
    rows = rows.with_columns(**{end: _node_id(pl.col(text)) for end, text in ends.items()})
    rows = output.sift(
        rows,
        {
            "answer is 'none'": pl.col("inference").str.contains(_NO_ANSWER),
            "empty cell": pl.col("head").is_null() | pl.col("tail").is_null(),
        },
    )
    kept = output.add_statements(rows.with_columns(relation=pl.col("predicate").replace(_RENAMED)))
    nodes = pl.concat(kept.select(id=end, label=text) for end, text in ends.items())
    is_event = pl.col("id").str.starts_with("at:")
    output.add_nodes(
        nodes.unique("id", keep="first").with_columns(
            kind=pl.when(is_event).then(pl.lit("event")).otherwise(pl.lit("term")),
            lang=pl.lit("en"),
        )
    )


def _node_id(phrase: pl.Expr) -> pl.Expr:
    """ATOMIC-2020's facts about objects have plain words for ends, so they join terms."""
    is_event = pl.col("predicate").is_in(_BETWEEN_EVENTS) | phrase.str.contains(words.PERSON)
    return pl.when(is_event).then(words.event_id(phrase)).otherwise(words.term_id(phrase))
