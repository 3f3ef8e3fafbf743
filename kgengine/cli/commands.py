"""The command group, and the commands that use a graph."""

from pathlib import Path

import click

import kgengine
from kgengine.cli import arguments as shared
from kgengine.cli import graph_commands, lookup_commands, model_commands, reports, rows
from kgengine.cli.arguments import Many


@click.group(
    commands=[*graph_commands.COMMANDS, *lookup_commands.COMMANDS, *model_commands.COMMANDS],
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
    text, parameters = shared.query_text(cypher, file), shared.parameter_values(param)
    with shared.store(graph, neo4j, database) as opened:
        rows.write(opened.query(text, parameters, timeout=timeout), format, out)


@app.command()
@shared.cypher
@click.option("--out", type=shared.PATH, required=True, help="The folder for the training set.")
@click.option("-n", type=int, help="At most this many questions in all.")
@click.option("--options", default=3, help="Options for each question.")
@click.option("--seed", default=0)
@shared.include_offensive
@shared.neo4j
@shared.database
@shared.graph
@shared.json
def synth(
    cypher: str | None,
    file: Path | None,
    param: Many,
    timeout: float,
    out: Path,
    n: int | None,
    options: int,
    seed: int,
    include_offensive: bool,
    neo4j: str | None,
    database: str | None,
    graph: str | None,
    json: bool,
) -> None:
    """Make multiple-choice questions from a query's edges.

    The query returns paths, edges, or the columns head, relation and tail (ids).
    """
    text, parameters = shared.query_text(cypher, file), shared.parameter_values(param)
    with shared.store(graph, neo4j, database) as opened:
        made = opened.synth(
            text,
            out,
            parameters,
            n=n,
            options=options,
            seed=seed,
            include_offensive=include_offensive,
            timeout=timeout,
        )
    print(reports.as_json(made) if json else reports.training_set(made, out))
