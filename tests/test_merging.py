"""Duplicates, weights and links."""

import json
import math
from collections import defaultdict

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kgengine
from kgengine import relations
from kgengine.graph import edges
from kgloaders.catalog import SOURCES
from support import column, graph_of, write

ends = st.sampled_from("abcd")
statements = st.tuples(
    ends,
    st.sampled_from(["IsA", "/r/IsA", "Synonym"]),
    ends,
    st.sampled_from(["conceptnet", "atomic", "triples"]),
    st.sampled_from([0.5, 1.0, 3.0]),
)


@given(st.lists(statements, min_size=1, max_size=25))
def test_edges_follow_the_documented_rule(rows):
    strongest = defaultdict(dict)
    for head, relation, tail, source, weight in rows:
        if relation == "Synonym":
            head, tail = max(head, tail), min(head, tail)
        by_source = strongest[f"{head} {relation.removeprefix('/r/')} {tail}"]
        by_source[source] = max(weight, by_source.get(source, 0))

    frame = pl.LazyFrame(
        rows, schema=["head", "relation", "tail", "source", "weight"], orient="row"
    )
    frame = frame.with_columns(
        **dict.fromkeys(("sentence", "method"), pl.lit(None, pl.String)),
        predicate="relation",
        loader="source",
        offensive=False,
        is_copy=False,
    )
    no_links = pl.DataFrame(schema={"head": pl.String, "method": pl.String})
    merged = [
        (f"{'abcd'[edge['head']]} {name} {'abcd'[edge['tail']]}", edge)
        for name, table in edges.merge(pl.Series(list("abcd")), frame, no_links)
        for edge in table.to_dicts()
    ]
    assert sorted(fact for fact, _ in merged) == sorted(strongest)
    for fact, edge in merged:
        by_source = strongest[fact]
        doubt = math.prod((1 - SOURCES[name].trust) ** raw for name, raw in by_source.items())
        assert edge["weight"] == pytest.approx(1 - doubt, abs=1e-4)
        assert edge["sources"] == sorted(by_source)


def test_one_fact_from_two_sources_is_one_edge(tmp_path):
    graph = graph_of(tmp_path, "dog,is a,pet", beside=["sample"])
    (edge,) = column(graph, "MATCH ({id: '/c/en/dog'})-[r:IsA]->() RETURN r")
    assert (edge["sources"], edge["weight"]) == (["conceptnet", "triples"], 0.975)
    assert edge["predicates"] == ["is a", "/r/IsA"]


def test_a_word_leads_to_each_sense_and_the_senses_stay_apart(sample):
    query = "MATCH ({id: $id})-[r:HasSense]->(s) RETURN s.id, r.weight ORDER BY s.id"
    assert sample.query(query, {"id": "/c/en/bank"}).rows == [
        ["wn:bank.n.01", 1],
        ["wn:bank.n.02", 0.5],
    ]
    assert sample.query(query, {"id": "/c/en/automobile"}).rows == [["wn:car.n.01", 1]]
    assert not sample.query("MATCH ({id: 'wn:bank.n.01'})--({id: 'wn:bank.n.02'}) RETURN 1")


def test_visual_genome_meets_wordnet_on_its_synsets(sample):
    query = (
        "MATCH (k)<-[a:IsA]-({id: 'wn:cat.n.01'})-[b:LocatedNear]->() RETURN a.sources, b.sources"
    )
    assert sample.query(query).rows == [[["wordnet"], ["visualgenome"]]]


def test_an_event_is_linked_only_where_no_person_is_lost(tmp_path):
    events = [
        "PersonX washes the dishes",
        "PersonX has a nap",
        "PersonX tries",
        "PersonX hugs PersonY",
        "PersonX eats ___",
    ]
    atomic = write(tmp_path / "atomic.tsv", "".join(f"{e}\txWant\tto rest\n" for e in events))
    terms = ["wash dishes", "have nap", "try", "hug", "hug persony", "eat", "rest"]
    graph = graph_of(tmp_path, *(f"{term},IsA,act" for term in terms), beside=[{"atomic": atomic}])
    links = graph.query("MATCH (e)-[r:SameAs]->(t) RETURN e.label, t.label, r.method, r.score").rows
    assert sorted(links) == [
        ["personx has a nap", "have nap", "event phrase", 0.9],
        ["personx tries", "try", "event phrase", 0.9],
        ["personx washes the dishes", "wash dishes", "event phrase", 0.9],
        ["to rest", "rest", "event phrase", 0.9],
    ]


def test_the_relation_table_is_consistent():
    table = relations.known_relations()
    for entry in table.values():
        assert {relations.known_name(s) for s in (entry.name, entry.cskg, *entry.aliases)} == {
            entry.name
        }
        assert entry.sentence.format(head="H", tail="T").count("H") == 1
        assert bool(entry.forms) == bool(entry.questions) == bool(entry.statements)
        assert all(each.count("{head}") == 1 for each in (*entry.questions, *entry.statements))
        assert all(each.count("{tail}") == 1 for each in entry.statements)
        assert entry.opposite is None or table[entry.opposite].negative != entry.negative


def test_dimensions_are_cskgs(shared):
    for cskg_id, dimension in json.loads((shared / "cskg/dimensions.json").read_text()).items():
        entry = relations.relation(relations.known_name(cskg_id))
        assert (entry.cskg, entry.dimension) == (cskg_id, dimension)


def test_an_unknown_cskg_relation_becomes_a_type(tmp_path):
    file = write(tmp_path / "edges.tsv", "node1\trelation\tnode2\nfn:a\tfn:InheritsFrom\tfn:b\n")
    assert (
        "InheritsFrom" in kgengine.build({"cskg": file}, graph=tmp_path / "g").info()["relations"]
    )
