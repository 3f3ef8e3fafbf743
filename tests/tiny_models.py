"""Real architectures, very small and with random weights, and a task that they can learn."""

import random

import numpy as np
import tokenizers
import torch
import transformers

from kgengine.injection.evidence import Evidence, Feature, Slot
from kgengine.question import CHECK, EXPLAIN, Question

FOODS = ["bread", "rice", "soup", "cake", "fish", "cheese"]
THINGS = ["stone", "glass", "iron", "sand", "wood", "paper"]
PEOPLE = ["he", "she", "ann", "bob", "the cook", "the old man", "my very old friend"]
_OTHERS = "eats is not food what does eat question options answer yes no why against common sense"
_SPECIAL = {"pad": "<pad>", "eos": "</s>", "bos": "<s>", "unk": "<unk>", "mask": "<mask>"}
_SIZE = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "pad_token_id": 0}
_ENCODER = _SIZE | {"intermediate_size": 64, "initializer_range": 0.2}
_NETWORKS = {
    "bert": lambda n: transformers.BertForMaskedLM(
        transformers.BertConfig(vocab_size=n, **_ENCODER)
    ),
    "gpt2": lambda n: transformers.GPT2LMHeadModel(
        transformers.GPT2Config(vocab_size=n, initializer_range=0.2, eos_token_id=1, **_SIZE)
    ),
    "t5": lambda n: transformers.T5ForConditionalGeneration(
        transformers.T5Config(
            vocab_size=n, d_model=32, d_kv=16, d_ff=64, num_layers=2, num_heads=2,
            decoder_start_token_id=0,
        )
    ),
}  # fmt: skip
FAMILY_OF = {"reader": "t5", "masked": "bert", "causal": "gpt2", "pair": "bert", "choice": "bert"}


def tiny_model(folder, family):
    words = " ".join([*_SPECIAL.values(), *FOODS, *THINGS, *PEOPLE, _OTHERS, *"ABCDEFGHIJ.?:()"])
    vocabulary = {word: at for at, word in enumerate(dict.fromkeys(words.split()))}
    backend = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, "<unk>"))
    backend.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    backend.post_processor = tokenizers.processors.TemplateProcessing(
        "<s> $A </s>", "<s> $A </s> $B </s>", [("<s>", 2), ("</s>", 1)]
    )
    names = {f"{role}_token": token for role, token in _SPECIAL.items()}
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=backend, **names)
    tokenizer.save_pretrained(folder / family)
    torch.manual_seed(0)
    _NETWORKS[family](len(vocabulary)).save_pretrained(folder / family)
    return str(folder / family)


def pairs(count=200, seed=0):
    """Someone eats a food, or a thing."""
    chance = random.Random(seed)
    every = [(who, food, thing) for who in PEOPLE for food in FOODS for thing in THINGS]
    questions = []
    for who, food, thing in chance.sample(every, count):
        label = chance.randrange(2)
        options = [f"{who} eats {food}"]
        options.insert(label, f"{who} eats {thing}")
        questions.append(Question("", options, label, task=CHECK))
    return questions


def reasons():
    return [
        Question(f"{who} eats {thing}", task=EXPLAIN, references=[f"{thing} is not food"])
        for who in PEOPLE
        for thing in THINGS
    ]


def random_evidence(sizes, seed):
    """For each size, an option with so many paths."""
    chance = np.random.default_rng(seed)
    vectors = chance.normal(0, 0.05, (9, 384)).astype(np.float16)
    return [
        Evidence(
            chance.random((size, len(Feature)), np.float32),
            chance.integers(9, size=(size, len(Slot)), dtype=np.int32),
            vectors,
            [],
        )
        for size in sizes
    ]
