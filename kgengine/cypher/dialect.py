"""Making ladybug answer as Neo4j does, or refusing a query where it silently would not."""

from collections.abc import Iterator
from itertools import pairwise

from kgengine.cypher.columns import Clause, alias_of, clauses
from kgengine.cypher.tokens import Token, error_at

MACROS = (
    "type(r) AS label(r)",
    "toString(x) AS CAST(x AS STRING)",
    "rand() AS random()",
    # Null for an empty list. A macro with CASE would make the database unreadable.
    "head(l) AS list_extract(l, nullif(size(list_slice(l, 1, 1)), 0))",
    "last(l) AS list_extract(l, nullif(size(l), 0))",
    "tail(l) AS list_slice(l, 2, size(l))",
)

_SEARCHES = {"SHORTESTPATH": "SHORTEST", "ALLSHORTESTPATHS": "ALL SHORTEST"}
_OWN_SEARCHES = ("TRAIL", "ACYCLIC", "SHORTEST", "WSHORTEST", "ALL")
# After any other word, a square bracket picks from a list.
_BEFORE_A_LIST = frozenset(
    "IN RETURN WITH UNWIND DISTINCT WHERE AND OR XOR NOT CASE WHEN THEN ELSE BY".split()  # noqa: SIM905
)


def for_ladybug(query: str, tokens: list[Token]) -> list[Token]:
    _refuse_counting_from_one(query, tokens)
    return _with_trails(_ordered_by_aliases(tokens))


def _between_keywords(tokens: list[Token]) -> Iterator[tuple[str, Token, str]]:
    keywords = ["", *(token.keyword for token in tokens), ""]
    return zip(keywords, tokens, keywords[2:], strict=False)


def _ordered_by_aliases(tokens: list[Token]) -> list[Token]:
    """In `RETURN -n AS n ORDER BY n`, ladybug would sort by the old n. So the new one is `n `."""
    rewritten: list[Token] = []
    renamed: dict[str, str] = {}
    seen = set[str]()
    for clause, following in pairwise([*clauses(tokens), Clause("", [])]):
        is_sorted = following.keyword == "ORDER"
        aliases = [item[-1] for item in clause.items() if is_sorted and alias_of(item)]
        shadowing = {a: renamed.get(a.name, a.name) + " " for a in aliases if a.name in seen}
        for before, token, after in _between_keywords(clause.tokens):
            is_key = before == "." or (before in ("{", ",") and after == ":")
            is_variable = token.kind in ("word", "name") and not is_key and after != "("
            name = shadowing.get(token, renamed.get(token.name)) if is_variable else None
            rewritten.append(token._replace(text=f"`{name}`") if name else token)
            if is_variable:
                seen.add(token.name)
        renamed |= {alias.name: name for alias, name in shadowing.items()}
    return rewritten


def _with_trails(tokens: list[Token]) -> list[Token]:
    rewritten: list[Token] = []
    depth, search, search_depth, pattern_depth = 0, "TRAIL", None, None
    for before, token, after in _between_keywords(tokens):
        depth += token.nesting
        if token.keyword in _SEARCHES and after == "(":
            search, search_depth = _SEARCHES[token.keyword], depth
        elif before in _SEARCHES and token.keyword == "(":
            pass
        elif token.keyword == ")" and depth == search_depth:
            search, search_depth = "TRAIL", None
        elif token.keyword == "*" and depth == pattern_depth and after not in _OWN_SEARCHES:
            # Left alone, ladybug lets a path use an edge twice.
            rewritten.append(token._replace(text=f"* {search} "))
        else:
            rewritten.append(token)
        if token.keyword == "[" and before == "-":
            pattern_depth = depth
        elif pattern_depth is not None and depth < pattern_depth:
            pattern_depth = None
    return rewritten


def _refuse_counting_from_one(query: str, tokens: list[Token]) -> None:
    for at, (before, token) in enumerate(pairwise(tokens), 1):
        if token.keyword == "(" and before.name.upper() == "SUBSTRING":
            raise error_at(
                query,
                before.start,
                "substring() counts from 1 in the embedded store, and from 0 in Neo4j. "
                "left(text, n) and right(text, n) work on both.",
            )
        is_property = at > 1 and tokens[at - 2].keyword == "."
        is_value = before.keyword in (")", "]", "}") or (
            before.kind != "sign" and (is_property or before.keyword not in _BEFORE_A_LIST)
        )
        inside = tokens[at + 1 : at + 4]
        is_key = bool(inside) and inside[0].kind == "string"
        is_last = "".join(each.text for each in inside) == "-1]"
        if token.keyword == "[" and is_value and not (is_key or is_last):
            raise error_at(
                query,
                token.start,
                "Lists count from 1 in the embedded store, and from 0 in Neo4j. "
                "head(list), last(list) and tail(list) work on both.",
            )
