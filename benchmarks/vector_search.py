"""Embedding beside sentence-transformers, and the index beside a flat one, at CSKG's size.

    python benchmarks/vector_search.py GRAPH QUESTIONS.jsonl

The names are the graph's, filled up with phrases made of its words. The queries are the options of
the questions that have several words.
"""

import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import faiss
import numpy as np
import polars as pl

import kgengine
from generate import CSKG_NODES
from kgengine import embedding
from kgengine.datasets.files import read_questions
from kgengine.matching import nearest
from kgengine.matching.embedded_names import EmbeddedNames
from kgengine.matching.meaning import indexed_names
from measure import WORK, machine

QUERIES = 500


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def embedding_rates(names: list[str]) -> None:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(embedding.MODEL, device="cpu")
    ways = {
        "sentence-transformers": model.encode,
        "kgengine, queries": embedding.embed,
        "kgengine, the index": lambda texts: embedding.embed(texts, quantised=True),
    }
    times = {name: [] for name in ways}
    for _ in range(4):
        for name, embed in ways.items():
            times[name].append(seconds(lambda embed=embed: embed(names)))
    rates = {name: len(names) / statistics.median(each[1:]) for name, each in times.items()}
    for name, rate in rates.items():
        print(f"| {name} | {rate:,.0f} a second | {rate / rates['sentence-transformers']:.1f} |")


def filled_up(names: pl.Series) -> pl.Series:
    words, rng = names.str.split(" ").explode(), np.random.default_rng(0)
    first, second, third = (
        words.sample(2 * CSKG_NODES, with_replacement=True, seed=s) for s in range(3)
    )
    made = (first + " " + second).zip_with(
        pl.Series(rng.random(len(first)) < 0.5), first + " " + second + " " + third
    )
    return pl.concat([names, made]).unique(maintain_order=True).head(CSKG_NODES).sort()


def search_rates(
    names: pl.Series, stored: EmbeddedNames, file: Path, queries: embedding.Vectors
) -> None:
    flat, ids = faiss.IndexFlatIP(embedding.DIMENSIONS), []
    for places, vectors in stored.of(names):
        flat.add(vectors)
        ids.append(places)
    index, exact = nearest.Nearest(file), np.concatenate(ids)[flat.search(queries, 10)[1]]
    found = index.search(queries, 10)[1]
    recall = np.mean([len({*a} & {*b}) / 10 for a, b in zip(exact, found, strict=True)])
    theirs, ours = (
        statistics.median(
            1000 * seconds(lambda q=q, each=each: each.search(q[None], 10)) for q in queries[:100]
        )
        for each in (flat, index)
    )
    times = f"{ours:.2f} ms | {theirs:.1f} ms | {theirs / ours:.0f}"
    print(f"| {len(names):,} | {recall:.3f} | {times} |", flush=True)


def main(folder: str, questions: str) -> None:
    print(machine())
    graph = kgengine.open(folder)
    matcher = graph._engine().matcher
    names = indexed_names(matcher.lexicon)["text"]
    options = sorted({o for q in read_questions(Path(questions)) for o in q.options if " " in o})
    queries = embedding.embed(pl.Series(options).sample(QUERIES, seed=0).to_list())

    large, stored = filled_up(names), EmbeddedNames(WORK / "vectors")
    file = WORK / "vectors" / "names.faiss"
    if not file.exists():
        print(f"Embedding: {seconds(lambda: stored.add(large)):.0f} s")
        took = seconds(
            lambda: nearest.write_index(file, len(large), lambda: stored.of(large), stored.folder)
        )
        print(f"Indexing: {took:.0f} s, {file.stat().st_size / 1e9:.2f} GB", flush=True)
    search_rates(names, EmbeddedNames(graph.path), matcher.meanings.folder / "names.faiss", queries)
    search_rates(large, stored, file, queries)
    embedding_rates(names.sample(8000, seed=0).to_list())


if __name__ == "__main__":
    main(*sys.argv[1:])
