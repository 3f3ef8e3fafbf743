"""The commands and their help."""

import sys
from pathlib import Path
from typing import Annotated

import msgspec
import typer
from typer import Argument, Option

import kgengine
from kgengine.api import DEFAULT_MODEL, DEFAULT_TIMEOUT
from kgengine.cli import arguments as shared
from kgengine.cli import reports, rows

app = typer.Typer(
    help="One commonsense graph: query it in Cypher, answer from it, and make training sets.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"kgengine {kgengine.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


@app.command()
def build(
    sources: Annotated[
        list[str] | None,
        Argument(
            metavar="[SOURCE[=PATH]]...",
            help="wordnet, conceptnet, atomic, wikidata, visualgenome, cskg, triples (your own "
            "facts) or sample. PATH is a file, archive or folder; without it the source is "
            "downloaded. Default: the first five.",
        ),
    ] = None,
    remove: Annotated[
        list[str] | None, Option(metavar="SOURCE", help="Take a source out of the graph.")
    ] = None,
    lang: Annotated[
        list[str] | None,
        Option(metavar="CODES", help="ConceptNet's languages: en (the default), en,fr or all."),
    ] = None,
    graph: shared.GraphFolder = None,
) -> None:
    """Build the graph, or add to it. Sources that are not named stay as they are."""
    built = kgengine.build(*sources or (), graph=graph, remove=remove or (), lang=lang or "en")
    print(reports.build_summary(built.info()))


@app.command()
def info(graph: shared.GraphFolder = None, json: shared.Json = False) -> None:
    """Show the graph's counts, schema, provenance and licences."""
    described = kgengine.open(graph).info()
    print(reports.as_json(described) if json else reports.info(described))


@app.command()
def query(
    cypher: shared.Cypher = None,
    file: shared.CypherFile = None,
    param: shared.Parameters = None,
    format: Annotated[
        rows.Format | None,
        Option(case_sensitive=False, help="Default: by the ending of --out, else table."),
    ] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write to a file.")] = None,
    timeout: shared.Timeout = DEFAULT_TIMEOUT,
    graph: shared.GraphFolder = None,
) -> None:
    """Run a read-only Cypher query."""
    text, parameters = shared.query_text(cypher, file), shared.parameter_values(param)
    with kgengine.open(graph) as opened:
        rows.write(opened.query(text, parameters, timeout=timeout), format, out)


@app.command()
def ask(
    question: str,
    option: Annotated[
        list[str] | None,
        Option("--option", "-o", help="A possible answer. With none, the graph proposes some."),
    ] = None,
    model: shared.Model = DEFAULT_MODEL,
    graph: shared.GraphFolder = None,
    json: shared.Json = False,
) -> None:
    """Answer a question, and show the graph's evidence."""
    opened = kgengine.open(graph)
    answer = opened.ask(question, option or (), model=model)
    if names := [name for name, source in opened.info()["sources"].items() if source["sample"]]:
        print(f"Sample facts stand in for: {', '.join(names)}.", file=sys.stderr)
    print(reports.as_json(answer) if json else reports.answer(answer))


@app.command("eval")
def evaluate(
    data: Annotated[Path, Argument(help="JSON Lines: CommonsenseQA, OpenBookQA, or from synth.")],
    model: shared.Model = DEFAULT_MODEL,
    limit: Annotated[int | None, Option(metavar="N", help="Score the first N only.")] = None,
    predictions: Annotated[
        Path | None, Option(metavar="FILE", help="Write each prediction, as JSON Lines.")
    ] = None,
    graph: shared.GraphFolder = None,
    json: shared.Json = False,
) -> None:
    """Score labelled questions, with and without the graph."""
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
def synth(
    out: Annotated[Path, Option(metavar="DIR", help="Where train, dev and test.jsonl go.")],
    cypher: shared.Cypher = None,
    file: shared.CypherFile = None,
    param: shared.Parameters = None,
    n: Annotated[int | None, Option("-n", help="At most this many questions in all.")] = None,
    options: Annotated[int, Option(help="Options for each question.")] = 3,
    seed: int = 0,
    timeout: shared.Timeout = DEFAULT_TIMEOUT,
    graph: shared.GraphFolder = None,
    json: shared.Json = False,
) -> None:
    """Make multiple-choice questions from a query that returns paths, edges, or the columns
    head, relation and tail."""
    text, parameters = shared.query_text(cypher, file), shared.parameter_values(param)
    with kgengine.open(graph) as opened:
        made = opened.synth(text, out, parameters, n=n, options=options, seed=seed, timeout=timeout)
    print(reports.as_json(made) if json else reports.training_set(made, out))
