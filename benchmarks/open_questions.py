"""Written answers to questions from `synth`, with their facts in the graph and without them.

Usage: open_questions.py MODEL

It takes the graph in KGENGINE_GRAPH, and filters a copy of it.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import kgengine
from kgengine.word_classes import stems
from measure import WORK

QUESTIONS = 100


def report(name: str, graph: kgengine.Graph, items: list[dict]) -> None:
    answers = graph.write_answer([item["question"] for item in items], model=sys.argv[1])
    wanted = [set(stems(item["options"][item["label"]])) for item in items]
    right = np.array(
        [w <= set(stems(a.answer or "")) for w, a in zip(wanted, answers, strict=True)]
    )
    has_evidence = np.array([answer.basis == "graph" for answer in answers])
    retrieved = graph.brief([item["question"] for item in items], budget=200)
    found = [
        item["evidence"][0] in {edge.id for fact in briefing.facts for edge in fact.edges}
        for item, briefing in zip(items, retrieved, strict=True)
    ]
    print(
        f"{name}: {np.mean(found):.0%} retrieve their fact, {right.mean():.0%} name its answer. "
        f"With evidence required, {(~has_evidence).mean():.0%} abstain, and "
        f"{(right & has_evidence).mean():.0%} name it."
    )


def main() -> None:
    graph = kgengine.open()
    with tempfile.TemporaryDirectory(dir=WORK) as scratch:
        graph.synth(None, Path(scratch, "set"), n=2 * QUESTIONS, kind="one-hop", seed=2)
        items = pl.read_ndjson(Path(scratch, "set", "train.jsonl")).head(QUESTIONS).to_dicts()
        report("Facts present", graph, items)
        copy = shutil.copytree(graph.path, Path(scratch, "graph"))
        with kgengine.open(copy) as without:
            without.filter(exclude=[item["evidence"][0] for item in items])
            report("Facts removed", without, items)


if __name__ == "__main__":
    main()
