"""Wrong options: other items' answers, which the graph does not support for this item.

Answers are dealt out like cards, so each is a wrong option as often as it is right, and nothing
about an option itself tells which it is.
"""

import logging
from collections.abc import Callable

import numpy as np
import polars as pl

from kgengine.graph.arrays import Flags, Numbers
from kgengine.relations import HAS_SENSE
from kgengine.synthesis.context import Context
from kgengine.synthesis.facts import is_no_answer
from kgengine.synthesis.items import ASKS_HEAD
from kgengine.synthesis.recipe import SPLITS

log = logging.getLogger(__name__)

_NEAR_ROUNDS, _SWAPS, _DRAWS, _DRAWS_FROM_THE_GRAPH = 8, 30, 2, 10
_MOST_TRIES = 2000
# In a large batch, swapping ends when only answers are left that suit hardly any item.
_WORTH_A_ROUND = 0.1
# An answer may be right so many times more than its turns as a wrong option would allow.
_SLACK = 1
_PLENTY = 1000

type Tries = tuple[Numbers, Numbers, Numbers]
"""Items, the nodes offered to them, and what those are the right answer about."""


def with_answers(items: pl.DataFrame, context: Context) -> pl.DataFrame:
    """With `answer`, `given` and `group`, whose answers suit each other's questions.

    Items that cannot be worded well are left out, unless they are the user's own facts.
    """
    items = items.with_columns(
        answer=pl.when(ASKS_HEAD).then("head").otherwise("tail"),
        given=pl.when(ASKS_HEAD).then("tail").otherwise("head"),
    )
    relation = items["relation"].to_numpy()
    head = context.phrases.of(items["head"].to_numpy(), relation, False)
    tail = context.phrases.of(items["tail"].to_numpy(), relation, True)
    tail2, relation2 = (items[f"{e}2"].fill_null(items[e]).to_numpy() for e in ("tail", "relation"))
    fits = head["fits"] & tail["fits"] & context.phrases.of(tail2, relation2, True)["fits"]
    people = _people(tail["text"])
    fits &= pl.Series(people & ~_people(head["text"]) == 0)
    is_own = context.graph.is_own[items["edges"].list.last()]
    items = items.with_columns(people=people)
    items = context.without(items, "would not read well", ~fits.to_numpy() & ~is_own)
    return items.with_columns(group=(pl.col("relation") * 2 + ASKS_HEAD) * 8 + pl.col("people"))


