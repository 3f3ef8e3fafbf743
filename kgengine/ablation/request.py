"""From what a user names to the system that is ablated."""

import math
from collections.abc import Sequence
from pathlib import Path

from kgengine.ablation.system import System
from kgengine.ablation.untrained import Untrained
from kgengine.datasets.files import TRAIN, Data, are_written, read_data
from kgengine.engine import Engine
from kgengine.errors import InputError
from kgengine.question import ASK, Question
from kgengine.scoring import ensemble
from kgengine.scoring.card import Card, read_card
from kgengine.scoring.methods import Methods, Models

PLOT_TYPES = (".png", ".svg", ".pdf")


def system_for(
    questions: Sequence[Question],
    engine: Engine,
    models: Models,
    methods: Methods,
    training: Data | None,
) -> System:
    if are_written(questions) or len(questions) < 2:
        raise InputError("An ablation needs two or more questions, each with options.")
    if len({question.task == ASK for question in questions}) > 1:
        raise InputError("Ablate questions and statements apart.")
    panel = ensemble.injecting(models, methods)
    if panel and (card := read_card(panel.name)):
        learned = _recorded(card) if training is None else read_data(training, TRAIN).questions
        from kgengine.ablation.trained import Trained

        return Trained(questions, engine, panel.name, card, learned)
    if training is not None:
        raise InputError("Training data is only for a model that `train --inject` made.")
    opinions = ensemble.logits(questions, models, methods)
    if silent := sum(math.isnan(opinion[0]) for opinion in opinions):
        raise InputError(
            f"The model named no option for {silent:,} questions, so it cannot be ablated."
        )
    return Untrained(questions, engine, opinions)


def check_plot(file: Path) -> None:
    if file.suffix.lower() not in PLOT_TYPES or not file.parent.is_dir() or file.is_dir():
        raise InputError(f"Cannot draw to {file}. Name a {', '.join(PLOT_TYPES)} file in a folder.")


def _recorded(card: Card) -> list[Question]:
    """The questions that a model was trained on, if they are still where they were."""
    questions = []
    for file in card.data:
        found = read_data(file.path, TRAIN) if file.path and Path(file.path).exists() else None
        if not found or found.origin.sha256 != file.sha256:
            raise InputError(
                "An ablation trains the module again, and the model's training data "
                f"({file.path or 'given in Python'}) is gone or changed. Name it with --train."
            )
        questions += found.questions
    return questions
