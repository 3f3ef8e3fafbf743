"""Seeded stand-ins for the full releases: invented words in the real formats, sizes and mixes."""

import gzip
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import polars as pl

from measure import KGENGINE, run

CONCEPTNET_ROWS = 34_074_917
CSKG_NODES = 2_160_968
CSKG_EDGES = 6_001_531

_CHUNK = 250_000
_SYLLABLES = [onset + vowel for onset in [*"bcdfghlmnprstvw", "st", "tr"] for vowel in "aeiou"]
_LANGUAGES = ["fr", "de", "it", "es", "ru", "pt", "ja", "nl", "zh", "la", "fi", "sv"]
_CONCEPTNET_MIX = {
    "RelatedTo": 45, "FormOf": 12, "DerivedFrom": 9, "HasContext": 7, "IsA": 7, "Synonym": 7,
    "UsedFor": 2, "EtymologicallyRelatedTo": 2, "SimilarTo": 1, "AtLocation": 1, "Antonym": 1,
    "HasSubevent": 1, "HasPrerequisite": 1, "CapableOf": 1, "Causes": 1, "PartOf": 1, "MannerOf": 1,
}  # fmt: skip
_ATOMIC = ["xAttr", "xEffect", "xIntent", "xNeed", "xReact", "xWant", "oEffect", "oReact", "oWant"]


