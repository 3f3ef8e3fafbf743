"""Pseudo-likelihood beside minicons, and the reader beside a plain batched transformers loop.

Usage: scoring.py STATEMENT_PAIRS QUESTIONS
"""

import subprocess
import sys
import time
from collections.abc import Callable
from itertools import batched, pairwise
from pathlib import Path

import numpy as np
import torch
import transformers

from kgengine.datasets.files import read_questions
from kgengine.question import Question
from kgengine.scoring import pretrained, prompts
from kgengine.scoring.loading import load_final
from kgengine.scoring.methods import DEFAULT_MODEL, MASKED, READER, Method
from kgengine.scoring.texts import as_sentence
from measure import WORK, machine
from stand_ins import ON_GPU, model_for_timing

PAIRS, QUESTIONS = (1000, 1000) if ON_GPU else (160, 96)
BATCH = 32
DEVICE = pretrained.best_device()
PRECISIONS = [torch.float32, *[torch.bfloat16] * pretrained.has_bf16()]

type Decide = Callable[[list[Question]], list[int]]


def minicons(name: str, dtype: torch.dtype) -> Decide:
    peer = WORK / "minicons"
    if not peer.exists():
        install = ["uv", "pip", "install", "-q", "--system-certs", "--no-deps", "--target", peer]
        subprocess.run([sys.executable, "-m", *install, "minicons", "wonderwords"], check=True)
    sys.path.append(str(peer))
    from minicons.scorer import MaskedLMScorer

    scorer = MaskedLMScorer(name, str(DEVICE), dtype=dtype)
    # It still calls what transformers 5 dropped.
    scorer.tokenizer.batch_encode_plus = scorer.tokenizer

    def decide(questions: list[Question]) -> list[int]:
        texts = [as_sentence(option) for question in questions for option in question.options]
        scores = [
            score
            for batch in batched(texts, BATCH, strict=False)
            for score in scorer.sequence_score(list(batch), lambda logs: logs.sum().item())
        ]
        return np.reshape(scores, (-1, 2)).argmin(1).tolist()

    return decide


def plain_loop(name: str, dtype: torch.dtype) -> Decide:
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    network = transformers.AutoModelForSeq2SeqLM.from_pretrained(name, dtype=dtype).to(DEVICE)
    letters = [tokenizer(each, add_special_tokens=False).input_ids[0] for each in prompts.LETTERS]

    @torch.inference_mode()
    def decide(questions: list[Question]) -> list[int]:
        asked = [(question, order) for question in questions for order in prompts.orders(question)]
        scores = []
        for batch in batched(asked, BATCH, strict=False):
            texts = [prompts.prompt(*each) for each in batch]
            inputs = tokenizer(texts, padding=True, return_tensors="pt").to(DEVICE)
            start = torch.zeros((len(batch), 1), dtype=torch.long, device=DEVICE)
            logits = network(**inputs, decoder_input_ids=start).logits[:, 0, letters].float().cpu()
            scores += [row[np.argsort(o)] for row, (_, o) in zip(logits, batch, strict=True)]
        return [int((first + second).argmax()) for first, second in list(pairwise(scores))[::2]]

    return decide


def ours(method: str) -> Callable[[str, torch.dtype], Decide]:
    def prepare(name: str, dtype: torch.dtype) -> Decide:
        scorer = load_final(name, Method(method), dtype)
        scorer.store_by_columns()
        return lambda questions: [int(scores.argmax()) for scores in scorer.score(questions)]

    return prepare


def compare(name: str, questions: list[Question], count: int, sides: dict) -> None:
    model = model_for_timing(name, [text for q in questions for text in (q.text, *q.options)])
    print(f"{name}, {count} questions")
    baseline = None
    for side, prepare in sides.items():
        for dtype in PRECISIONS:
            decide = prepare(model, dtype)
            decide(questions[-count:] if ON_GPU else questions[-4:])
            start = time.perf_counter()
            decisions = np.array(decide(questions[:count]))
            seconds = time.perf_counter() - start
            baseline = baseline or (seconds, decisions)
            print(
                f"  {side}, {dtype}: {seconds:.2f} s, {baseline[0] / seconds:.2f} times the "
                f"first's speed, {np.mean(decisions == baseline[1]):.1%} of its decisions",
                flush=True,
            )


def main() -> None:
    pairs, questions = (read_questions(Path(path)) for path in sys.argv[1:3])
    print(torch.cuda.get_device_name() if ON_GPU else machine())
    bert = "google-bert/bert-base-uncased"
    compare(bert, pairs, PAIRS, {"minicons": minicons, "kgengine": ours(MASKED)})
    compare(DEFAULT_MODEL, questions, QUESTIONS, {"plain": plain_loop, "kgengine": ours(READER)})


if __name__ == "__main__":
    main()
