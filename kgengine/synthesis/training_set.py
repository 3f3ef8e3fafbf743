"""A training set on disk: three JSON Lines files, and a manifest that says how they were made."""

import tempfile
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
import polars as pl

from kgengine.cypher.result import Result
from kgengine.engine import Engine
from kgengine.errors import InputError
from kgengine.graph.folder import MANIFEST
from kgengine.graph.selection import facts_of
from kgengine.synthesis.questions import SPLITS, make_questions

FORMAT = "kgengine-training-set"
FORMAT_VERSION = 1


class TrainingSet(msgspec.Struct, frozen=True, kw_only=True):
    """The manifest of a training set."""

    format: str = FORMAT
    format_version: int = FORMAT_VERSION
    query: str
    parameters: dict[str, Any]
    seed: int
    graph: str
    """The fingerprint of the graph."""
    licences: dict[str, str]
    questions: dict[str, int]
    dropped: dict[str, int]


def check_destination(out: Path) -> None:
    """Only an earlier set of ours may be replaced: these names are common for people's own data."""
    if out.is_file():
        raise InputError(f"{out} is a file. --out names a folder.")
    ours = [out / MANIFEST, *(out / f"{split}.jsonl" for split in SPLITS)]
    existing = [path for path in ours if path.exists()]
    if existing and not (ours[0].exists() and f'"{FORMAT}"'.encode() in ours[0].read_bytes()):
        raise InputError(f"{existing[0]} exists and is not from `synth`. Choose another folder.")


def write_set(
    out: Path,
    rows: Result,
    engine: Engine,
    *,
    query: str,
    parameters: Mapping[str, Any],
    limit: int | None,
    options: int,
    seed: int,
) -> TrainingSet:
    dropped: Counter[str] = Counter()
    facts, manifest = facts_of(rows, engine.graph, dropped), engine.snapshot.manifest
    questions = make_questions(facts, engine.taxonomy, limit, options, seed, dropped)
    reasons = dict((+dropped).most_common())
    if questions.is_empty():
        listed = ", ".join(f"{reason} ({count:,})" for reason, count in reasons.items())
        raise InputError(f"None of the query's rows makes a question: {listed}.")
    splits = {name: questions.filter(split=name).drop("split") for name in SPLITS}
    summary = TrainingSet(
        query=query,
        parameters=dict(parameters),
        seed=seed,
        graph=manifest.fingerprint,
        licences={name: source.licence for name, source in manifest.sources.items()},
        questions={name: split.height for name, split in splits.items()},
        dropped=reasons,
    )
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out, prefix=".partial-") as scratch:
        staged = Path(scratch)
        (staged / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(summary)) + b"\n")
        for name, split in splits.items():
            numbered = pl.format(f"{name}-{{}}", pl.int_range(pl.len())).alias("id")
            split.select(numbered, pl.all()).write_ndjson(staged / f"{name}.jsonl")
        for name in (MANIFEST, *(f"{split}.jsonl" for split in SPLITS)):
            (staged / name).replace(out / name)
    return summary
