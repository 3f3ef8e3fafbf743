"""The command group, and the commands that use a graph."""

from pathlib import Path
from typing import Any

import click

import kgengine
from kgengine.cli import arguments as shared
from kgengine.cli import (
    graph_commands,
    lookup_commands,
    model_commands,
    reports,
    rows,
    server_commands,
)
from kgengine.cli.arguments import Many
from kgengine.cypher.parameters import parameter_values
from kgengine.synthesis import recipe


def _one_of(*choices: str) -> click.Choice[str]:
    return click.Choice(choices, case_sensitive=False)


@click.group(
    commands=[
        *graph_commands.COMMANDS,
        *lookup_commands.COMMANDS,
        *model_commands.COMMANDS,
        *server_commands.COMMANDS,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(kgengine.__version__)
def app() -> None:
    """One commonsense graph: query it in Cypher, answer from it, and make training sets."""


@app.command()
@shared.cypher
@click.option(
    "--format",
    type=click.Choice(rows.FORMATS, case_sensitive=False),
    help="Default: by the ending of --out, else table.",
)
@click.option("--out", type=shared.PATH, help="Write to a file.")
@shared.neo4j
@shared.database
@shared.graph
def query(
    cypher: str | None,
    file: Path | None,
    param: Many,
    timeout: float,
    format: str | None,
    out: Path | None,
    neo4j: str | None,
    database: str | None,
    graph: str | None,
) -> None:
    """Run a read-only Cypher query."""
    text, parameters = shared.query_text(cypher, file), parameter_values(param)
    with shared.store(graph, neo4j, database) as opened:
        rows.write(opened.query(text, parameters, timeout=timeout), format, out)


@app.command()
@shared.cypher
@click.option("--out", type=shared.PATH, required=True, help="The folder for the training set.")
@click.option("-n", type=int, help="At most this many questions in all.")
@click.option("--options", default=3, help="Options for each question.")
@click.option("--seed", default=0)
@click.option(
    "--kind",
    multiple=True,
    type=_one_of(*recipe.KINDS, recipe.ALL),
    help="Repeat it for several. Default: one-hop for a query, all for the whole graph.",
)
@click.option("--style", type=_one_of(*recipe.STYLES), default=recipe.Recipe.style)
@click.option("--format", type=_one_of(*recipe.FORMATS), default=recipe.Recipe.format)
@click.option("--difficulty", default=0.0, help="From 0 to 1: how like the answer the others are.")
@click.option("--adversarial", is_flag=True, help="Drop the questions that a linear probe solves.")
@click.option("--templates", type=shared.PATH, help="A TOML or JSON file of your own wordings.")
@click.option("--exclude", multiple=True, type=shared.PATH, help="A benchmark to keep clear of.")
@click.option("--generator", metavar="MODEL", help="A model that words the questions.")
@click.option("--reader", metavar="MODEL", help="The model that must answer those back.")
@shared.endpoint
@shared.ray
@shared.include_offensive
@shared.neo4j
@shared.database
@shared.graph
@shared.json
def synth(
    cypher: str | None,
    file: Path | None,
    param: Many,
    out: Path,
    neo4j: str | None,
    database: str | None,
    graph: str | None,
    json: bool,
    ray: str | None,
    **how: Any,
) -> None:
    """Make a training set from a query's edges, or with no query, from the whole graph.

    The query returns paths, edges, or the columns head, relation and tail (ids).
    """
    text = None if cypher is None and file is None else shared.query_text(cypher, file)
    with shared.store(graph, neo4j, database) as opened, kgengine.cluster(ray):
        made = opened.synth(text, out, parameter_values(param), **how)
    print(reports.as_json(made) if json else reports.training_set(made, out))
