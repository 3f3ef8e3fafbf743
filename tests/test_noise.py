"""Filters, exclusions, subsets, and edges that are marked offensive."""

import pytest
from glin_profanity.data.dictionary import dictionary

import kgengine
from support import SMALL_READER, cli, column, contents, edge_ids, facts_file, graph_of, write

PET = "/c/en/dog IsA /c/en/pet"


@pytest.fixture
def graph(tmp_path):
    return graph_of(
        tmp_path, "dog,IsA,pet", "bird,IsA,eagle", "hot,Antonym,cold", beside=["sample"]
    )


def test_filters_apply_and_can_be_undone(graph):
    before = contents(graph)
    graph.filter(without_sources="ConceptNet", without_relations="x_intent", min_weight=0.3)
    query = "MATCH ()-[r]->() WHERE r.dimension <> 'link' RETURN type(r), r.sources, r.weight"
    relations, sources, weights = zip(*graph.query(query).rows, strict=True)
    assert "xIntent" not in relations
    assert set().union(*sources) == {"wordnet", "triples", "atomic", "wikidata"}
    assert min(weights) >= 0.3
    assert column(graph, "MATCH ()-[r]->() WHERE r.id = $id RETURN r.weight", id=PET) == [0.9]
    graph.filter(restore="conceptnet")
    assert graph.info()["filters"]["without_sources"] == []
    graph.filter(reset=True)
    assert contents(graph) == before


@pytest.mark.parametrize(
    "table",
    [
        "head;relation;tail\r\nBird;is a;Eagle\r\n\r\n# why\r\n",
        "Wrong facts,,,\nTail,Relation,Head,Remarks\neagle,IsA,bird,backwards,\n",
    ],
)
def test_exclusions_survive_rebuilds(graph, tmp_path, table):
    listed = write(tmp_path / "bad.csv", table)
    options = "--exclude", "cold,Antonym,hot", "--exclude", "/c/en/knife", "--exclude-file", listed
    before = edge_ids(graph)
    assert cli("filter", *options, "--graph", graph.path).returncode == 0
    graph_of(tmp_path, "dog,IsA,pet", "bird,IsA,eagle", "hot,Antonym,cold", beside=["sample"])
    assert before - edge_ids(graph) == {
        "/c/en/bird IsA /c/en/eagle",
        "/c/en/hot Antonym /c/en/cold",
        *(edge for edge in before if "/c/en/knife" in edge.split()),
    }


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"without_sources": "conceptnat"}, "Did you mean conceptnet"),
        ({"without_relations": "UsedFr"}, "Did you mean UsedFor"),
        ({"min_weight": 2}, "from 0 to 1"),
        ({"exclude": "just words"}, "Cannot exclude"),
        ({"restore": PET}, "not among"),
    ],
)
def test_a_wrong_filter_is_named_and_changes_nothing(graph, change, cause):
    before = graph.info()
    with pytest.raises(kgengine.InputError, match=cause):
        graph.filter(**change)
    assert graph.info() == before


def test_a_subset_has_just_those_edges_unchanged(graph, tmp_path):
    query = "MATCH p = ()-[:IsA]->() RETURN p"
    part = graph.subset(query, tmp_path / "part")
    nodes, edges = contents(graph)
    kept = [edge for edge in edges if edge["relation"] == "IsA"]
    ends = {edge[end] for edge in kept for end in ("head", "tail")}
    assert contents(part) == ([node for node in nodes if node["id"] in ends], kept)
    kgengine.build({"triples": facts_file(tmp_path, "cow,Likes,hay")}, graph=part.path)
    assert len(edge_ids(part)) == len(kept) + 1
    with pytest.raises(kgengine.BuildError, match="already holds a graph"):
        graph.subset(query, graph.path)


def test_offensive_edges_are_marked_and_stay_out_by_default(tmp_path):
    listed = max(filter(str.isalpha, dictionary.get_words("english")), key=len).lower()
    facts = f"zorblat,UsedFor,{listed}", "immigrant,HasProperty,stupid"
    harmless = "immigrant,HasProperty,hopeful", "weather,HasProperty,awful"
    graph = graph_of(tmp_path, *facts, *harmless, beside=["sample"])
    marked = column(graph, "MATCH ()-[r]->() WHERE r.offensive RETURN r.id")
    assert {edge.replace(" ", ",").replace("/c/en/", "") for edge in marked} == set(facts)

    for included in (False, True):
        answer = graph.ask(
            "What is a zorblat used for?", model=SMALL_READER, include_offensive=included
        )
        assert (answer.answer == listed) == included
        out = tmp_path / str(included)
        graph.synth(
            "MATCH ()-[r:UsedFor|HasProperty]->() RETURN r", out, include_offensive=included
        )
        written = "".join(file.read_text() for file in out.glob("*.jsonl"))
        assert (listed in written, "stupid" in written) == (included, included)
