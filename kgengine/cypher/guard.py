"""What a query may be: one statement that only reads the graph.

Neither store's read-only mode is a sandbox: both read files in it, and run procedures.
"""

import difflib
from collections.abc import Collection, Iterator, Mapping

from kgengine import relations
from kgengine.cypher.tokens import Token, error_at, tokenize
from kgengine.errors import QueryError

MAX_NESTING = 50

_FIRST_WORDS = ("MATCH", "OPTIONAL", "WITH", "UNWIND", "RETURN")
_OWN_NAMESPACES = ("date", "datetime", "duration", "point", "time", "vector")
_FORBIDDEN = {
    **dict.fromkeys(
        ("CREATE", "INSERT", "MERGE", "SET", "DELETE", "DETACH", "REMOVE", "FOREACH"),
        "would change the graph. Change it with `kgengine build`",
    ),
    "LOAD": "would read a file or load an extension",
    "CALL": "would run a procedure or change a setting. `kgengine info` shows the schema",
}


def checked_tokens(
    query: str, parameters: Mapping[str, object], relation_names: Collection[str]
) -> list[Token]:
    """The tokens of a query that passes, without its closing semicolon."""
    tokens = tokenize(query)
    while tokens and tokens[-1].keyword == ";":
        tokens.pop()
    if not tokens:
        raise QueryError("The query is empty.")
    depth = 0
    for at, token in enumerate(tokens):
        depth += token.nesting
        if problem := _problem(tokens, at, depth, parameters):
            raise error_at(query, token.start, problem)
    if tokens[0].keyword not in _FIRST_WORDS:
        raise error_at(
            query,
            tokens[0].start,
            f"Queries only read, so they start with {', '.join(_FIRST_WORDS[:-1])} or RETURN.",
        )
    for token in _relation_types(tokens):
        if token.name not in relation_names and token.name not in relations.known_relations():
            raise error_at(query, token.start, _no_such_relation(token.name, relation_names))
    return tokens


def _problem(
    tokens: list[Token], at: int, depth: int, parameters: Mapping[str, object]
) -> str | None:
    token = tokens[at]
    if token.keyword == ";":
        return "Run one query at a time: another follows this semicolon."
    if token.keyword in _FORBIDDEN and not _is_plainly_a_name(tokens, at):
        return (
            f"Queries only read, and {token.keyword} {_FORBIDDEN[token.keyword]}. "
            f"(As a name, write `{token.text}`.)"
        )
    if token.kind == "word" and not token.text.isidentifier():
        return f"Put backticks around the name {token.text}."
    # Neo4j decodes these before it reads the query, so one could end a string or spell a keyword.
    if "\\u" in token.text.lower():
        return (
            "Write the character itself in place of a \\u escape, or pass the text as a parameter."
        )
    if token.keyword == "(" and (name := _plugin_function(tokens, at)):
        return f"Queries only read, and {name}() is a plug-in's function, which may do anything."
    if token.kind == "parameter" and token.name not in parameters:
        return f"The parameter {token.text} has no value. Give one: --param {token.name}=VALUE"
    if depth > MAX_NESTING:
        return f"Brackets are nested more than {MAX_NESTING} deep."
    return None


def _is_plainly_a_name(tokens: list[Token], at: int) -> bool:
    """A property, a type or a map's key: no clause can start there."""
    before = tokens[at - 1].keyword if at else ""
    after = tokens[at + 1].keyword if at + 1 < len(tokens) else ""
    # Neo4j reads "1." as a number, so a dot after one is no sign of a property.
    is_property = before == "." and at > 1 and tokens[at - 2].kind != "number"
    return is_property or before == ":" or after == ":"


def _plugin_function(tokens: list[Token], bracket: int) -> str | None:
    """The name before a bracket, if it has a namespace that is not Cypher's own."""
    parts: list[str] = []
    at = bracket - 1
    while at >= 0 and tokens[at].kind in ("word", "name"):
        parts.insert(0, tokens[at].name)
        if at < 2 or tokens[at - 1].keyword != ".":
            break
        at -= 2
    namespace, dot, _ = ".".join(parts).partition(".")
    return ".".join(parts) if dot and namespace.lower() not in _OWN_NAMESPACES else None


def _relation_types(tokens: list[Token]) -> Iterator[Token]:
    """The names in patterns such as -[r:IsA|PartOf*1..2]-."""
    for at, token in enumerate(tokens):
        if token.keyword == "[" and at and tokens[at - 1].keyword == "-":
            for inside in range(at + 1, len(tokens)):
                each = tokens[inside]
                if each.kind not in ("word", "name") and each.keyword not in (":", "|"):
                    break
                if each.kind != "sign" and tokens[inside - 1].keyword in (":", "|"):
                    yield each


def _no_such_relation(name: str, in_graph: Collection[str]) -> str:
    candidates = [*relations.known_relations(), *in_graph]
    return f"There is no relation {name}. " + (
        suggestion(relations.known_name(name) or name, candidates)
        or "`kgengine info` lists the relations."
    )


def suggestion(name: str, candidates: Collection[str]) -> str:
    by_key = {candidate.lower(): candidate for candidate in candidates}
    nearest = difflib.get_close_matches(name.lower().replace("_", ""), by_key, 1, cutoff=0.5)
    return f"Did you mean {by_key[nearest[0]]}?" if nearest else ""
