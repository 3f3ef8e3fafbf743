"""What the commands print for people to read."""

from __future__ import annotations

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from kgengine.cli.rows import aligned, printable
from kgengine.relations import LINKS

if TYPE_CHECKING:
    from kgengine.answering.answers import Answer
    from kgengine.answering.evaluation import Evaluation
    from kgengine.synthesis.training_set import TrainingSet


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
    return (
        f"{graph['nodes']:,} nodes and {graph['edges']:,} edges in {graph['path']}\n\n"
        + aligned([["source", "read", "kept", "dropped"], *rows])
    )


def info(graph: dict[str, Any]) -> str:
    sections = {
        "Nodes": _counts(graph["kinds"]),
        "Relations": _counts(graph["relations"]).replace(" ", "\xa0").replace(",\xa0", ", "),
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
    for name, source in graph["sources"].items():
        lines.append(f"\n{name}: {source['licence']}")
        lines += [f"  {f['path']} (sha256 {f['sha256'][:12]})" for f in source["files"]]
        lines += [f"  Notice: {notice}" for notice in source["notices"]]
    return "\n".join(lines)


def answer(result: Answer) -> str:
    if result.answer is None:
        return "The graph has no fact that answers this. Give options with -o to use the reader."
    lines = [f"Answer: {result.answer}", ""]
    for option in sorted(result.options, key=lambda option: -option.probability):
        alone = f"{option.probability_without_graph:.1%} without the graph"
        lines.append(f"{option.probability:6.1%}  {option.text}  ({alone})")
        for path in option.evidence:
            facts = [edge for edge in path.edges if edge.relation not in LINKS]
            sources = dict.fromkeys(source for edge in facts for source in edge.sources)
            lines.append(f"        {path.score:+.2f}  {path.text}  [{', '.join(sources)}]")
    if not any(option.evidence for option in result.options):
        lines += ["", "The graph has no evidence here, so this is the reader's answer alone."]
    return "\n".join(map(printable, lines))


def evaluation(result: Evaluation) -> str:
    low, high = (100 * bound for bound in result.gain_interval)
    gain = 100 * (result.accuracy - result.accuracy_without_graph)
    return (
        f"Questions          {result.examples:,}\n"
        f"With the graph     {result.accuracy:.2%}\n"
        f"Without the graph  {result.accuracy_without_graph:.2%}\n"
        f"Difference         {gain:+.2f} points (95% interval {low:+.2f} to {high:+.2f}; "
        f"{result.fixed} fixed, {result.broken} broken, p = {result.p_value:.2g})"
    )


def training_set(made: TrainingSet, out: Path) -> str:
    summary = f"{sum(made.questions.values()):,} questions in {out}: {_counts(made.questions)}"
    return summary + (f"\nLeft out: {_reasons(made.dropped)}" if made.dropped else "")
