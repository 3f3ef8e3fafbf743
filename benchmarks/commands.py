"""Each command that reads a graph, as a whole process, on the sample, on GRAPH and at CSKG's size.

Usage: commands.py GRAPH

They stand beside a process that only imports what matching needs. The second run is timed, so the
indexes are built. The vector index is not used.
"""

import subprocess
import sys
import tempfile
import time

import generate
import kgengine
from measure import KGENGINE, WORK, machine, median_seconds

IMPORTS = "import numpy, polars, pyarrow, simplemma; simplemma.is_known('a', 'en')"
USES = "MATCH p = ()-[:UsedFor]->() RETURN p LIMIT 1000"


def commands(graph: kgengine.Graph, out: str) -> dict[str, list[str]]:
    """About the head of the most UsedFor facts."""
    ((node, word, use, _),) = graph.query(
        "MATCH (h)-[:UsedFor]->(t) RETURN h.id, h.label, min(t.label), count(*) AS n "
        "ORDER BY n DESC, h.id LIMIT 1"
    ).rows
    return {
        "info": ["info"],
        "query": ["query", "MATCH ({id: $id})-[r]->(t) RETURN t.label", f"--param=id={node}"],
        "match": ["match", word + word[-1], "--no-meaning"],
        "facts --inherit": ["facts", word, "--inherit", "--no-meaning"],
        "prove": ["prove", word, "UsedFor", use],
        "paths": ["paths", word, use, "--no-meaning"],
        "ground": ["ground", f"The {word} is for {use}", "--no-meaning"],
        "synth, of a query": ["synth", USES, "--out", f"{out}/query"],
        "synth -n 1000": ["synth", "-n", "1000", "--out", f"{out}/whole"],
        "subset": ["subset", USES, "--out", f"{out}/subset"],
    }


def second_run(command: list[object]) -> float:
    subprocess.run(command, capture_output=True, check=True)
    start = time.perf_counter()
    subprocess.run(command, capture_output=True, check=True)
    return time.perf_counter() - start


def main(real: str) -> None:
    print(machine())
    baseline = median_seconds({"imports": [sys.executable, "-c", IMPORTS]}, rounds=5)["imports"]
    print(f"Imports: {baseline:.2f} s")
    for folder in "sample", real, (invented := generate.built_cskg(WORK)):
        with tempfile.TemporaryDirectory(dir=WORK) as out:
            for name, words in commands(kgengine.open(folder), out).items():
                # A set from the whole graph takes only English words.
                if folder == invented and "-n" in words:
                    continue
                seconds = second_run([KGENGINE, *words, "--graph", folder])
                print(f"{folder}: {name}: {seconds:.2f} s ({seconds / baseline:.1f})", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
