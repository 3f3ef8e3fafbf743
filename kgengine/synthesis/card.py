"""A set's manifest, and the same for people as a data card in the Hugging Face hub's format."""

import re
from typing import Any

import msgspec

FORMAT = "kgengine-training-set"
FORMAT_VERSION = 2
MARK = f"<!-- {FORMAT} -->"
# What `datasets` calls them.
_SPLIT_NAMES = {"dev": "validation"}


class TrainingSet(msgspec.Struct, frozen=True, kw_only=True):
    format: str = FORMAT
    format_version: int = FORMAT_VERSION
    made_by: str
    query: str | None
    """None for the whole graph."""
    parameters: dict[str, Any]
    seed: int
    settings: dict[str, Any]
    graph: str
    """The fingerprint of the graph."""
    licences: dict[str, str]
    """Of the sources whose facts it may hold, as answers or as wrong options."""
    questions: dict[str, int]
    counts: dict[str, dict[str, int]]
    """By kind, relation and source."""
    dropped: dict[str, int]


def data_card(made: TrainingSet) -> str:
    files = [
        f"  - split: {_SPLIT_NAMES.get(name, name)}\n    path: {name}.{made.settings['format']}"
        for name, count in made.questions.items()
        if count
    ]
    settings = made.settings | {"seed": made.seed, "parameters": made.parameters}
    tables = {"Questions": made.questions}
    tables |= {f"By {what}": counts for what, counts in made.counts.items()}
    tables["Left out"] = made.dropped
    sections = [
        "\n".join(
            [
                "---",
                "language: en",
                "configs:",
                "- config_name: default",
                "  data_files:",
                *files,
                "---",
            ]
        ),
        f"{MARK}\n# Commonsense questions",
        f"Made by {made.made_by} from the graph `{made.graph}`. No person has checked them. The "
        "graph is incomplete and noisy, so a wrong option can be true, and a right one false.",
        "## Query",
        _as_code(made.query) if made.query else "The whole graph.",
        _as_code(msgspec.json.format(msgspec.json.encode(settings)).decode()),
        *(_table(title, {k: f"{n:,}" for k, n in rows.items()}) for title, rows in tables.items()),
        _table("Licences inherited", made.licences),
    ]
    return "\n\n".join(sections) + "\n"


def _as_code(text: str) -> str:
    return "\n".join(f"    {line}" for line in text.strip().splitlines())


def _table(title: str, rows: dict[str, str]) -> str:
    cells = ((re.sub(r"[|<\[\\]", r"\\\g<0>", cell) for cell in row) for row in rows.items())
    return "\n".join(
        [f"## {title}\n", "| | |", "|---|---|", *(f"| {' | '.join(c)} |" for c in cells)]
    )
