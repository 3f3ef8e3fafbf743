"""What the graph says of a statement: its claims are read off its words, and each is proved."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np
import polars as pl

from kgengine import english, relations
from kgengine.answering.denial import denial
from kgengine.answering.inquiry import Finding, Inquiry, Target, cue_lemmas
from kgengine.engine import Engine
from kgengine.inference.proof import SUPPORTED, UNKNOWN, prove
from kgengine.matching.mentions import Mention, Passage, find_mentions
from kgengine.paths.wording import Path, distinct_paths
from kgengine.question import Question
from kgengine.relations import IS_A, KINDS, Relation
from kgengine.scoring.texts import as_sentence
from kgloaders.catalog import OWN_SOURCES

_BE = frozenset(("is", "are", "was", "were", "be"))
_PLACES = frozenset(("in", "at", "on"))
_PREPOSITIONS = _PLACES | {"of", "from", "for", "to", "by", "with"}
_BEFORE_A_VERB = frozenset("can could do does did will not never usually often".split())  # noqa: SIM905
_LONGEST_LINK = 6
_LEAST_SHARE = 0.5
_MOST_PAIRS = 200
# Of these a thing has few tails, so one that the graph knows tells what is wrong with another.
_HAVE_ALTERNATIVES = ("UsedFor", "MadeOf")
_IN_PLACE_OF = {"UsedFor": "for ", "MadeOf": "of ", "HasProperty": ""}


class Assertion(NamedTuple):
    subject: Mention
    relation: Relation
    tail: Mention
    is_negated: bool
    share: float
    """Of the statement's words."""


class Bearing(NamedTuple):
    """A path supports the statement if its score is above 0, and contradicts it if below."""

    proofs: list[Path]
    """Strongest first."""
    associations: list[Path]
    """Facts that merely join two of its phrases."""
    alternatives: list[Path]
    """What holds in place of a claim that the graph does not know."""
    reasons: dict[str, str]
    """By the text of a proof or an alternative, how to say that the statement is wrong."""


def is_own(path: Path) -> bool:
    return any(source in OWN_SOURCES for edge in path.edges for source in edge.sources)


def bearings(questions: Iterable[Question], engine: Engine) -> dict[str, Bearing]:
    """By text, for the statements and reasons of some questions."""
    statements = dict.fromkeys(text for q in questions for text in (q.text, *q.options) if text)
    passages, found = find_mentions(list(statements), engine.matcher), {}
    for passage, findings in zip(passages, inner_findings(passages, engine, 1, 1), strict=True):
        proofs: list[Path] = []
        alternatives, reasons = [], dict[str, str]()
        joining = [finding.route._replace(score=finding.association) for finding in findings]
        for pair in _pairs(passage):
            for assertion in _assertions(passage, *pair, engine):
                proved = _proved(passage, assertion, engine)
                others = [] if proved else _alternatives(assertion, engine)
                proofs += proved
                alternatives += others
                for path in proved or others:
                    reasons.setdefault(path.text, _reason(passage, assertion, path, engine))
        strongest = sorted((route for route in joining if route.score), key=lambda r: -r.score)
        proofs.sort(key=lambda path: -abs(path.score))
        associations = distinct_paths(strongest, engine.network, None)
        found[passage.text] = Bearing(proofs, associations, alternatives, reasons)
    return found


def inner_findings(
    statements: Sequence[Passage], engine: Engine, hops: int, limit: int
) -> Iterator[list[Finding]]:
    """For each statement, up to `limit` routes between each two of its phrases."""
    pairs = [_pairs(passage) for passage in statements]
    ends = [(first.ends, second.ends) for of_passage in pairs for first, second in of_passage]
    routes = iter(engine.search.routes(ends, hops, limit))
    for passage, of_passage in zip(statements, pairs, strict=True):
        inquiry = Inquiry(passage, engine.graph)
        yield [
            inquiry.judge(route, first, Target(1, False, second.degree))
            for first, second in of_passage
            for route in next(routes)
        ]


def _pairs(passage: Passage) -> list[tuple[Mention, Mention]]:
    # "Ice is cold" makes a claim, though it has the gist of the compound "ice-cold".
    plain = [m for m in passage.mentions if _BE.isdisjoint(passage.words[m.start + 1 : m.stop])]
    outermost = replace(passage, mentions=plain).outermost()
    apart = (pair for pair in combinations(outermost, 2) if pair[0].stop <= pair[1].start)
    return sorted(apart, key=lambda pair: pair[1].start - pair[0].stop)[:_MOST_PAIRS]


