"""The Python twins of the commands that take words: match, ground, paths, facts and prove.

Each takes one input, or a list of them and then gives a list.
"""

# Annotations stay text, so that inspect.signature works on methods whose types are imported late.
from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, overload

from kgengine.errors import InputError, within
from kgengine.question import Question

if TYPE_CHECKING:
    from kgengine.engine import Engine
    from kgengine.inference.proof import Proof
    from kgengine.matching.meaning import IndexReport
    from kgengine.matching.senses import Match
    from kgengine.paths.dataset import SubgraphDataset
    from kgengine.paths.subgraph import Subgraph
    from kgengine.paths.wording import Path

DEFAULT_BUDGET = 300
MAX_HOPS = 3
MAX_RESULTS = 1000
MAX_CONCEPTS = 100_000


class Lookups(ABC):
    """`context` is a text that picks among senses. `meaning=False` never uses the vector index."""

    @overload
    def match(self, phrase: str, **options: Any) -> list[Match]: ...
    @overload
    def match(self, phrase: list[str], **options: Any) -> list[list[Match]]: ...
    def match(  # type: ignore[misc]
        self,
        phrase: str | list[str],
        *,
        context: str | None = None,
        limit: int = 5,
        meaning: bool = True,
    ) -> Any:
        """The concepts that a phrase names, best first. Empty if nothing matches."""
        from kgengine.matching.senses import as_matches, with_senses

        within(1, MAX_RESULTS, limit=limit)
        engine = self._engine()
        found = engine.matcher.hits(_batch(phrase), meaning)
        matches = as_matches(
            [with_senses(hits, engine.network, context)[:limit] for hits in found], engine.network
        )
        return matches[0] if isinstance(phrase, str) else matches

    def suggest(self, text: str, *, limit: int = 10) -> list[Match]:
        """What the start of a phrase may become, best known first, or else what it matches."""
        from kgengine.matching.senses import as_matches

        within(1, MAX_RESULTS, limit=limit)
        engine = self._engine()
        return as_matches([engine.matcher.completions(text, limit)], engine.network)[0]

    def index(self) -> IndexReport:
        """Build all that these methods would build on first need, the vector index included."""
        engine = self._engine()
        engine.warm()
        return engine.matcher.meanings.report()

    @overload
    def ground(self, text: str, **options: Any) -> Subgraph: ...
    @overload
    def ground(self, text: list[str], **options: Any) -> list[Subgraph]: ...
    def ground(  # type: ignore[misc]
        self,
        text: str | list[str],
        *,
        hops: int = 2,
        limit: int = 200,
        paths: int = 0,
        meaning: bool = True,
        include_offensive: bool = False,
    ) -> Any:
        """The concepts in a text, with up to `limit` in all on paths of `hops` between them."""
        from kgengine.matching.mentions import find_mentions
        from kgengine.paths.subgraph import subgraph_of
        from kgengine.threads import in_parallel

        within(1, MAX_HOPS, hops=hops)
        within(1, MAX_CONCEPTS, limit=limit)
        within(0, MAX_RESULTS, paths=paths)
        engine = self._engine(include_offensive)
        passages, search = find_mentions(_batch(text), engine.matcher, meaning), engine.search
        by_relevance = meaning and paths > 0 and engine.matcher.can_embed
        found = in_parallel(
            lambda each: subgraph_of(each, search, hops, limit, paths, by_relevance), passages
        )
        return found[0] if isinstance(text, str) else found

    def brief(
        self,
        text: str | list[str],
        *,
        budget: int = DEFAULT_BUDGET,
        meaning: bool = True,
        include_offensive: bool = False,
    ) -> Any:
        """A `Briefing`: the facts that bear most on a text, numbered, in up to `budget` tokens."""
        from kgengine.grounding.briefing import brief

        within(1, None, budget=budget)
        engine = self._engine(include_offensive)
        by_meaning = meaning and engine.matcher.can_embed
        found = [brief(each, engine, budget, by_meaning) for each in _batch(text)]
        return found[0] if isinstance(text, str) else found

    def subgraphs(
        self,
        data: Sequence[str] | Sequence[Question],
        *,
        hops: int = 2,
        limit: int = 200,
        include_offensive: bool = False,
    ) -> SubgraphDataset:
        """A PyTorch dataset: the subgraph of each text, or of each question with each option."""
        from kgengine.paths.dataset import SubgraphDataset

        within(1, MAX_HOPS, hops=hops)
        within(1, MAX_CONCEPTS, limit=limit)
        questions = [
            each if isinstance(each, Question) else Question(each) for each in _batch(data)
        ]
        return SubgraphDataset(self._engine(include_offensive), questions, hops, limit)

    @overload
    def paths(self, start: str, end: str, **options: Any) -> list[Path]: ...
    @overload
    def paths(self, start: list[tuple[str, str]], **options: Any) -> list[list[Path]]: ...
    def paths(  # type: ignore[misc]
        self,
        start: str | list[tuple[str, str]],
        end: str | None = None,
        *,
        hops: int = MAX_HOPS,
        limit: int = 10,
        context: str | None = None,
        meaning: bool = True,
        include_offensive: bool = False,
    ) -> Any:
        """The best paths between two phrases or ids, or for each pair in a list."""
        from kgengine.paths import relevance
        from kgengine.paths.wording import distinct_paths

        within(1, MAX_HOPS, hops=hops)
        within(1, MAX_RESULTS, limit=limit)
        engine, pairs = self._engine(include_offensive), _tuples(2, start, end)
        nodes = engine.matcher.nodes([phrase for pair in pairs for phrase in pair], meaning)
        ends = [dict.fromkeys(each, 1.0) for each in nodes]
        # Some will read the same as others.
        count = max(3 * limit, relevance.CANDIDATES if context else 0)
        found = engine.search.routes(list(zip(ends[::2], ends[1::2], strict=True)), hops, count)
        if context:
            found = [relevance.by_relevance(routes, context, engine.network) for routes in found]
        paths = [distinct_paths(routes, engine.network, limit) for routes in found]
        return paths[0] if isinstance(start, str) else paths

    @overload
    def facts(self, phrase: str, **options: Any) -> list[Path]: ...
    @overload
    def facts(self, phrase: list[str], **options: Any) -> list[list[Path]]: ...
    def facts(  # type: ignore[misc]
        self,
        phrase: str | list[str],
        *,
        inherit: bool = False,
        relation: str | None = None,
        limit: int | None = None,
        meaning: bool = True,
        include_offensive: bool = False,
    ) -> Any:
        """All that is known of a word, strongest first, then with `inherit` what its kinds add."""
        from kgengine.inference.facts import facts_of

        within(1, None, limit=limit)
        engine = self._engine(include_offensive)
        name = engine.relation(relation).name if relation else None
        nodes = engine.matcher.nodes(_batch(phrase), meaning)
        found = [facts_of(engine.reasoner, each, inherit, name, limit) for each in nodes]
        return found[0] if isinstance(phrase, str) else found

    @overload
    def prove(self, head: str, relation: str, tail: str, **options: Any) -> Proof: ...
    @overload
    def prove(self, head: list[tuple[str, str, str]], **options: Any) -> list[Proof]: ...
    def prove(  # type: ignore[misc]
        self,
        head: str | list[tuple[str, str, str]],
        relation: str | None = None,
        tail: str | None = None,
        *,
        include_offensive: bool = False,
    ) -> Any:
        """Whether the graph supports a claim. Nearness in meaning is no proof, so it is unused."""
        from kgengine.inference.proof import prove

        engine, claims = self._engine(include_offensive), _tuples(3, head, relation, tail)
        heads, tails = (engine.matcher.nodes([c[end] for c in claims], False) for end in (0, 2))
        proofs = [
            prove(engine.reasoner, heads[at], engine.relation(claim[1]), claim[2], tails[at])
            for at, claim in enumerate(claims)
        ]
        return proofs[0] if isinstance(head, str) else proofs

    @abstractmethod
    def _engine(self, include_offensive: bool = False) -> Engine: ...


def _batch(given: Any) -> list[Any]:
    return [given] if isinstance(given, str) else list(given)


def _tuples(size: int, first: Any, *rest: str | None) -> list[tuple[str, ...]]:
    is_one = isinstance(first, str)
    rows: list[Any] = [(first, *rest)] if is_one else list(first)
    is_whole = all(
        not isinstance(row, str) and len(row) == size and None not in row for row in rows
    )
    if not is_whole or (not is_one and any(rest)):
        raise InputError(f"Give {size} texts, or one list in which each item has {size}.")
    return rows
