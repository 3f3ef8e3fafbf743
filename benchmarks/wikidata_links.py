"""Fitting and judging the links from Wikidata items to WordNet 3.0 by their descriptions.

    python benchmarks/wikidata_links.py GRAPH LINKS

GRAPH has wordnet, wikidata and ili. LINKS is a table of editors' links, with the columns `ili` and
`wikidata`. Half of the items, chosen by their number, fit the model. The others judge the graph.
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl

from kgengine.graph import mappings, similarity
from kgengine.graph.folder import SOURCES, read_snapshot
from kgengine.graph.tables import describe

IS_FOR_TUNING = pl.col("head").str.slice(1).cast(pl.Int64) // 2 % 2 == 0


def fitted(pairs: pl.DataFrame) -> dict[str, float]:
    """Logistic regression by Newton's method, with a little weight decay."""
    names = list(similarity.WEIGHTS)
    x, y = pairs.select(pl.col(names).cast(pl.Float64)).to_numpy(), pairs["is_right"].to_numpy()
    weights, decay = np.zeros(len(names)), 0.1
    for _ in range(50):
        p = 1 / (1 + np.exp(-x @ weights))
        curvature = (x.T * (p * (1 - p))) @ x + decay * np.eye(len(names))
        weights += np.linalg.solve(curvature, x.T @ (y - p) - decay * weights)
    return dict(zip(names, weights.round(2).tolist(), strict=True))


def judged(links: pl.DataFrame, truth: pl.DataFrame) -> str:
    made = links.join(truth, on="head", how="semi")
    right = made.join(truth, on=["head", "tail"], how="semi").height
    items = truth["head"].n_unique()
    return (
        f"precision {right / made.height:.1%}, recall {right / items:.1%} "
        f"({right} right of {made.height} links, {items} items)"
    )


def main(folder: Path, editors: Path) -> None:
    snapshot = read_snapshot(folder)
    manifest = snapshot.manifest
    graph = describe({n: folder / SOURCES / s.folder for n, s in manifest.sources.items()})
    synsets = mappings.keyed(graph).filter(loader="wordnet").select(ili="key", tail="id")
    truth = (
        pl.read_csv(editors, separator="\t", quote_char=None)
        .join(synsets, on="ili")
        .select("tail", head="wikidata")
        .join(graph.nodes, left_on="head", right_on="id", how="semi")
    )
    cosines = pl.read_parquet(folder / SOURCES / manifest.similarity / "cosines.parquet")
    pairs = similarity.features(similarity.candidates(graph).hstack(cosines))
    pairs = pairs.join(truth.with_columns(is_right=True), on=["head", "tail"], how="left")
    pairs = pairs.with_columns(pl.col("is_right").fill_null(False))

    tuning, held_out = truth.filter(IS_FOR_TUNING), truth.remove(IS_FOR_TUNING)
    # Rivals for a tuning item's synset teach which of several items gets the link.
    is_tuning, is_rival = (pl.col(end).is_in(tuning[end].implode()) for end in ("head", "tail"))
    weights = fitted(pairs.filter(is_tuning | is_rival).join(held_out, on="head", how="anti"))
    print(f"Fitted: {weights}")
    for threshold in (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7):
        print(f"  from {threshold}: {judged(similarity.best(pairs, weights, threshold), tuning)}")

    nearest = pairs.filter("by_label").sort("cosine", descending=True).unique("head", keep="first")
    stored = pl.read_parquet(snapshot.edges_file("SameAs")).filter(method=similarity.METHOD)
    print(f"Held out, same label and nearest gloss: {judged(nearest, held_out)}")
    print(f"Held out, the graph: {judged(stored.select(head='tail', tail='head'), held_out)}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