def _assertions(
    passage: Passage, subject: Mention, tail: Mention, engine: Engine
) -> Iterator[Assertion]:
    start, stop = passage.clause_of(subject)
    link = passage.words[subject.stop : tail.start]
    if tail.stop > stop or len(link) > _LONGEST_LINK:
        return
    is_negated = english.is_negated([*passage.words[start : subject.start], *link])
    covered = passage.content & set(range(subject.start, tail.stop))
    share = len(covered) / max(1, len(passage.content))
    # "Dogs cannot eat chocolate" does not deny that dogs eat.
    if share <= _LEAST_SHARE or (is_negated and passage.content & set(range(tail.stop, stop))):
        return
    # "My favourite fruit is apple" does not say that fruit is a kind of apple.
    is_narrowed = bool(passage.content & set(range(start, subject.start)))
    for relation in _relations_in(link, engine.graph.relations):
        if not (is_narrowed and relation.name in KINDS):
            yield Assertion(subject, relation, tail, is_negated, share)


def _relations_in(link: Sequence[str], known: Sequence[Relation]) -> list[Relation]:
    """What the words between a subject and a tail may say of them."""
    lemmas = set(map(english.lemma, link))
    telling = {english.lemma(word) for word in link if english.is_content(word)}
    if telling or "have" in lemmas:
        return [
            relation
            for relation in known
            if (telling or {"have"}) <= cue_lemmas(relation)
            if not relation.negative and _has_preposition(link, relation)
        ]
    if _BEFORE_A_VERB.issuperset(link):
        names = ["CapableOf"]
    elif _BE.isdisjoint(link):
        names = []
    elif _PLACES.intersection(link):
        names = ["AtLocation"]
    elif (_BE | _BEFORE_A_VERB | english.ARTICLES | {"very"}).issuperset(link):
        names = [IS_A, "HasProperty", "ReceivesAction"]
    else:
        names = []
    return list(map(relations.relation, names))


def _has_preposition(link: Sequence[str], relation: Relation) -> bool:
    """What is made of wood is not made for wood, and does not make wood."""
    needed = _PREPOSITIONS.intersection(" ".join([relation.sentence, *relation.aliases]).split())
    return not needed or not needed.isdisjoint(link)


def _proved(passage: Passage, assertion: Assertion, engine: Engine) -> list[Path]:
    subject, relation, tail, is_negated, share = assertion
    words = " ".join(passage.words[tail.start : tail.stop])
    proof = prove(engine.reasoner, subject.nodes, relation, words, tail.nodes)
    deciding = [p for p in proof.evidence if (p.score > 0) == (proof.verdict == SUPPORTED)]
    factor = share**2 * (-1 if is_negated else 1) * np.mean(list(tail.ends.values()))
    return [replace(p, score=float(p.score * factor)) for p in deciding if proof.verdict != UNKNOWN]


def _alternatives(assertion: Assertion, engine: Engine) -> list[Path]:
    subject, relation, _, is_negated, share = assertion
    if is_negated or share < 1 or relation.name not in _HAVE_ALTERNATIVES:
        return []
    claims = engine.reasoner.claims(subject.nodes, relation)
    routes = [claim.route for claim in claims if not claim.is_denial]
    if relation.name == "UsedFor":
        # Only "for sweeping" is sure to read well: the graph also has "for sweep".
        routes = [r for r in routes if engine.graph.label(r.end).split()[0].endswith("ing")]
    return distinct_paths(routes, engine.network, 1)


def _reason(passage: Passage, assertion: Assertion, path: Path, engine: Engine) -> str:
    subject, relation, tail, is_negated, _ = assertion
    instead = ""
    held = [edge.tail for edge in path.edges if edge.relation == relation.name]
    if held and not is_negated and relation.name in _IN_PLACE_OF:
        (node,) = engine.graph.find(pl.Series(held[-1:]))
        instead = _IN_PLACE_OF[relation.name] + engine.graph.label(node)
    fact = as_sentence(path.text[:1].upper() + path.text[1:])
    return denial(passage, subject, tail, instead) or fact
