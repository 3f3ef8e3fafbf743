"""Items with their wrong options, as text."""

import numpy as np
import polars as pl

from kgengine.graph.arrays import Numbers
from kgengine.graph.selection import edge_ids
from kgengine.synthesis import facts
from kgengine.synthesis.context import Context
from kgengine.synthesis.items import ASKS_HEAD
from kgengine.synthesis.recipe import THREE_HOP, TWO_HOP
from kgengine.synthesis.templates import Ends, Sentences

_NAMES = pl.Series(
    "Alex Avery Casey Charlie Jamie Jesse Jordan Morgan Quinn Riley Robin Sam".split()  # noqa: SIM905
)
_ASKING_FOR_A_HEAD = pl.Series(["What ", "Which of these "])
_ANY = 1 << 30


class Wordsmith:
    def __init__(self, context: Context) -> None:
        self._context, self._phrases, wordings = context, context.phrases, context.wordings
        self._questions = Sentences([each.questions for each in wordings])
        self._statements = Sentences([each.statements for each in wordings])
        self._predicates = Sentences([each.predicates or [""] for each in wordings])

    def worded(self, items: pl.DataFrame) -> pl.DataFrame:
        """The columns that `styles` lays out. `right` and `wrong` are an option each."""
        random = self._context.random
        items = items.with_columns(choice=random.integers(_ANY, size=items.height), asks=ASKS_HEAD)
        nodes = np.column_stack([items["answer"], items["wrong"].to_numpy()])
        order = random.random(nodes.shape).argsort(1)
        relation, is_tail = items["relation"].to_numpy(), ~items["asks"].to_numpy()

        def option(column: Numbers) -> pl.Series:
            return self._phrases.of(column, relation, is_tail)["text"]

        options = {
            f"option{at}": option(c) for at, c in enumerate(np.take_along_axis(nodes, order, 1).T)
        }
        texts = {**options, "right": option(nodes[:, 0]), "wrong": option(nodes[:, 1])}
        texts["question"] = self._question(items)
        if self._context.recipe.is_of_statements:
            texts["sense"], texts["nonsense"] = (self._claim(items, nodes[:, at]) for at in (0, 1))
        evidence = self._evidence(items)
        named = _with_names(evidence.with_columns(**texts), [*texts, "rationale"], random)
        return named.with_columns(
            options=pl.concat_list(*options),
            label=order.argmin(1),
            kind=items["kind"].cast(pl.String),
            split=items["split"],
        ).drop(*options)

    def _question(self, items: pl.DataFrame) -> pl.Series:
        head, relation, tail, choice = _columns(items, "head", "relation", "tail", "choice")
        asked = self._questions.fill(relation, self._phrases.ends(head, relation, tail), choice)
        rows = items["asks"].arg_true()
        start = _ASKING_FOR_A_HEAD.gather(choice[rows] // 7 % len(_ASKING_FOR_A_HEAD))
        said = self._predicate(items[rows], np.zeros(len(rows), bool))
        return _capitalised(asked.scatter(rows, start + said + "?"))

    def _predicate(self, items: pl.DataFrame, is_plural: np.ndarray) -> pl.Series:
        """Of the head that is asked for: both facts of a conjunction."""
        parts = []
        for suffix in "", "2":
            relation, tail = (
                items[n + suffix].fill_null(items[n]).to_numpy() for n in ("relation", "tail")
            )
            text = self._phrases.of(tail, relation, True)["text"]
            parts.append(self._predicates.fill(relation, Ends(text, is_plural, text)))
        return parts[0].zip_with(items["tail2"].is_null(), parts[0] + " and " + parts[1])

    def _claim(self, items: pl.DataFrame, answers: Numbers) -> pl.Series:
        head, relation, tail, choice, asks = _columns(
            items, "head", "relation", "tail", "choice", "asks"
        )
        ends = self._phrases.ends(
            np.where(asks, answers, head), relation, np.where(asks, tail, answers)
        )
        rows = items["tail2"].is_not_null().arg_true()
        both = (
            ends.head.gather(rows) + " " + self._predicate(items[rows], ends.is_plural[rows]) + "."
        )
        return _capitalised(self._statements.fill(relation, ends, choice).scatter(rows, both))

    def _evidence(self, items: pl.DataFrame) -> pl.DataFrame:
        """`evidence`, `rationale`, `relations`, `hops` and `sources`."""
        context, graph = self._context, self._context.graph
        steps = items.select("edges").with_row_index("item").explode("edges")
        stated = facts.of_edges(steps["edges"].to_numpy(), context)
        head, relation, tail = _columns(stated, "head", "relation", "tail")
        is_fact = pl.col("is_fact")
        told = pl.concat([steps, edge_ids(stated, graph)], how="horizontal").with_columns(
            sentence=_capitalised(
                self._statements.fill(relation, self._phrases.ends(head, relation, tail))
            ),
            is_fact=~graph.is_link[relation],
            # A link between two nodes that are worded alike tells a reader nothing.
            renames=context.meaning(head) != context.meaning(tail),
            sources=graph.edge_sources.gather(steps["edges"]),
        )
        found = told.group_by("item", maintain_order=True).agg(
            evidence="id",
            rationale=pl.col("sentence").filter(is_fact | pl.col("renames")),
            relations=pl.col("relation").filter(is_fact),
            sources=pl.col("sources").filter(is_fact),
        )
        rows = items["kind"].is_in([TWO_HOP, THREE_HOP]).arg_true()
        head, relation, tail = _columns(items[rows], "head", "relation", "tail")
        so = " So " + self._statements.fill(relation, self._phrases.ends(head, relation, tail))
        ending = pl.repeat("", items.height, eager=True).scatter(rows, so)
        return found.drop("item").with_columns(
            pl.col("rationale").list.join(" ") + ending,
            pl.col("sources").list.join("|").str.split("|").list.unique(maintain_order=True),
            hops=pl.col("relations").list.len().cast(pl.Int64),
        )


def _columns(table: pl.DataFrame, *names: str) -> list[np.ndarray]:
    return [table[name].to_numpy() for name in names]


def _capitalised(texts: pl.Series) -> pl.Series:
    first = pl.first()
    return (
        texts.to_frame()
        .select(first.str.head(1).str.to_uppercase() + first.str.slice(1))
        .to_series()
    )


def _with_names(
    table: pl.DataFrame, columns: list[str], random: np.random.Generator
) -> pl.DataFrame:
    first_name = random.integers(len(_NAMES), size=table.height)
    rows = (
        table.select(pl.any_horizontal(pl.col(columns).str.contains("(?i)person[xyz]")))
        .to_series()
        .arg_true()
    )
    texts = pl.col(columns)
    for at, letter in enumerate("xyz"):
        names = _NAMES.gather((first_name[rows] + 5 * at) % len(_NAMES))
        texts = texts.str.replace_all(f"[Pp]erson{letter}", pl.lit(names))
    named = table[rows].select(texts) if len(rows) else table.select(columns).clear()
    return table.with_columns(table[each.name].scatter(rows, each) for each in named)
