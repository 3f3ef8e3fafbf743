"""Links between the senses of different sources."""

import json

import networkx
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kgengine
from kgengine.graph import identity
from support import DATA, assertion, cli, column, write

NOUNS = ("artifact pot", "artifact kettle", "artifact bank", "object bank")
LEXFILES = {"artifact": "06", "object": "17"}


def wndb(folder, edition, offsets):
    """NOUNS at the given offsets. Every synset but the first is a kind of pot."""
    header = f"  1 WordNet {edition} Copyright\n"
    data, senses = header, {}
    for noun, offset in zip(NOUNS, offsets, strict=True):
        lexfile, word = noun.split()
        pointers = f"001 @ {offsets[0]:08} n 0000" if word != "pot" else "000"
        data += f"{offset:08} {LEXFILES[lexfile]} n 01 {word} 0 {pointers} | a {noun}\n"
        senses.setdefault(word, []).append(f"{offset:08}")
    index = "".join(f"{w} n {len(o)} 0 {len(o)} 0 {' '.join(o)}\n" for w, o in senses.items())
    write(folder / "index.noun", header + index)
    return write(folder / "data.noun", data).parent


@pytest.fixture
def ili(tmp_path):
    for name, start in (("pwn30", 100), ("pwn31", 900)):
        lines = (f"i{1000 + n}\t{start + 100 * n:08}-n\n" for n in range(len(NOUNS)))
        write(tmp_path / f"ili/ili-map-{name}.tab", "".join(lines))
    return tmp_path / "ili"


@pytest.fixture
def wordnet(tmp_path):
    return wndb(tmp_path / "3.0", "3.0", [100, 200, 300, 400])


def links(graph):
    query = "MATCH (a)-[r:SameAs]->(b) RETURN a.id, b.id, r.method"
    return {(*sorted(ends), method) for *ends, method in graph.query(query).rows}


def entity(number, label, description, **identifiers):
    def claim(value):
        return [{"mainsnak": {"snaktype": "value", "datavalue": value}, "rank": "normal"}]

    claims = {name: claim({"type": "string", "value": v}) for name, v in identifiers.items()}
    if number != 1:
        claims["P279"] = claim(
            {"type": "wikibase-entityid", "value": {"entity-type": "item", "id": "Q1"}}
        )
    return {
        "type": "item",
        "id": f"Q{number}",
        "labels": {"en": {"language": "en", "value": label}},
        "descriptions": {"en": {"language": "en", "value": description}},
        "claims": claims,
    }


def dump(folder, *entities):
    lines = map(json.dumps, [entity(1, "thing", "anything"), *entities])
    return write(folder / "dump.json", "[\n" + ",\n".join(lines) + "\n]\n")


# In the patched copy, kettle has the offset that the index gives to bank.
@pytest.mark.parametrize("offsets", [[100, 200, 300, 400], [100, 300, 310, 410]])
def test_three_editions_meet_through_the_index(tmp_path, ili, offsets):
    editions = [
        wndb(tmp_path / "3.0", "3.0", offsets),
        wndb(tmp_path / "3.1", "3.1", [900, 1000, 1100, 1200]),
        DATA / "lexicon.xml",
    ]
    graph = kgengine.build({"wordnet": editions, "ili": ili}, graph=tmp_path / "graph")
    names = ("pot.n.01", "kettle.n.01", "bank.n.01", "bank.n.02")
    assert links(graph) == {
        *((f"wn31:{name}", f"wn:{name}", "interlingual index") for name in names),
        *(("test-01-n", f"{e}:kettle.n.01", "interlingual index") for e in ("wn", "wn31")),
    }


def test_conceptnets_sense_names_and_external_links(tmp_path, ili, wordnet):
    rows = (
        assertion("/c/en/bank/n/wn/object", "IsA", "/c/en/pot/n/wn/food"),
        assertion("/c/en/kettle/n", "IsA", "/c/en/pot"),
        *(
            assertion(head, "ExternalURL", address)
            for head, address in (
                ("/c/en/kettle/n", "http://wordnet-rdf.princeton.edu/wn31/100001000-n"),
                ("/c/en/pot/n/wn/food", "http://wordnet-rdf.princeton.edu/wn31/100001100-n"),
                ("/c/en/kettle/n", "http://wikidata.dbpedia.org/resource/Q2"),
                ("/c/en/pot", "http://wikidata.dbpedia.org/resource/Q3"),
            )
        ),
    )
    items = dump(tmp_path, entity(2, "boiler", "a vessel"), entity(3, "crock", "a vessel"))
    assertions = write(tmp_path / "assertions.csv", "".join(rows))
    sources = {"wordnet": wordnet, "ili": ili, "conceptnet": assertions, "wikidata": items}
    graph = kgengine.build(sources, graph=tmp_path / "graph")
    assert links(graph) == {
        ("/c/en/bank/n/wn/object", "wn:bank.n.02", "conceptnet sense name"),
        ("/c/en/kettle/n", "wn:kettle.n.01", "conceptnet external link"),
        ("/c/en/kettle/n", "Q2", "conceptnet external link"),
    }
    assert "Q3" in column(graph, "MATCH ({id: '/c/en/pot'})-[:HasSense]->(s) RETURN s.id")