def _words(count: int, rng: np.random.Generator) -> pl.Series:
    """Distinct invented words in random order, a third of them two-word phrases."""
    numbers = rng.choice(len(_SYLLABLES) ** 4, count, replace=False)
    syllables = pl.Series(_SYLLABLES)
    a, b, c, d = (
        syllables.gather(numbers // len(syllables) ** n % len(syllables)) for n in range(4)
    )
    ending = pl.Series(["", "", "", "n", "_stone", "_maker"]).gather(rng.integers(0, 6, count))
    return a + b + c + d + ending


def _with_hubs(pool: int, count: int, rng: np.random.Generator) -> np.ndarray:
    return (pool * rng.random(count) ** 3).astype(np.int64)


def _relations(count: int, rng: np.random.Generator) -> pl.Series:
    shares = np.array(list(_CONCEPTNET_MIX.values()))
    picks = rng.choice(len(shares), count, p=shares / shares.sum())
    return "/r/" + pl.Series(list(_CONCEPTNET_MIX)).gather(picks)


def _write(path: Path, frames: Iterable[pl.DataFrame], header: bool) -> Path:
    partial = path.with_suffix(".partial")
    with gzip.open(partial, "wb", compresslevel=6) as out:
        for number, frame in enumerate(frames):
            text = frame.write_csv(
                separator="\t", quote_style="never", include_header=header and number == 0
            )
            out.write(text.encode())
    return partial.replace(path)


def _assertion_chunks(rows: int) -> Iterator[pl.DataFrame]:
    rng = np.random.default_rng(0)
    words = _words(rows // 28, rng)
    languages = pl.Series(["en", *_LANGUAGES])
    senses = pl.Series(["", "", "", "/n", "/n", "/v", "/a", "/n/wn/artifact"])
    for start in range(0, rows, _CHUNK):
        count = min(_CHUNK, rows - start)
        # A tenth joins two English ends, a fifth one English end, a quarter a web address.
        kind = rng.choice(4, count, p=[0.10, 0.20, 0.25, 0.45])
        foreign = rng.integers(1, len(languages), count)
        english_head = (kind == 0) | ((kind == 2) & (rng.random(count) < 0.15))
        chunk = pl.DataFrame(
            {
                "kind": kind,
                "relation": _relations(count, rng),
                "head_lang": languages.gather(np.where(english_head, 0, foreign)),
                "tail_lang": languages.gather(np.where(kind <= 1, 0, foreign)),
                "head": words.gather(rng.integers(0, len(words), count)),
                "sense": senses.gather(rng.integers(0, 8, count) * (rng.random(count) < 0.3)),
                "tail": words.gather(_with_hubs(len(words), count, rng)),
                "spoken": rng.random(count) < 0.15,
            }
        )
        external = pl.col("kind") == 2
        surface = pl.format(
            '"surfaceEnd": "{tail}", "surfaceStart": "{head}", '
            '"surfaceText": "[[{head}]] is related to [[{tail}]]", '
        )
        chunk = chunk.select(
            relation=pl.when(external).then(pl.lit("/r/ExternalURL")).otherwise("relation"),
            head=pl.format("/c/{head_lang}/{head}{sense}"),
            tail=pl.when(external)
            .then(pl.format("http://{head_lang}.wiktionary.org/wiki/{head}"))
            .otherwise(pl.format("/c/{tail_lang}/{tail}")),
            info=pl.concat_str(
                pl.lit(
                    '{"dataset": "/d/wiktionary/en", "license": "cc:by-sa/4.0", "sources": '
                    '[{"contributor": "/s/resource/wiktionary/en", '
                    '"process": "/s/process/wikiparsec/2"}], '
                ),
                pl.when("spoken").then(surface).otherwise(pl.lit("")),
                pl.lit('"weight": 1.0}'),
            ),
        )
        uri = pl.format("/a/[{relation}/,{head}/,{tail}/]")
        yield chunk.select(uri.alias("uri"), pl.all()).sort("uri")


def conceptnet_release(folder: Path, rows: int = CONCEPTNET_ROWS) -> Path:
    path = folder / f"conceptnet-{rows}.csv.gz"
    return path if path.exists() else _write(path, _assertion_chunks(rows), header=False)


def _cskg_edges(scale: float) -> pl.DataFrame:
    rng = np.random.default_rng(0)
    node_count, edge_count = int(CSKG_NODES * scale), int(CSKG_EDGES * scale)
    terms = _words(int(node_count * 0.62), rng)
    plain = terms.str.replace_all("_", " ")
    senses = int(node_count * 0.24)
    events = node_count - len(terms) - senses
    third = senses // 3
    doing = "personx_takes_" + terms[:events] + "_to_the_" + terms.tail(events)
    ids = pl.concat(
        [
            "/c/en/" + terms,
            "/c/en/" + terms[:third] + "/n",
            "wn:" + terms[third : 2 * third] + ".n.01",
            "Q" + pl.Series(np.arange(1, senses - 2 * third + 1)).cast(pl.String),
            "at:" + doing,
        ]
    )
    labels = pl.concat([plain, plain[:senses], doing.str.replace_all("_", " ")])
    concepts = node_count - events
    # Each node is the head of at least one edge, so the graph has all its nodes.
    heads = np.concatenate(
        [np.arange(node_count), rng.integers(0, node_count, edge_count - node_count)]
    )
    heads.sort()
    is_event = heads >= concepts
    tails = np.where(
        is_event,
        concepts + _with_hubs(events, edge_count, rng),
        rng.permutation(concepts)[_with_hubs(concepts, edge_count, rng)],
    )
    inference = "at:" + pl.Series(_ATOMIC).gather(rng.integers(0, len(_ATOMIC), edge_count))
    edges = pl.DataFrame(
        {
            "node1": ids.gather(heads),
            "relation": inference.zip_with(pl.Series(is_event), _relations(edge_count, rng)),
            "node2": ids.gather(tails),
            "head": labels.gather(heads),
            "tail": labels.gather(tails),
            "spoken": rng.random(edge_count) < 0.15,
        }
    )
    origin = pl.col("node1").str.head(1).replace({"/": "CN", "w": "WN", "Q": "WD", "a": "AT"})
    return edges.select(
        pl.format("{node1}-{relation}-{node2}-0000").alias("id"),
        "node1",
        "relation",
        "node2",
        pl.col("head").alias("node1;label"),
        pl.col("tail").alias("node2;label"),
        pl.col("relation").str.slice(3).alias("relation;label"),
        pl.lit(None, pl.String).alias("relation;dimension"),
        origin.alias("source"),
        pl.when("spoken").then(pl.format("[[{head}]] is related to [[{tail}]]")).alias("sentence"),
    )


def cskg(folder: Path, scale: float = 1.0) -> Path:
    """A KGTK edge file with `scale` times CSKG's nodes and edges, hubs included."""
    path = folder / f"cskg-{scale}.tsv.gz"
    return (
        path if path.exists() else _write(path, _cskg_edges(scale).iter_slices(_CHUNK), header=True)
    )


def built_cskg(folder: Path, scale: float = 1.0) -> Path:
    """The graph of that file. build.py leaves one, and else it is built now."""
    graph = folder / f"graph-{scale}"
    if not (graph / "manifest.json").exists():
        run(KGENGINE, "build", f"cskg={cskg(folder, scale)}", "--graph", graph)
    return graph
