"""Each export, read by the tool that it is for."""

import gzip

import pytest
import rdflib
import torch
from torch_geometric.data import Data

import kgengine
from support import cli, column, graph_of, write

AWKWARD = ['"""a|b"" \\ <c>",Größe,d#e?', "'tis,Likes,100% wool", "dog,IsA,pet"]


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return graph_of(tmp_path_factory.mktemp("exports"), *AWKWARD, beside=["sample"])


def facts(graph):
    query = "MATCH (a)-[r]->(b) RETURN r.id, r.sources, r.sentence, a.label, a.aliases, b.label"
    return sorted(graph.query(query).rows)


@pytest.mark.parametrize("name", ["graph.tsv", "graph.tsv.gz"])
def test_kgtk_loads_back_to_the_same_facts_sources_and_labels(graph, tmp_path, name):
    graph.export("kgtk", tmp_path / name)
    assert facts(kgengine.build({"cskg": tmp_path / name}, graph=tmp_path / "back")) == facts(graph)


def test_merged_kgtk_has_one_node_for_each_group(graph, tmp_path):
    out = tmp_path / "merged.tsv.gz"
    cli("export", "--format", "kgtk", "--merge", "--out", out, "--graph", graph.path)
    rows = [line.split("\t") for line in gzip.decompress(out.read_bytes()).decode().splitlines()]
    assert {len(row) for row in rows} == {10}
    assert len({row[0] for row in rows}) == len(rows)
    assert not any("SameAs" in row[2] or row[1] == "at:personx_bakes_bread" for row in rows)
    baking = [row for row in rows if row[1] == "/c/en/bake_bread"]
    assert {row[8] for row in baking} == {"AT", "CN"}
    assert {row[4].partition("|")[0] for row in baking} == {"bake bread"}
    assert all("|personx bakes bread" in row[4] for row in baking)


@pytest.mark.parametrize("format", ["ttl", "nt"])
def test_rdflib_answers_sparql(graph, tmp_path, format):
    graph.export(format, tmp_path / f"graph.{format}")
    parsed = rdflib.Graph().parse(tmp_path / f"graph.{format}")
    found = parsed.query(
        """PREFIX kg: <urn:kgengine:property:>
           SELECT ?head ?relation ?tail ?label
           { ?a ?relation ?b; kg:id ?head; rdfs:label ?label . ?b kg:id ?tail }"""
    )
    assert {(f"{h} {r.rpartition(':')[2]} {t}", str(label)) for h, r, t, label in found} == {
        (row[0], row[3]) for row in facts(graph)
    }


def test_pytorch_geometric_takes_the_tensors(graph, tmp_path):
    graph.export("pyg", tmp_path / "graph.pt")
    data = Data(**torch.load(tmp_path / "graph.pt", weights_only=True))
    assert data.validate()
    edges = zip(*data.edge_index, data.edge_type, data.edge_weight.tolist(), strict=True)
    weights = {
        f"{data.node_id[h]} {data.relation_names[r]} {data.node_id[t]}": w for h, t, r, w in edges
    }
    stored = dict(graph.query("MATCH ()-[r]->() RETURN r.id, r.weight").rows)
    assert weights == pytest.approx(stored)


def test_results_as_pandas_and_networkx(sample):
    table = sample.query("MATCH ({id: '/c/en/knife'})-[:UsedFor]->(t) RETURN t.label AS use")
    assert set(table.to_pandas()["use"]) == {"cutting bread", "slicing"}
    with pytest.raises(kgengine.QueryError, match="no node, edge or path"):
        table.to_networkx()
    drawn = sample.query("MATCH p = ({id: 'wn:owl.n.01'})-[:IsA*2]->() RETURN p").to_networkx()
    assert drawn.nodes["wn:animal.n.01"]["label"] == "animal"
    assert drawn.edges["wn:owl.n.01", "wn:bird.n.01", "IsA"]["weight"] == 0.9


def test_an_export_destroys_nothing_by_mistake(graph, tmp_path):
    notes = write(tmp_path / "notes.txt", "mine")
    for format, out, cause in (
        ("neo4j-import", tmp_path, "not empty"),
        ("nt", tmp_path, "is a folder"),
        ("nt", graph.path / "manifest.json", "graph's own folder"),
        ("xml", notes, "Choose from"),
    ):
        with pytest.raises(kgengine.InputError, match=cause):
            graph.export(format, out)
    assert (list(tmp_path.iterdir()), notes.read_text()) == ([notes], "mine")
    assert column(graph, "RETURN 1") == [1]
