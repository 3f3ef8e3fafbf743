"""A model that writes why a statement is against common sense."""

import re
from collections.abc import Sequence
from typing import Any

import torch
import transformers

from kgengine.errors import InputError
from kgengine.question import Question
from kgengine.scoring.card import Assessment
from kgengine.scoring.model import Model
from kgengine.scoring.pretrained import causal_class
from kgengine.scoring.rows import IGNORED, Example, Row, by_length, padded
from kgengine.scoring.texts import BECAUSE, as_sentence, is_copy
from kgloaders.progress import progress_bar

_BEAMS = 4
_LONGEST_REASON = 32
_LENGTH_PENALTY = 0.0
_FIRST_SENTENCE = re.compile(r"\s*(.*?(?:[.!?](?=\s|$)|$))", re.MULTILINE)


class Writer(Model):
    """An encoder-decoder answers a question, and a causal model goes on with a sentence."""

    needs = "a model that writes text, such as google/flan-t5-base or openai-community/gpt2"

    @classmethod
    def auto_class_for(cls, config: Any) -> str:
        if config.is_encoder_decoder:
            return "AutoModelForSeq2SeqLM"
        return causal_class(config, cls.needs)

    @property
    def _is_causal(self) -> bool:
        return not self.network.config.is_encoder_decoder

    def encode(self, question: Question) -> Example:
        if not question.is_written:
            raise InputError(f"The model '{self.pretrained.name}' writes reasons. It picks none.")
        statement = as_sentence(question.text)

        def ids(text: str) -> tuple[int, ...]:
            own = not self._is_causal
            return tuple(self.tokenize(question, text, add_special_tokens=own)["input_ids"])

        if self._is_causal:
            prompt = self.pretrained.start_token, *ids(f"{statement} {BECAUSE}")
            end = self.tokenizer.eos_token_id
            targets = [(*ids(f" {as_sentence(text)}"), end) for text in question.references]
        else:
            prompt = ids(f"Why is this against common sense? {statement}")
            targets = [ids(as_sentence(text)) for text in question.references]
        return Example(question, [[Row(prompt, targets=tuple(targets))]])

    def forward(self, examples: Sequence[Example]) -> torch.Tensor:
        """Each example counts once, with the mean loss of its tokens."""
        rows = [example.rows[0] for example in examples]
        reasons = [(at, target) for at, row in enumerate(rows) for target in row.targets]
        # All the reasons of a statement share one pass through the encoder.
        inputs = self.inputs(rows)
        encoded = None if self._is_causal else self.network.get_encoder()(**inputs)[0]
        total = torch.zeros((), device=self.device)
        for batch in by_length([len(target) for _, target in reasons], self.device):
            owners, targets = [reasons[at][0] for at in batch], [reasons[at][1] for at in batch]
            if encoded is None:
                losses = self._causal_losses([rows[at] for at in owners], targets)
            else:
                losses = self._decoder_losses(encoded, inputs, owners, targets)
            counts = [sum(map(len, rows[at].targets)) for at in owners]
            total = total + (losses.sum(1) / torch.tensor(counts, device=self.device)).sum()
        return total

    def _causal_losses(self, rows: list[Row], targets: list[Any]) -> torch.Tensor:
        pairs = list(zip(rows, targets, strict=True))
        inputs = self.inputs([Row(row.ids + target[:-1]) for row, target in pairs])
        wanted = [(IGNORED,) * (len(row.ids) - 1) + target for row, target in pairs]
        return self.token_losses(self.network(**inputs, use_cache=False).logits, wanted)[0]

    def _decoder_losses(
        self, encoded: torch.Tensor, inputs: dict[str, Any], owners: list[Any], targets: list[Any]
    ) -> torch.Tensor:
        start, mask = self.network.config.decoder_start_token_id, inputs.get("attention_mask")
        output = self.network(
            encoder_outputs=(encoded[owners],),
            attention_mask=None if mask is None else mask[owners],
            decoder_input_ids=padded([(start, *each[:-1]) for each in targets], 0, self.device),
            use_cache=False,
        )
        return self.token_losses(output.logits, targets)[0]

    @torch.inference_mode()
    def outcomes(self, examples: Sequence[Example]) -> list[float]:
        """The mean loss of its batch stands for each example's."""
        batches = by_length([example.tokens for example in examples], self.device)
        means = [(float(self([examples[at] for at in batch])), len(batch)) for batch in batches]
        return [total / count for total, count in means for _ in range(count)]

    def assess(self, examples: Sequence[Example], outcomes: Sequence[float]) -> Assessment:
        return Assessment(sum(outcomes) / len(outcomes))

    @torch.inference_mode()
    def write(self, questions: Sequence[Question]) -> list[str]:
        """For each, the likeliest reason that does more than repeat the statement."""
        prompts = [self.encode(question).rows[0].ids for question in questions]
        return [
            next((text for text in found if not is_copy(text, question.text)), [*found, ""][0])
            for question, found in zip(questions, self._candidates(prompts), strict=True)
        ]

    @torch.inference_mode()
    def complete(self, texts: Sequence[str]) -> list[str]:
        """For each, the likeliest sentence in reply."""
        prompts = [
            tuple(
                self.tokenize(Question(text), text + "\nQuestion:" * self._is_causal)["input_ids"]
            )
            for text in texts
        ]
        return [[*found, ""][0] for found in self._candidates(prompts)]

    def _candidates(self, prompts: list[tuple[int, ...]]) -> list[list[str]]:
        found: dict[int, list[str]] = {}
        with progress_bar("Writing", len(prompts)) as report:
            for batch in by_length(list(map(len, prompts)), self.device):
                beams = self._beams([prompts[at] for at in batch])
                for place, at in enumerate(batch):
                    found[at] = [text for text in beams[place * _BEAMS :][:_BEAMS] if text]
                report(len(found))
        return [found[at] for at in range(len(prompts))]

    def prompt_batch(self, prompts: Sequence[Sequence[int]]) -> torch.Tensor:
        """Padded with -1. A causal model goes on from the last position, so for it on the left."""
        step = -1 if self._is_causal else 1
        ids = padded([each[::step] for each in prompts], -1, self.device)
        return ids.flip(1) if self._is_causal else ids

    def _beams(self, prompts: list[tuple[int, ...]]) -> list[str]:
        end = self.tokenizer.eos_token_id
        ids = self.prompt_batch(prompts)
        periods = self.tokenizer(".", add_special_tokens=False)["input_ids"]
        # The model's own settings may be for summaries or for chat.
        self.network.generation_config = transformers.GenerationConfig(  # type: ignore[no-untyped-call]
            num_beams=_BEAMS,
            num_return_sequences=_BEAMS,
            max_new_tokens=_LONGEST_REASON,
            early_stopping=True,
            length_penalty=_LENGTH_PENALTY,
            decoder_start_token_id=getattr(self.network.config, "decoder_start_token_id", None),
            eos_token_id=[end, periods[-1]] if self._is_causal else end,
            pad_token_id=end,
        )
        written = self.network.generate(
            input_ids=ids.masked_fill(ids < 0, end), attention_mask=(ids >= 0).long()
        )
        texts = self.tokenizer.batch_decode(
            written[:, ids.shape[1] :] if self._is_causal else written, skip_special_tokens=True
        )
        return [found[1].strip() for found in map(_FIRST_SENTENCE.match, texts) if found]
