"""The items of RETURN and WITH, and the names that Neo4j gives to a query's columns."""

from collections.abc import Iterator
from typing import NamedTuple

from kgengine.cypher.tokens import Token, error_at

_CLAUSES = frozenset(
    ("MATCH", "OPTIONAL", "UNWIND", "WITH", "RETURN", "UNION", "WHERE", "ORDER", "SKIP", "LIMIT")
)


class Clause(NamedTuple):
    keyword: str
    tokens: list[Token]
    """The keyword included."""

    def items(self) -> list[list[Token]]:
        items: list[list[Token]] = [[]]
        for at, (keyword, token) in enumerate(_outer_keywords(self.tokens[1:])):
            if keyword == ",":
                items.append([])
            elif (at, keyword) != (0, "DISTINCT"):
                items[-1].append(token)
        return items


def clauses(tokens: list[Token]) -> list[Clause]:
    found: list[Clause] = []
    for keyword, token in _outer_keywords(tokens):
        if keyword in _CLAUSES or not found:
            found.append(Clause(keyword, []))
        found[-1].tokens.append(token)
    return found


def alias_of(item: list[Token]) -> str | None:
    return item[-1].name if len(item) > 2 and item[-2].keyword == "AS" else None


def column_names(query: str, tokens: list[Token]) -> list[str] | None:
    """The alias, or the expression as written. None where scope decides, as with RETURN *."""
    items = next((each.items() for each in clauses(tokens) if each.keyword == "RETURN"), None)
    if not items or not all(items) or items[0][0].keyword == "*":
        return None
    names: list[str] = []
    for item in items:
        name = alias_of(item) or query[item[0].start : item[-1].end]
        if name in names:
            raise error_at(query, item[-1].start, f"Two columns are called {name}. Rename one.")
        names.append(name)
    return names


def _outer_keywords(tokens: list[Token]) -> Iterator[tuple[str, Token]]:
    """Each token with its keyword, which is empty inside brackets and where a name must stand."""
    depth, previous = 0, ""
    for token in tokens:
        is_outer = depth == 0 and previous not in (".", "AS", "STARTS", "ENDS")
        yield token.keyword if is_outer else "", token
        depth += token.nesting
        previous = token.keyword if is_outer else ""
