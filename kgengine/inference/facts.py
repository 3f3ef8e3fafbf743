"""All that is known of a word."""

from collections.abc import Iterator, Sequence

from kgengine.inference.claims import Claim, topic
from kgengine.inference.reasoner import Reasoner
from kgengine.paths.wording import Path, distinct_paths


def facts_of(
    reasoner: Reasoner, nodes: Sequence[int], inherit: bool, relation: str | None, limit: int | None
) -> list[Path]:
    """A path for each fact, whose last edge is the fact."""
    routes = sorted(reasoner.stated(nodes), key=lambda route: -route.score)
    if inherit:
        routes += [claim.route for claim in inherited_claims(reasoner, nodes)]
    if relation:
        routes = [
            r for r in routes if reasoner.graph.relation_of(r.steps[-1] >> 1).name == relation
        ]
    return distinct_paths(routes, reasoner.network, limit)


def inherited_claims(reasoner: Reasoner, nodes: Sequence[int]) -> Iterator[Claim]:
    """What the kinds of some nodes add to that which is stated of them, each meaning once."""
    known = set()
    for claim in reasoner.claims(nodes):
        meaning = topic(claim.relation), claim.is_denial, claim.words
        if claim.level and meaning not in known:
            yield claim
        known.add(meaning)
