"""The commands that use or make a model."""

import sys
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

import click

import kgengine
from kgengine.cli import arguments as shared
from kgengine.cli import model_reports, reports
from kgengine.cli.arguments import Many
from kgengine.scoring.methods import INJECTIONS
from kgengine.training.settings import Settings

_data = click.argument("data", nargs=-1, required=True, type=shared.PATH)
_labels = click.option(
    "--labels", multiple=True, type=shared.PATH, help="Each DATA's answers, if they lie apart."
)
_out = click.option("--out", type=shared.PATH, required=True, help="The model's new folder.")


def _answering[Command: Callable[..., None]](command: Command) -> Command:
    for decorate in (
        shared.json,
        shared.graph,
        shared.include_offensive,
        shared.endpoint,
        shared.method,
        shared.model,
    ):
        command = decorate(command)
    return command


def _print(answer: object, graph: kgengine.Graph, json: bool, as_text: Callable[..., str]) -> None:
    if names := [name for name, source in graph.info()["sources"].items() if source["sample"]]:
        print(f"Sample facts stand in for: {', '.join(names)}.", file=sys.stderr)
    print(reports.as_json(answer) if json else as_text(answer))


@click.command()
@click.argument("question")
@click.option(
    "--option", "-o", multiple=True, help="A possible answer. With none, the graph proposes some."
)
@click.option("--write", is_flag=True, help="Let the model write the answer, with citations.")
@click.option("--require-evidence", is_flag=True, help="Write it, but only from the graph's facts.")
@_answering
def ask(
    question: str,
    option: Many,
    write: bool,
    require_evidence: bool,
    graph: str | None,
    json: bool,
    **how: Any,
) -> None:
    """Answer a question, and show the graph's evidence."""
    opened = kgengine.open(graph)
    if write or require_evidence:
        if how.pop("method") or option:
            raise click.UsageError("A written answer takes no --option and no --method.")
        written = opened.write_answer(question, require_evidence=require_evidence, **how)
        _print(written, opened, json, model_reports.written)
        return
    _print(opened.ask(question, option, **how), opened, json, model_reports.answer)


@click.command()
@click.argument("statement", nargs=-1, required=True)
@_answering
def check(statement: Many, graph: str | None, json: bool, **how: Any) -> None:
    """Say whether a statement, or which of several, is against common sense.

    One text of several sentences gets a verdict for each.
    """
    opened = kgengine.open(graph)
    _print(opened.check(statement, **how), opened, json, model_reports.verdict)


@click.command()
@click.argument("statement")
@click.option("--option", "-o", multiple=True, help="A possible reason. With none, one is written.")
@_answering
def explain(statement: str, option: Many, graph: str | None, json: bool, **how: Any) -> None:
    """Say why a statement is against common sense."""
    opened = kgengine.open(graph)
    as_text = model_reports.answer if option else model_reports.reason
    _print(opened.explain(statement, option, **how), opened, json, as_text)


@click.command("eval")
@click.argument("data", type=shared.PATH)
@click.option("--labels", type=shared.PATH, help="The right answers, if they lie apart.")
@click.option("--limit", type=int, help="Score only this many questions, from the start.")
@click.option(
    "--predictions",
    type=shared.PATH,
    help="Write each prediction: as JSON Lines, or for ComVE in the competition's format.",
)
@click.option("--ablate", is_flag=True, help="Score again with parts of the graph taken away.")
@click.option("--plot", type=shared.PATH, help="The ablation's picture. Default: ablation.png.")
@click.option("--train", type=shared.PATH, help="The model's training data, if it has moved.")
@shared.model
@shared.method
@shared.endpoint
@shared.ray
@shared.graph
@shared.json
def evaluate(
    data: Path, graph: str | None, json: bool, ablate: bool, ray: str | None, **how: Any
) -> None:
    """Score labelled questions, with and without the graph.

    DATA is a benchmark as published, a set from synth, or your own JSON Lines or CSV.
    """
    for unused in ("predictions",) if ablate else ("plot", "train"):
        if how.pop(unused):
            raise click.UsageError(f"--{unused} {'excludes' if ablate else 'needs'} --ablate.")
    if ablate and ray:
        raise click.UsageError("--ray excludes --ablate.")
    opened = kgengine.open(graph)
    if ablate:
        names = (Path(f"ablation{f'-{at}' * (at > 1)}.png") for at in count(1))
        how["plot"] = how["plot"] or next(name for name in names if not name.exists())
        study = opened.ablate(data, **how)
        print(f"Drew {how['plot']}", file=sys.stderr)
        print(reports.as_json(study) if json else model_reports.ablation(study))
        return
    with kgengine.cluster(ray):
        result = opened.evaluate(data, **how)
    figures = {name: value for name, value in vars(result).items() if name != "predictions"}
    print(reports.as_json(figures) if json else model_reports.evaluation(result))


@click.command()
@_data
@_out
@click.option("--model", help="The model to start from. Default: roberta-base, or flan-t5-base.")
@click.option("--method", help="choice, pair, masked, causal, reader or writer. Default: as suits.")
@_labels
@click.option("--held-out", type=shared.PATH, help="Questions to judge by. Default: some of DATA.")
@click.option("--epochs", default=Settings.epochs)
@click.option("--batch-size", default=Settings.batch_size, help="Over all processes together.")
@click.option("--learning-rate", type=float, help="Default: one that suits the model.")
@click.option("--lora", default=0, metavar="RANK", help="Train adapters of this rank.")
@click.option("--freeze", default=0, metavar="N", help="Leave the lowest N layers as they are.")
@click.option(
    "--inject",
    type=click.Choice(INJECTIONS, case_sensitive=False),
    help="Add a module that learns to use the graph's evidence.",
)
@click.option("--frozen", is_flag=True, help="Train only the module, on cached states: minutes.")
@shared.graph
@click.option("--dropout/--no-dropout", default=Settings.dropout)
@click.option("--assess-every", type=int, metavar="STEPS", help="Default: twice an epoch.")
@click.option("--patience", default=Settings.patience, help="Assessments without a new best.")
@click.option("--limit", type=int, help="Train on a random sample of this many questions.")
@click.option("--seed", default=Settings.seed)
@shared.json
def train(data: tuple[Path, ...], out: Path, json: bool, **how: Any) -> None:
    """Train a model. Run the same command again to finish a run that was stopped."""
    card = kgengine.train(*data, out=out, **how)
    from accelerate import PartialState

    if PartialState().is_main_process:
        print(reports.as_json(card) if json else model_reports.card(card, out))


@click.command()
@_data
@_out
@shared.model
@shared.method
@_labels
@shared.json
def calibrate(data: tuple[Path, ...], out: Path, json: bool, **how: Any) -> None:
    """Calibrate a model, or weigh an ensemble, on questions that it was not trained on."""
    card = kgengine.calibrate(*data, out=out, **how)
    print(reports.as_json(card) if json else model_reports.card(card, out))


COMMANDS = [ask, check, explain, evaluate, train, calibrate]
