"""The parts that work on one state of a graph. Each is opened, or built, on its first use."""

from functools import cached_property
from typing import TYPE_CHECKING

from kgengine import relations
from kgengine.cypher.guard import suggestion
from kgengine.errors import InputError
from kgengine.graph.adjacency import Adjacency
from kgengine.graph.folder import Snapshot
from kgengine.graph.network import Network
from kgengine.graph.ranking import Ranking

if TYPE_CHECKING:
    from kgengine.inference.reasoner import Reasoner
    from kgengine.inference.taxonomy import Taxonomy
    from kgengine.matching.matcher import Matcher
    from kgengine.paths.search import Search


class Engine:
    def __init__(self, snapshot: Snapshot, include_offensive: bool) -> None:
        self.snapshot = snapshot
        self.graph = Adjacency(snapshot, include_offensive)

    def relation(self, spelling: str, links: bool = False) -> relations.Relation:
        """The relation that a user means."""
        own = self.snapshot.manifest.relations
        name = relations.find_name(spelling, own)
        if name is None or (name in relations.LINKS and not links):
            hint = suggestion(spelling, {*own, *relations.known_relations()} - {*relations.LINKS})
            raise InputError(
                f"{spelling!r} is not a relation of facts. {hint or '`kgengine info` lists them.'}"
            )
        return relations.relation(name)

    def warm(self) -> None:
        """Open all but the vector index, and compile the kernels."""
        self.search.routes([({}, {})], 1, 1)
        self.search.subgraph([], 1, 1)
        self.reasoner.claims([])
        self.matcher.hits(["warming"], meaning=False)

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking(self.snapshot, self.graph)

    @cached_property
    def network(self) -> Network:
        return Network(self.snapshot, self.graph)

    @cached_property
    def matcher(self) -> Matcher:
        from kgengine.matching.matcher import Matcher

        return Matcher(self.snapshot, self.network)

    @cached_property
    def search(self) -> Search:
        from kgengine.paths.search import Search

        return Search(self.network)

    @cached_property
    def taxonomy(self) -> Taxonomy:
        from kgengine.inference.taxonomy import Taxonomy

        return Taxonomy(self.snapshot, self.network)

    @cached_property
    def reasoner(self) -> Reasoner:
        from kgengine.inference.reasoner import Reasoner

        return Reasoner(self.taxonomy)
