"""`train` beside transformers' Trainer with per-batch padding: one epoch, then accuracy on dev.

Usage: training.py TRAINING_PAIRS DEV_PAIRS

Each side runs in a process of its own, since accelerate keeps one precision for a process.
"""

import multiprocessing
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
import transformers

import kgengine
from kgengine.datasets.files import read_questions
from kgengine.question import Question
from kgengine.scoring import pretrained
from kgengine.scoring.loading import load_model
from kgengine.scoring.methods import CHOICE, Method
from kgengine.scoring.texts import as_sentence
from measure import WORK, machine
from stand_ins import ON_GPU, model_for_timing

PAIRS = 4000 if ON_GPU else 1200
HELD_OUT = 16


def trainer(name: str, questions: list[Question], out: str, bf16: bool) -> None:
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    transformers.set_seed(0)
    network = transformers.AutoModelForMultipleChoice.from_pretrained(name)
    rows = [
        {**tokenizer(list(map(as_sentence, q.options))), "label": 1 - q.label}
        for q in questions[HELD_OUT:]
    ]
    arguments = transformers.TrainingArguments(
        out,
        num_train_epochs=1,
        per_device_train_batch_size=16,
        learning_rate=3e-5,
        warmup_steps=0.06,
        weight_decay=0.1,
        bf16=bf16,
        use_cpu=not ON_GPU,
        save_strategy="no",
        disable_tqdm=True,
    )
    collator = transformers.DataCollatorForMultipleChoice(tokenizer)
    transformers.Trainer(network, arguments, collator, rows).train()
    network.save_pretrained(out)
    tokenizer.save_pretrained(out)


def ours(name: str, questions: list[Question], out: str, bf16: bool) -> None:
    pretrained.has_bf16 = lambda: bf16
    held_out, rest = questions[:HELD_OUT], questions[HELD_OUT:]
    kgengine.train(rest, out=out, model=name, held_out=held_out, epochs=1)


def timed(side, name: str, questions: list[Question], dev: list[Question], bf16: bool):
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        side(name, questions[: 3 * HELD_OUT], f"{folder}/warm-up", bf16)
        start = time.perf_counter()
        side(name, questions, f"{folder}/model", bf16)
        seconds = time.perf_counter() - start
        scores = load_model(f"{folder}/model", Method(CHOICE)).score(dev)
    return seconds, np.mean([s.argmax() == q.label for s, q in zip(scores, dev, strict=True)])


def main() -> None:
    questions, dev = (read_questions(Path(path)) for path in sys.argv[1:3])
    name = model_for_timing("FacebookAI/roberta-base", [o for q in questions for o in q.options])
    print(torch.cuda.get_device_name() if ON_GPU else machine())
    baseline = None
    for side in (trainer, ours):
        for bf16 in sorted({False, pretrained.has_bf16()}):
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                seconds, accuracy = pool.apply(timed, (side, name, questions[:PAIRS], dev, bf16))
            baseline = baseline or seconds
            print(
                f"{side.__name__}, {'bf16' if bf16 else 'fp32'}: {seconds:.1f} s, "
                f"{baseline / seconds:.2f} times the first's speed, accuracy {accuracy:.1%}",
                flush=True,
            )


if __name__ == "__main__":
    main()
