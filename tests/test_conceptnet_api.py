"""The routes of api.conceptnet.io, with the fields that its documentation shows."""

import conceptnet_client.api
import pytest
import requests

import kgengine
from support import assertion, facts_file, serving, write

EDGES = [
    ("/c/en/dog", "CapableOf", "/c/en/bark", 7.5),
    ("/c/en/dog/n/wn/animal", "IsA", "/c/en/canine/n", 2.0),
    ("/c/en/dog", "AtLocation", "/c/en/kennel", 3.0),
    ("/c/en/leash", "UsedFor", "/c/en/dog", 1.0),
    ("/c/en/cat", "Antonym", "/c/en/dog", 0.5),
    ("/c/fr/chien", "Synonym", "/c/en/dog", 1.5),
    ("/c/en/dog's", "FormOf", "/c/en/cat", 1.0),
    ("/c/en/dog_house", "IsA", "/c/en/kennel", 1.0),
]


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("conceptnet")
    file = write(folder / "assertions.csv", "".join(assertion(*each) for each in EDGES))
    sources = {"conceptnet": file, "triples": facts_file(folder, "zorb,IsA,cat")}
    with serving(kgengine.build(sources, graph=folder / "graph", lang="en,fr").path) as found:
        yield found


@pytest.fixture
def get(address):
    return lambda path: requests.get(address + path, timeout=60).json()


def ends(reply):
    return [(edge["start"]["label"], edge["end"]["label"]) for edge in reply["edges"]]


def test_a_concept_has_its_senses_edges_by_conceptnets_weights(get):
    reply = get("/c/en/dog")
    assert [edge["weight"] for edge in reply["edges"]] == pytest.approx(
        [7.5, 3, 2, 1.5, 1, 0.5], abs=0.02
    )
    assert reply.keys() == {"@context", "@id", "version", "edges"}
    edge = reply["edges"][2]
    assert edge.keys() == {
        "@id",
        "@type",
        "start",
        "rel",
        "end",
        "surfaceText",
        "weight",
        "dataset",
        "license",
        "sources",
    }
    assert edge["@id"] == "/a/[/r/IsA/,/c/en/dog/n/wn/animal/,/c/en/canine/n/]"
    assert edge["rel"] == {"@id": "/r/IsA", "@type": "Relation", "label": "IsA"}
    assert edge["start"] == {
        "@id": "/c/en/dog/n/wn/animal",
        "@type": "Node",
        "label": "dog",
        "language": "en",
        "sense_label": "n, animal",
        "term": "/c/en/dog",
    }
    assert edge["surfaceText"] == "[[dog]] is a kind of [[canine]]"
    assert get(edge["@id"]).items() >= edge.items()


@pytest.mark.parametrize("first", ["/c/en/dog?", "/query?node=/c/en/dog&", "/c/en?", "/r/IsA?"])
def test_following_next_page_gives_each_edge_once(get, first):
    pages = [get(f"{first}limit=2")]
    while following := pages[-1]["view"].get("nextPage"):
        pages.append(get(following))
    assert [edge for page in pages for edge in page["edges"]] == get(first)["edges"]
    assert get(pages[1]["view"]["previousPage"]) == get(pages[1]["view"]["firstPage"]) == pages[0]


@pytest.mark.parametrize(
    ("criteria", "expected"),
    [
        ("start=/c/en/dog&rel=/r/IsA", [("dog", "canine")]),
        ("end=/c/en/dog&rel=/r/UsedFor", [("leash", "dog")]),
        ("start=/c/en/dog&rel=/r/UsedFor", []),
        ("node=/c/en/dog&other=/c/en/leash", [("leash", "dog")]),
        ("start=/c/en/dog&end=/c/fr", [("dog", "chien")]),
        ("start=/c/fr&end=/c/en/dog", [("chien", "dog")]),
        ("node=/c/en/dog/n", [("dog", "canine")]),
        ("node=/c/en/do", []),
        ("dataset=/d/triples", [("zorb", "cat")]),
        ("source=/s/resource/conceptnet&end=/c/en/bark&limit=many", [("dog", "bark")]),
    ],
)
def test_queries(get, criteria, expected):
    assert ends(get(f"/query?{criteria}")) == expected


def test_groups_and_misses(get):
    first = get("/c/en/dog?grouped=true")["features"][0]
    assert first["feature"] == {"rel": "/r/CapableOf", "start": "/c/en/dog"}
    missing = get("/c/en/unicorn")
    assert (missing["edges"], missing["error"]["status"]) == ([], 404)
    assert get("/relatedness?node1=/c/en/dog")["error"]["status"] == 400
    assert get("/related/list/en/dog@much")["error"]["status"] == 404


@pytest.mark.parametrize(
    ("language", "text", "uri"),
    [
        ("en", "french toast", "/c/en/french_toast"),
        ("en", "This is a test", "/c/en/this_is_test"),
        ("en", "to run", "/c/en/run"),
        ("en", "the", "/c/en/the"),
        ("es", "ESTO ES UNA PRUEBA", "/c/es/esto_es_una_prueba"),
    ],
)
def test_uri(get, language, text, uri):
    assert get(f"/uri?language={language}&text={text}")["@id"] == uri


def test_relatedness(get):
    near, far = (
        get(f"/relatedness?node1=/c/en/dog&node2=/c/en/{w}")["value"] for w in ("puppy", "tax")
    )
    assert near > far + 0.3
    assert get("/related/c/en/dog?filter=/c/en/puppy")["related"] == [
        {"@id": "/c/en/puppy", "weight": near}
    ]
    assert get("/related/c/en/kitten?filter=/c/en&limit=1")["related"][0]["@id"] == "/c/en/cat"
    assert get("/related/list/en/kitten@0.1,leash")["related"][0]["@id"] == "/c/en/leash"


def test_a_published_client_needs_only_the_address(address, monkeypatch):
    monkeypatch.setattr(conceptnet_client.api, "BASE_URL", address)
    client = conceptnet_client.ConceptNetAPI()
    (edge,) = client.lookup("Dog", limit=1, offset=1)
    assert (edge.start.term, edge.relation, edge.end.label) == ("/c/en/dog", "AtLocation", "kennel")
    assert len(client.lookup("no such thing")) == 0
