"""What the graph adds to the default reader: answers from a user's facts, and time.

Usage: injection.py own-facts [MODEL] | injection.py time QUESTIONS

The second takes the graph in KGENGINE_GRAPH.
"""

import random
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import kgengine
from kgengine import Question
from kgengine.answering import weighing
from kgengine.datasets.files import read_questions
from kgengine.injection.retrieval import retrieve
from kgengine.scoring import ensemble
from measure import machine

ABILITIES = "swim,dig,sing,climb,glow,whistle,jump,hum,spin,dive".split(",")  # noqa: SIM905
USES = "peeling,sewing,painting,sweeping,fishing,writing,baking,digging".split(",")  # noqa: SIM905
# Each with the relations that lead from its subject to its answer.
WORDINGS = {
    "Where would you find a {}?": ["AtLocation"],
    "What does a {} eat?": ["eats"],
    "What is a {} used for?": ["UsedFor"],
    "What is a {} made of?": ["MadeOf"],
    "What can a {} do?": ["IsA", "CapableOf"],
    "Where would you find the food that a {} eats?": ["eats", "AtLocation"],
    "What is the tool that a {} owns used for?": ["owns", "UsedFor"],
}
TIMED = 96


def invented_facts(chance: random.Random) -> dict[str, dict[str, str]]:
    """200 of them: by relation, each head's one tail."""

    def words(count: int) -> list[str]:
        letters = ("bdgkvz", "lr", "aiou", "bfgmz", "aiou", "bgkpz", "l", "aiou", "bkpx")
        return ["".join(map(chance.choice, letters)) for _ in range(count)]

    def assigned(heads: list[str], tails: list[str]) -> dict[str, str]:
        return {head: chance.choice(tails) for head in heads}

    creatures, foods, tools, kinds = words(30), words(20), words(25), words(10)
    return {
        "IsA": assigned(creatures, kinds),
        "CapableOf": dict(zip(kinds, ABILITIES, strict=True)),
        "eats": assigned(creatures, foods),
        "owns": assigned(creatures, tools),
        "AtLocation": assigned(creatures + foods, words(12)),
        "UsedFor": assigned(tools, USES),
        "MadeOf": assigned(tools, words(8)),
    }


def questions_about(facts: dict, chance: random.Random) -> Iterator[tuple[int, Question]]:
    """Each with its number of hops. Wrong options are other tails of the last relation."""
    for wording, (first, *onward) in WORDINGS.items():
        last = facts[onward[0] if onward else first]
        for head, tail in facts[first].items():
            right = last[tail] if onward else tail
            options = [right, *chance.sample(sorted({*last.values()} - {right}), 3)]
            chance.shuffle(options)
            yield 1 + len(onward), Question(wording.format(head), options, options.index(right))


def own_facts(model: str | None = None) -> None:
    chance = random.Random(0)
    facts, by_hops = invented_facts(chance), defaultdict(list)
    for hops, question in questions_about(facts, chance):
        by_hops[hops].append(question)
    rows = [f"{h},{relation},{t}\n" for relation, of in facts.items() for h, t in of.items()]
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "facts.csv")).write_text("".join(["head,relation,tail\n", *rows]))
        graph = kgengine.build("sample", {"triples": file}, graph=Path(folder, "graph"))
        for hops, questions in by_hops.items():
            found = graph.evaluate(questions, model=model)
            print(
                f"{len(rows)} facts, {len(questions)} questions of {hops} hops: "
                f"{found.accuracy:.1%}, and {found.accuracy_without_graph:.1%} without them"
            )


def added_time(path: str) -> None:
    questions, engine = read_questions(Path(path)), kgengine.open()._engine()
    for batch in questions[-4:], questions[:TIMED]:
        start = time.perf_counter()
        opinions = ensemble.logits(batch, None, None)
        read = time.perf_counter()
        evidence = retrieve(batch, engine)
        for each in zip(weighing.by_fixed_weights(opinions, evidence), evidence, strict=True):
            weighing.telling_paths(*each, engine.network)
        reader, graph = read - start, time.perf_counter() - read
    print(f"{machine()}\nReader {reader:.1f} s, graph {graph:.1f} s: {graph / reader:.0%} more")


if __name__ == "__main__":
    {"own-facts": own_facts, "time": added_time}[sys.argv[1]](*sys.argv[2:])
