"""Computing the end of an encoder only at the position whose output is read."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch

# In these, nothing after the last attention mixes positions, and the modules have the same names.
_LIKE_BERT = ("bert", "roberta", "xlm-roberta", "camembert", "electra")


def only_at(network: Any, positions: torch.Tensor) -> AbstractContextManager[object]:
    """Within this, the network's head gets one position of each row."""
    lines = torch.arange(len(positions), device=positions.device)

    def narrowed(states: torch.Tensor) -> torch.Tensor:
        return states[lines, positions, None]

    def narrow_output(_: Any, __: Any, output: Any) -> None:
        output.last_hidden_state = narrowed(output.last_hidden_state)

    early = _after_last_attention(network, narrowed)
    return early or network.base_model.register_forward_hook(narrow_output)


def only_first(network: Any) -> AbstractContextManager[object]:
    """The same for a classifier, where its head is known to read only the first position."""
    return _after_last_attention(network, lambda states: states[:, :1]) or nullcontext()


def _after_last_attention(
    network: Any, narrowed: Callable[[torch.Tensor], torch.Tensor]
) -> AbstractContextManager[object] | None:
    if network.config.model_type not in _LIKE_BERT:
        return None
    module: torch.nn.Module = network.base_model.encoder.layer[-1].attention.output
    return module.register_forward_pre_hook(lambda _, given: tuple(map(narrowed, given)))
