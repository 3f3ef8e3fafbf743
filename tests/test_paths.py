"""Paths and subgraphs, beside NetworkX on random graphs with senses, SameAs links and a hub."""

import math
import random
from collections import Counter
from itertools import combinations, pairwise, product

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kgengine
from kgengine import InputError, relations
from kgengine.paths.path_kernel import HOP, HUB
from support import column, graph_of, write

ISLANDS, WORDS = 25, 6
RELATIONS = ["/r/IsA", "/r/UsedFor", "/r/RelatedTo", "/r/NotCapableOf"]


def island(number):
    rng, name = random.Random(number), "".join(chr(97 + int(digit)) for digit in f"{number:02}")
    words = [f"{name}x{letter}" for letter in "bcdfgh"[:WORDS]]
    nodes = [(f"/c/en/{word}", word) for word in words]
    senses = [
        (f"Q{number + 1}0{at}", "|".join(rng.sample(words, rng.choice([1, 1, 2]))))
        for at in range(5)
    ]
    nodes += senses
    rows = [(*rng.sample(nodes, 2), rng.choice(RELATIONS)) for _ in range(rng.randint(8, 22))]
    rows += [(*rng.sample(senses, 2), "mw:SameAs") for _ in range(2)]
    hub = rng.choice(nodes)
    leaves = range(400 * (number % 3 == 0))
    return rows + [((f"/c/en/{name}{at}", f"{name}{at}"), hub, "/r/IsA") for at in leaves]


class Reference:
    """The rules of docs/paths.md, written plainly."""

    def __init__(self, graph):
        self.graph, self.engine = graph, graph._engine()
        edges = graph.query("MATCH (a)-[r]->(b) RETURN a.id, type(r), b.id, r.weight").rows
        self.stored = {f"{head} {name} {tail}" for head, name, tail, _ in edges}
        same = nx.Graph((head, tail) for head, name, tail, _ in edges if name == "SameAs")
        same.add_nodes_from(column(graph, "MATCH (n) RETURN n.id"))
        self.concept = {n: min(group) for group in nx.connected_components(same) for n in group}
        self.merged = nx.MultiGraph()
        self.merged.add_nodes_from(self.concept.values())
        for head, name, tail, weight in edges:
            a, b = self.concept[head], self.concept[tail]
            if a != b:
                cost = -math.log(weight * (0.5 if relations.relation(name).vague else 1))
                self.merged.add_edge(a, b, f"{head} {name} {tail}", name=name, head=a, cost=cost)
        self.ids = self.engine.graph.ids.to_list()
        self.number = {node: at for at, node in enumerate(self.ids)}
        ends = [node for node in self.ids if node[0] == "Q" or not node[-1].isdigit()]
        groups = (
            set(ends) & {n for n in ends if self.concept[n] in part}
            for part in nx.connected_components(self.merged)
        )
        self.islands = [sorted(group) for group in groups if len(group) > 3]

    def has_sense(self, word, sense):
        found = (self.merged.get_edge_data(word, sense) or {}).values()
        return any(edge["name"] == "HasSense" and edge["head"] == word for edge in found)

    def paths(self, start, end, hops):
        """The cost of each path, by its edges."""
        found = {}
        for path in nx.all_simple_edge_paths(
            self.merged, self.concept[start], self.concept[end], hops + 2
        ):
            visited = [path[0][0], *(step[1] for step in path)]
            edges = [self.merged.edges[step] for step in path]
            paid = [
                at
                for at, e in enumerate(edges)
                if e["name"] != "HasSense" or 0 < at < len(edges) - 1
            ]
            if len(paid) <= hops and not any(
                self.has_sense(word, before) and self.has_sense(word, after)
                for before, word, after in combinations(visited, 3)
            ):
                tolls = sum(HUB * math.log(self.merged.degree(visited[at])) for at in paid[1:])
                found[tuple(step[2] for step in path)] = (
                    sum(e["cost"] for e in edges) + HOP * len(paid) + tolls
                )
        return found

    def neighbours(self, concept, links):
        edges = self.merged.edges(concept, data="name")
        return {other for _, other, name in edges if (name == "HasSense") == links}


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    folder = tmp_path_factory.mktemp("islands")
    lines = ["node1\trelation\tnode2\tnode1;label\tnode2;label"]
    for number in range(ISLANDS):
        lines += [f"{a[0]}\t{name}\t{b[0]}\t{a[1]}\t{b[1]}" for a, b, name in island(number)]
    graph = kgengine.build(
        {"cskg": write(folder / "cskg.tsv", "\n".join(lines))}, graph=folder / "graph"
    )
    assert graph.info()["relations"]["SameAs"] > 10
    return Reference(graph)


def distinct_nodes(data, reference, count):
    nodes = st.sampled_from(data.draw(st.sampled_from(reference.islands)))
    return data.draw(st.lists(nodes, min_size=2, max_size=count, unique_by=reference.concept.get))


