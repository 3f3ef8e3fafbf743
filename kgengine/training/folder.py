"""From labelled questions to a model folder."""

import hashlib
import logging
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

import kgengine
from kgengine.errors import InputError, needs_extra
from kgengine.question import Question
from kgengine.scoring.card import CHECKPOINT, Card, DataFile, Member, write_card
from kgengine.scoring.methods import Method
from kgengine.training.destination import new_model_folder
from kgengine.training.settings import Settings
from kgengine.writing import system_errors

with needs_extra("neural"):
    import torch

    from kgengine.scoring import pretrained
    from kgengine.scoring.rows import Example
    from kgengine.training import parameters
    from kgengine.training.curve import draw_curve
    from kgengine.training.loop import Run, start_accelerator

if TYPE_CHECKING:
    from kgengine.engine import Engine

logger = logging.getLogger(__name__)

CURVE = "learning-curve.png"
_SHARE_HELD_OUT, _MOST_HELD_OUT = 0.1, 300


def train(
    questions: Sequence[Question],
    held_out: Sequence[Question],
    data: list[DataFile],
    out: Path,
    base: str,
    method: Method,
    settings: Settings,
    engine: Engine | None = None,
) -> Card:
    """With nothing `held_out`, a slice of the questions is. A module needs the `engine`."""
    questions, held_out = split(questions, held_out, settings)
    accelerator = start_accelerator()
    torch.manual_seed(settings.seed)
    model = method.model_class().load(base, method.variants, torch.float32)
    examples, unseen = ([model.encode(q) for q in each] for each in (questions, held_out))
    fingerprints = {file.graph_fingerprint for file in data} - {None}
    if engine:
        examples, unseen = (with_evidence(each, engine) for each in (examples, unseen))
        fingerprints = {engine.snapshot.manifest.fingerprint}
    parameters.check_layers(model, settings)
    rate = parameters.learning_rate(model, settings)
    settings = replace(settings, learning_rate=rate)
    merge_adapters = parameters.add_adapters(model, settings)
    run = Run(model, parameters.rates(model, settings, rate), settings, accelerator)
    fingerprint = fingerprints.pop() if len(fingerprints) == 1 else None
    recipe = msgspec.json.encode([base, method, settings, questions, held_out, fingerprint])

    is_main = accelerator.is_main_process
    with system_errors(out), new_model_folder(out) if is_main else nullcontext():
        if is_main:
            logger.info(
                f"Training on {len(examples):,} questions, with {len(unseen):,} held out: "
                f"{accelerator.num_processes} x {accelerator.device.type}, "
                f"{'bf16' if pretrained.has_bf16() else 'fp32'}."
            )
        if settings.frozen:
            with accelerator.autocast():
                model.freeze([*examples, *unseen])
        progress = run.fit(examples, unseen, out / CHECKPOINT, hashlib.sha256(recipe).hexdigest())
        card = Card(
            made_by=f"kgengine {kgengine.__version__}",
            members=[Member(".", str(method))],
            tasks=sorted({question.task for question in questions}),
            held_out=progress.best.held_out,
            held_out_questions=len(unseen),
            data=data,
            graph_fingerprint=fingerprint,
            base_model=base,
            settings=asdict(settings)
            | {"processes": accelerator.num_processes, "precision": accelerator.mixed_precision},
            history=progress.history,
        )
        if is_main:
            merge_adapters()
            model.save(out)
            draw_curve(progress.history, progress.best, out / CURVE)
            write_card(out, card)
    accelerator.wait_for_everyone()
    return card


def with_evidence(examples: Sequence[Example], engine: Engine, **how: Any) -> list[Example]:
    from kgengine.injection.retrieval import retrieve

    evidence = retrieve([example.question for example in examples], engine, **how)
    return [e._replace(evidence=found) for e, found in zip(examples, evidence, strict=True)]


def split(
    questions: Sequence[Question], held_out: Sequence[Question], settings: Settings
) -> tuple[list[Question], list[Question]]:
    """Questions to learn from, and others to judge by. None is in both, and none is there twice."""
    distinct = list({_gist(question): question for question in questions}.values())
    if repeats := len(questions) - len(distinct):
        logger.info(f"Left out {repeats:,} repeated questions.")
    shuffled = [
        distinct[at] for at in np.random.default_rng(settings.seed).permutation(len(distinct))
    ]
    count = min(_MOST_HELD_OUT, max(1, round(len(shuffled) * _SHARE_HELD_OUT)))
    unseen = list(held_out) or shuffled[:count]
    taken = set(map(_gist, unseen))
    rest = [question for question in shuffled if _gist(question) not in taken]
    if not rest:
        raise InputError("No question is left to train on, beside those that are held out.")
    return rest[: settings.limit], unseen


def _gist(question: Question) -> tuple[str, ...]:
    texts = question.text, *sorted(question.options, key=str.lower)
    return question.task, *(" ".join(text.lower().split()).rstrip(".") for text in texts)
