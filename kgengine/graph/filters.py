"""Changing what a graph leaves out. The sources keep all of it, so this can be undone."""

import csv
import logging
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import product
from pathlib import Path

import polars as pl

from kgengine import relations
from kgengine.cypher.guard import suggestion
from kgengine.errors import InputError
from kgengine.graph.described import scan
from kgengine.graph.folder import Filters, Snapshot, read_snapshot
from kgengine.graph.revision import revising
from kgloaders import words
from kgloaders.triples.fields import REQUIRED, find_fields

log = logging.getLogger(__name__)

MAX_EXCLUDED = 100_000
_NO_ENTRY = re.compile(r"(?i)[,;\t]*|#.*|```\w*|(\w+\.)?id")
_LINES_SEARCHED = 50
_ID = re.compile(r"/c/\S+|[QP]\d+|[\w-]+:\S+|\S+-\d+-\w")


def change_filters(
    root: Path,
    without_sources: Iterable[str],
    without_relations: Iterable[str],
    min_weight: float | None,
    exclude: Iterable[str | Path],
    restore: Iterable[str | Path],
    reset: bool,
) -> None:
    """Add to a graph's filters, take from them, or start from none. The graph is made again."""
    if min_weight is not None and not 0 <= min_weight <= 1:
        raise InputError(f"Weights run from 0 to 1, so {min_weight} cannot be the least.")
    snapshot = read_snapshot(root)
    with revising(root) as revision:
        old = Filters() if reset else revision.filters
        credited = scan(revision.source_folders(), "statements").select(pl.col("source").unique())
        sources = {*revision.sources, *"|".join(credited.collect()["source"]).split("|")}
        names = {
            *relations.known_relations(),
            *snapshot.manifest.relations,
            *revision.filters.without_relations,
        }
        added = set(_exclusions(exclude, names))
        _report_absent(added - set(revision.filters.excluded), snapshot)
        new = {
            "without_sources": {
                *old.without_sources,
                *_checked("source", without_sources, sources),
            },
            "without_relations": {
                *old.without_relations,
                *_checked("relation", without_relations, names),
            },
            "excluded": {*old.excluded, *added},
        }
        for entry in _lines(restore):
            named = {
                each for kind in new.values() for each in kind if each.lower() == entry.lower()
            }
            wanted = named or set(_exclusions([entry], names))
            if not any(wanted & kind for kind in new.values()):
                raise InputError(f"{entry!r} is not among the graph's filters.")
            new = {key: kind - wanted for key, kind in new.items()}
        if len(new["excluded"]) > MAX_EXCLUDED:
            raise InputError(
                f"At most {MAX_EXCLUDED:,} ids can be excluded. Use `kgengine subset`."
            )
        revision.filters = Filters(
            min_weight=old.min_weight if min_weight is None else min_weight,
            **{key: sorted(kind) for key, kind in new.items()},
        )


def _report_absent(ids: set[str], snapshot: Snapshot) -> None:
    """They stay on the list, since a later source may bring them."""
    if ids:
        files = [snapshot.nodes_file, *map(snapshot.edges_file, snapshot.manifest.relations)]
        known = pl.concat(pl.scan_parquet(file, glob=False).select("id") for file in files)
        if absent := ids - set(known.filter(pl.col("id").is_in(ids)).collect()["id"]):
            log.warning(
                "%s of these are not in the graph now, such as: %s", len(absent), min(absent)
            )


def _checked(kind: str, given: Iterable[str], known: Collection[str]) -> list[str]:
    by_key = {name.lower(): name for name in known}
    names = []
    for name in (part.strip() for each in given for part in each.split(",")):
        spelled = relations.known_name(name) if kind == "relation" else None
        if (spelled or name).lower() not in by_key:
            raise InputError(f"The graph has no {kind} '{name}'. {suggestion(name, known)}".strip())
        names.append(by_key[(spelled or name).lower()])
    return names


def _lines(entries: Iterable[str | Path]) -> Iterator[str]:
    """Each text, and the lines of each file but its header and comments."""
    for entry in entries:
        if isinstance(entry, str):
            yield entry
            continue
        try:
            lines = entry.read_text("utf-8-sig").splitlines()
        except UnicodeDecodeError as error:
            raise InputError(f"{entry} is not UTF-8 text. Save it as UTF-8.") from error
        yield from _by_header([line for line in lines if not _NO_ENTRY.fullmatch(line.strip())])


def _by_header(lines: list[str]) -> Iterable[str]:
    """Under a header such as head,relation,tail, just those columns. Above it stands a title."""
    for at, separator in product(range(min(len(lines), _LINES_SEARCHED)), "\t,;|"):
        header = next(csv.reader([lines[at]], delimiter=separator, skipinitialspace=True))
        columns = find_fields(header)
        if columns.keys() >= set(REQUIRED):
            wanted = [columns[field] for field in REQUIRED]
            rows = csv.reader(lines[at + 1 :], delimiter=separator, skipinitialspace=True)
            return (
                "\t".join([row[c] for c in wanted] if len(row) > max(wanted) else row).strip()
                for row in rows
                if row != header
            )
    return map(str.strip, lines)


def _exclusions(entries: Iterable[str | Path], relation_names: Collection[str]) -> Iterator[str]:
    """Ids of edges and nodes, from ids or from `head,relation,tail` in words."""
    by_spelling = {re.sub(r"[\W_]", "", name).lower(): name for name in relation_names}
    for entry in _lines(entries):
        cells = _cells(entry.strip())
        if len(cells) == 1 and _ID.fullmatch(cells[0]):
            yield cells[0]
            continue
        spelling = cells[1] if len(cells) == 3 else ""
        name = relations.known_name(spelling) or by_spelling.get(
            re.sub(r"[\W_]", "", spelling).lower()
        )
        if not name or not all(ends := [_node(cells[0]), _node(cells[2])]):
            raise InputError(
                f"Cannot exclude {entry[:80]!r}. Give a node's id, an edge's id, or "
                "head,relation,tail with a relation of the graph, as in: bird,IsA,eagle"
            )
        if relations.relation(name).symmetric:
            ends.sort(reverse=True)
        yield f"{ends[0]} {name} {ends[1]}"


def _cells(entry: str) -> list[str]:
    parts = entry.strip('"').split(" ")
    if len(parts) == 3 and _ID.fullmatch(parts[0]) and parts[1].isidentifier():
        return parts
    for separator in "\t,; ":
        cells = next(csv.reader([entry], delimiter=separator, skipinitialspace=True), [])
        if len(cells) == 3:
            return [cell.strip() for cell in cells]
    return [entry.strip('"')]


def _node(text: str) -> str:
    if _ID.fullmatch(text):
        return text
    return str(pl.select(words.term_id(words.label(pl.lit(text)))).item() or "")
