"""A whole `kgengine query` process against a script that only opens the store and queries it."""

import sys

import generate
import kgengine
from kgengine.cypher.embedded import database_of
from kgengine.graph.folder import read_snapshot
from measure import KGENGINE, WORK, machine, median_seconds

BARE = """
import sys, ladybug
connection = ladybug.Connection(ladybug.Database(sys.argv[1], read_only=True))
for row in connection.execute(sys.argv[2]):
    print(row)
"""


def main() -> None:
    print(machine())
    for name, folder in (
        ("sample", kgengine.open("sample").path),
        ("CSKG size", generate.built_cskg(WORK)),
    ):
        (start,) = kgengine.open(folder).query("MATCH (a)-[:IsA]->() RETURN a.id AS id LIMIT 1")
        queries = {
            "one hop": f"MATCH (:Concept {{id: '{start['id']}'}})-[:IsA]->(b) RETURN b.label",
            "all UsedFor": "MATCH (a)-[r:UsedFor]->(b) RETURN a.label, b.label, r.weight",
        }
        database = database_of(read_snapshot(folder))
        for title, query in queries.items():
            times = median_seconds(
                {
                    "ours": [KGENGINE, "query", query, "--graph", folder],
                    "bare": [sys.executable, "-c", BARE, database, query],
                },
                rounds=11,
            )
            print(
                f"{name}, {title}: {times['ours']:.3f} s, bare {times['bare']:.3f} s, "
                f"{times['ours'] / times['bare']:.2f} times as long"
            )


if __name__ == "__main__":
    main()
