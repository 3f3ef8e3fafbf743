"""The facts that bear most on a text, ranked and numbered for a prompt."""

import heapq
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

from kgengine import english
from kgengine.answering.inquiry import Finding, Inquiry, Target
from kgengine.answering.proposals import proposals
from kgengine.answering.statements import bearings
from kgengine.engine import Engine
from kgengine.matching.mentions import find_mentions
from kgengine.paths import relevance
from kgengine.paths.subgraph import best_paths
from kgengine.paths.wording import Path, distinct_paths, text_of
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
    answers: list[str | None]
    """For each fact that answers the text as a question, the answer that it gives."""


def brief(text: str, engine: Engine, budget: int, by_meaning: bool) -> Briefing:
    (passage,) = find_mentions([text], engine.matcher)
    network, inquiry = engine.network, Inquiry(passage, engine.graph)
    proposed = [finding.route for finding in proposals(text, engine, by_meaning).values()]
    wanted = min(_MOST_FACTS, max(relevance.CANDIDATES, budget // _TOKENS_OF_A_FACT))
    findings = heapq.nlargest(wanted, _about(inquiry, engine), key=lambda each: each.route.score)
    about = [finding.route for finding in findings]
    if by_meaning and about:
        about = relevance.by_relevance(about, text, network)
    rankings = (
        distinct_paths(proposed, network, None),
        best_paths(passage, engine.search, 2, _JOINING, by_meaning),
        distinct_paths(about, network, None),
    )
    # Each ranking has a scale of its own, so they take turns.
    turns = filter(None, chain(*zip_longest(*rankings)))
    deciding = bearings([Question(text)], engine)[text].proofs if text else []
    facts = within_budget([*deciding, *turns], budget)

    answering = (f.route for f in findings if f.directness > 0 and inquiry.is_answered_by(f))
    answers = {
        text_of(network.edges_of(route), engine.graph): engine.graph.label(route.end)
        for route in (*proposed, *answering)
    }
    prompt = numbered(facts)
    return Briefing(prompt, facts, tokens_in(prompt), [answers.get(fact.text) for fact in facts])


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


def _about(inquiry: Inquiry, engine: Engine) -> Iterator[Finding]:
    """The facts at each phrase. Those of a relation that the text names score higher."""
    for mention in inquiry.question.outermost():
        stated = engine.reasoner.stated(mention.nodes)
        for route in heapq.nlargest(_MOST_FACTS, stated, key=lambda route: route.score):
            finding = inquiry.judge(route, mention, Target())
            score = abs(finding.directness) + finding.association / 10
            yield replace(finding, route=route._replace(score=score))
