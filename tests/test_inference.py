import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import kgengine
from kgengine import InputError
from support import assertion, cli, edge_ids, facts_file, graph_of, write

OWN = (
    "beagle,IsA,dog",
    "emperor,IsA,penguin",
    "emperor,IsA,bird",
    "rocket penguin,IsA,penguin",
    "rocket penguin,CapableOf,fly",
    "chick,IsA,bird",
    "chick,CapableOf,not sing",
    "sparrow,IsA,flyer",
    "flyer,CapableOf,fly high",
    "kiwi,IsA,flyer",
    "kiwi,NotCapableOf,fly",
    "flyer,eats,seeds",
    "kiwi,does not eat,seeds",
    "hand,PartOf,arm",
    "egg,IsA,hen",
    "hen,IsA,egg",
)


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    return graph_of(tmp_path_factory.mktemp("own"), *OWN, beside=["sample"])


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("beagles,can,bark", "supported"),
        ("beagle,IsA,animal", "supported"),
        ("beagle,NotCapableOf,bark", "contradicted"),
        ("beagle,CapableOf,read", "contradicted"),
        ("beagle,CapableOf,purr", "unknown"),
        ("owl,CapableOf,flying", "supported"),
        ("penguin,CapableOf,fly", "contradicted"),
        ("penguin,NotCapableOf,fly", "supported"),
        ("penguin,CapableOf,not fly", "supported"),
        ("emperor,CapableOf,fly", "contradicted"),
        ("rocket penguin,CapableOf,fly", "supported"),
        ("chick,CapableOf,sing", "contradicted"),
        ("kiwi,CapableOf,fly high", "contradicted"),
        ("sparrow,eats,seeds", "supported"),
        ("kiwi,eats,seeds", "contradicted"),
        ("bird,CapableOf,swim", "unknown"),
        ("bird,IsA,penguin", "contradicted"),
        ("finger,PartOf,arm", "supported"),
        ("car,HasA,wheel", "supported"),
        ("icebox,AtLocation,kitchen", "supported"),
        ("ice,HasProperty,hot", "contradicted"),
        ("egg,IsA,animal", "unknown"),
        ("blorp,IsA,animal", "unknown"),
    ],
)
def test_verdicts(own, claim, verdict):
    proof = own.prove(*claim.split(","))
    assert proof.verdict == verdict
    assert bool(proof.evidence) == (verdict != "unknown")
    assert all((path.score > 0) == (verdict == "supported") for path in proof.evidence[:1])


def test_the_chain_is_made_of_stored_edges(own):
    (path,) = own.prove("beagle", "CapableOf", "bark").evidence
    assert path.text == "beagle is a kind of dog; dog can bark"
    assert {edge.id for edge in path.edges} <= edge_ids(own)


def test_facts_cross_senses_and_inherit_only_on_request(own):
    stated = {path.text for path in own.facts("penguins")}
    assert {"penguin cannot fly", "emperor is a kind of penguin"} <= stated
    inherited = {path.text for path in own.facts("penguin", inherit=True)} - stated
    assert "penguin is a kind of bird; bird has feathers" in inherited
    assert not any("fly" in text for text in inherited)
    assert [path.text for path in own.facts("penguin", relation="cannot")] == ["penguin cannot fly"]


@given(
    st.sampled_from(["emperor", "sparrow", "chick", "beagle", "rocket penguin", "owl", "salmon"])
)
def test_prove_supports_every_inherited_fact(own, thing):
    inherited = own.facts(thing, inherit=True)[len(own.facts(thing)) :]
    claims = [(thing, path.edges[-1].relation, path.edges[-1].tail) for path in inherited]
    assert {proof.verdict for proof in own.prove(claims)} == {"supported"}


def test_the_noise_of_public_data_is_not_inherited(tmp_path):
    facts = [
        ("bird", "IsA", "eagle"),
        ("eagle", "CapableOf", "catch_rabbits"),
        ("mammal", "CapableOf", "gallop"),
    ]
    facts += [(f"beast{number}", "IsA", "mammal") for number in range(20)]
    rows = "".join(assertion(f"/c/en/{h}", r, f"/c/en/{t}") for h, r, t in facts)
    sources = {"conceptnet": write(tmp_path / "assertions.csv", rows)}
    graph = kgengine.build("sample", graph=tmp_path / "graph")
    kgengine.build(sources, {"triples": facts_file(tmp_path, "mammal,HasA,hair")}, graph=graph.path)
    claims = [("penguin", "can", "catch rabbits"), ("cat", "can", "gallop"), ("cat", "has", "hair")]
    assert [proof.verdict for proof in graph.prove(claims)] == ["unknown", "unknown", "supported"]


def test_public_facts_are_inherited_only_where_they_are_likely_to_be_general(tmp_path):
    facts = [(f"fiddler{number}", "IsA", "musician", 4) for number in range(160)]
    facts += [
        ("musician", "IsA", "artist", 4),
        ("artist", "CapableOf", "paint", 4),
        ("artist", "HasA", "talent", 4),
        ("musician", "CapableOf", "keep_time", 4),
        ("musician", "AtLocation", "concert", 4),
        ("busker", "IsA", "musician", 1),
    ]
    rows = "".join(assertion(f"/c/en/{h}", r, f"/c/en/{t}", w) for h, r, t, w in facts)
    sources = {"conceptnet": write(tmp_path / "assertions.csv", rows)}
    graph = kgengine.build(sources, graph=tmp_path / "graph")

    def inherited(word):
        last_edges = [path.edges[-1] for path in graph.facts(word, inherit=True) if path.edges[1:]]
        return {edge.tail for edge in last_edges if edge.relation != "IsA"}

    assert inherited("fiddler7") == {"/c/en/keep_time", "/c/en/talent"}
    assert inherited("musician") == {"/c/en/paint", "/c/en/talent"}
    assert inherited("busker") == set()


def test_the_commands(own):
    proved = json.loads(cli("prove", "beagle", "can", "bark", "--json", "--graph", own.path).stdout)
    assert (proved["verdict"], proved["evidence"][0]["edges"][-1]["tail"]) == (
        "supported",
        "/c/en/bark",
    )
    assert "dog can bark" in cli("facts", "beagle", "--inherit", "--graph", own.path).stdout
    missed = cli("facts", "xqzvwk", "--json", "--graph", own.path)
    assert (json.loads(missed.stdout), missed.returncode) == ({"facts": []}, 0)
    assert "Nothing in the graph matches 'xqzvwk'" in missed.stderr


def test_an_unknown_relation_is_named(own):
    with pytest.raises(InputError, match="Did you mean CapableOf"):
        own.prove("dog", "CapablOf", "bark")
