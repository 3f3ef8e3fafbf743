"""ComVE A with models that have no pretrained weights to download.

Usage: small_baselines.py lstm|ulmfit|transformer TRAINING_PAIRS DEV_PAIRS [WORDNET_FOLDER]

The LSTM is pretrained on WordNet's glosses and examples, in place of WikiText-103, and then on the
training statements that make sense. Both LSTM systems start from that, and it is kept for reuse.
"""

import logging
import re
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import torch
import transformers
from safetensors.torch import load_file, save_file

from awd_lstm import AwdLstm, LanguageModel, Ulmfit
from kgengine.answering.intervals import share_interval
from kgengine.datasets.files import read_questions
from kgengine.question import Question
from kgengine.scoring.classifiers import MultipleChoice
from kgengine.scoring.pretrained import Pretrained, best_device
from kgengine.scoring.texts import as_sentence
from kgengine.training.folder import split
from kgengine.training.loop import Run, start_accelerator
from kgengine.training.settings import Settings
from measure import WORK
from stand_ins import tokenizer_for

VOCABULARY = 8000
KEPT = WORK / "awd-lstm"
# ULMFiT's ratio between the rates of neighbouring layers.
SLOWER_BELOW = 2.6


def fit(model, rates: dict[str, float], examples, held_out, settings: Settings) -> None:
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        run = Run(model, rates, settings, start_accelerator())
        run.fit(examples, held_out, Path(folder, "checkpoint"), "")
    model.eval()


def glosses(wordnet: Path) -> list[str]:
    lines = (line for file in sorted(wordnet.glob("data.*")) for line in file.open())
    parts = (part for line in lines for part in line.partition(" | ")[2].split(";"))
    return [as_sentence(part.strip(' "\n')) for part in parts if re.search(r"\w \w+ \w", part)]


def language_model(train: list[Question], held_out: list[Question], wordnet: Path) -> LanguageModel:
    general = glosses(wordnet)
    sensible, unseen = (
        [as_sentence(q.options[1 - q.label]) for q in qs] for qs in (train, held_out)
    )
    weights = KEPT / "model.safetensors"
    if not weights.exists():
        tokenizer_for([*general, *sensible], VOCABULARY).save_pretrained(KEPT)
    tokenizer = transformers.PreTrainedTokenizerFast.from_pretrained(KEPT)
    model = LanguageModel(Pretrained("AWD-LSTM", tokenizer, AwdLstm(len(tokenizer)), set()))
    if weights.exists():
        model.load_state_dict(load_file(weights))
        return model.to(best_device()).eval()
    for texts, judged_by, rate, settings in (
        (general[500:], general[:500], 5e-3, Settings(epochs=1, batch_size=96)),
        (sensible, unseen, 3e-3, Settings(epochs=3, batch_size=64)),
    ):
        rates = dict.fromkeys(dict(model.named_parameters()), rate)
        fit(model, rates, *([*map(model.text_example, t)] for t in (texts, judged_by)), settings)
    save_file({name: each.cpu().clone() for name, each in model.state_dict().items()}, weights)
    return model


def ulmfit(train: list[Question], held_out: list[Question], wordnet: Path) -> Ulmfit:
    """The head alone first, and then one more layer in each round."""
    model = Ulmfit(language_model(train, held_out, wordnet).pretrained)
    groups = ["head", *(f"network.layers.{at}" for at in (2, 1, 0)), "network.words"]
    examples = [[*map(model.encode, each)] for each in (train, held_out)]
    for count in range(1, len(groups) + 1):
        rates = {
            name: 4e-3 / SLOWER_BELOW**depth
            for depth, group in enumerate(groups[:count])
            for name, _ in model.named_parameters()
            if name.startswith(group)
        }
        fit(model, rates, *examples, Settings(epochs=1, batch_size=64, seed=count))
    return model


def transformer(train: list[Question], held_out: list[Question], _: Path) -> MultipleChoice:
    """Four layers from random weights, trained on the pairs alone."""
    tokenizer = tokenizer_for([text for question in train for text in question.options], VOCABULARY)
    config = transformers.BertConfig(
        vocab_size=len(tokenizer),
        hidden_size=256,
        num_hidden_layers=4,
        num_attention_heads=4,
        intermediate_size=1024,
    )
    network = transformers.BertForMultipleChoice(config)
    model = MultipleChoice(Pretrained("Transformer", tokenizer, network, set()))
    rates = dict.fromkeys(dict(model.named_parameters()), 3e-4)
    examples = [[*map(model.encode, each)] for each in (train, held_out)]
    fit(model, rates, *examples, Settings(epochs=3, batch_size=64))
    return model


def main() -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("kgengine").setLevel(logging.INFO)
    warnings.filterwarnings("ignore", "RNN module weights are not part")
    system, training, dev_pairs, wordnet, *_ = *sys.argv[1:], "/usr/share/wordnet"
    make = {"lstm": language_model, "ulmfit": ulmfit, "transformer": transformer}[system]
    torch.manual_seed(0)
    model = make(*split(read_questions(Path(training)), [], Settings()), Path(wordnet))
    dev = read_questions(Path(dev_pairs))
    right = sum(np.argmax(s) == q.label for s, q in zip(model.score(dev), dev, strict=True))
    low, high = share_interval(right, len(dev))
    print(f"{system}: {right / len(dev):.2%} (95% interval {low:.2%} to {high:.2%})")


if __name__ == "__main__":
    main()
