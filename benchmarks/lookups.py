"""The commands that take words, as whole processes, and the time from questions to evidence.

    python benchmarks/lookups.py GRAPH QUESTIONS.jsonl

The commands stand beside a process that only imports the libraries that matching needs.
"""

import sys
import time
from pathlib import Path

import kgengine
from kgengine.answering.evidence import cases_of
from kgengine.datasets.files import read_questions
from measure import KGENGINE, machine, median_seconds

COMMANDS = [
    ["match", "refridgerator"],
    ["match", "Tom gave his sister a present"],
    ["paths", "knife", "kitchen"],
    ["ground", "The penguin cannot fly, so it swims in the cold ocean"],
    ["facts", "beagle", "--inherit"],
    ["prove", "beagle", "CapableOf", "bark"],
]
IMPORTS = "import numpy, polars, pyarrow, simplemma; simplemma.is_known('a', 'en')"


def main(folder: str, questions: str) -> None:
    print(machine())
    graph, asked = kgengine.open(folder), read_questions(Path(questions))
    graph.index()
    commands = {" ".join(each): [KGENGINE, *each, "--graph", folder] for each in COMMANDS}
    times = median_seconds({"imports": [sys.executable, "-c", IMPORTS], **commands}, rounds=5)
    for name, seconds in times.items():
        print(f"| `{name}` | {seconds:.2f} | {seconds / times['imports']:.1f} |")
    start = time.perf_counter()
    cases_of(asked, graph._engine())
    print(f"Evidence for {len(asked):,} questions: {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
