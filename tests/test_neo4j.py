"""Pushing to a real server, and reading it back."""

import os
import socket
from pathlib import Path

import polars as pl
import py2neo
import pytest

import kgengine
from kgengine.neo4j import store, writer
from kgengine.neo4j.connection import Connection
from neo4j_server import Neo4j
from support import SMALL_READER, cli, column, contents, edge_ids, graph_of, write

NOTHING = {"created": 0, "updated": 0, "deleted": 0}
USES = "MATCH p = ()-[:UsedFor]->() RETURN p"


def served_contents(server):
    with kgengine.connect(server.uri) as served:
        return contents(served)


def test_the_server_gets_the_same_graph_and_its_indexes(sample, empty_server):
    report = sample.push(empty_server.uri.replace("bolt:", "neo4j:"))
    assert report.edges["created"] == sample.info()["edges"]
    assert served_contents(empty_server) == contents(sample)
    indexes = empty_server.cypher("SHOW INDEXES YIELD name, state WHERE name STARTS WITH 'concept'")
    assert sorted(indexes) == [[f"concept_{name}", "ONLINE"] for name in ("id", "label", "text")]
    found = (
        "CALL db.index.fulltext.queryNodes('concept_text', 'flightless') YIELD node RETURN node.id"
    )
    assert empty_server.cypher(found) == [["wn:penguin.n.01"]]


@pytest.mark.parametrize("verify", [False, True])
def test_a_later_push_sends_only_the_difference(tmp_path, empty_server, verify):
    graph = graph_of(tmp_path, "dog,IsA,pet", "zorb,Likes,moss", beside=["sample"])
    graph.push(empty_server.uri)
    again = graph.push(empty_server.uri, verify=verify)
    assert (again.nodes, again.edges) == (NOTHING, NOTHING)

    graph_of(tmp_path, "dog,Likes,quib")
    report = graph.push(empty_server.uri, verify=verify)
    assert report.nodes == {"created": 1, "updated": 0, "deleted": 2}
    assert report.edges == {"created": 1, "updated": 1, "deleted": 1}
    assert served_contents(empty_server) == contents(graph)


def test_a_push_from_elsewhere_or_a_loss_is_noticed(tmp_path, sample, empty_server, monkeypatch):
    sample.push(empty_server.uri)
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("KGENGINE_CACHE", str(tmp_path / "cache"))
        graph_of(tmp_path, "dog,IsA,pet", beside=["sample"]).push(empty_server.uri)
    assert sample.push(empty_server.uri).edges == NOTHING | {"updated": 1}
    empty_server.cypher("MATCH (n:Concept {id: '/c/en/dog'}) DETACH DELETE n")
    sample.push(empty_server.uri)
    assert served_contents(empty_server) == contents(sample)


