"""The three jobs on published files from all five sources."""

from collections import defaultdict

import polars as pl
import pytest

import kgengine
from kgloaders.download import system_wordnet
from support import SMALL_READER, column, load


@pytest.fixture(scope="module")
def real(shared, tmp_path_factory):
    if not system_wordnet():
        pytest.skip("WordNet is not installed (Debian: wordnet-base)")
    others = {name: shared / name for name in ("conceptnet", "atomic", "wikidata", "visualgenome")}
    return kgengine.build("wordnet", others, graph=tmp_path_factory.mktemp("real") / "graph")


def test_all_of_wordnet_and_every_conceptnet_row_is_read(real):
    assert column(real, "MATCH (n) WHERE n.id STARTS WITH 'wn:' RETURN count(n)") == [117_659]
    assert real.info()["sources"]["conceptnet"]["read"] == 380_878 + 764


def test_no_node_is_a_web_address_or_none(real):
    query = (
        "MATCH (n) WHERE n.id STARTS WITH 'http' OR n.id = 'at:none' OR n.label = '' RETURN n.id"
    )
    assert column(real, query) == []


def test_a_query_crosses_three_sources(real):
    query = """MATCH (word {id: '/c/en/car'})-[a:UsedFor]->(), (word)-[:HasSense]->(sense),
               (sense)-[b:IsA]->(), (sense)-[c:LocatedNear]->()
               RETURN DISTINCT a.sources, b.sources, c.sources"""
    assert [["conceptnet"], ["wordnet"], ["visualgenome"]] in real.query(query).rows


@pytest.mark.parametrize(("step", "end"), [("-[b]->", "head"), ("<-[b]-", "tail")])
def test_steps_over_all_relations_lose_no_rows(real, step, end):
    edges = pl.read_parquet(real.snapshot().tables / "edges", columns=["id", "head", "tail"])
    expected = edges.filter(head="/c/en/dog").join(edges, left_on="tail", right_on=end)
    query = f"MATCH ({{id: '/c/en/dog'}})-[a]->(){step}() RETURN b.id"
    assert sorted(column(real, query)) == sorted(expected["id_right"])


@pytest.mark.parametrize("name", ["commonsenseqa", "openbookqa"])
def test_benchmarks_are_scored(real, shared, name):
    result = real.evaluate(shared / "qa" / name, model=SMALL_READER, limit=30)
    assert result.examples == 30
    assert (
        round(30 * (result.accuracy - result.accuracy_without_graph))
        == result.fixed - result.broken
    )


def test_a_training_set_can_be_scored(real, tmp_path):
    made = real.synth("MATCH ()-[r:UsedFor]->() RETURN r", tmp_path, n=300)
    assert sum(made.questions.values()) == 300
    result = real.evaluate(tmp_path, model=SMALL_READER)
    assert result.accuracy > result.accuracy_without_graph


@pytest.mark.parametrize(
    ("source", "path", "rows"),
    [("cskg", "cskg", 999), ("triples", "triples", 81_416), ("wordnet", "wordnet/lmf", 9301)],
)
def test_the_other_formats(shared, source, path, rows):
    report = load(source, shared / path).report
    assert report.read == rows
    assert report.kept > rows / 3


def test_debians_offsets_lead_to_the_right_synsets_of_another_edition(shared, tmp_path):
    if not system_wordnet():
        pytest.skip("WordNet is not installed (Debian: wordnet-base)")
    sources = {"wordnet": [system_wordnet(), shared / "wordnet/lmf"], "ili": shared / "wordnet"}
    graph = kgengine.build(sources, graph=tmp_path)
    query = "MATCH (a)-[:SameAs]->(b) RETURN a.pos, a.label, a.aliases, b.label, b.aliases"
    agreeing = defaultdict(list)
    for pos, label, aliases, other, others in graph.query(query).rows:
        agreeing[pos].append(not {label, *aliases}.isdisjoint({other, *others}))
    assert len(agreeing["v"]) > 50
    assert all(sum(each) > 0.98 * len(each) for each in agreeing.values())