def as_truthy(folder, entities):
    lines = []
    for each in entities:
        subject = f"<http://www.wikidata.org/entity/{each['id']}>"
        label = each["labels"]["en"]["value"]
        lines.append(f'{subject} <http://www.w3.org/2000/01/rdf-schema#label> "{label}"@en .')
        for name, (claim,) in each["claims"].items():
            value = claim["mainsnak"]["datavalue"]["value"]
            text = "<http://www.wikidata.org/entity/Q1>" if name == "P279" else f'"{value}"'
            lines.append(f"{subject} <http://www.wikidata.org/prop/direct/{name}> {text} .")
    return write(folder / "truthy.nt", "\n".join(lines) + "\n")


@pytest.mark.parametrize("truthy", [False, True])
def test_wikidatas_own_identifiers(tmp_path, ili, wordnet, truthy):
    items = [
        entity(2, "boiler", "a vessel", P8814="00001000-n"),
        entity(3, "crock", "a vessel", P5063="i1000"),
        entity(4, "ambiguous", "two senses of bank", P8814="00001100-n", P5063="i1003"),
    ]
    file = (
        as_truthy(tmp_path, [entity(1, "thing", ""), *items]) if truthy else dump(tmp_path, *items)
    )
    graph = kgengine.build({"wordnet": wordnet, "ili": ili, "wikidata": file}, graph=tmp_path / "g")
    assert links(graph) == {
        ("Q2", "wn:kettle.n.01", "wikidata identifier"),
        ("Q3", "wn:pot.n.01", "wikidata identifier"),
    }
    assert graph.info()["links"] == {"wikidata identifier": 2}
    assert "wikidata and wordnet" in cli("info", "--graph", graph.path).stdout


def test_descriptions_pick_the_sense_and_are_compared_once(tmp_path, monkeypatch):
    items = dump(
        tmp_path,
        entity(2, "bank", "sloping land along the edge of a river"),
        entity(3, "bank", "institution that keeps money and gives loans"),
    )
    graph = kgengine.build("sample", graph=tmp_path / "graph")
    kgengine.build({"wikidata": items}, graph=graph.path)
    query = "MATCH ({id: $id})-[r:SameAs]-(s) WHERE r.score < 1 RETURN s.gloss"
    (river,), (money,) = (column(graph, query, id=item) for item in ("Q2", "Q3"))
    assert "river" in river
    assert "money" in money
    monkeypatch.delattr("kgengine.embedding.embed")
    graph.filter(min_weight=0.2)
    assert column(graph, query, id="Q2") == [river]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [("map.tab", "i1\t00000100-n\n", "only the name"), ("pwn30.tab", "a\tb\n", "interlingual")],
)
def test_an_index_that_cannot_be_used_is_named(tmp_path, name, text, cause):
    with pytest.raises(kgengine.BuildError, match=cause):
        kgengine.build("sample", {"ili": write(tmp_path / name, text)}, graph=tmp_path / "graph")


SENSES = [f"{source}{word}{n}" for source in ("wn:", "Q") for word in "ab" for n in "12"]
candidates = st.tuples(*[st.sampled_from(SENSES)] * 2, st.sampled_from([0.5, 1.0]))


@given(st.lists(candidates, min_size=1, max_size=12, unique_by=lambda link: link[:2]))
def test_no_chain_joins_two_senses_of_a_word_and_no_link_is_refused_needlessly(rows):
    def is_sound(pairs):
        groups = networkx.connected_components(networkx.Graph(list(pairs)))
        return all(len({node[:-1] for node in group}) == len(group) for group in groups)

    table = pl.DataFrame(rows, ["head", "tail", "weight"], orient="row")
    senses = pl.DataFrame({"id": SENSES, "term": [sense[-2] for sense in SENSES]})
    refused = identity.refused_links(table.with_columns(method=pl.lit("any")), senses).rows()
    kept = {row[:2] for row in rows} - set(refused)
    assert is_sound(kept)
    assert not any(is_sound({*kept, link}) for link in refused)
