"""AWD-LSTM (Merity et al. 2018) as a language model, and ULMFiT's classifier on top of it."""

from collections.abc import Sequence
from itertools import pairwise
from types import SimpleNamespace

import torch
from torch import nn
from torch.nn.functional import dropout

from kgengine.question import Question
from kgengine.scoring.card import Assessment
from kgengine.scoring.classifiers import MultipleChoice
from kgengine.scoring.likelihood import CausalLikelihood
from kgengine.scoring.rows import Example, Row, padded

# The published widths, 400 and 1,150, would take hours on a CPU.
WIDTHS = (200, 400, 400, 200)


class AwdLstm(nn.Module):
    """Dropout of words, of recurrent weights, and of the same units at every step."""

    config = base_model = None

    def __init__(self, vocabulary: int) -> None:
        super().__init__()
        self.words = nn.Embedding(vocabulary, WIDTHS[0])
        nn.init.uniform_(self.words.weight, -0.1, 0.1)
        self.bias = nn.Parameter(torch.zeros(vocabulary))
        self.layers = nn.ModuleList(nn.LSTM(*sizes, batch_first=True) for sizes in pairwise(WIDTHS))

    def states(self, ids: torch.Tensor) -> torch.Tensor:
        kept = dropout(torch.ones_like(self.bias), 0.05, self.training)
        states = self.words(ids) * kept[ids, None]
        with torch.autocast(ids.device.type, enabled=False):
            for layer in self.layers:
                weights = {"weight_hh_l0": dropout(layer.weight_hh_l0, 0.3, self.training)}
                states = torch.func.functional_call(layer, weights, self._locked(states))[0]
        return self._locked(states)

    def forward(self, input_ids: torch.Tensor, **_: object) -> SimpleNamespace:
        return SimpleNamespace(logits=self.states(input_ids) @ self.words.weight.T + self.bias)

    def _locked(self, states: torch.Tensor) -> torch.Tensor:
        return states * dropout(torch.ones_like(states[:, :1]), 0.15, self.training)


class LanguageModel(CausalLikelihood):
    """It scores as any causal model does, and learns from each question's text."""

    def text_example(self, text: str) -> Example:
        question = Question(text)
        return Example(question, [self.rows(question, text)])

    def forward(self, examples: Sequence[Example]) -> torch.Tensor:
        logs, counts = self.read([example.rows[0] for example in examples]).T
        return -logs.sum() / counts.mean()

    @torch.inference_mode()
    def outcomes(self, examples: Sequence[Example]) -> list[float]:
        return [float(self(examples)) / len(examples)] * len(examples)

    def assess(self, examples: Sequence[Example], outcomes: Sequence[float]) -> Assessment:
        return Assessment(sum(outcomes) / len(outcomes))


class Ulmfit(MultipleChoice):
    """The head sees the last state, the mean of all and their maximum."""

    def __init__(self, pretrained) -> None:
        super().__init__(pretrained)
        self.head = nn.Sequential(nn.Linear(3 * WIDTHS[-1], 50), nn.ReLU(), nn.Linear(50, 1))

    def read(self, rows: Sequence[Row]) -> torch.Tensor:
        ids = padded([row.ids for row in rows], -1, self.device)
        states, is_word = self.network.states(ids.clamp(min=0)), (ids >= 0)[..., None]
        lengths = is_word.sum(1)
        last = states[torch.arange(len(rows)), lengths[:, 0] - 1]
        most = states.masked_fill(~is_word, -1e4).amax(1)
        return self.head(torch.cat([last, (states * is_word).sum(1) / lengths, most], 1))[:, 0]
