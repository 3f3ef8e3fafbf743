"""The first step of T5's decoder, without the work that only later steps need."""

from collections.abc import Sequence
from typing import Any

import torch


def first_logits(
    network: Any, inputs: dict[str, torch.Tensor], tokens: Sequence[int]
) -> torch.Tensor:
    """For each row, the logits of `tokens` as the first of the output."""
    config, decoder = network.config, network.decoder
    encoded = network.encoder(**inputs).last_hidden_state
    mask = inputs["attention_mask"].bool()[:, None, None] if "attention_mask" in inputs else None
    state = decoder.embed_tokens.weight[config.decoder_start_token_id].expand(len(encoded), -1)
    for block in decoder.block:
        own, across, feed_forward = block.layer
        # A lone token can attend only to itself.
        state = state + own.SelfAttention.o(own.SelfAttention.v(own.layer_norm(state)))
        state = state + _attend(across.EncDecAttention, across.layer_norm(state), encoded, mask)
        state = feed_forward(state)
    state = decoder.final_layer_norm(state)
    if config.scale_decoder_outputs:
        state = state * config.d_model**-0.5
    return torch.as_tensor(state.float() @ network.lm_head.weight[tokens].float().T)


def _attend(
    attention: Any, state: torch.Tensor, encoded: torch.Tensor, mask: torch.Tensor | None
) -> torch.Tensor:
    """The key and value weights are applied to the one query, and not to every input token."""
    heads = attention.n_heads, -1
    keys, values = (each.weight.unflatten(0, heads) for each in (attention.k, attention.v))
    queries = torch.einsum("bhd,hdm->bhm", attention.q(state).unflatten(1, heads), keys)
    mixed = torch.nn.functional.scaled_dot_product_attention(
        queries[:, None], encoded[:, None], encoded[:, None], mask, scale=1
    )
    return torch.as_tensor(
        attention.o(torch.einsum("bhm,hdm->bhd", mixed[:, 0], values).flatten(1))
    )
