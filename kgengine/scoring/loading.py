"""From a model's name and a method to something that scores or writes."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from kgengine.errors import InputError, needs_extra
from kgengine.scoring.methods import CAUSAL, CHAT, CHOICE, MASKED, READER, Method

with needs_extra("neural"):
    import torch

    from kgengine.scoring import pretrained

_BY_HEAD = {
    "ForMultipleChoice": CHOICE,
    "ForCausalLM": CAUSAL,
    "LMHeadModel": CAUSAL,
}
_MODELS_KEPT = 3


def usual_method(name: str, for_encoders: str = MASKED) -> Method:
    """The method that a model's own head is made for."""
    config = pretrained.load_config(name)
    if config.is_encoder_decoder:
        return Method(READER)
    architecture = (config.architectures or [""])[0]
    fitting = (method for head, method in _BY_HEAD.items() if architecture.endswith(head))
    return Method(next(fitting, for_encoders))


def method_to_ask(name: str) -> Method:
    """The usual one, but a chat model is asked through its template."""
    method = usual_method(name)
    return Method(CHAT) if method.name == CAUSAL and pretrained.has_chat_template(name) else method


def load_model(name: str, method: Method) -> Any:
    """Ready for use, on the best device and at its fastest precision. A few stay loaded."""
    files = Path(name).glob("*.safetensors")
    return _load(name, method, tuple(file.stat().st_mtime_ns for file in files))


@lru_cache(maxsize=_MODELS_KEPT)
def _load(name: str, method: Method, _version: object) -> Any:
    return load_final(name, method, torch.bfloat16 if pretrained.has_bf16() else torch.float32)


def load_final(name: str, method: Method, dtype: torch.dtype) -> Any:
    model = method.model_class().load(name, method.variants, dtype)
    if model.pretrained.untrained:
        raise InputError(
            f"The model '{name}' has no trained head for the method {method.name}. "
            f"Train one with: kgengine train DATA --model {name} --method {method.name} --out DIR"
        )
    return model.finalise(pretrained.best_device())
