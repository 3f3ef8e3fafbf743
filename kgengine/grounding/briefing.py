"""The facts that bear most on a text, ranked and numbered for a prompt."""

import heapq
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from kgengine import english
from kgengine.answering.inquiry import Inquiry, Target
from kgengine.answering.proposals import proposals
from kgengine.answering.statements import bearings
from kgengine.engine import Engine
from kgengine.graph.network import Route
from kgengine.matching.mentions import Passage, find_mentions
from kgengine.paths import relevance
from kgengine.paths.subgraph import best_paths
from kgengine.paths.wording import Path, distinct_paths
from kgengine.question import Question

_JOINING = 20
_TOKENS_OF_A_FACT = 8
_MOST_FACTS = 500
_PIECES = re.compile(r"[A-Za-z]+|\S|\n")


@dataclass(frozen=True)
class Briefing:
    prompt: str
    """A line for each fact, such as "[1] a knife is used for cutting"."""
    facts: list[Path]
    tokens: int
    """An estimate that errs high."""
    direct: int
    """How many of the first facts answer the text, or decide it."""


def brief(text: str, engine: Engine, budget: int, by_meaning: bool) -> Briefing:
    (passage,) = find_mentions([text], engine.matcher)
    answers = (f.route for f in proposals(text, engine, by_meaning).values())
    deciding = bearings([Question(text)], engine)[text].proofs if text else []
    direct = [*distinct_paths(answers, engine.network, None), *deciding]
    joining = best_paths(passage, engine.search, 2, _JOINING, by_meaning)
    wanted = min(_MOST_FACTS, max(relevance.CANDIDATES, budget // _TOKENS_OF_A_FACT))
    routes = heapq.nlargest(wanted, _about(passage, engine), key=lambda route: route.score)
    if by_meaning and routes:
        routes = relevance.by_relevance(routes, text, engine.network)
    about = distinct_paths(routes, engine.network, None)
    # The two rankings have scales of their own, so they take turns.
    turns = sorted([*enumerate(joining), *enumerate(about)], key=lambda turn: turn[0])
    facts = within_budget([*direct, *(path for _, path in turns)], budget)
    prompt = numbered(facts)
    return Briefing(prompt, facts, tokens_in(prompt), sum(fact in direct for fact in facts))


def within_budget(ranked: Iterable[Path], budget: int) -> list[Path]:
    kept: dict[str, Path] = {}
    for path in ranked:
        if path.text not in kept:
            budget -= tokens_in(_line(len(kept) + 1, path) + "\n")
            if budget < 0:
                break
            kept[path.text] = path
    return list(kept.values())


def numbered(facts: Iterable[Path]) -> str:
    return "\n".join(_line(number, path) for number, path in enumerate(facts, 1))


def tokens_in(text: str) -> int:
    return sum(map(_tokens_of_a_piece, _PIECES.findall(text)))


def _tokens_of_a_piece(piece: str) -> int:
    """Tokenisers keep most of a dictionary word whole, and cut anything else small."""
    if not piece.isascii():
        return len(piece.encode())
    return math.ceil(len(piece) / (5 if english.is_known(piece.lower()) else 2))


def _line(number: int, path: Path) -> str:
    """A fact's own text cannot start a line, or pose as another fact's number."""
    return f"[{number}] {' '.join(path.text.split()).replace('[', '(').replace(']', ')')}"


def _about(passage: Passage, engine: Engine) -> Iterator[Route]:
    """The facts at each phrase. Those of a relation that the text names score higher."""
    inquiry = Inquiry(passage, engine.graph)
    for mention in passage.outermost():
        stated = engine.reasoner.stated(mention.nodes)
        for route in heapq.nlargest(_MOST_FACTS, stated, key=lambda route: route.score):
            finding = inquiry.judge(route, mention, Target())
            yield route._replace(score=abs(finding.directness) + finding.association / 10)
