"""One-hop multiple-choice questions: a head and a relation ask, and the tail answers."""

from collections import Counter

import numpy as np
import polars as pl

from kgengine.graph.adjacency import Adjacency
from kgengine.graph.selection import edge_ids
from kgengine.inference.taxonomy import Taxonomy
from kgengine.synthesis import distractors

SPLITS = {"train": 0.8, "dev": 0.1, "test": 0.1}
_NAMES = pl.Series(
    [
        "Alex",
        "Avery",
        "Casey",
        "Charlie",
        "Jamie",
        "Jesse",
        "Jordan",
        "Morgan",
        "Quinn",
        "Riley",
        "Robin",
        "Sam",
    ]
)
_BATCH = 20_000


def make_questions(
    facts: pl.DataFrame,
    taxonomy: Taxonomy,
    limit: int | None,
    options: int,
    seed: int,
    dropped: Counter[str],
) -> pl.DataFrame:
    """`question`, `options`, `label`, `evidence` and `split`, in random order."""
    graph, rng = taxonomy.network.graph, np.random.default_rng(seed)
    facts = _askable(facts, graph, dropped)
    chooser = distractors.Chooser(facts, taxonomy, options - 1, rng)
    made, wanted = [], facts.height if limit is None else limit
    waiting = facts[rng.permutation(facts.height)]
    while wanted and waiting.height:
        size = min(_BATCH, max(wanted, 100))
        batch, waiting = waiting.head(size), waiting.slice(size)
        complete = batch.join(chooser.choose(batch), on="edge", maintain_order="left")
        dropped["too few safe distractors"] += batch.height - complete.height
        dropped["beyond the number asked for"] += max(0, complete.height - wanted)
        if complete.height:
            made.append(_worded(complete.head(wanted), graph, rng))
            wanted -= made[-1].height
    dropped["beyond the number asked for"] += waiting.height
    return _split(pl.concat(made), rng) if made else pl.DataFrame()


def _askable(facts: pl.DataFrame, graph: Adjacency, dropped: Counter[str]) -> pl.DataFrame:
    head, tail = facts["head"].to_numpy(), facts["tail"].to_numpy()
    labels = graph.nodes["label"]
    same_words = facts.select(
        pl.struct("relation", head=graph.word[head], tail=graph.word[tail]).is_first_distinct()
    )
    reasons = {
        "marked offensive": graph.is_hidden(facts["edge"].to_numpy()),
        "a link, not a fact": graph.is_link[facts["relation"].to_numpy()],
        "answer is 'none' or a blank": labels.gather(tail).str.contains(distractors.NO_ANSWER),
        "answer repeats a word of the question": (graph.word[head] == graph.word[tail])
        | distractors.overlap(*(distractors.keywords_of(graph, end) for end in (head, tail))),
        "duplicate": ~same_words.to_series(),
    }
    kept = np.ones(facts.height, bool)
    for reason, applies in reasons.items():
        dropped[reason] += int((kept & np.asarray(applies)).sum())
        kept &= ~np.asarray(applies)
    return facts.filter(kept)


def _worded(facts: pl.DataFrame, graph: Adjacency, rng: np.random.Generator) -> pl.DataFrame:
    nodes = np.column_stack([facts["tail"].to_numpy(), np.array(facts["distractors"].to_list())])
    order = rng.random(nodes.shape).argsort(axis=1)
    nodes = np.take_along_axis(nodes, order, axis=1)
    labels = graph.nodes["label"]
    code = pl.col("relation")
    templates = code.replace_strict({at: r.question for at, r in enumerate(graph.relations)})
    before, after = (templates.str.split("{head}").list.get(side) for side in (0, 1))
    first_name = rng.integers(0, len(_NAMES), facts.height)
    people = {
        f"person{letter}": _NAMES.gather((first_name + 5 * at) % len(_NAMES))
        for at, letter in enumerate("xyz")
    }

    def named(text: pl.Expr) -> pl.Expr:
        for person in people:
            parts = text.str.split(person)
            text = parts.list.join(pl.col(person))
        return text

    head = labels.gather(facts["head"])
    question = named(pl.concat_str(before, pl.lit(head), after))
    return facts.with_columns(**people).select(
        question=question.str.head(1).str.to_uppercase() + question.str.slice(1),
        options=pl.concat_list(named(pl.lit(labels.gather(column))) for column in nodes.T),
        label=pl.lit(pl.Series(order.argmin(axis=1))),
        evidence=pl.concat_list(pl.lit(edge_ids(facts, graph)["id"])),
        head=head,
    )


def _split(questions: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame:
    """All questions about a head go to one split, so that dev and test ask about unseen things."""
    heads = questions["head"].value_counts().sort("head")
    heads = heads[rng.permutation(heads.height)]
    share_before = (heads["count"].cum_sum() - heads["count"]) / questions.height
    bounds = np.cumsum(list(SPLITS.values()))[:-1]
    split = pl.Series(list(SPLITS)).gather(np.searchsorted(bounds, share_before, side="right"))
    placed = heads.select("head", split=split)
    return questions.join(placed, on="head", maintain_order="left").drop("head")
