"""What the commands that take words print for people to read."""

import textwrap
from collections import defaultdict
from dataclasses import replace
from typing import TYPE_CHECKING

from kgengine.cli.reports import path_line
from kgengine.cli.rows import aligned, printable
from kgengine.relations import LINKS

if TYPE_CHECKING:
    from kgengine.matching.meaning import IndexReport
    from kgengine.matching.senses import Match
    from kgengine.paths.subgraph import Subgraph
    from kgengine.paths.wording import Path

_FACTS_SHOWN = 8


def matches(phrase: str, found: list[Match]) -> str:
    lines = [f"{phrase}:" if found else f"{phrase}: nothing matches"]
    for match in found:
        gloss = f": {textwrap.shorten(match.gloss, 70)}" if match.gloss else ""
        lines.append(f"  {match.score:.2f}  {match.rule:8}  {match.id}  ({match.label}{gloss})")
    return "\n".join(map(printable, lines))


def index(report: IndexReport) -> str:
    place = "a GPU" if report.on_gpu else "the CPU"
    counts = f"{report.names:,} names are indexed, {report.embedded:,} of them newly embedded."
    return f"{counts} Searches run on {place}."


def subgraph(found: Subgraph) -> str:
    if not found.mentions:
        return "Nothing in the text matches a concept."
    rows = [
        [
            printable(m.text) + " (negated)" * m.negated,
            f"{m.start}:{m.end}",
            printable(m.id),
            m.rule,
            f"{m.score:.2f}",
        ]
        for m in found.mentions
    ]
    table = aligned([["phrase", "span", "concept", "rule", "score"], *rows])
    size = f"The subgraph has {len(found.nodes):,} nodes and {len(found.edges):,} edges."
    return f"{table}\n\n{size}\n{paths(found.paths)}".strip()


def paths(found: list[Path]) -> str:
    return "\n".join(printable(f"{path.score:8.2g}  {path_line(path)}") for path in found)


def facts(found: list[Path], in_full: bool) -> str:
    groups = defaultdict(list)
    for path in found:
        *kinds, last = (edge.relation for edge in path.edges if edge.relation not in LINKS)
        groups[last, bool(kinds)].append(path)
    sections = []
    for (relation, is_inherited), group in groups.items():
        shown = group if in_full else group[:_FACTS_SHOWN]
        if is_inherited and not in_full:
            shown = [replace(path, text=path.text.rpartition("; ")[2]) for path in shown]
        sections += [relation + ", inherited" * is_inherited, paths(shown)]
        if more := len(group) - len(shown):
            sections.append(f"          and {more:,} more, with --relation {relation}")
    return "\n".join(sections) or "The graph has no such facts."
