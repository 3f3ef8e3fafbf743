"""A user's own table, as people really save it."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

import kgengine
from kgloaders.errors import LoadError
from support import DATA, column, edge_ids, graph_of, load, write

CLEAN = {("/c/en/kettle", "UsedFor", "/c/en/tea"), ("/c/en/café", "IsA", "/c/en/shop")}


@pytest.mark.parametrize(
    "text",
    [
        "head;relation;tail\r\nkettle;UsedFor;tea\r\ncafé;IsA;shop\r\n",
        "\ufeffSubject, Predicate, Object\nKettle, UsedFor, TEA\n\n,,\n café , IsA, shop",
        "My facts\n\nhead,relation,tail\nkettle,UsedFor,tea\nhead,relation,tail\ncafé,IsA,shop\n",
        "kettle\tUsedFor\ttea\ncafe\u0301\tIsA\tshop\n",
        "tail,note,head,relation\ntea,mine,kettle,UsedFor\nshop,,café,IsA\n",
    ],
)
def test_untidy_tables_give_the_clean_facts(tmp_path, text):
    assert load("triples", write(tmp_path / "facts.csv", text)).facts == CLEAN


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("head,relation,tail\nsalt,UsedFor,soup, stew\n", "line 2: 4 cells"),
        ('head,relation,tail\nsalt,UsedFor,"soup\n', "line 2.*quote"),
        ("head,relation,tail,weight\nsalt,UsedFor,soup,high\n", "line 2: the weight 'high'"),
        ("thing,link,other\nsalt,flavours,soup\n", "header"),
        ("head,relation,tail\n", "holds no facts"),
    ],
)
def test_ambiguous_tables_name_the_cause(tmp_path, text, message):
    with pytest.raises(LoadError, match=message):
        load("triples", write(tmp_path / "facts.csv", text))


def test_another_encoding_is_refused(tmp_path):
    (tmp_path / "facts.csv").write_bytes("head,relation,tail\ncafé,IsA,shop\n".encode("cp1252"))
    with pytest.raises(LoadError, match="not UTF-8"):
        load("triples", tmp_path / "facts.csv")


@pytest.mark.parametrize("name", ["facts.csv", "facts.tsv", "facts.jsonl", "facts.ttl"])
def test_all_formats_give_the_same_graph(tmp_path, name):
    assert edge_ids(kgengine.build({"triples": DATA / name}, graph=tmp_path / "graph")) == {
        "/c/en/kettle UsedFor /c/en/boiling_water",
        "/c/en/kettle DescaledWith /c/en/vinegar_diluted",
        "/c/en/café IsA /c/en/shop",
    }


def test_labels_join_the_concepts_that_are_there(tmp_path):
    graph = graph_of(tmp_path, "Knife,sharpened with,whetstone", beside=["sample"])
    query = "MATCH (use)<-[:UsedFor]-(thing)-[:SharpenedWith]->() RETURN use.label"
    assert sorted(column(graph, query)) == ["cutting bread", "slicing"]


def test_a_relation_named_like_cypher_stays_a_name(tmp_path):
    graph = graph_of(tmp_path, "a,Create,b", "a,x`); DROP TABLE Concept,c", "a,größer als,d")
    types = column(graph, "MATCH ()-[r]->() RETURN type(r)")
    assert sorted(types) == ["Create", "GrößerAls", "XDropTableConcept"]


@pytest.mark.parametrize(
    ("facts", "message"),
    [(["a,concept,b"], "reserves"), ([f"a,r{n},b" for n in range(1001)], "at most 1,000")],
)
def test_relations_that_cannot_be_stored(tmp_path, facts, message):
    with pytest.raises(kgengine.BuildError, match=message):
        graph_of(tmp_path, *facts)


cells = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=8)


@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_any_text_is_kept_or_dropped_with_a_reason(tmp_path_factory, pairs, separator):
    text = io.StringIO()
    rows = [("head", "relation", "tail"), *((head, "IsA", tail) for head, tail in pairs)]
    csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL).writerows(rows)
    loaded = load("triples", write(tmp_path_factory.mktemp("any") / "facts.csv", text.getvalue()))
    assert loaded.statements.height + sum(loaded.report.dropped.values()) == len(pairs)
    assert all(node.split() == [node] for node in loaded.nodes["id"])
