"""Loading a Hugging Face model, and the device and precision to run it in."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from kgengine.errors import InputError, needs_extra

with needs_extra("neural"):
    import torch
    import transformers

_LONGEST_INPUT = 512


class Pretrained(NamedTuple):
    name: str
    tokenizer: Any
    network: Any
    untrained: set[str]
    """The parameters that the model came without, such as those of a new head."""

    @property
    def max_tokens(self) -> int:
        positions = getattr(self.network.config, "max_position_embeddings", _LONGEST_INPUT)
        # RoBERTa's positions start after that of its padding.
        embeddings = getattr(self.network.base_model, "embeddings", None)
        positions -= 1 + getattr(embeddings, "padding_idx", -1)
        return int(min(self.tokenizer.model_max_length, positions, _LONGEST_INPUT))

    @property
    def start_token(self) -> int:
        """What a causal model's first word follows."""
        start = self.tokenizer.bos_token_id
        return int(self.tokenizer.eos_token_id if start is None else start)


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_bf16() -> bool:
    """Without hardware for it, bf16 is several times slower than fp32. fp16 overflows in T5."""
    if torch.cuda.is_available():
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def load_config(name: str) -> Any:
    with _loading(name, "a Hugging Face model"):
        return transformers.AutoConfig.from_pretrained(name)


def has_chat_template(name: str) -> bool:
    with _loading(name, "a Hugging Face model"):
        return bool(transformers.AutoTokenizer.from_pretrained(name).chat_template)


def causal_class(config: Any, needed: str) -> str:
    """transformers would also load BERT as causal, and let it see the words it should predict."""
    if type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING:
        raise InputError(f"The model '{config.name_or_path}' is an encoder. This needs {needed}.")
    return "AutoModelForCausalLM"


def load(name: str, auto_class: str, needed: str, dtype: torch.dtype) -> Pretrained:
    """`needed` says in words what kind of model `auto_class` loads."""
    with _loading(name, needed):
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        network, report = getattr(transformers, auto_class).from_pretrained(
            name,
            dtype=dtype,
            use_safetensors=True,
            ignore_mismatched_sizes=True,
            output_loading_info=True,
        )
    for module in list(network.modules()):
        for child_name, child in module.named_children():
            # The same function in one kernel, and not eight.
            if isinstance(child, transformers.activations.NewGELUActivation):
                setattr(module, child_name, torch.nn.GELU("tanh"))
    untrained = {*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])}
    return Pretrained(name, tokenizer, network, untrained)


@contextmanager
def _loading(name: str, needed: str) -> Iterator[None]:
    from safetensors import SafetensorError

    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        yield
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"Cannot load the model '{name}': {cause}\nThis needs {needed}, with safetensors "
            "weights: give its name on the Hugging Face hub, or its folder."
        ) from error