@pytest.mark.parametrize("batches", [1, 4, 14])
def test_an_interrupted_push_resumes_without_duplicates(sample, empty_server, monkeypatch, batches):
    allowed, send = iter(range(batches)), writer.Writer._write

    def fail_later(*arguments):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        return send(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(writer, "BATCH_ROWS", 100)
        patch.setattr(writer.Writer, "_write", fail_later)
        with pytest.raises(KeyboardInterrupt):
            sample.push(empty_server.uri)
    assert sample.push(empty_server.uri).nodes["created"] < sample.info()["nodes"]
    assert served_contents(empty_server) == contents(sample)


def test_a_second_push_takes_over_from_the_first(sample, empty_server):
    first = writer.Writer(Connection(empty_server.uri, None), lambda rows: None)
    sample.push(empty_server.uri)
    with pytest.raises(kgengine.ServerError, match="Another push"):
        first.create_nodes(pl.DataFrame({"id": ["late"]}))
    assert served_contents(empty_server) == contents(sample)


@pytest.mark.parametrize("verify", [False, True])
def test_the_users_own_data_is_never_touched(tmp_path, empty_server, verify):
    empty_server.cypher(
        "CREATE (:Concept {id: '/c/en/a', mine: 1})-[:IsA {mine: 2}]->(:Note {mine: 3})"
    )
    graph = graph_of(tmp_path, "a,IsA,b", "c,IsA,d", "e,IsA,f")
    graph.push(empty_server.uri)
    empty_server.cypher(
        """MATCH (c:Concept {id: '/c/en/c'})-[r]->(d), (e:Concept {id: '/c/en/e'}), (note:Note)
           CREATE (c)-[:IsA {mine: 4}]->(d), (note)-[:About {mine: 5}]->(c), (d)-[copy:IsA]->(c)
           SET e.mine = 6, copy = properties(r), copy.mine = 7"""
    )
    report = graph_of(tmp_path, "x,IsA,y").push(empty_server.uri, verify=verify)
    assert (report.edges["deleted"], report.nodes["deleted"], report.nodes_left) == (3, 3, 3)
    mine = "MATCH (x) RETURN x.mine UNION MATCH ()-[x]->() RETURN x.mine"
    assert {value for (value,) in empty_server.cypher(mine)} == {None, *range(1, 8)}


def test_py2neo_reads_it(sample, on_server, server):
    on_server(sample)
    old_client = py2neo.Graph(server.uri, auth=("neo4j", server.password))
    knife = old_client.nodes.match("Concept", id="/c/en/knife").first()
    uses = {edge.end_node["label"] for edge in old_client.match((knife,), r_type="UsedFor")}
    assert uses == {"cutting bread", "slicing"}


def test_reading_it_back_gives_the_same_graph(sample, on_server, server, tmp_path):
    on_server(sample)
    alone = kgengine.build(f"neo4j={server.uri}", graph=tmp_path / "alone")
    beside = kgengine.build("sample", f"neo4j={server.uri}", graph=tmp_path / "beside")
    assert contents(alone) == contents(beside) == contents(sample)


def test_edits_on_the_server_reach_ask_and_synth(sample, empty_server, tmp_path):
    sample.push(empty_server.uri)
    empty_server.cypher(
        """MATCH (knife:Concept {id: '/c/en/knife'})-[r:UsedFor]->({label: 'slicing'}) DELETE r
           CREATE (z:Concept {label: 'Zorblat'}),
                  (z)-[:USED_FOR {weight: '0.8'}]->(:Concept {label: 'peeling'}),
                  (:Concept {id: 'my 7', label: 'quib', aliases: 'quibble'})-[:Sharpens]->(knife),
                  (knife)-[:USED_FOR]->(:Concept {id: '/c/en/whittling', label: 'whittling'})"""
    )
    graph = kgengine.build(f"neo4j={empty_server.uri}", graph=tmp_path / "graph")
    assert "/c/en/knife UsedFor /c/en/slicing" not in edge_ids(graph)
    for question, options in (
        ("What is a zorblat used for?", ["writing", "peeling"]),
        ("What does a quibble sharpen?", ["pencil", "knife"]),
    ):
        answer = graph.ask(question, options, model=SMALL_READER)
        assert answer.answer == options[1]
        assert answer.options[1].evidence[0].edges[-1].sources == ["neo4j"]
    with kgengine.connect(empty_server.uri, graph=sample.path) as served:
        served.synth("MATCH p = ()-[:USED_FOR|UsedFor]->() RETURN p", tmp_path / "set")
    questions = "".join(file.read_text() for file in (tmp_path / "set").glob("*.jsonl"))
    assert "/c/en/knife UsedFor /c/en/whittling" in questions


def test_synth_gives_the_same_questions_from_either_store(sample, on_server, server, tmp_path):
    on_server(sample)
    sample.synth(USES, tmp_path / "embedded")
    for name, graph in (("near", "sample"), ("far", tmp_path / "none")):
        done = cli("synth", USES, "--out", tmp_path / name, "--neo4j", server.uri, "--graph", graph)
        assert ("is read first" in done.stderr) == (name == "far")
    assert len({file.read_bytes() for file in tmp_path.glob("*/train.jsonl")}) == 1


def test_the_servers_plan_is_a_second_guard(sample, on_server, monkeypatch, tmp_path):
    from kgengine.cypher.tokens import tokenize

    monkeypatch.setattr(store, "checked_tokens", lambda query, *_: tokenize(query))
    file = write(tmp_path / "private.csv", "secret\n")
    for query in (f"LOAD CSV FROM '{file.as_uri()}' AS line RETURN line", "CALL db.labels()"):
        with pytest.raises(kgengine.QueryError, match="the server's plan"):
            on_server(sample).query(query)


def test_the_password_is_in_no_output_and_no_file(sample, empty_server, tmp_path):
    uri, secret = empty_server.uri, empty_server.password
    runs = [
        cli("push", "--neo4j", uri, "--graph", "sample"),
        cli("build", f"neo4j={uri}", "--graph", tmp_path / "graph"),
        cli("query", "RETURN 1", "--neo4j", uri.replace("//", f"//neo4j:{secret}@")),
        cli(
            "build",
            "neo4j=" + uri.replace("//", f"//neo4j:{secret}@"),
            "--graph",
            tmp_path / "graph",
        ),
        cli("query", "RETURN 1", "--neo4j", uri, env=os.environ | {"NEO4J_PASSWORD": secret + "!"}),
    ]
    assert [done.returncode for done in runs] == [0, 0, 1, 1, 1]
    assert all("NEO4J_PASSWORD" in done.stderr for done in runs[2:])
    assert not any(secret in done.stdout + done.stderr for done in runs)
    files = [*tmp_path.rglob("*"), *Path(os.environ["KGENGINE_CACHE"]).rglob("*")]
    assert not any(secret.encode() in file.read_bytes() for file in files if file.is_file())


def test_a_wrong_address_or_database_is_named(sample, server):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(kgengine.ServerError, match="Cannot reach Neo4j at bolt"):
            sample.push(f"bolt://127.0.0.1:{closed.getsockname()[1]}")
    with pytest.raises(kgengine.ServerError, match="looks like"):
        sample.push("localhost")
    with pytest.raises(kgengine.ServerError, match="elsewhere"):
        sample.push(server.uri, database="elsewhere")


def test_the_real_importer_reads_the_export(jars, tmp_path, monkeypatch):
    facts = write(
        tmp_path / "facts.csv",
        'head,relation,tail,sentence\n"a ""b"", c\\",Größe,d;e,"two\nlines"\n',
    )
    graph = kgengine.build("sample", {"triples": facts}, graph=tmp_path / "graph")
    graph.export("neo4j-import", tmp_path / "for neo4j")
    fresh = Neo4j(tmp_path / "home")
    fresh.run("sh", tmp_path / "for neo4j/import.sh")
    monkeypatch.setenv("NEO4J_PASSWORD", fresh.password)
    with fresh.running():
        for statement in (tmp_path / "for neo4j/finish.cypher").read_text().splitlines():
            fresh.cypher(statement)
        assert served_contents(fresh) == contents(graph)
        fresh.cypher("MATCH (n) WHERE n.aliases = [] REMOVE n.aliases")
        report = graph.push(fresh.uri)
        assert (report.nodes, report.edges) == (NOTHING, NOTHING)
        assert served_contents(fresh) == contents(graph)
        with kgengine.connect(fresh.uri) as served:
            assert column(served, "MATCH ()-[r:Größe]->() RETURN r.sentence") == ["two\nlines"]
