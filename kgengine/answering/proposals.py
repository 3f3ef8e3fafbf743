"""Answers for a question that has no options: the far ends of the facts that fit it best."""

from collections.abc import Iterator

from kgengine import english
from kgengine.answering.inquiry import Finding, Inquiry, Target
from kgengine.engine import Engine
from kgengine.matching.matcher import is_english
from kgengine.matching.mentions import Mention, find_mentions

_PROPOSALS = 5
_SHARE_OF_THE_BEST = 0.4
_LEAST_COSINE = 0.75


def proposals(text: str, engine: Engine, by_meaning: bool = True) -> dict[str, Finding]:
    """Each answer with the fact that gives it. Matching by meaning is the second try."""
    (passage,) = find_mentions([text], engine.matcher)
    inquiry = Inquiry(passage, engine.graph)
    return _best(inquiry, inquiry.subjects(), engine) or _best(
        inquiry, _by_meaning(inquiry, engine) if by_meaning else [], engine
    )


def _by_meaning(inquiry: Inquiry, engine: Engine) -> list[Mention]:
    question, topic = inquiry.question, inquiry.topic()
    words = question.words[slice(*topic)] if topic else []
    if not topic or sum(map(english.is_content, words)) < 2 or not is_english(words):
        return []
    (hits,) = engine.matcher.by_meaning([" ".join(["someone", *words])], _LEAST_COSINE)
    return [Mention(*topic, [hit]) for hit in hits[:1] if " " in engine.graph.label(hit.node)]


def _best(inquiry: Inquiry, subjects: list[Mention], engine: Engine) -> dict[str, Finding]:
    findings = (f for subject in subjects for f in _findings(inquiry, subject, engine))
    judged = sorted(filter(inquiry.is_answered_by, findings), key=lambda f: -f.directness)
    best: dict[frozenset[str], Finding] = {}
    for finding in judged:
        least = max(0, judged[0].directness * _SHARE_OF_THE_BEST)
        if finding.directness <= least or len(best) == _PROPOSALS:
            break
        keywords = frozenset(english.keywords(engine.graph.label(finding.route.end)))
        if not keywords <= set(inquiry.lemmas):
            best.setdefault(keywords, finding)
    return {engine.graph.label(finding.route.end): finding for finding in best.values()}


def _findings(inquiry: Inquiry, subject: Mention, engine: Engine) -> Iterator[Finding]:
    graph, told = engine.graph, set()
    for route in engine.reasoner.stated(subject.nodes):
        if route.steps[-1] & 1:
            told.add(graph.relation_of(route.steps[-1] >> 1).name)
        yield inquiry.judge(route, subject, Target())
    # Where the graph says where penguins are found, it does not matter where birds are.
    for claim in engine.reasoner.claims(subject.nodes):
        if claim.level and claim.relation.inherited and claim.relation.name not in told:
            yield inquiry.judge_claim(claim, claim.route, subject, Target())
