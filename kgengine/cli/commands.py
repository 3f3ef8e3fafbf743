"""The commands and their help."""

import sys
from pathlib import Path

import click
import msgspec

import kgengine
from kgengine.cli import arguments as shared
from kgengine.cli import reports, rows

Many = tuple[str, ...]


@click.group(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(kgengine.__version__)
def app() -> None:
    """One commonsense graph: query it in Cypher, answer from it, and make training sets."""


@app.command()
@click.argument("sources", nargs=-1, metavar="[SOURCE[=PATH]]...")
@click.option("--remove", multiple=True, metavar="SOURCE", help="Take a source out of the graph.")
@click.option(
    "--lang", multiple=True, default=["en"], help="ConceptNet's languages, as in en,fr, or all."
)
@shared.graph
def build(sources: Many, remove: Many, lang: Many, graph: str | None) -> None:
    """Build the graph, or add to it. Sources that are not named stay.

    SOURCE is wordnet, conceptnet, atomic, wikidata or visualgenome (the default is all five),
    cskg, triples (your own facts) or sample. PATH is a file, an archive or a folder. Without it,
    the source is downloaded.
    """
    built = kgengine.build(*sources, graph=graph, remove=remove, lang=lang)
    print(reports.build_summary(built.info()))


@app.command()
@shared.graph
@shared.json
def info(graph: str | None, json: bool) -> None:
    """Show counts, schema, provenance and licences."""
    described = kgengine.open(graph).info()
    print(reports.as_json(described) if json else reports.info(described))


@app.command()
@shared.cypher
@click.option(
    "--format",
    type=click.Choice(rows.FORMATS, case_sensitive=False),
    help="Default: by the ending of --out, else table.",
)
@click.option("--out", type=shared.PATH, help="Write to a file.")
@shared.graph
def query(
    cypher: str | None,
    file: Path | None,
    param: Many,
    timeout: float,
    format: str | None,
    out: Path | None,
    graph: str | None,
) -> None:
    """Run a read-only Cypher query."""
    text, parameters = shared.query_text(cypher, file), shared.parameter_values(param)
    with kgengine.open(graph) as opened:
        rows.write(opened.query(text, parameters, timeout=timeout), format, out)


@app.command()
@click.argument("question")
@click.option(
    "--option", "-o", multiple=True, help="A possible answer. With none, the graph proposes some."
)
@shared.model
@shared.graph
@shared.json
def ask(question: str, option: Many, model: str, graph: str | None, json: bool) -> None:
    """Answer a question, and show the graph's evidence."""
    opened = kgengine.open(graph)
    answer = opened.ask(question, option, model=model)
    if names := [name for name, source in opened.info()["sources"].items() if source["sample"]]:
        print(f"Sample facts stand in for: {', '.join(names)}.", file=sys.stderr)
    print(reports.as_json(answer) if json else reports.answer(answer))


@app.command("eval")
@click.argument("data", type=shared.PATH)
@click.option("--limit", type=int, help="Score only this many questions, from the start.")
@click.option("--predictions", type=shared.PATH, help="Write each prediction, as JSON Lines.")
@shared.model
@shared.graph
@shared.json
def evaluate(
    data: Path,
    limit: int | None,
    predictions: Path | None,
    model: str,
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
    result = opened.evaluate(data, model=model, limit=limit)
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
    graph: str | None,
    json: bool,
) -> None:
    """Make multiple-choice questions from a query's edges.

    The query returns paths, edges, or the columns head, relation and tail (ids).
    """
    text, parameters = shared.query_text(cypher, file), shared.parameter_values(param)
    with kgengine.open(graph) as opened:
        made = opened.synth(text, out, parameters, n=n, options=options, seed=seed, timeout=timeout)
    print(reports.as_json(made) if json else reports.training_set(made, out))
