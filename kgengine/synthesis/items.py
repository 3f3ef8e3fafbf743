"""What could be asked, before any wording.

An item has a `kind`, the `head`, `relation` and `tail` of its claim, and the `edges` behind it. A
conjunction also has `relation2` and `tail2`. It and an inverse ask for the head.
"""

import numpy as np
import polars as pl

from kgengine.graph.arrays import Reals
from kgengine.synthesis.chains import Chain, chains
from kgengine.synthesis.context import Context
from kgengine.synthesis.recipe import CONJUNCTION, INVERSE, KINDS, ONE_HOP, SPLITS

KIND = pl.Enum(list(KINDS))
ASKS_HEAD = pl.col("kind").is_in([INVERSE, CONJUNCTION])
_JITTER = 0.1
# A thing that is known by so many relations is an everyday one.
_FAMILIAR = 6
_SCHEMA = pl.Schema(
    {
        "kind": KIND,
        **dict.fromkeys(("head", "relation", "tail"), pl.Int64()),
        "edges": pl.List(pl.Int64),
        **dict.fromkeys(("relation2", "tail2"), pl.Int64()),
    }
)


def items_of(facts: pl.DataFrame, context: Context) -> tuple[pl.DataFrame, list[Chain]]:
    """Of each kind that was asked for."""
    has_predicate = np.array([bool(each.predicates) for each in context.wordings], bool)
    is_symmetric = np.array([each.symmetric for each in context.graph.relations], bool)
    single = facts.with_columns(edges=pl.concat_list("edge"))
    about_things = single.filter((has_predicate & ~is_symmetric)[facts["relation"]])
    made = {ONE_HOP: single, INVERSE: about_things}
    if CONJUNCTION in context.kinds:
        made[CONJUNCTION] = _conjunctions(about_things, context)
    parts = [
        part.drop("edge").with_columns(kind=pl.lit(kind, KIND))
        for kind, part in made.items()
        if kind in context.kinds
    ]
    found = chains(facts, context)
    chained = pl.DataFrame([(*chain, None, None) for chain in found], _SCHEMA, orient="row")
    repeats = context.share_a_keyword(chained["head"], chained["tail"])
    chained = context.without(chained, "answer repeats a word of the question", repeats)
    return pl.concat([chained, *parts], how="diagonal"), found


def _conjunctions(facts: pl.DataFrame, context: Context) -> pl.DataFrame:
    """A head's facts in random pairs."""
    facts = facts.filter(
        ~np.array([r.negative for r in context.graph.relations])[facts["relation"]]
    )
    shuffled = facts[context.random.permutation(facts.height)].sort("head", maintain_order=True)
    pairs = shuffled.with_columns(
        relation2=pl.col("relation").shift(-1),
        tail2=pl.col("tail").shift(-1),
        edges=pl.concat_list("edge", pl.col("edge").shift(-1)),
    ).filter(
        pl.col("head") == pl.col("head").shift(-1), pl.int_range(pl.len()).over("head") % 2 == 0
    )
    return pairs.filter(~context.share_a_keyword(pairs["tail"], pairs["tail2"]))


def in_balanced_order(items: pl.DataFrame, context: Context) -> pl.DataFrame:
    """Any start of it is spread evenly over dimensions, their relations, and their sources."""
    graph, random = context.graph, context.random
    # A query has chosen its facts. Of the whole graph, the plainest come first.
    strength = _plainness(items, context) if context.is_whole_graph else 0
    items = items[np.argsort(random.random(items.height) * _JITTER - strength)]
    dimensions = np.unique([r.dimension for r in graph.relations], return_inverse=True)[1]
    sources = graph.edge_sources.gather(items["edges"].list.last()).str.extract(r"([^|]*)")
    levels = ["kind", "split", "dimension", "relation", "source"]
    placed = items.select(
        "kind", "split", "relation", dimension=dimensions[items["relation"]], source=sources
    )
    strata = placed.unique()
    share = pl.col("kind").cast(pl.String).replace_strict(KINDS)
    share *= pl.col("split").replace_strict(dict(enumerate(SPLITS.values())))
    for depth in range(2, len(levels)):
        share /= pl.col(levels[depth]).n_unique().over(levels[:depth])
    strata = strata.with_columns(share=share).with_row_index("stratum")
    turn = pl.int_range(pl.len()).over("stratum") + pl.Series(random.random(items.height))
    order = placed.join(strata, on=levels, maintain_order="left").select(turn / pl.col("share"))
    return items[order.to_series().arg_sort()]


def _plainness(items: pl.DataFrame, context: Context) -> Reals:
    """How well its facts are attested, and how familiar the things are that it names."""
    graph, m = context.graph, context.meanings
    kinds = np.bitwise_or.reduceat(np.append(m.tie_relations, np.uint64(0)), m.tie_starts[:-1])
    familiarity = np.bitwise_count(kinds).clip(max=_FAMILIAR) / _FAMILIAR
    ends = items["head"], items["tail"], items["tail2"].fill_null(items["tail"])
    least = np.min([familiarity[context.meaning(end)] for end in ends], 0)
    # An event's tail is familiar when it is vague.
    is_event = np.array([each.forms[0] == "clause" for each in context.wordings], bool)
    weight = graph.weight[items["edges"].list.last()]
    return np.asarray(weight + np.where(is_event[items["relation"]], 0, least))
