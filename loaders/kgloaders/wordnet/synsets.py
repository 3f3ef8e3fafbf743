"""What both WordNet formats share: synsets become senses, and pointers become statements."""

from typing import NamedTuple

import polars as pl

from kgloaders import words
from kgloaders.output import IDENTIFIERS, NODES, Output


class Synset(NamedTuple):
    id: str
    lang: str
    pos: str
    gloss: str | None
    lemmas: list[str]
    ranks: list[int]
    identifiers: dict[str, str]


class Pointer(NamedTuple):
    source: str
    predicate: str
    """The relation's name in WN-LMF."""
    target: str | None


_FORWARD = {
    "hypernym": "IsA",
    "instance_hypernym": "InstanceOf",
    "holo_part": "PartOf",
    "holo_member": "PartOf",
    "mero_substance": "MadeOf",
    "antonym": "Antonym",
    "entails": "Entails",
    "causes": "Causes",
    "similar": "SimilarTo",
    "domain_topic": "HasContext",
    "domain_region": "HasContext",
    "exemplifies": "HasContext",
}
# Most pointers are stored from both ends. Read backwards, the second is a duplicate of the first.
_BACKWARD = {
    "hyponym": "hypernym",
    "instance_hyponym": "instance_hypernym",
    "mero_part": "holo_part",
    "mero_member": "holo_member",
    "holo_substance": "mero_substance",
    "is_entailed_by": "entails",
    "is_caused_by": "causes",
    "has_domain_topic": "domain_topic",
    "has_domain_region": "domain_region",
    "is_exemplified_by": "exemplifies",
}


def add(synsets: list[Synset], pointers: list[Pointer], output: Output) -> None:
    schema = {name: NODES.get(name, pl.List(pl.String)) for name in Synset._fields[:-1]}
    nodes = pl.DataFrame(
        {name: [synset[at] for synset in synsets] for at, name in enumerate(schema)}, schema=schema
    )
    lemmas = pl.col("lemmas").list.eval(words.label(pl.element()))
    output.add_nodes(
        nodes.with_columns(
            pl.col("pos").replace("s", "a"),
            label=lemmas.list.first(),
            aliases=lemmas.list.slice(1),
            kind=pl.lit("sense"),
        )
    )

    known_by = [(synset.id, *pair) for synset in synsets for pair in synset.identifiers.items()]
    output.add_identifiers(pl.DataFrame(known_by, schema=IDENTIFIERS, orient="row"), are_rows=False)

    output.read += len(pointers)
    rows = pl.DataFrame(pointers, schema=dict.fromkeys(Pointer._fields, pl.String), orient="row")
    predicate = pl.col("predicate")
    known = pl.col("source", "target").is_in(nodes["id"].implode()).fill_null(False)
    rows = output.sift(
        rows,
        {
            "relation not used": ~predicate.is_in([*_FORWARD, *_BACKWARD]),
            "synset not in the files given": ~pl.all_horizontal(known),
        },
    )
    backward = predicate.is_in(list(_BACKWARD))
    output.add_statements(
        rows.select(
            head=pl.when(backward).then("target").otherwise("source"),
            tail=pl.when(backward).then("source").otherwise("target"),
            predicate=predicate.replace(_BACKWARD),
            relation=predicate.replace(_BACKWARD).replace_strict(_FORWARD, return_dtype=pl.String),
        )
    )
