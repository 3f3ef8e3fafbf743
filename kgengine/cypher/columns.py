"""The names of a query's columns, as Neo4j gives them: the alias, or the expression as written."""

from kgengine.cypher.tokens import Token, error_at

_AFTER_ITEMS = ("ORDER", "SKIP", "LIMIT", "UNION")


def column_names(query: str, tokens: list[Token]) -> list[str] | None:
    """None where the names depend on the variables in scope, as with RETURN *."""
    items = _returned_items(tokens)
    if not items or not all(items) or items[0][0].keyword == "*":
        return None
    names: list[str] = []
    for item in items:
        has_alias = len(item) > 2 and item[-2].keyword == "AS"
        name = item[-1].name if has_alias else query[item[0].start : item[-1].end]
        if name in names:
            raise error_at(query, item[-1].start, f"Two columns are called {name}. Rename one.")
        names.append(name)
    return names


def _returned_items(tokens: list[Token]) -> list[list[Token]]:
    items: list[list[Token]] = []
    depth, previous = 0, ""
    for token in tokens:
        keyword = token.keyword if depth == 0 and previous not in (".", "AS") else ""
        if not items:
            items += [[]] * (keyword == "RETURN")
        elif keyword in _AFTER_ITEMS:
            break
        elif keyword == ",":
            items.append([])
        elif (previous, keyword) != ("RETURN", "DISTINCT"):
            items[-1].append(token)
        depth += token.nesting
        previous = token.keyword
    return items
