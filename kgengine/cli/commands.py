"""The command group, and the commands that use a graph."""

import sys
from pathlib import Path

import click
import msgspec

import kgengine
from kgengine.cli import arguments as shared
from kgengine.cli import graph_commands, lookup_commands, reports, rows
from kgengine.cli.arguments import Many


@click.group(
    commands=[*graph_commands.COMMANDS, *lookup_commands.COMMANDS],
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
@click.argument("question")
@click.option(
    "--option", "-o", multiple=True, help="A possible answer. With none, the graph proposes some."
)
@shared.model
@shared.method
@shared.include_offensive
@shared.graph
@shared.json
def ask(
    question: str,
    option: Many,
    model: str,
    method: str,
    include_offensive: bool,
    graph: str | None,
    json: bool,
) -> None:
    """Answer a question, and show the graph's evidence."""
    opened = kgengine.open(graph)
    answer = opened.ask(
        question, option, model=model, method=method, include_offensive=include_offensive
    )
    if names := [name for name, source in opened.info()["sources"].items() if source["sample"]]:
        print(f"Sample facts stand in for: {', '.join(names)}.", file=sys.stderr)
    print(reports.as_json(answer) if json else reports.answer(answer))


@app.command("eval")
@click.argument("data", type=shared.PATH)
@click.option("--limit", type=int, help="Score only this many questions, from the start.")
@click.option("--predictions", type=shared.PATH, help="Write each prediction, as JSON Lines.")
@shared.model
@shared.method
@shared.graph
@shared.json
def evaluate(
    data: Path,
    limit: int | None,
    predictions: Path | None,
    model: str,
    method: str,
    graph: str | None,
    json: bool,
) -> None:
    """Score labelled questions, with and without the graph.

    DATA is JSON Lines: CommonsenseQA, OpenBookQA, or a set from synth.
    """
    if predictions and predictions.exists() and data.exists() and predictions.samefile(data):
        raise kgengine.InputError(f"--predictions would overwrite the questions in {data}.")
    opened = kgengine.open(graph)
    if predictions:
        predictions.parent.mkdir(parents=True, exist_ok=True)
    result = opened.evaluate(data, model=model, method=method, limit=limit)
    figures = {name: value for name, value in vars(result).items() if name != "predictions"}
    print(reports.as_json(figures) if json else reports.evaluation(result))
    if predictions:
        predictions.write_bytes(msgspec.json.Encoder().encode_lines(result.predictions))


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
