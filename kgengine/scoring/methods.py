"""The ways of using a model, by name. A method may have variants, as in masked:mean,no-period."""

import os
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NamedTuple

from kgengine.errors import InputError

type Models = str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | None
type Methods = str | Sequence[str] | None

DEFAULT_MODEL = "google/flan-t5-large"
GRAPH, COPY, CHAT, PROMPT, FUSED = "graph", "copy", "chat", "prompt", "fused"
READER, MASKED, CAUSAL, PAIR, CHOICE, WRITER = (
    "reader",
    "masked",
    "causal",
    "pair",
    "choice",
    "writer",
)
_CLASSES = {
    READER: "reader.Reader",
    MASKED: "likelihood.MaskedLikelihood",
    CAUSAL: "likelihood.CausalLikelihood",
    PAIR: "classifiers.PairClassifier",
    CHOICE: "classifiers.MultipleChoice",
    WRITER: "writer.Writer",
}
METHODS = (*_CLASSES, CHAT, GRAPH, COPY, PROMPT, FUSED)
NORMALISATIONS = ("sum", "mean", "perplexity")
NO_PERIOD = "no-period"
ATTENTION, RELATIONAL, COUNTER = INJECTIONS = ("attention", "relational", "counter")


class Method(NamedTuple):
    name: str
    variants: tuple[str, ...] = ()

    def __str__(self) -> str:
        return self.name + f":{','.join(self.variants)}" * bool(self.variants)

    @property
    def injects(self) -> bool:
        return self.name == CHOICE and bool(self.variants)

    def model_class(self) -> Any:
        module, name = ("injected.Injected" if self.injects else _CLASSES[self.name]).split(".")
        return getattr(import_module(f"kgengine.scoring.{module}"), name)


def parse_method(text: str) -> Method:
    name, *variants = text.lower().replace(":", " ").replace(",", " ").split() or [""]
    if name not in METHODS:
        raise InputError(f"There is no method {text!r}. Choose from: {', '.join(METHODS)}.")
    if name == CHOICE and len(variants) == 1 and variants[0] in INJECTIONS:
        return Method(name, tuple(variants))
    allowed = {*NORMALISATIONS, NO_PERIOD} if name in (MASKED, CAUSAL) else set()
    if not allowed.issuperset(variants) or len(set(variants) & set(NORMALISATIONS)) > 1:
        raise InputError(
            f"There is no method {text!r}. {MASKED} and {CAUSAL} have variants: "
            f"one of {', '.join(NORMALISATIONS)}, and {NO_PERIOD}."
        )
    return Method(name, tuple(sorted(variants)))
