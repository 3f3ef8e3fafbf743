"""What a user chooses about a training run."""

import math
from dataclasses import dataclass

from kgengine.errors import InputError, within


@dataclass(frozen=True, kw_only=True)
class Settings:
    epochs: int = 3
    batch_size: int = 16
    """Questions in a step, over all processes together."""
    learning_rate: float | None = None
    """None takes one that suits the model."""
    lora: int = 0
    """The rank of the adapters that are trained in place of the weights, or 0 for none."""
    freeze: int = 0
    """How many of the lowest layers stay as they are."""
    frozen: bool = False
    """The whole model stays as it is, and only a module learns, from its cached states."""
    dropout: bool = True
    assess_every: int | None = None
    """Steps between scorings of the held-out questions. None is twice an epoch."""
    patience: int = 3
    """Training stops after so many of those without a new best."""
    limit: int | None = None
    """Train on a random sample of so many questions."""
    seed: int = 0

    def __post_init__(self) -> None:
        within(1, None, epochs=self.epochs, batch_size=self.batch_size, patience=self.patience)
        within(1, None, assess_every=self.assess_every, limit=self.limit)
        within(0, None, lora=self.lora, freeze=self.freeze)
        within(0, 2**32 - 1, seed=self.seed)
        if self.frozen and (self.lora or self.freeze):
            raise InputError(
                "A frozen model is not trained, so lora and freeze do not apply to it."
            )
        if self.learning_rate is not None and not 0 < self.learning_rate < math.inf:
            raise InputError(f"The learning rate must be above 0, not {self.learning_rate}.")
