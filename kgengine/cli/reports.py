"""What the commands print for people to read."""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from kgengine.cli.rows import aligned, printable
from kgengine.relations import LINKS

if TYPE_CHECKING:
    from kgengine.neo4j.push import PushReport
    from kgengine.paths.wording import Path as Evidence
    from kgengine.synthesis.card import TrainingSet


def as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _counts(counts: dict[str, int], separator: str = ", ") -> str:
    return separator.join(f"{name} {count:,}" for name, count in counts.items())


def _reasons(dropped: dict[str, int]) -> str:
    return "; ".join(f"{count:,} {reason}" for reason, count in dropped.items())


def build_summary(graph: dict[str, Any]) -> str:
    rows = [
        [
            name + " (sample)" * s["sample"],
            f"{s['read']:,}",
            f"{s['kept']:,}",
            _reasons(s["dropped"]),
        ]
        for name, s in graph["sources"].items()
    ]
    return f"{size(graph)}\n\n" + aligned([["source", "read", "kept", "dropped"], *rows])


def size(graph: dict[str, Any]) -> str:
    marked = f" ({graph['offensive']:,} marked offensive)" * bool(graph["offensive"])
    return f"{graph['nodes']:,} nodes and {graph['edges']:,} edges{marked} in {graph['path']}"


def _filters(graph: dict[str, Any]) -> str:
    chosen = graph["filters"]
    parts = [f"without {name}" for name in chosen["without_sources"] + chosen["without_relations"]]
    parts += [f"weight at least {chosen['min_weight']:g}"] * bool(chosen["min_weight"])
    parts += [f"{len(chosen['excluded']):,} excluded"] * bool(chosen["excluded"])
    return ", ".join(parts) or "none"


def filters(graph: dict[str, Any]) -> str:
    excluded = (f"  {printable(entry)}" for entry in graph["filters"]["excluded"])
    return "\n".join([size(graph), f"Filters: {_filters(graph)}", *excluded])


def push(report: PushReport) -> str:
    lines = [f"Nodes: {_counts(report.nodes)}", f"Edges: {_counts(report.edges)}"]
    if report.nodes_left:
        lines.append(f"{report.nodes_left:,} old nodes stay, because they hold data of yours.")
    return "\n".join(lines)


def info(graph: dict[str, Any]) -> str:
    sections = {
        "Nodes": _counts(graph["kinds"]),
        "Relations": _counts(graph["relations"]).replace(" ", "\xa0").replace(",\xa0", ", "),
        "SameAs links": (_counts(graph["links"]) or "none")
        + f"; {graph['refused_links']:,} refused, which would join two senses of a word",
        "Filters": _filters(graph),
        "Schema": "(:Concept {{{}}})-[:Relation {{{}}}]->(:Concept)".format(
            *(", ".join(properties) for properties in graph["schema"].values())
        ),
        "Build": f"fingerprint {graph['fingerprint']}, format {graph['format_version']}, "
        f"kgengine {graph['built_by']}",
    }
    lines = [build_summary(graph), ""]
    for title, text in sections.items():
        wrapped = textwrap.fill(f"{title}: {text}", 100, subsequent_indent="  ")
        lines.append(wrapped.replace("\xa0", " "))
    overlap = [
        [" and ".join(pair["sources"]), *(f"{pair[key]:,}" for key in ("nodes", "facts", "links"))]
        for pair in graph["overlap"]
    ]
    if overlap:
        lines += [
            "",
            aligned([["sources", "shared nodes", "shared facts", "SameAs links"], *overlap]),
        ]
    for name, source in graph["sources"].items():
        lines.append(f"\n{name}: {source['licence']}")
        lines += [f"  {f['path']} (sha256 {f['sha256'][:12]})" for f in source["files"]]
        lines += [f"  Notice: {notice}" for notice in source["notices"]]
    return "\n".join(lines)


def path_line(path: Evidence) -> str:
    facts = [edge for edge in path.edges if edge.relation not in LINKS] or path.edges
    sources = dict.fromkeys(source for edge in facts for source in edge.sources)
    return f"{path.text}  [{', '.join(sources)}]"


def training_set(made: TrainingSet, out: Path) -> str:
    summary = f"{sum(made.questions.values()):,} questions in {out}: {_counts(made.questions)}"
    return summary + (f"\nLeft out: {_reasons(made.dropped)}" if made.dropped else "")
