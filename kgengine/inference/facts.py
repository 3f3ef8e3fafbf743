"""All that is known of a word."""

from collections.abc import Sequence

from kgengine.inference.claims import topic
from kgengine.inference.reasoner import Reasoner
from kgengine.paths.wording import Path, distinct_paths


def facts_of(
    reasoner: Reasoner, nodes: Sequence[int], inherit: bool, relation: str | None
) -> list[Path]:
    """A path for each fact, whose last edge is the fact."""
    routes = sorted(reasoner.stated(nodes), key=lambda route: -route.score)
    if inherit:
        known = set()
        for claim in reasoner.claims(nodes):
            meaning = topic(claim.relation), claim.is_denial, claim.words
            if claim.level and meaning not in known:
                routes.append(claim.route)
            known.add(meaning)
    if relation:
        routes = [
            r for r in routes if reasoner.graph.relation_of(r.steps[-1] >> 1).name == relation
        ]
    return distinct_paths(routes, reasoner.network, None)
