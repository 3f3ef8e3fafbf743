"""`push`, and export plus import, against py2neo's bulk merge.

Each gets an empty server with the same settings, and ends with the same properties and indexes.
An argument such as 0.1 scales the graph down from CSKG's size.
"""

import sys
import time
from pathlib import Path

import polars as pl
import py2neo
from py2neo.bulk import merge_nodes, merge_relationships

import generate
import kgengine
from kgengine.neo4j.push import INDEXES
from measure import KGENGINE, WORK, machine, run
from servers import Neo4j, export_and_import, fresh_server

BATCH = 10_000


def with_small_source(graph: Path, number: int) -> None:
    """A thousand of the user's facts, about concepts that the graph has."""
    snapshot = kgengine.open(graph).snapshot()
    terms = pl.read_parquet(snapshot.nodes_file).filter(kind="term")["id"].sample(1000, seed=number)
    relation = pl.Series(["IsA", "UsedFor", "RelatedTo", "AtLocation"] * 250)
    facts = pl.DataFrame({"head": terms, "relation": relation})
    facts = facts.with_columns(tail=pl.format("thing {} {}", number, pl.row_index()))
    facts.write_csv(WORK / "small.csv")
    run(KGENGINE, "build", f"triples={WORK / 'small.csv'}", "--graph", graph)


def check(server: Neo4j, graph: Path) -> None:
    info = kgengine.open(graph).info()
    counts = [server.cypher(f"MATCH {x} RETURN count(*)")[0][0] for x in ("()", "()-->()")]
    assert counts == [info["nodes"], info["edges"]], counts


def by_py2neo(graph: Path) -> float:
    snapshot = kgengine.open(graph).snapshot()
    with fresh_server() as server, server.running():
        start = time.perf_counter()
        client = py2neo.Graph(server.uri, auth=("neo4j", server.password))
        server.cypher(INDEXES[0])
        server.cypher("CALL db.awaitIndexes()")
        for nodes in pl.read_parquet(snapshot.nodes_file).iter_slices(BATCH):
            merge_nodes(client.auto(), nodes.rows(), ("Concept", "id"), keys=nodes.columns)
        ends = {"start_node_key": ("Concept", "id"), "end_node_key": ("Concept", "id")}
        for relation in snapshot.manifest.relations:
            for edges in pl.read_parquet(snapshot.edges_file(relation)).iter_slices(BATCH):
                # Like push, it is spared the columns that are all null.
                values = pl.DataFrame(c for c in edges.drop("head", "tail") if c.count())
                rows = list(zip(edges["head"], values.rows(), edges["tail"], strict=True))
                merge_relationships(client.auto(), rows, relation, keys=values.columns, **ends)
        for statement in (*INDEXES, "CALL db.awaitIndexes(3600)"):
            server.cypher(statement)
        seconds = time.perf_counter() - start
        check(server, graph)
    return seconds


def by_import(graph: Path) -> float:
    """Starting the server is not counted, as it is not for the others."""
    with fresh_server() as server:
        start = time.perf_counter()
        statements = export_and_import(graph, server)
        importing = time.perf_counter() - start
        with server.running():
            start = time.perf_counter()
            for statement in statements:
                server.cypher(statement)
            finishing = time.perf_counter() - start
            check(server, graph)
    print(f"export and import {importing:.1f} s, finish.cypher {finishing:.1f} s", flush=True)
    return importing + finishing


def by_push(graph: Path) -> float:
    with fresh_server() as server, server.running():
        command = KGENGINE, "push", "--neo4j", server.uri, "--graph", graph
        first = run(*command)
        with_small_source(graph, 2)
        later = run(*command)
        check(server, graph)
    share = later.seconds / first.seconds
    print(f"first push {first}; later push {later}, {share:.1%} of the first", flush=True)
    return first.seconds


def main(scale: float = 1.0) -> None:
    graph = generate.built_cskg(WORK, scale)
    with_small_source(graph, 1)
    info = kgengine.open(graph).info()
    print(f"{machine()}; {info['nodes']:,} nodes, {info['edges']:,} edges", flush=True)
    ours = {"export and import": by_import(graph), "push": by_push(graph)}
    peer = by_py2neo(graph)
    print(f"py2neo {peer:.1f} s")
    for name, seconds in ours.items():
        print(f"{name} {seconds:.1f} s, {peer / seconds:.1f} times as fast")


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
