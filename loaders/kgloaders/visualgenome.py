"""Visual Genome's scene graphs, region graphs, relationships and attributes.

A row is one relationship or one attribute of an object. Equal rows add up to one statement, whose
weight is how often it was seen; an annotation that several files repeat counts once.
"""

import re
from collections.abc import Iterator
from typing import Any

import ijson
import polars as pl

from kgloaders import words
from kgloaders.errors import LoadError
from kgloaders.files import InputFile
from kgloaders.output import SELF_LOOP, Output, Parts
from kgloaders.streams import chunks

FORMATS = "Visual Genome's scene graphs, region graphs, relationships or attributes (.json)"

_ATTRIBUTE_SYNSETS = "attribute_synsets.json"
# The rest of the release, which states no facts.
_OTHER_FILES = re.compile(
    r"image_data|region_descriptions|question_answers|qa_to_region|objects|synsets|paragraphs"
)
_SYNSET = re.compile(r"\S+\.[nvasr]\.\d+")
_ROW = pl.Schema(
    {
        "image": pl.Int64(),
        "annotation": pl.Int64(),
        **dict.fromkeys(("subject", "subject_synset", "predicate"), pl.String()),
        **dict.fromkeys(("object", "object_synset"), pl.String()),
        "is_attribute": pl.Boolean(),
    }
)
_SIGHTING = pl.Schema(
    {
        "image": pl.Int64(),
        "annotation": pl.Int64(),
        **dict.fromkeys(("head", "relation", "tail", "predicate", "sentence"), pl.String()),
    }
)

type Json = dict[str, Any]
type Row = tuple[
    int | None, int | None, str | None, str | None, str | None, str | None, str | None, bool
]


def wants(name: str) -> bool:
    return name == _ATTRIBUTE_SYNSETS or (name.endswith(".json") and not _OTHER_FILES.search(name))


def load(files: list[InputFile], output: Output) -> None:
    scenes = [file for file in files if file.name != _ATTRIBUTE_SYNSETS]
    if not scenes:
        raise LoadError(
            f"{files[0]} is a look-up table, with no facts. Pass it together with {FORMATS}."
        )
    for file in scenes:
        head = file.head()
        if not (re.match(r"\[\s*\{", head) and re.search('"(relationships|attributes)":', head)):
            raise file.foreign(FORMATS)
    synsets = _attribute_synsets([file for file in files if file not in scenes])
    sightings = Parts(output.scratch / "sightings", _SIGHTING)
    for file in scenes:
        for chunk in chunks(_rows(file)):
            output.read += len(chunk)
            rows = pl.DataFrame(chunk, schema=_ROW, orient="row")
            sightings.add(_sightings(rows, synsets, output))
    _add_counted(sightings.scan(), output)


def _malformed(file: InputFile, error: Exception) -> LoadError:
    cause = str(error).strip().partition("\n")[0]
    return LoadError(f"{file} is cut off, or is not Visual Genome's JSON ({cause}).")


def _attribute_synsets(files: list[InputFile]) -> pl.DataFrame:
    pairs: list[tuple[str, str]] = []
    for file in files:
        with file.open() as data:
            try:
                pairs += ijson.kvitems(data, "")
            except ijson.JSONError as error:
                raise _malformed(file, error) from error
    table = pl.DataFrame(pairs, schema={"object": pl.String, "sense": pl.String}, orient="row")
    return table.with_columns(words.label(pl.col("object"))).unique("object", keep="first")


def _rows(file: InputFile) -> Iterator[Row]:
    with file.open() as data:
        try:
            for image in ijson.items(data, "item", use_float=True):
                image_id = image.get("image_id", image.get("id"))
                for scene in image.get("regions", [image]):
                    yield from _scene_rows(image_id, scene)
        except (ijson.JSONError, AttributeError, TypeError) as error:
            raise _malformed(file, error) from error


def _scene_rows(image: int | None, scene: Json) -> Iterator[Row]:
    # attributes.json calls its list of objects "attributes".
    things = scene.get("objects") or scene.get("attributes") or []
    by_id = {thing.get("object_id"): thing for thing in things}
    for link in scene.get("relationships", ()):
        subject = link.get("subject") or by_id.get(link.get("subject_id"), {})
        target = link.get("object") or by_id.get(link.get("object_id"), {})
        annotation, predicate = link.get("relationship_id"), link.get("predicate")
        yield image, annotation, *_named(subject), predicate, *_named(target), False
    for thing in things:
        for attribute in thing.get("attributes") or ():
            yield image, thing.get("object_id"), *_named(thing), "is", attribute, None, True


def _named(thing: Json) -> tuple[str | None, str | None]:
    """An object's name and synset. Several synsets stand for the words of a phrase, not for it."""
    synset, *others = thing.get("synsets") or [""]
    name = thing.get("name") or next(iter(thing.get("names") or ()), None)
    return name, synset if not others and _SYNSET.fullmatch(synset) else None


def _sightings(rows: pl.DataFrame, synsets: pl.DataFrame, output: Output) -> pl.DataFrame:
    subject, target, sense = pl.col("subject"), pl.col("object"), pl.col("sense")
    is_attribute = pl.col("is_attribute")
    pos = sense.str.extract(r"\.(\w)\.\d+$")
    # "parked" is filed under a verb too, but only the -ing form says what a thing can do.
    is_action = is_attribute & target.str.contains(r"^\w{2,}ing\b") & (pos.fill_null("v") == "v")
    # For a phrase, the table has the synset of just one of its words.
    sense_fits = is_attribute & ~target.str.contains(" ") & (is_action | pos.is_in(["a", "s"]))
    target_synset = pl.when(sense_fits).then(sense).otherwise("object_synset")

    rows = (
        rows.with_columns(words.label(pl.col("subject", "predicate", "object")))
        .join(synsets, on="object", how="left")
        .with_columns(
            head=pl.coalesce("wn:" + pl.col("subject_synset"), words.term_id(subject)),
            tail=pl.coalesce("wn:" + target_synset, words.term_id(target)),
            relation=pl.when(is_action)
            .then(pl.lit("CapableOf"))
            .when(is_attribute)
            .then(pl.lit("MayHaveProperty"))
            .otherwise(pl.lit("LocatedNear")),
            sentence=pl.concat_str(subject, "predicate", target, separator=" "),
        )
    )
    rules = {
        "object has no name or is missing": pl.col("head").is_null() | pl.col("tail").is_null(),
        "no predicate": pl.col("predicate").fill_null("") == "",
        "attribute is a noun": is_attribute & (pos == "n"),
        **SELF_LOOP,
    }
    return output.sift(rows, rules)


def _add_counted(sightings: pl.LazyFrame, output: Output) -> None:
    statements = (
        sightings.group_by("head", "relation", "tail", "predicate")
        .agg(
            pl.col("sentence").min(),
            rows=pl.len(),
            weight=pl.struct("image", "annotation").n_unique(),
        )
        .sort("head", "relation", "tail", "predicate")
        .collect()
    )
    seen = int(statements["weight"].sum())
    output.drop("duplicate", int(statements["rows"].sum()) - seen)
    output.add_statements(statements, rows=seen)
    output.add_nodes(words.nodes_of_ids(output.ends()))
