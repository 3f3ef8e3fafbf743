"""An instruction-tuned model that picks among lettered options. It never sees the graph."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kgengine.errors import InputError, needs_extra
from kgengine.question import Question
from kgloaders.progress import progress_bar

with needs_extra("neural"):
    import torch
    import transformers

LETTERS = "ABCDEFGHIJ"
MAX_PROMPT_TOKENS = 512
_BATCH_TOKENS = 2048


class Reader:
    def __init__(self, model: str) -> None:
        self._device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        try:
            self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(model)
            network = transformers.AutoModelForSeq2SeqLM.from_pretrained(
                model, dtype=_fastest_dtype(self._device), use_safetensors=True
            )
        except (OSError, ValueError) as error:
            cause = str(error).strip().partition("\n")[0]
            raise InputError(
                f"Cannot load the model '{model}': {cause}\nA reader is an instruction-tuned "
                "encoder-decoder with safetensors weights, such as google/flan-t5-base: "
                "give its name on the Hugging Face hub, or its folder."
            ) from error
        self._network = network.to(self._device).eval()
        letters = self._tokenizer(list(LETTERS), add_special_tokens=False).input_ids
        self._letters = [ids[0] for ids in letters]
        if len(set(self._letters)) < len(LETTERS):
            raise InputError(f"The model '{model}' has no token of its own for each letter.")

    def log_probabilities(self, questions: Sequence[Question]) -> list[NDArray[np.float64]]:
        """For each question, its options' log-probabilities, averaged over two orders."""
        orders = [order for question in questions for order in _orders(len(question.options))]
        prompts = [_prompt(questions[at // 2], order) for at, order in enumerate(orders)]
        logits = self._letter_logits(prompts)
        results = []
        for at in range(0, len(orders), 2):
            total = np.zeros(len(orders[at]))
            for row in (at, at + 1):
                total[orders[row]] += logits[row, : len(total)] / 2
            results.append(total - np.logaddexp.reduce(total))
        return results

    def _letter_logits(self, prompts: list[str]) -> NDArray[np.float32]:
        # Text such as </s> in a question is text, not a signal to the model.
        tokens = self._tokenizer(prompts, split_special_tokens=True).input_ids
        longest_first = sorted(range(len(tokens)), key=lambda at: -len(tokens[at]))
        if (length := len(tokens[longest_first[0]])) > MAX_PROMPT_TOKENS:
            raise InputError(
                f"{prompts[longest_first[0]][:60]!r}... has {length:,} tokens with its options. "
                f"The reader takes {MAX_PROMPT_TOKENS}: shorten it."
            )
        logits = np.empty((len(prompts), len(LETTERS)), np.float32)
        done = 0
        with progress_bar("Reading", len(prompts)) as report:
            while done < len(prompts):
                size = _BATCH_TOKENS // len(tokens[longest_first[done]])
                batch = longest_first[done : done + size]
                logits[batch] = self._first_token([tokens[at] for at in batch])
                done += len(batch)
                report(done)
        if not np.isfinite(logits).all():
            raise InputError("The model gave scores that are not numbers. Try another model.")
        return logits

    @torch.inference_mode()
    def _first_token(self, tokens: list[list[int]]) -> NDArray[np.float32]:
        inputs = self._tokenizer.pad({"input_ids": tokens}, return_tensors="pt").to(self._device)
        start = torch.full(
            (len(tokens), 1), self._network.config.decoder_start_token_id, device=self._device
        )
        output = self._network(**inputs, decoder_input_ids=start, use_cache=False)
        return np.asarray(output.logits[:, 0, self._letters].float().cpu())


def _fastest_dtype(device: torch.device) -> torch.dtype:
    # Without hardware for it, bf16 is several times slower than fp32. fp16 overflows in T5.
    if device.type == "cuda":
        has_bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        has_bf16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.bfloat16 if has_bf16 else torch.float32


def _orders(count: int) -> list[list[int]]:
    """The options as given, and rotated: the model favours some letters whatever they stand for."""
    shift = 2 if count > 2 else 1
    return [list(range(count)), [(at + shift) % count for at in range(count)]]


def _prompt(question: Question, order: list[int]) -> str:
    # Flan-T5 is sensitive to this wording: others lose up to 28 points.
    options = "".join(f"({LETTERS[at]}) {question.options[o]}\n" for at, o in enumerate(order))
    return f"Question: {question.text}\nOptions:\n{options}Answer:"
