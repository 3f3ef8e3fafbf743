"""A whole build, up to CSKG's size, against ladybug's bare COPY of the finished tables."""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import generate
from kgengine.cypher.embedded import load_statements
from kgengine.graph.folder import read_snapshot
from measure import KGENGINE, WORK, machine, run

BARE_COPY = """
import json, sys, ladybug
connection = ladybug.Connection(ladybug.Database(sys.argv[1]))
for statement in json.loads(sys.argv[2]):
    connection.execute(statement)
"""


def main() -> None:
    print(machine())
    for scale in (0.1, 0.3, 1.0):
        source, graph = generate.cskg(WORK, scale), WORK / f"graph-{scale}"
        shutil.rmtree(graph, ignore_errors=True)
        ours = run(KGENGINE, "build", f"cskg={source}", "--graph", graph)
        snapshot = read_snapshot(graph)
        with tempfile.TemporaryDirectory(dir=WORK) as folder:
            store, statements = Path(folder) / "bare.lbug", json.dumps(load_statements(snapshot))
            bare = run(sys.executable, "-c", BARE_COPY, store, statements, cwd=snapshot.tables)
        edges = sum(snapshot.manifest.relations.values())
        print(
            f"{snapshot.manifest.nodes:,} nodes, {edges:,} edges: build {ours} "
            f"({1e6 * ours.seconds / edges:.1f} s a million edges); bare COPY {bare}; "
            f"{ours.seconds / bare.seconds:.1f} times as long"
        )


if __name__ == "__main__":
    main()
