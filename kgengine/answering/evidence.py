"""What the graph has between questions and their options."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from kgengine.answering.inquiry import Finding, Inquiry, Target
from kgengine.engine import Engine
from kgengine.graph.network import Route
from kgengine.inference.reasoner import Reasoner
from kgengine.matching.mentions import Mention, Passage, find_mentions
from kgengine.question import Question

_HOPS = 2
_ROUTES = 16


class Case(NamedTuple):
    inquiry: Inquiry
    options: list[Passage]
    findings: list[list[Finding]]
    """For each option."""


class _Offer(NamedTuple):
    """A mention in an option."""

    mention: Mention
    target: Target
    sources: list[Mention]
    """The question's mentions, but for those that would only tie the option to its own words."""
    findings: list[Finding]


def cases_of(
    questions: Sequence[Question], engine: Engine, proposed: Sequence[dict[str, Finding]] = ()
) -> list[Case]:
    """`proposed` has, for each question whose options the graph proposed, their findings."""
    texts = [text for question in questions for text in (question.text, *question.options)]
    passages = iter(find_mentions(texts, engine.matcher))
    cases = [
        Case(
            Inquiry(next(passages), engine.graph),
            [next(passages) for _ in question.options],
            [[] for _ in question.options],
        )
        for question in questions
    ]
    for case, reasons in zip(cases, proposed, strict=False):
        for findings, reason in zip(case.findings, reasons.values(), strict=False):
            findings.append(reason)
    offers = [list(_offers(case)) for case in cases]
    pairs = [
        (
            {node: s for source in offer.sources for node, s in source.ends.items()},
            offer.mention.ends,
        )
        for of_case in offers
        for offer in of_case
    ]
    routes = iter(engine.search.routes(pairs, _HOPS, _ROUTES))
    for (inquiry, *_), of_case in zip(cases, offers, strict=True):
        for offer in of_case:
            sources = {node: source for source in offer.sources for node in source.nodes}
            offer.findings.extend(
                inquiry.judge(r, sources[r.start], offer.target) for r in next(routes)
            )
        _add_inferred(inquiry, of_case, engine.reasoner)
    return cases


def facts_about(
    option: Passage, apart_from: Collection[int], engine: Engine, limit: int
) -> list[Route]:
    """Routes of one fact to an option, from its strongest neighbours but for some nodes."""
    graph, network = engine.graph, engine.network
    mentions = option.whole() or option.mentions
    names = engine.reasoner.names([node for mention in mentions for node in mention.nodes])
    ways = list(names.values())
    origins, steps, ends = network.steps(np.array(list(names), np.int64))
    weights = np.array([way.score for way in ways])[origins] * graph.weight[steps >> 1]
    weights *= ~graph.is_link[graph.relation[steps >> 1]]
    weights *= ~np.isin(graph.word[ends], graph.word[list(apart_from)])
    order = np.argsort(-weights, kind="stable")
    _, firsts, words = np.unique(graph.word[ends[order]], return_index=True, return_inverse=True)
    totals = np.bincount(words, weights[order])
    routes = []
    for at in order[firsts[np.argsort(-totals, kind="stable")[:limit]]].tolist():
        if weights[at]:
            way, step = ways[origins[at]], int(steps[at])
            onward = Route(way.start, (*way.steps, step), network.ends(step)[1], float(weights[at]))
            routes.append(onward.reversed())
    return routes


def _offers(case: Case) -> Iterator[_Offer]:
    question = case.inquiry.question
    asked = [(mention, question.keywords(mention)) for mention in question.mentions]
    for option, findings in zip(case.options, case.findings, strict=True):
        for mention in option.mentions:
            offered = option.keywords(mention)
            sources = [source for source, words in asked if not (offered and offered <= words)]
            yield _Offer(mention, Target.of(option, mention), sources, findings)


def _add_inferred(inquiry: Inquiry, offers: list[_Offer], reasoner: Reasoner) -> None:
    """'What can an owl do?' needs what holds of the subject, and 'What can fly?' of the option."""
    concept, subjects = reasoner.network.concept, inquiry.subjects()
    offered = [reasoner.names(offer.mention.nodes) for offer in offers] if subjects else []
    asked = [reasoner.names(subject.nodes) for subject in subjects]
    for subject in subjects:
        claims = reasoner.inferred(subject.nodes, {end for names in offered for end in names})
        for offer, names in zip(offers, offered, strict=True):
            offer.findings.extend(
                inquiry.judge_claim(claim, claim.route, subject, offer.target)
                for claim in claims
                if concept[claim.route.end] in names and subject in offer.sources
            )
    for offer in offers if subjects else ():
        claims = reasoner.inferred(offer.mention.nodes, {end for names in asked for end in names})
        offer.findings.extend(
            inquiry.judge_claim(claim, claim.route.reversed(), subject, offer.target)
            for claim in claims
            for subject, names in zip(subjects, asked, strict=True)
            if concept[claim.route.end] in names and subject in offer.sources
        )
