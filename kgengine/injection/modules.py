"""Networks that turn an option's evidence, and an encoder's states, into a change of its logit."""

from abc import ABC, abstractmethod
from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from kgengine.embedding import DIMENSIONS
from kgengine.injection.batch import EvidenceBatch
from kgengine.injection.evidence import FAINT_ASSOCIATION, Feature, Slot

WIDTH = 64
_HEADS = 4
_ROUNDS = 2
_DROPOUT = 0.1
# Relations recur in every question. A word is seen too seldom to be trusted.
_WORD_DROPOUT = 0.5
_COSINE_SCALE = 5


class Injection(nn.Module, ABC):
    """`logits + module(states, mask, evidence)` are the options' logits with the graph.

    `states` are an encoder's last ones, by option and token, and `mask` marks the real tokens. An
    option with no path gets 0, and a learned gate damps what a weak one would add.
    """

    reads: ClassVar[list[Feature]] = [each for each in Feature if each != Feature.OWN_ANSWER]

    def __init__(self, hidden_size: int) -> None:
        super().__init__()
        self.gate = perceptron(len(self.reads), 1)
        self.relation = nn.Linear(DIMENSIONS, WIDTH, bias=False)

    @abstractmethod
    def change(self, states: Tensor, mask: Tensor, paths: Tensor, batch: EvidenceBatch) -> Tensor:
        """Before the gate. `paths` are the features that it `reads`, on a like scale."""

    def forward(self, states: Tensor, mask: Tensor, evidence: EvidenceBatch) -> Tensor:
        paths = _scaled(evidence.features)[..., self.reads] * evidence.present[..., None]
        # As unit vectors their components would be too small to learn from.
        evidence = evidence._replace(vectors=evidence.vectors.float() * DIMENSIONS**0.5)
        change = self.change(states.float(), mask.bool(), paths, evidence)
        gate = self.gate(paths.amax(1))[:, 0].sigmoid()
        return torch.as_tensor(gate * change * evidence.present.any(1)).float()

    def relations(self, batch: EvidenceBatch) -> list[Tensor]:
        vectors = self.relation(batch.vectors)
        return [_at(vectors, batch, slot) for slot in (Slot.FIRST_RELATION, Slot.LAST_RELATION)]


class AttentionInjection(Injection):
    """Each token's state attends to the encoded paths, with a residual connection, as in HyKAS."""

    def __init__(self, hidden_size: int) -> None:
        super().__init__(hidden_size)
        self.token, self.word = token_projection(hidden_size), _word_projection()
        self.features = perceptron(len(self.reads), WIDTH)
        self.path = perceptron((1 + len(Slot)) * WIDTH, WIDTH)
        self.attention = nn.MultiheadAttention(
            WIDTH, _HEADS, bias=False, add_zero_attn=True, batch_first=True
        )
        self.score = perceptron(WIDTH, 1)

    def change(self, states: Tensor, mask: Tensor, paths: Tensor, batch: EvidenceBatch) -> Tensor:
        tokens, words, features = self.token(states), self.word(batch.vectors), self.features(paths)
        nodes = [_at(words, batch, slot) for slot in (Slot.START, Slot.NEIGHBOUR, Slot.END)]
        encoded = features + self.path(torch.cat([features, *nodes, *self.relations(batch)], 2))
        read, _ = self.attention(tokens, encoded, encoded, ~batch.present, need_weights=False)
        # Less what the tokens give alone, so that all of the change is due to the paths.
        return token_mean(self.score(tokens + read) - self.score(tokens), mask)[:, 0]


class RelationNetwork(Injection):
    """Messages run along the subgraph's edges to the option, weighed by relation and text."""

    def __init__(self, hidden_size: int) -> None:
        super().__init__(hidden_size)
        self.token, self.word = token_projection(hidden_size), _word_projection()
        self.features = perceptron(len(self.reads), WIDTH)
        self.messages = nn.ModuleList(perceptron(4 * WIDTH, WIDTH + 1) for _ in range(_ROUNDS))
        self.score = nn.Sequential(nn.GELU(), nn.Linear(WIDTH, 1, bias=False))

    def change(self, states: Tensor, mask: Tensor, paths: Tensor, batch: EvidenceBatch) -> Tensor:
        nodes, text = self.word(batch.vectors), token_mean(self.token(states), mask)
        sources = batch.words[..., [Slot.START, Slot.NEIGHBOUR]].mT.flatten(1)
        targets = batch.words[..., [Slot.NEIGHBOUR, Slot.END]].mT.flatten(1)
        is_long = batch.features[..., Feature.IS_LONG] > 0
        exists = torch.cat([batch.present & is_long, batch.present], 1)
        edges = [torch.cat(self.relations(batch), 1), self.features(paths).repeat(1, 2, 1)]
        edges.append(text[:, None].expand_as(edges[0]))
        arrives = functional.one_hot(targets, nodes.shape[1]).mT * exists[:, None].float()
        heard = torch.zeros_like(nodes)
        for message in self.messages:
            senders = (nodes + heard).take_along_dim(sources[..., None], 1)
            sent = message(torch.cat([senders, *edges], 2))
            weights = arrives * sent[:, None, :, 0].sigmoid()
            heard = heard + weights @ sent[..., 1:] / (1 + weights.sum(2, keepdim=True))
        is_option = arrives[..., paths.shape[1] :].any(2)
        return token_mean(self.score(heard), is_option)[:, 0]


class EdgeCounter(Injection):
    """The control: it counts the edges from question to option by relation, and reads no word."""

    reads: ClassVar = [Feature.JOINS, Feature.IS_LONG, Feature.FIRST_RUNS_ON, Feature.LAST_RUNS_ON]

    def __init__(self, hidden_size: int) -> None:
        super().__init__(hidden_size)
        self.value = perceptron(2 * WIDTH + len(self.reads), _HEADS)
        self.score = perceptron(_HEADS, 1)

    def change(self, states: Tensor, mask: Tensor, paths: Tensor, batch: EvidenceBatch) -> Tensor:
        values = self.value(torch.cat([*self.relations(batch), paths], 2)).sigmoid()
        counts = (values * paths[..., self.reads.index(Feature.JOINS), None]).sum(1)
        return torch.as_tensor(self.score(counts) - self.score(0 * counts))[:, 0]


def perceptron(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(
        nn.Linear(inputs, WIDTH), nn.GELU(), nn.Dropout(_DROPOUT), nn.Linear(WIDTH, outputs)
    )


def token_projection(hidden_size: int) -> nn.Module:
    normalised = nn.LayerNorm(hidden_size, elementwise_affine=False)
    return nn.Sequential(normalised, nn.Linear(hidden_size, WIDTH), nn.Dropout(_DROPOUT))


def token_mean(values: Tensor, mask: Tensor) -> Tensor:
    return (values * mask[..., None]).sum(1) / mask.sum(1, keepdim=True).clamp(1)


def _word_projection() -> nn.Module:
    return nn.Sequential(nn.Linear(DIMENSIONS, WIDTH, bias=False), nn.Dropout(_WORD_DROPOUT))


def _at(vectors: Tensor, batch: EvidenceBatch, slot: Slot) -> Tensor:
    return vectors.take_along_dim(batch.words[..., slot, None], 1)


def _scaled(features: Tensor) -> Tensor:
    scaled = features.clone()
    scaled[..., [Feature.RELEVANCE, Feature.NEARNESS]] *= _COSINE_SCALE
    association = features[..., Feature.ASSOCIATION] / FAINT_ASSOCIATION
    scaled[..., Feature.ASSOCIATION] = association.log1p() / 2
    return scaled