class Dealer:
    def __init__(self, items: pl.DataFrame, context: Context) -> None:
        self._items, self._context, self._random = items, context, context.random
        self._answer, self._given, self._group, self._relation, self._people = (
            items[name].to_numpy() for name in ("answer", "given", "group", "relation", "people")
        )
        # With so many to spare, an item goes if its options would upset the balance at all.
        self._is_strict = context.is_whole_graph and items.height >= _PLENTY
        # An answer that is right in one split and wrong in another would be a clue too.
        self._table = self._group * len(SPLITS) + items["split"].to_numpy()
        self._asks_head = items.select(ASKS_HEAD).to_series().to_numpy()
        self._tail2, self._relation2 = items.select("tail2", "relation2").fill_null(-1).to_numpy().T
        relations, codes = context.graph.relations, context.graph.codes
        self._likeness = codes.get("Synonym", codes.get("SimilarTo", codes.get(HAS_SENSE, 0)))
        is_denial = np.array([each.negative and bool(each.opposite) for each in relations])
        opposite = np.array([codes.get(each.opposite or "", -1) for each in relations])
        self._is_denial, self._opposite = is_denial[self._relation], opposite[self._relation]

    def deal(self, count: int, near: Callable[[Numbers], Numbers] | None) -> pl.DataFrame:
        """The items that get `count` wrong options, with them as the array `wrong`.

        `near` draws, for some items, others whose answers are like theirs.
        """
        self._wrong = np.full((self._items.height, count), -1)
        for slot in range(count):
            waiting = np.flatnonzero((self._wrong[:, :slot] >= 0).all(1) & ~self._is_denial)
            for _ in range(_NEAR_ROUNDS if near else 0):
                assert near
                waiting = self._try(waiting, self._offer(waiting, near(waiting)), slot)
            waiting = self._deal_out(waiting, slot)
            for attempt in range(_DRAWS + _DRAWS_FROM_THE_GRAPH * (not self._is_strict)):
                if not len(waiting):
                    break
                items = waiting.repeat(np.clip(_MOST_TRIES // len(waiting), 1, 4))
                draw = self._from_the_batch if attempt < _DRAWS else self._from_the_graph
                waiting = self._try(waiting, draw(items), slot)
        self._deal_affirmations()
        dealt, lacks = self._items.with_columns(wrong=self._wrong), self._wrong[:, -1] < 0
        dealt = self._context.without(dealt, "too few safe distractors", lacks)
        in_surplus = self._in_surplus(dealt)
        if not self._context.is_whole_graph and 2 * in_surplus.sum() > dealt.height:
            # Such as all that is found in a kitchen: the user asked for just that.
            log.info(
                "Most rows have the same few answers, which a model can learn. Try --kind inverse."
            )
            return dealt
        return self._context.without(dealt, "answer is too seldom wrong", in_surplus)

    def _deal_affirmations(self) -> None:
        """There is no end to what a penguin cannot do, so a wrong option is something it can."""
        context, graph = self._context, self._context.graph
        denials = np.flatnonzero(self._is_denial)
        origins, edges, nodes = graph.steps(self._given[denials])
        items = denials[origins]
        usable = graph.relation[edges] == self._opposite[items]
        usable &= (graph.head[edges] == nodes) == self._asks_head[items]
        items, nodes = items[usable], nodes[usable]
        fits = context.phrases.of(nodes, self._relation[items], ~self._asks_head[items])["fits"]
        offers = pl.DataFrame({"item": items, "node": nodes, "meaning": context.meaning(nodes)})
        offers = offers.filter(fits, ~context.share_a_keyword(self._answer[items], nodes))
        offers = offers[self._random.permutation(offers.height)]
        offers = offers.unique(["item", "meaning"], keep="first", maintain_order=True)
        offers = offers.with_columns(slot=pl.int_range(pl.len()).over("item"))
        offers = offers.filter(pl.col("slot") < self._wrong.shape[1])
        self._wrong[offers["item"], offers["slot"]] = offers["node"]

    def _try(self, waiting: Numbers, tries: Tries, slot: int) -> Numbers:
        """Gives those that still wait."""
        safe = self._is_safe(*tries, slot)
        self._wrong[tries[0][safe], slot] = tries[1][safe]
        return np.asarray(waiting[self._wrong[waiting, slot] < 0])

    def _offer(self, items: Numbers, others: Numbers) -> Tries:
        return items, self._answer[others], self._given[others]

    def _deal_out(self, waiting: Numbers, slot: int) -> Numbers:
        """Each gets another's answer, and swaps one that does not suit. Gives those that wait."""
        items, cards = (
            each[self._table[each].argsort(kind="stable")]
            for each in (waiting, self._random.permutation(waiting))
        )
        tables, suits = self._table[items], self._is_safe(*self._offer(items, cards), slot)
        for _ in range(_SWAPS):
            if not len(unhappy := np.flatnonzero(~suits)):
                break
            partners, firsts = np.unique(self._draw(tables, tables[unhappy]), return_index=True)
            pairs = np.array([unhappy[firsts], partners])[:, suits[partners]]
            for side in 0, 1:
                offer = self._offer(items[pairs[side]], cards[pairs[1 - side]])
                pairs = pairs[:, self._is_safe(*offer, slot)]
            cards[pairs], suits[pairs] = cards[pairs[::-1]], True
            if len(unhappy) > _MOST_TRIES and pairs.shape[1] < _WORTH_A_ROUND * len(unhappy):
                break
        self._wrong[items[suits], slot] = self._answer[cards[suits]]
        return np.asarray(items[~suits])

    def _from_the_batch(self, items: Numbers) -> Tries:
        every = self._group.argsort(kind="stable")
        return self._offer(items, every[self._draw(self._group[every], self._group[items])])

    def _draw(self, keys: Numbers, wanted: Numbers) -> Numbers:
        """For each of `wanted`, a random place among the sorted `keys` that equals it."""
        wanted = wanted.astype(keys.dtype)
        return self._random.integers(keys.searchsorted(wanted), keys.searchsorted(wanted, "right"))

    def _from_the_graph(self, items: Numbers) -> Tries:
        """For a query with too few rows. Edges are numbered in order of relation."""
        context, graph, asks_head = self._context, self._context.graph, self._asks_head[items]
        edges = self._draw(graph.relation, self._relation[items])
        ends = graph.head[edges], graph.tail[edges]
        nodes, about = np.where(asks_head, *ends), np.where(asks_head, *ends[::-1])
        found = context.phrases.of(nodes, self._relation[items], ~asks_head)
        usable = found["fits"].to_numpy() | graph.is_own[edges]
        usable &= _people(found["text"]) & ~self._people[items] == 0
        usable &= ~graph.is_hidden(edges) & ~is_no_answer(nodes, context)
        return items[usable], nodes[usable], about[usable]

    def _is_safe(self, items: Numbers, nodes: Numbers, about: Numbers, slot: int) -> Flags:
        share, supports = self._context.share_a_keyword, self._context.supports
        answer, given, tail2 = self._answer[items], self._given[items], self._tail2[items]
        safe = ~(share(given, about) | share(given, nodes) | share(answer, nodes))
        for earlier in self._wrong[items, :slot].T:
            safe &= self._context.meaning(earlier) != self._context.meaning(nodes)
        asks_head = self._asks_head[items]
        heads, tails = np.where(asks_head, nodes, given), np.where(asks_head, given, nodes)
        relation = self._relation[items]
        for first, second, by in (
            (heads, tails, relation),
            (answer, nodes, np.full_like(relation, self._likeness)),
            (nodes, tail2, self._relation2[items]),
        ):
            open_ = np.flatnonzero(safe & (second >= 0))
            safe[open_] = ~supports(first[open_], second[open_], by[open_])
        return safe

    def _in_surplus(self, dealt: pl.DataFrame) -> Flags:
        """The graph ties some answers to so much that they can hardly be dealt out."""
        wrong, right = dealt["wrong"].to_numpy(), self._context.meaning(dealt["answer"])
        turns = np.bincount(
            self._context.meaning(wrong.ravel()), minlength=right.max(initial=0) + 1
        )
        earlier = pl.DataFrame({"right": right}).select(pl.int_range(pl.len()).over("right"))
        allowed = turns[right] / wrong.shape[1] + (0 if self._is_strict else _SLACK)
        return np.asarray(earlier.to_series().to_numpy() >= allowed)


def _people(texts: pl.Series) -> Numbers:
    """A bit for each of PersonX, PersonY and PersonZ."""
    named = (texts.str.contains(f"person{letter}", literal=True) for letter in "xyz")
    return np.asarray(np.column_stack([each.to_numpy() for each in named]) @ [1, 2, 4])
