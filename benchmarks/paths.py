"""Subgraphs and best paths beside NetworkX, one call at a time, on one core.

    python benchmarks/paths.py GRAPH QUESTIONS.jsonl    # the mentions of a question and an option
    python benchmarks/paths.py                          # CSKG's size, generated, with hubs

On the generated graph, concepts are drawn in proportion to their edges, so hubs are frequent.
NetworkX gets the same graph with its SameAs nodes already merged, and is not charged for loading.
"""

import gc
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import islice, pairwise, permutations
from pathlib import Path

import networkx as nx
import numpy as np

import generate
import kgengine
from kgengine.datasets.files import read_questions
from kgengine.engine import Engine
from kgengine.graph.network import SENSE
from kgengine.matching.mentions import find_mentions
from kgengine.paths.path_kernel import HOP
from measure import WORK, machine

SUBGRAPHS, PAIRS, PATHS, NODES = 500, 100, 10, 200
PATIENCE = 2


def as_networkx(engine: Engine) -> tuple[nx.Graph, dict[int, list[int]]]:
    """The graph, and each concept's senses."""
    rows, graph, senses = engine.network.rows, nx.Graph(), {}
    heads = np.repeat(np.arange(len(rows.starts) - 1), np.diff(rows.starts))
    graph.add_nodes_from(range(len(rows.starts) - 1))
    # Of parallel edges, the cheapest is added last and stays.
    order = np.flatnonzero(rows.step & 1)
    order = order[np.argsort(-rows.cost[order])]
    columns = heads[order], rows.neighbour[order], rows.cost[order] + HOP
    graph.add_weighted_edges_from(zip(*(column.tolist() for column in columns), strict=True))
    links = np.flatnonzero(rows.flags & SENSE)
    for head, tail in zip(heads[links].tolist(), rows.neighbour[links].tolist(), strict=True):
        senses.setdefault(head, []).append(tail)
    return graph, senses


def recipe(graph: nx.Graph, groups: list[list[int]]) -> list[tuple[int, int]]:
    """QA-GNN's loops, each over ordered pairs: common neighbours, then edges among 200 nodes."""
    common = set()
    for first, second in permutations(groups, 2):
        common |= set().union(*(graph[n] for n in first)) & set().union(*(graph[n] for n in second))
    kept = list(dict.fromkeys([*(group[0] for group in groups), *common]))[:NODES]
    return [pair for pair in permutations(kept, 2) if graph.has_edge(*pair)]


def shortest(graph: nx.Graph, pair: tuple[int, int]) -> None:
    """It can run for minutes, so it is stopped early, in its favour."""
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.alarm(PATIENCE)
    with suppress(KeyboardInterrupt):
        list(islice(nx.shortest_simple_paths(graph, *pair, weight="weight"), PATHS))
    signal.alarm(0)


def milliseconds(work: Callable[[object], object], cases: list) -> np.ndarray:
    work(cases[0])
    marks = [time.perf_counter()]
    for case in cases:
        work(case)
        marks.append(time.perf_counter())
    return 1000 * np.array([after - before for before, after in pairwise(marks)])


def row(name: str, ours: np.ndarray, theirs: np.ndarray) -> None:
    cells = [f"{np.percentile(times, p):.3g}" for times in (ours, theirs) for p in (50, 99)]
    ratios = np.median(theirs) / np.median(ours), theirs.mean() / ours.mean()
    print(
        "|",
        " | ".join([name, *cells]),
        "| {:.0f} by median, {:.0f} by mean |".format(*ratios),
        flush=True,
    )


def mentions_in(questions: Path, engine: Engine) -> list[list[int]]:
    texts = [f"{q.text} {q.options[q.label]}" for q in read_questions(questions)]
    found = ([m.nodes[0] for m in p.outermost()] for p in find_mentions(texts, engine.matcher))
    return [nodes for nodes in found if len(set(nodes)) > 1][:SUBGRAPHS]


def memory_of_opening(folder: Path, start: str, end: str) -> None:
    script = """import sys, psutil, kgengine, kgengine.paths.search, kgengine.matching.matcher
def private(): return (info := psutil.Process().memory_info()).rss - info.shared
kgengine.open("sample").paths("dog", "cat")
before = private()
kgengine.open(sys.argv[1]).paths(*sys.argv[2:])
print(f"Opening it and finding paths allocates {(private() - before) / 1e6:.0f} MB")"""
    subprocess.run([sys.executable, "-c", script, folder, start, end], check=True)


def main(folder: str | None = None, questions: str | None = None) -> None:
    opened = kgengine.open(folder or generate.built_cskg(WORK))
    engine, rng = opened._engine(), np.random.default_rng(0)
    network, search = engine.network, engine.search
    hub = np.diff(network.rows.starts).max()
    print(f"{machine()}; {len(network.concept):,} nodes, the greatest hub has {hub:,} edges")
    if questions:
        cases = mentions_in(Path(questions), engine)
    else:
        words = network.rows.neighbour[
            (engine.graph.kinds == "term").to_numpy()[network.rows.neighbour]
        ]
        cases = rng.choice(words, (SUBGRAPHS, 10)).tolist()
    cases = [list(dict.fromkeys(network.concept[nodes].tolist())) for nodes in cases]
    graph, senses = as_networkx(engine)
    # Or the collector would walk NetworkX's millions of objects during the calls of either side.
    gc.freeze()

    ours = milliseconds(lambda seeds: search.subgraph([[s] for s in seeds], 2, NODES), cases)
    row(
        "Subgraph",
        ours,
        milliseconds(lambda seeds: recipe(graph, [[s, *senses.get(s, ())] for s in seeds]), cases),
    )
    row(
        "Subgraph, NetworkX ignoring senses",
        ours,
        milliseconds(lambda seeds: recipe(graph, [[s] for s in seeds]), cases),
    )

    # Without a short path, NetworkX would search on for a longer one, and lose by more.
    pairs = [(seeds[0], seeds[-1]) for seeds in cases]
    found = search.routes([({a: 1}, {b: 1}) for a, b in pairs], 3, PATHS)
    connected = [pair for pair, routes in zip(pairs, found, strict=True) if routes][:PAIRS]
    theirs = milliseconds(lambda pair: shortest(graph, pair), connected)
    row(
        "Best paths",
        milliseconds(lambda p: search.routes([({p[0]: 1}, {p[1]: 1})], 3, PATHS), connected),
        theirs,
    )
    labels = [tuple(map(engine.graph.label, pair)) for pair in connected]
    row(
        "Best paths, from words to sentences",
        milliseconds(lambda pair: opened.paths(*pair), labels),
        theirs,
    )
    print(f"({len(connected)} pairs)")
    memory_of_opening(opened.path, *labels[0])


if __name__ == "__main__":
    main(*sys.argv[1:])
