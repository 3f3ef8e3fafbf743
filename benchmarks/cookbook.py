"""Every query in queries/, on both stores, at CSKG's size.

    python benchmarks/cookbook.py wordnet conceptnet=PATH atomic=PATH ...

The examples' parameters name real concepts, so the graph is the sources given, filled up with
generated facts. The last two start from the kind with the most IsA paths through it.
"""

import json
import statistics
import sys
import time
from collections.abc import Iterator

import generate
import kgengine
from kgengine.api import Queryable
from measure import KGENGINE, WORK, machine, run
from servers import export_and_import, fresh_server
from support import cookbook


def timed(store: Queryable, query: str, parameters: dict) -> tuple[float, list[str]]:
    """The median of five runs after a first one, in milliseconds, and the rows."""
    times = []
    for _ in range(6):
        start = time.perf_counter()
        rows = store.query(query, parameters).rows
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times[1:]), sorted(json.dumps(row, sort_keys=True) for row in rows)


def queries(graph: kgengine.Graph) -> Iterator[tuple[str, str, dict]]:
    yield from cookbook()
    most = """MATCH ()-[:IsA]->(n)-[:IsA]->() WITH n.label AS x, count(*) AS paths
              RETURN x ORDER BY paths DESC LIMIT 1"""
    hub = {"x": graph.query(most)[0]["x"]}
    for name, arrow in (("up", "-[:IsA*1..3]->"), ("down", "<-[:IsA*1..3]-")):
        yield (
            f"IsA*1..3 {name} from a hub",
            f"MATCH (:Concept {{label: $x}}){arrow}(k) RETURN k.id",
            hub,
        )


def main(*sources: str) -> None:
    folder = WORK / "cookbook"
    if not (folder / "manifest.json").exists():
        run(KGENGINE, "build", f"cskg={generate.cskg(WORK, 0.75)}", *sources, "--graph", folder)
    graph = kgengine.open(folder)
    print(f"{machine()}; {graph.info()['nodes']:,} nodes, {graph.info()['edges']:,} edges")
    with fresh_server() as server:
        statements = export_and_import(folder, server)
        with server.running(), kgengine.connect(server.uri) as served:
            for statement in statements:
                server.cypher(statement)
            print("| Query | Rows | Embedded, ms | Neo4j, ms | Ratio |")
            for name, query, parameters in queries(graph):
                try:
                    (here, rows), (there, theirs) = (
                        timed(s, query, parameters) for s in (graph, served)
                    )
                except kgengine.QueryError as error:
                    print(f"| {name} | {error} |", flush=True)
                    continue
                count = f"{len(rows):,}" if rows == theirs else "DIFFERENT"
                print(
                    f"| {name} | {count} | {here:.0f} | {there:.0f} | {here / there:.1f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main(*sys.argv[1:])
