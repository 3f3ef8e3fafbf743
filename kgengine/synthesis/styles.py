"""The fields of each style of set. `kgengine train` reads them all."""

from string import ascii_uppercase

import numpy as np
import polars as pl

from kgengine.synthesis.context import Context

_PROVENANCE = "evidence", "rationale", "kind", "relations", "hops", "sources", "split"


def laid_out(worded: pl.DataFrame, context: Context) -> pl.DataFrame:
    coin = pl.Series(context.random.permutation(np.arange(worded.height) % 2))
    fields = _fields(context.recipe.style, context.recipe.options, pl.lit(coin))
    return worded.select(*(value.alias(name) for name, value in fields.items()), *_PROVENANCE)


def _fields(style: str, count: int, coin: pl.Expr) -> dict[str, pl.Expr]:
    question, options, right, wrong, sense, nonsense = (
        pl.col(name) for name in ("question", "options", "right", "wrong", "sense", "nonsense")
    )
    if style == "choice":
        return {"question": question, "options": options, "label": pl.col("label")}
    first = pl.when(coin == 0).then(sense).otherwise(nonsense)
    if style == "true-false":
        asked = pl.lit("True or false? ") + first
        return {"question": asked, "options": pl.lit(["true", "false"]), "label": coin}
    if style == "comve":
        second, bare = (
            pl.when(coin == 0).then(nonsense).otherwise(sense),
            sense.str.strip_suffix("."),
        )
        contrast = pl.when(bare.str.ends_with(right)).then(bare + ", not " + wrong + ".")
        reason = contrast.otherwise("rationale")
        return {"statements": pl.concat_list(first, second), "label": 1 - coin, "reason": reason}

    # To TRL a column named label would mark another kind of set.
    letter = pl.col("label").replace_strict(dict(enumerate(ascii_uppercase)))
    choice = {"question": question, "options": options, "answer_key": letter}
    lines = (f"({ascii_uppercase[at]}) " + options.list.get(at) for at in range(count))
    prompt = pl.concat_str(question, *lines, separator="\n")
    if style == "text":
        return {"input": prompt, "target": right, **choice}
    if style == "chat":
        reply = "(" + letter + ") " + right + ". " + pl.col("rationale")
        turns = (
            pl.struct(role=pl.lit(r), content=c)
            for r, c in (("user", prompt), ("assistant", reply))
        )
        return {"messages": pl.concat_list(turns), **choice}
    asked = question + "\nAnswer:"
    return {"prompt": asked, "chosen": " " + right, "rejected": " " + wrong, **choice}