@pytest.mark.parametrize("limit", [3, 5000])
@pytest.mark.parametrize("hops", [1, 2, 3])
@given(data=st.data())
def test_the_best_paths_are_those_of_networkx(reference, hops, limit, data):
    start, end = distinct_nodes(data, reference, 2)
    engine, expected = reference.engine, reference.paths(start, end, hops)
    (routes,) = engine.search.routes(
        [({reference.number[start]: 1}, {reference.number[end]: 1})], hops, limit
    )
    costs = [-math.log(route.score) for route in routes]
    assert costs == pytest.approx(sorted(expected.values())[:limit], abs=1e-4)
    for route, cost in zip(routes, costs, strict=True):
        edges = engine.graph.edges([step >> 1 for step in route.steps])
        assert expected.pop(tuple(edge.id for edge in edges)) == pytest.approx(cost, abs=1e-4)


@given(data=st.data())
def test_a_path_is_an_unbroken_walk_over_stored_edges(reference, data):
    start, end = distinct_nodes(data, reference, 2)
    for path in reference.graph.paths(start, end):
        node = start
        for edge in path.edges:
            assert edge.id == f"{edge.head} {edge.relation} {edge.tail}"
            assert edge.id in reference.stored
            (node,) = {edge.head, edge.tail} - {node}
        assert node == end


@pytest.mark.parametrize("hops", [1, 2, 3])
@given(data=st.data())
def test_the_subgraph_is_that_of_networkx(reference, hops, data):
    nodes = distinct_nodes(data, reference, 3)
    seeds = [reference.concept[node] for node in nodes]
    groups = [{seed} | reference.neighbours(seed, links=True) - set(seeds) for seed in seeds]
    anchors = set().union(*groups)
    near = [
        set().union(*(reference.neighbours(a, links=False) for a in group)) - anchors
        for group in groups
    ]
    between = set()
    for first, second in combinations(near, 2):
        between |= first & second if hops >= 2 else set()
        for a in first if hops == 3 else ():
            between |= {end for b in reference.neighbours(a, False) & second for end in (a, b)}

    concepts, edges = reference.engine.search.subgraph(
        [[reference.number[n]] for n in nodes], hops, 10_000
    )
    found = [reference.concept[reference.ids[concept]] for concept in concepts]
    assert found[: len(seeds)] == seeds
    assert set(found) - anchors == between
    induced = reference.merged.subgraph(found)
    assert Counter(e.id for e in reference.engine.graph.edges(edges)) == Counter(
        k for *_, k in induced.edges
    )
    assert all(induced.degree(concept) for concept in found[len(seeds) :])


def test_a_batch_on_all_cores_equals_one_by_one(reference):
    pairs = [pair for nodes in reference.islands for pair in product(nodes[:3], nodes[3:6])]
    assert len(pairs) > 128
    assert reference.graph.paths(pairs) == [reference.graph.paths(*pair) for pair in pairs]


def test_a_word_does_not_join_its_senses(sample):
    assert sample.paths("wn:bank.n.01", "wn:bank.n.02") == []
    assert sample.paths("car", "automobile")[0].text == "automobile can mean car"


def test_a_path_keeps_direction_and_negation_whichever_way_it_is_walked(sample):
    for ends in (("penguins", "fly"), ("fly", "penguins")):
        assert sample.paths(*ends)[0].text == "penguin cannot fly"


def test_a_specific_concept_beats_a_hub_and_a_context_beats_both(tmp_path):
    facts = [
        *(
            f"{a},RelatedTo,{b}"
            for via in ("music", "stuff")
            for a, b in pairwise(["bow", via, "string"])
        )
    ]
    facts += [f"thing {number},IsA,stuff" for number in range(30)]
    graph = graph_of(
        tmp_path, *facts, "bow,RelatedTo,archery", "archery,RelatedTo,string", "archery,IsA,sport"
    )
    assert [path.edges[0].tail + path.edges[0].head for path in graph.paths("bow", "string")] == [
        "/c/en/bow/c/en/music", "/c/en/archery/c/en/bow", "/c/en/bow/c/en/stuff",
    ]  # fmt: skip
    assert (
        "archery" in graph.paths("bow", "string", context="She shot an arrow at the target")[0].text
    )


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        (["dog", "cat"], {"hops": 4}, "hops must be from 1 to 3"),
        (["dog", "cat"], {"limit": 0}, "limit must be from 1"),
        (["dog"], {}, "Give 2 texts"),
        ([["dog", "cat"]], {}, "Give 2 texts"),
        (["dog", " "], {}, "must be text"),
    ],
)
def test_bad_requests(sample, arguments, options, cause):
    with pytest.raises(InputError, match=cause):
        sample.paths(*arguments, **options)
