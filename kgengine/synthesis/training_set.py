"""A training set on disk: a file for each split, a manifest and a data card."""

import os
import tempfile
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import msgspec
import polars as pl

import kgengine
from kgengine.cypher.result import Result
from kgengine.engine import Engine
from kgengine.errors import InputError
from kgengine.graph.folder import MANIFEST
from kgengine.graph.selection import facts_of
from kgengine.synthesis import facts, pipeline
from kgengine.synthesis.card import FORMAT, MARK, TrainingSet, data_card
from kgengine.synthesis.context import Context
from kgengine.synthesis.recipe import FORMATS, SPLITS, Recipe
from kgengine.writing import system_errors

_COUNTED = {"kind": "kind", "relation": "relations", "source": "sources"}


def check_destination(out: Path, format: str) -> None:
    """Only an earlier set of ours may be replaced: these names are common for people's own data."""
    if out.is_file():
        raise InputError(f"{out} is a file. --out names a folder.")
    for path in {out / MANIFEST, *_split_files(out, format)} - set(_earlier_set(out)):
        if path.exists():
            raise InputError(f"{path} exists and is not from `synth`. Choose another folder.")


def write_set(
    out: Path,
    rows: Result | None,
    engine: Engine,
    query: str | None,
    parameters: Mapping[str, Any],
    recipe: Recipe,
) -> TrainingSet:
    """With no `rows`, from the whole graph."""
    context, manifest = Context(engine, recipe, rows is None), engine.snapshot.manifest
    selected = (
        facts.whole_graph(context)
        if rows is None
        else facts_of(rows, engine.graph, context.dropped)
    )
    existing = next(folder for folder in (out, *out.absolute().parents) if folder.is_dir())
    with (
        system_errors(out),
        tempfile.TemporaryDirectory(dir=existing, prefix=".partial-") as scratch,
    ):
        staged = Path(scratch)
        sizes, counts = _write_splits(pipeline.batches(selected, context), staged, recipe.format)
        reasons = dict((+context.dropped).most_common())
        if not any(sizes.values()):
            listed = ", ".join(f"{reason} ({count:,})" for reason, count in reasons.items())
            raise InputError(
                f"None of the {'graph' if rows is None else 'query'}'s facts makes a question "
                f"({', '.join(context.kinds)}){f': {listed}' * bool(listed)}."
            )
        settings = asdict(recipe) | {"kind": context.kinds, "exclude": list(recipe.benchmarks)}
        # A card gets published, and a server's address is private.
        del settings["seed"], settings["endpoint"]
        summary = TrainingSet(
            made_by=f"kgengine {kgengine.__version__}",
            query=query,
            parameters=dict(parameters),
            seed=recipe.seed,
            settings=msgspec.to_builtins(settings, enc_hook=os.fspath),
            graph=manifest.fingerprint,
            licences={name: source.licence for name, source in manifest.sources.items()},
            questions=sizes,
            counts=counts,
            dropped=reasons,
        )
        _publish(summary, staged, out)
    return summary


def _write_splits(
    batches: Iterable[pl.DataFrame], folder: Path, format: str
) -> tuple[dict[str, int], dict[str, dict[str, int]]]:
    sizes, counts = dict.fromkeys(SPLITS, 0), {what: Counter[str]() for what in _COUNTED}
    parts: dict[str, list[Path]] = {name: [] for name in SPLITS}
    for batch in batches:
        for what, column in _COUNTED.items():
            values = batch[column] if what == "kind" else batch[column].explode().drop_nulls()
            counts[what].update(dict(values.value_counts().sort(column).iter_rows()))
        for at, name in enumerate(SPLITS):
            rows = batch.filter(split=at).drop("split")
            ids = pl.format(f"{name}-{{}}", pl.int_range(pl.len()) + sizes[name])
            rows = rows.select(ids.alias("id"), pl.all())
            sizes[name] += rows.height
            if format == "parquet":
                parts[name].append(folder / f"{name}-{len(parts[name])}.part")
                rows.write_parquet(parts[name][-1], compression="lz4")
            else:
                with (folder / f"{name}.{format}").open("ab") as file:
                    rows.write_ndjson(file)
    for name, files in parts.items():
        if files:
            pl.scan_parquet(files, glob=False).sink_parquet(folder / f"{name}.{format}")
    return sizes, {what: dict(each.most_common()) for what, each in counts.items()}


def _publish(summary: TrainingSet, staged: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    new, stale = _split_files(staged, summary.settings["format"]), _earlier_set(out)
    new.insert(0, staged / MANIFEST)
    new[0].write_bytes(msgspec.json.format(msgspec.json.encode(summary)) + b"\n")
    # A README of the user's stays.
    cards = (out / name for name in ("README.md", "data-card.md"))
    if card := next((c for c in cards if not c.exists() or MARK.encode() in c.read_bytes()), None):
        new.append(staged / card.name)
        new[-1].write_text(data_card(summary), "utf-8")
    for file in set(stale) - {file.replace(out / file.name) for file in new}:
        file.unlink(missing_ok=True)


def _split_files(folder: Path, format: str) -> list[Path]:
    return [folder / f"{split}.{format}" for split in SPLITS]


class _Stamp(msgspec.Struct):
    format: str
    settings: dict[str, Any] = {}


def _earlier_set(out: Path) -> list[Path]:
    try:
        stamp = msgspec.json.decode((out / MANIFEST).read_bytes(), type=_Stamp)
    except FileNotFoundError, NotADirectoryError, msgspec.DecodeError:
        return []
    stored = stamp.settings.get("format", FORMATS[0])
    is_ours = stamp.format == FORMAT and stored in FORMATS
    return [out / MANIFEST, *_split_files(out, stored)] if is_ours else []
