"""Which of a model's parameters are trained, and at what rate."""

import re
import warnings
from collections.abc import Callable

import torch
from transformers.pytorch_utils import Conv1D

from kgengine.errors import InputError
from kgengine.scoring.model import Model
from kgengine.training.settings import Settings

_LAYER = re.compile(r"\.(?:layer|layers|h|block|albert_layer_groups)\.(\d+)\.")
_RATE, _RATE_IF_LARGE, _RATE_FOR_T5, _RATE_FOR_LORA = 3e-5, 1.5e-5, 2e-4, 3e-4
_LARGE = 250_000_000
# A new head starts from noise, and has further to go.
_RATE_FOR_HEAD, _RATE_FOR_MODULE = 3e-4, 1e-3


def learning_rate(model: Model, settings: Settings) -> float:
    if settings.learning_rate or settings.lora or settings.frozen:
        return settings.learning_rate or (_RATE_FOR_LORA if settings.lora else _RATE_FOR_MODULE)
    if "t5" in model.network.config.model_type:
        return _RATE_FOR_T5
    return _RATE_IF_LARGE if model.network.num_parameters() > _LARGE else _RATE


def add_adapters(model: Model, settings: Settings) -> Callable[[], None]:
    """Gives the function that merges them into the weights."""
    if not settings.lora:
        return lambda: None
    import peft

    linear = {
        name: module
        for name, module in model.network.named_modules()
        if isinstance(module, torch.nn.Linear | Conv1D) and _layer(name) >= settings.freeze
    }
    config = peft.LoraConfig(
        r=settings.lora,
        lora_alpha=2 * settings.lora,
        target_modules=list(linear),
        fan_in_fan_out=any(isinstance(module, Conv1D) for module in linear.values()),
    )
    adapted = peft.LoraModel(model.network, config, "default")

    def merge() -> None:
        with warnings.catch_warnings():
            # Flan-T5's never were tied, though its configuration says so.
            warnings.filterwarnings("ignore", "Input and output embeddings are no longer tied")
            adapted.merge_and_unload()

    return merge


def rates(model: Model, settings: Settings, rate: float) -> dict[str, float]:
    """Embeddings are never trained: few of their rows meet the data, but each costs every step."""
    added = [name for name, _ in model.named_parameters() if name.startswith("added.")]
    if settings.frozen:
        return dict.fromkeys(added, rate)
    chosen = {name: max(rate, _RATE_FOR_MODULE) for name in added if ".probe." not in name}
    for name, _ in model.network.named_parameters():
        if name in model.pretrained.untrained:
            chosen[f"network.{name}"] = max(rate, _RATE_FOR_HEAD)
        elif name.startswith("classifier.") or (
            ".lora_" in name if settings.lora else _layer(name) >= settings.freeze
        ):
            chosen[f"network.{name}"] = rate
    return chosen


def check_layers(model: Model, settings: Settings) -> None:
    layers = 1 + max(_layer(name) for name, _ in model.network.named_parameters())
    if settings.freeze >= layers:
        raise InputError(
            f"The model has {layers} layers of weights, so freezing {settings.freeze} leaves none."
        )


def _layer(name: str) -> int:
    found = _LAYER.search(f".{name}")
    return int(found[1]) if found else -1
