"""The one tokeniser of Cypher. It finds strings, comments and words, and parses nothing."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kgengine.errors import QueryError

MAX_QUERY_LENGTH = 100_000

_TOKEN = re.compile(
    r"""(?P<space>\s+)
    | (?P<comment>//[^\r\n]*|/\*.*?\*/)
    | (?P<string>'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")
    | (?P<name>(?:`[^`]*`)+)
    | (?P<unclosed>['"`]|/\*)
    | (?P<parameter>\$(?:[0-9]+|\w+|`[^`]*`))
    | (?P<number>(?:[0-9]*\.)?[0-9]+(?:[eE][-+]?[0-9]+)?)
    | (?P<word>\w+)
    | (?P<sign>\.\.|.)""",
    re.VERBOSE | re.DOTALL,
)


class Token(NamedTuple):
    kind: str
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def keyword(self) -> str:
        """A word in upper case, or a sign. Empty for anything that is quoted."""
        return self.text.upper() if self.kind in ("word", "sign") else ""

    @property
    def nesting(self) -> int:
        """1 for an opening bracket, and -1 for a closing one."""
        return (self.keyword in ("(", "[", "{")) - (self.keyword in (")", "]", "}"))

    @property
    def name(self) -> str:
        return self.text.removeprefix("$").strip("`")


def tokenize(query: str) -> list[Token]:
    """The tokens, without white space and comments."""
    if len(query) > MAX_QUERY_LENGTH:
        raise QueryError(
            f"The query has {len(query):,} characters, and the limit is {MAX_QUERY_LENGTH:,}. "
            "Pass long lists as parameters."
        )
    tokens = []
    for match in _TOKEN.finditer(query):
        if match.lastgroup == "unclosed":
            raise error_at(query, match.start(), f"This {match[0]} is never closed.")
        if match.lastgroup not in ("space", "comment"):
            tokens.append(Token(str(match.lastgroup), match[0], match.start()))
    return tokens


def error_at(query: str, offset: int, message: str) -> QueryError:
    """An error that shows the line of the query and points at the place."""
    start = query.rfind("\n", 0, offset) + 1
    line, column = query[start:].partition("\n")[0].replace("\t", " "), offset - start
    skipped = max(0, column - 60)
    return QueryError(
        f"{message}\nLine {query.count(chr(10), 0, offset) + 1}, column {column + 1}:\n"
        f"  {line[skipped : skipped + 100].rstrip()}\n  {' ' * (column - skipped)}^"
    )


def joined(tokens: list[Token]) -> str:
    """The query on one line, without comments, so that a store reads only what was checked."""
    return "".join(piece for piece, _ in _pieces(tokens))


def original_offset(tokens: list[Token], offset: int) -> int:
    """The place in the user's query of a place in `joined(tokens)`."""
    for piece, token in _pieces(tokens):
        offset -= len(piece)
        if offset < 0:
            return token.start
    return tokens[-1].end


def _pieces(tokens: list[Token]) -> Iterator[tuple[str, Token]]:
    end = tokens[0].start
    for token in tokens:
        # ladybug takes no space before a comma in ORDER BY.
        yield " " * (token.start != end and token.text != ",") + token.text, token
        end = token.end
