"""Which facts a question may be about. A table of them has `edge`, `head`, `relation`, `tail`."""

import numpy as np
import polars as pl

from kgengine.graph.arrays import Flags, Numbers
from kgengine.relations import HAS_SENSE
from kgengine.synthesis.context import Context

_NO_ANSWER = r"^(none|n/?a)$|___"
_FOREIGN = r"^/c/([^e]|e[^n]|en[^/])"
# An answer to so many events, such as "happy", would suit most others too.
_MOST_EVENTS, _MOST_SHARE = 15, 0.001
# Nearly anything is among what a person wants.
_MOST_TAILS = 60
_MAIN_SENSE = 0.99
# In public data these are often wrong, or leave several options right.
_UNCERTAIN = frozenset(
    """SymbolOf MayHaveProperty DistinctFrom MannerOf Entails InstanceOf DefinedAs MadeUpOf
    HasFirstSubevent HasLastSubevent SimilarTo CreatedBy NotHasProperty oEffect xAttr""".split()  # noqa: SIM905
)


def whole_graph(context: Context) -> pl.DataFrame:
    """Without the facts that a query has to ask for, since their questions are poor."""
    graph = context.graph
    facts = of_edges(np.arange(len(graph.head)), context)
    facts = context.without(facts, "a link, not a fact", graph.is_link[graph.relation])
    says_little = np.array(
        [r.vague or r.name in _UNCERTAIN or not r.questions for r in graph.relations], bool
    )
    is_vague = says_little[facts["relation"]] & ~graph.is_own[facts["edge"]]
    facts = context.without(facts, "a vague relation", is_vague)
    is_foreign = graph.ids.str.contains(_FOREIGN).to_numpy()
    facts = context.without(
        facts, "not English", is_foreign[facts["head"]] | is_foreign[facts["tail"]]
    )
    facts = context.without(facts, "a rare sense", _is_of_a_rare_sense(facts, context))
    is_doubtful = _is_doubtful_opposite(facts, context)
    facts = context.without(facts, "a doubtful opposite", is_doubtful)
    is_broad = facts.select(pl.len().over("relation", "head") > _MOST_TAILS).to_series()
    facts = context.without(facts, "question has too many answers", is_broad)
    is_event = np.array([each.forms[0] == "clause" for each in context.wordings], bool)
    most = (pl.len().over("relation") * _MOST_SHARE).clip(_MOST_EVENTS)
    counted = facts.with_columns(meaning=context.meaning(facts["tail"]))
    is_common = counted.select(pl.len().over("relation", "meaning") > most).to_series()
    return context.without(
        facts, "answer suits any event", is_common & pl.Series(is_event[facts["relation"]])
    )


def _is_of_a_rare_sense(facts: pl.DataFrame, context: Context) -> Flags:
    """Whether a reader would take a label for another sense than the one that is meant."""
    graph, (edges, heads, tails) = context.graph, facts["edge", "head", "tail"].to_numpy().T
    links = np.flatnonzero(graph.of_relation(np.arange(len(graph.head)), HAS_SENSE))
    is_main = graph.weight[links] >= _MAIN_SENSE
    is_named = graph.word[graph.head[links]] == graph.word[graph.tail[links]]
    is_rare, main_sense = np.zeros(len(graph.word), bool), np.full(len(graph.word), -1)
    is_rare[graph.tail[links[is_named & ~is_main]]] = True
    main_sense[graph.head[links[is_main]]] = graph.tail[links[is_main]]
    differ = graph.of_relation(edges, "Synonym") & (main_sense[heads] != main_sense[tails])
    return np.asarray(is_rare[heads] | is_rare[tails] | (differ & ~graph.is_own[edges]))


def _is_doubtful_opposite(facts: pl.DataFrame, context: Context) -> Flags:
    """ConceptNet's come from a word game, where "song" is the opposite of "dance"."""
    graph, edges = context.graph, facts["edge"].to_numpy()
    is_unconfirmed = (graph.edge_sources.gather(edges) == "conceptnet").to_numpy()
    return np.asarray(graph.of_relation(edges, "Antonym") & is_unconfirmed)


def of_edges(edges: Numbers, context: Context) -> pl.DataFrame:
    graph = context.graph
    ends = {name: getattr(graph, name)[edges] for name in ("head", "relation", "tail")}
    return pl.DataFrame({"edge": edges, **ends}).cast(pl.Int64)


def askable(facts: pl.DataFrame, context: Context) -> pl.DataFrame:
    graph, drop = context.graph, context.without
    facts = drop(facts, "marked offensive", graph.is_hidden(facts["edge"].to_numpy()))
    facts = drop(facts, "a link, not a fact", graph.is_link[facts["relation"]])
    facts = drop(facts, "answer is 'none' or a blank", is_no_answer(facts["tail"], context))
    repeats = context.share_a_keyword(facts["head"], facts["tail"])
    facts = drop(facts, "answer repeats a word of the question", repeats)
    head, tail = context.meaning(facts["head"]), context.meaning(facts["tail"])
    meant = pl.struct("relation", head=head, tail=tail)
    return drop(facts, "duplicate", ~facts.select(meant.is_first_distinct()).to_series())


def is_no_answer(nodes: pl.Series | Numbers, context: Context) -> Flags:
    return context.graph.labels.gather(nodes).str.contains(_NO_ANSWER).to_numpy()
