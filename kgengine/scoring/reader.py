"""An instruction-tuned model that picks among lettered options."""

from collections.abc import Sequence

import torch

from kgengine.errors import InputError
from kgengine.question import Question
from kgengine.scoring import t5
from kgengine.scoring.pretrained import Pretrained
from kgengine.scoring.prompts import LETTERS, as_asked, orders, prompt
from kgengine.scoring.rows import Example, Row
from kgengine.scoring.scorer import Scorer


class Reader(Scorer):
    auto_class = "AutoModelForSeq2SeqLM"
    needs = "an instruction-tuned encoder-decoder, such as google/flan-t5-base"

    def __init__(self, pretrained: Pretrained, variants: Sequence[str] = ()) -> None:
        super().__init__(pretrained, variants)
        letters = self.tokenizer(list(LETTERS), add_special_tokens=False).input_ids
        self._letters = [ids[0] for ids in letters]
        if len(set(self._letters)) < len(LETTERS):
            raise InputError(f"The model '{pretrained.name}' has no token for each letter.")

    def encode(self, question: Question) -> Example:
        asked = as_asked(question)
        rows = [self.row(question, prompt(asked, order)) for order in orders(asked)]
        return Example(question, [rows])

    def read(self, rows: Sequence[Row]) -> torch.Tensor:
        inputs, config = self.inputs(rows), self.network.config
        if self.is_final and config.model_type == "t5":
            return t5.first_logits(self.network, inputs, self._letters)
        start = torch.full((len(rows), 1), config.decoder_start_token_id, device=self.device)
        output = self.network(**inputs, decoder_input_ids=start, use_cache=False)
        return torch.as_tensor(output.logits[:, 0, self._letters])

    def combine(self, example: Example, outputs: Sequence[torch.Tensor]) -> torch.Tensor:
        places = torch.tensor(orders(as_asked(example.question))).argsort(1)
        scores = outputs[0].gather(1, places).mean(0)
        return scores[:1] - scores[1:] if example.question.is_alone else scores
