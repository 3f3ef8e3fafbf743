"""A model on this machine: a chat model through its own template, or an encoder-decoder."""

from collections.abc import Sequence

from kgengine.chat.replies import TOP_TOKENS, Reply, spend
from kgengine.errors import InputError, needs_extra
from kgloaders.progress import progress_bar

with needs_extra("neural"):
    import torch
    import transformers

    from kgengine.scoring.rows import by_length
    from kgengine.scoring.writer import Writer


class LocalChat:
    def __init__(self, model: Writer) -> None:
        self._model, self._tokenizer = model, model.tokenizer
        self._is_causal = not model.network.config.is_encoder_decoder
        if self._is_causal and not self._tokenizer.chat_template:
            raise InputError(f"The model '{model.pretrained.name}' has no chat template.")

    @torch.inference_mode()
    def replies(self, prompts: Sequence[str], longest: int) -> list[Reply]:
        encoded, found = list(map(self._encode, prompts)), dict[int, Reply]()
        with progress_bar("Asking", len(prompts), len(prompts) > 2) as report:
            for batch in by_length(list(map(len, encoded)), self._model.device):
                replies = self._generate([encoded[at] for at in batch], longest)
                found.update(zip(batch, replies, strict=True))
                report(len(found))
        for reply in found.values():
            spend(reply, False)
        return [found[at] for at in range(len(prompts))]

    def _encode(self, prompt: str) -> list[int]:
        # A marker such as <|im_end|> in a question is text, and must not end the turn.
        for marker in self._tokenizer.all_special_tokens:
            prompt = prompt.replace(marker, f"{marker[0]} {marker[1:]}")
        if self._is_causal:
            turn = [{"role": "user", "content": prompt}]
            prompt = self._tokenizer.apply_chat_template(
                turn, add_generation_prompt=True, tokenize=False, enable_thinking=False
            )
        ids: list[int] = self._tokenizer(prompt, add_special_tokens=not self._is_causal).input_ids
        most = getattr(self._model.network.config, "max_position_embeddings", None)
        if len(ids) > (most := most or self._model.pretrained.max_tokens):
            raise InputError(f"A prompt has {len(ids):,} tokens, and the model takes {most:,}.")
        return ids

    def _generate(self, prompts: list[list[int]], longest: int) -> list[Reply]:
        network, tokenizer = self._model.network, self._tokenizer
        ids = self._model.prompt_batch(prompts)
        ends = network.config.eos_token_id or []
        ends = [tokenizer.eos_token_id, *([ends] if isinstance(ends, int) else ends)]
        network.generation_config = transformers.GenerationConfig(  # type: ignore[no-untyped-call]
            max_new_tokens=longest,
            eos_token_id=ends,
            pad_token_id=ends[0],
            decoder_start_token_id=getattr(network.config, "decoder_start_token_id", None),
        )
        firsts: list[torch.Tensor] = []

        def keep_first(_: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
            firsts.extend(() if firsts else scores.float().log_softmax(1))
            return scores

        written = network.generate(
            input_ids=ids.masked_fill(ids < 0, ends[0]),
            attention_mask=(ids >= 0).long(),
            logits_processor=[keep_first],
        )[:, ids.shape[1] if self._is_causal else 1 :]
        replies = []
        for prompt, tokens, first in zip(prompts, written.tolist(), firsts, strict=True):
            logs, top = (each.tolist()[::-1] for each in first.topk(min(TOP_TOKENS, len(first))))
            likely = dict(zip(map(tokenizer.decode, top), logs, strict=True))
            text = tokenizer.decode(tokens, skip_special_tokens=True).strip()
            replies.append(Reply(text, likely, len(prompt), sum(t not in ends for t in tokens)))
        return replies
