"""The training loop. A step depends only on the seed and its number, so a run resumes exactly."""

import logging
import math
import time
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from accelerate.utils import broadcast_object_list, gather_object

from kgengine.errors import InputError
from kgengine.scoring import pretrained
from kgengine.scoring.card import Point
from kgengine.scoring.model import Model
from kgengine.scoring.rows import Example, in_pieces, most_tokens
from kgengine.training import checkpoint
from kgengine.training.checkpoint import Progress, Tensors
from kgengine.training.settings import Settings
from kgloaders.progress import progress_bar

logger = logging.getLogger(__name__)

_WARM_UP = 0.06
_WEIGHT_DECAY = 0.1
# Lengths are sorted within pools of so many batches, so that batches differ between epochs.
_POOL = 50
_SECONDS_BETWEEN_CHECKPOINTS = 60
_SHARE_SPENT_SAVING = 0.03


def start_accelerator() -> Accelerator:
    """It joins the other processes, under `accelerate launch` or `torchrun`."""
    return Accelerator(
        cpu=not torch.cuda.is_available(),
        mixed_precision="bf16" if pretrained.has_bf16() else "no",
        kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)],
    )


def batches_of(examples: Sequence[Example], settings: Settings) -> list[list[int]]:
    """The positions of each step's examples, which are of like length."""
    random, size = np.random.default_rng(settings.seed), settings.batch_size
    lengths = np.array([example.tokens / len(example.rows) for example in examples])
    steps = []
    for _ in range(settings.epochs):
        shuffled = random.permutation(len(examples))
        pools = np.split(shuffled, range(size * _POOL, len(examples), size * _POOL))
        ordered = np.concatenate([pool[np.argsort(lengths[pool], kind="stable")] for pool in pools])
        batches = np.split(ordered, range(size, len(examples), size))
        steps += [batches[at].tolist() for at in random.permutation(len(batches))]
    return steps


class Run:
    """Trains the parameters that have a rate, and leaves them at their best point."""

    def __init__(
        self,
        model: Model,
        rates: dict[str, float],
        settings: Settings,
        accelerator: Accelerator,
        log_level: int = logging.INFO,
    ) -> None:
        self._log_level = log_level
        self._model, self._settings, self._accelerator = model, settings, accelerator
        model.to(accelerator.device)
        for name, parameter in model.named_parameters():
            parameter.requires_grad_(name in rates)
        self._trained = {name: each for name, each in model.named_parameters() if name in rates}
        groups: dict[tuple[float, bool], list[torch.Tensor]] = {}
        for name, parameter in self._trained.items():
            groups.setdefault((rates[name], parameter.ndim > 1), []).append(parameter)
        self._optimizer = torch.optim.AdamW(
            [
                {"params": members, "peak": rate, "weight_decay": _WEIGHT_DECAY * is_matrix}
                for (rate, is_matrix), members in groups.items()
            ],
            betas=(0.9, 0.98),
            eps=1e-6,
            fused=True,
        )
        self._prepared = accelerator.prepare(model)
        self._best: Tensors = {}

    def fit(
        self, examples: Sequence[Example], held_out: Sequence[Example], file: Path, recipe: str
    ) -> Progress:
        """`file` is the checkpoint, from which a run with the same `recipe` goes on."""
        settings, is_main = self._settings, self._accelerator.is_main_process
        steps = batches_of(examples, settings)
        interval = settings.assess_every or math.ceil(len(steps) / settings.epochs / 2)
        progress = self._resume(file, recipe)
        next_save = time.monotonic() + _SECONDS_BETWEEN_CHECKPOINTS
        with progress_bar("Training", len(steps), is_main) as report:
            while progress.step < len(steps) and progress.points_since_best < settings.patience:
                batch = [examples[at] for at in steps[progress.step]]
                progress.losses.append(self.step(batch, progress.step, len(steps)))
                progress.step += 1
                report(progress.step)
                is_due = progress.step % interval == 0 or progress.step == len(steps)
                if is_due:
                    self._assess(held_out, progress, len(steps))
                if is_main and progress.step < len(steps):
                    now = time.monotonic()
                    if is_due or now > next_save:
                        self._save(file, progress)
                        pause = (time.monotonic() - now) / _SHARE_SPENT_SAVING
                        next_save = now + max(pause, _SECONDS_BETWEEN_CHECKPOINTS)
        self._model.load_state_dict(self._best, strict=False)
        return progress

    def step(self, batch: Sequence[Example], number: int, steps: int) -> float:
        """Learn from one batch, of which each process takes a share. Gives the mean loss."""
        accelerator, rank = self._accelerator, self._accelerator.process_index
        seeds = np.random.SeedSequence([self._settings.seed, number, rank])
        torch.manual_seed(int(seeds.generate_state(1)[0]))
        self._model.train(self._settings.dropout)
        share = batch[rank :: accelerator.num_processes]
        # A process with no share must still take part in the exchange of gradients.
        scale = accelerator.num_processes / len(batch) * bool(share)
        pieces = list(in_pieces(share or batch[:1], most_tokens(accelerator.device)))
        total = torch.zeros((), device=accelerator.device)
        for piece in pieces:
            with nullcontext() if piece is pieces[-1] else accelerator.no_sync(self._prepared):
                loss = self._prepared(piece) * scale
                accelerator.backward(loss)
            total += loss.detach()

        warm_up = max(1, round(steps * _WARM_UP))
        for group in self._optimizer.param_groups:
            ramp = min((number + 1) / warm_up, (steps - number) / max(1, steps - warm_up))
            group["lr"] = group["peak"] * ramp
        torch.nn.utils.clip_grad_norm_(self._trained.values(), 1.0, foreach=True)
        self._optimizer.step()
        self._optimizer.zero_grad()
        mean = float(accelerator.reduce(total, "mean"))
        if not math.isfinite(mean):
            raise InputError(f"The loss is {mean} at step {number + 1}. Lower the learning rate.")
        return mean

    def _assess(self, held_out: Sequence[Example], progress: Progress, steps: int) -> None:
        accelerator = self._accelerator
        self._model.eval()
        with accelerator.split_between_processes(list(held_out)) as share, accelerator.autocast():
            outcomes = gather_object(self._model.outcomes(share) if share else [])
        found = self._model.assess(held_out, outcomes)
        point = Point(progress.step, float(np.mean(progress.losses)), found)
        progress.history.append(point)
        progress.losses = []
        if point is progress.best:
            self._best = {name: each.detach().clone() for name, each in self._trained.items()}
        if accelerator.is_main_process:
            accuracy = "" if found.accuracy is None else f", accuracy {found.accuracy:.1%}"
            logger.log(
                self._log_level,
                f"Step {point.step:,} of {steps:,}: training loss {point.training_loss:.3f}; "
                f"held-out loss {found.loss:.3f}{accuracy}",
            )

    def _save(self, file: Path, progress: Progress) -> None:
        groups: dict[str, Any] = {"weights": self._trained, "best": self._best}
        for at, state in self._optimizer.state_dict()["state"].items():
            groups[str(at)] = state
        checkpoint.save(file, progress, groups)

    def _resume(self, file: Path, recipe: str) -> Progress:
        # Other machines may not see the folder.
        found = checkpoint.load(file, recipe) if self._accelerator.is_main_process else None
        progress: Progress
        progress, groups = broadcast_object_list([found])[0]
        if progress.step:
            self._model.load_state_dict(groups.pop("weights"), strict=False)
            self._best = groups.pop("best", {})
            state = {int(at): tensors for at, tensors in groups.items()}
            self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": state})
            logger.info(f"Resuming after step {progress.step:,}.")
        return progress
