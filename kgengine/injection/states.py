"""A frozen encoder's outputs, computed once. They lie in a temporary file, since they are large."""

import tempfile
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import torch

from kgengine.scoring.rows import Row, by_length
from kgloaders.progress import progress_bar

type Outputs = tuple[torch.Tensor, torch.Tensor]
"""Some rows' logits, and their padded states."""


class StateCache:
    @torch.inference_mode()
    def __init__(
        self, rows: Iterable[Row], encode: Callable[[list[Row]], Outputs], device: torch.device
    ) -> None:
        distinct, self._device = list(dict.fromkeys(rows)), device
        self._found: dict[Row, tuple[float, int]] = {}
        tokens = 0
        with tempfile.TemporaryFile() as file, progress_bar("Encoding", len(distinct)) as report:
            for batch in by_length([len(row.ids) for row in distinct], device):
                chosen = [distinct[at] for at in batch]
                logits, states = encode(chosen)
                outputs = zip(logits.tolist(), states.half().cpu().numpy(), strict=True)
                for row, (logit, of_row) in zip(chosen, outputs, strict=True):
                    self._found[row] = logit, tokens
                    tokens += len(row.ids)
                    file.write(of_row[: len(row.ids)])
                report(len(self._found))
            file.flush()
            self._states = np.asarray(np.memmap(file, np.float16, "r")).reshape(tokens, -1)

    def __call__(self, rows: Sequence[Row]) -> Outputs:
        logits, starts = zip(*map(self._found.__getitem__, rows), strict=True)
        # What follows a row's own tokens is masked, so any state will do as padding.
        places = np.add.outer(starts, np.arange(max(len(row.ids) for row in rows)))
        states = torch.from_numpy(self._states.take(places, 0, mode="clip"))
        return torch.tensor(logits, device=self._device), states.to(self._device).float()
