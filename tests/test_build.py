"""The life of a graph folder."""

import gzip
import json
import resource
import shutil
import subprocess
import time

import pytest

import kgengine
from support import COMMAND, DATA, SAMPLE, cli, edge_ids, facts_file, graph_of, write


def test_adding_a_source_keeps_the_others_without_their_files(tmp_path):
    shutil.copytree(SAMPLE / "conceptnet", tmp_path / "conceptnet")
    before = edge_ids(kgengine.build(f"conceptnet={tmp_path}/conceptnet", graph=tmp_path / "graph"))
    shutil.rmtree(tmp_path / "conceptnet")
    assert edge_ids(graph_of(tmp_path, "a,IsA,b")) == before | {"/c/en/a IsA /c/en/b"}
    assert edge_ids(graph_of(tmp_path, "a,IsA,c")) == before | {"/c/en/a IsA /c/en/c"}
    assert edge_ids(kgengine.build(graph=tmp_path / "graph", remove="triples")) == before
    assert [
        len(list((tmp_path / "graph" / part).iterdir()))
        for part in ("sources", "tables", "derived")
    ] == [1, 1, 1]


def test_the_order_of_builds_does_not_matter(tmp_path, sample):
    for name in reversed(sample.info()["sources"]):
        graph = kgengine.build({name: SAMPLE / name}, graph=tmp_path / "graph")
    assert graph.info()["fingerprint"] == sample.info()["fingerprint"]
    for query in ("MATCH (n) RETURN n ORDER BY n.id", "MATCH ()-[r]->() RETURN r ORDER BY r.id"):
        assert graph.query(query).rows == sample.query(query).rows


def test_an_open_graph_follows_a_rebuild(tmp_path):
    graph = graph_of(tmp_path, "a,IsA,b")
    assert edge_ids(graph) == {"/c/en/a IsA /c/en/b"}
    graph_of(tmp_path, "a,IsA,c")
    assert edge_ids(graph) == {"/c/en/a IsA /c/en/c"}


def test_a_failed_build_changes_nothing(tmp_path):
    graph = graph_of(tmp_path, "a,IsA,b")
    before = sorted(graph.path.rglob("*.*"))
    cut = tmp_path / "cut.csv.gz"
    cut.write_bytes(gzip.compress((SAMPLE / "conceptnet/assertions.csv").read_bytes() * 9)[:-9])
    with pytest.raises(kgengine.BuildError, match=r"cut\.csv\.gz is cut off"):
        kgengine.build({"triples": DATA / "facts.csv", "conceptnet": cut}, graph=graph.path)
    assert sorted(graph.path.rglob("*.*")) == before
    assert edge_ids(kgengine.open(graph.path)) == {"/c/en/a IsA /c/en/b"}


@pytest.mark.parametrize("stage", ["sources", "tables", "derived"])
def test_kill_9_leaves_the_previous_graph(tmp_path, stage):
    graph = graph_of(tmp_path, "a,IsA,b")
    big = facts_file(tmp_path / "big", *(f"thing {n},IsA,kind {n % 50}" for n in range(30_000)))
    build = subprocess.Popen([*COMMAND, "build", f"triples={big}", "--graph", graph.path])
    while len(list((graph.path / stage).iterdir())) < 2:
        assert build.poll() is None
        time.sleep(0.002)
    build.kill()
    build.wait()
    assert edge_ids(kgengine.open(graph.path)) == {"/c/en/a IsA /c/en/b"}
    assert edge_ids(graph_of(tmp_path, "a,IsA,c")) == {"/c/en/a IsA /c/en/c"}
    assert len(list((graph.path / stage).iterdir())) == 1


def test_two_builds_at_once_both_land(tmp_path):
    builds = [
        subprocess.Popen([*COMMAND, "build", f"{name}={SAMPLE / name}", "--graph", tmp_path / "g"])
        for name in ("atomic", "wordnet")
    ]
    assert [build.wait() for build in builds] == [0, 0]
    assert set(kgengine.open(tmp_path / "g").info()["sources"]) == {"atomic", "wordnet"}


def test_derived_files_come_back_and_a_folder_can_move(tmp_path):
    graph_of(tmp_path, "a,IsA,b").close()
    moved = (tmp_path / "graph").rename(tmp_path / "it's a [graph]*")
    shutil.rmtree(moved / "derived")
    assert edge_ids(kgengine.open(moved)) == {"/c/en/a IsA /c/en/b"}
    assert len(edge_ids(kgengine.build({"wikidata": DATA / "wikidata-cs.tsv"}, graph=moved))) == 6


def test_the_store_of_an_earlier_ladybug_is_replaced(tmp_path):
    graph_of(tmp_path, "a,IsA,b").close()
    (store,) = (path.parent for path in tmp_path.glob("graph/derived/*/*/graph.lbug"))
    earlier = store.rename(store.with_name("cypher-ladybug-0.22.0-1"))
    assert edge_ids(kgengine.open(tmp_path / "graph")) == {"/c/en/a IsA /c/en/b"}
    assert not earlier.exists()


def test_a_source_that_keeps_nothing_gives_an_empty_graph(tmp_path):
    claims = write(tmp_path / "claims.nt", (DATA / "truthy.nt").read_text().partition("\n")[0])
    graph = kgengine.build({"wikidata": claims}, graph=tmp_path / "graph")
    assert graph.query("MATCH ()-[r:UsedFor]->() RETURN count(r)").rows == [[0]]
    assert graph.ask("What is a knife used for?").answer is None


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    write(tmp_path / "sources/thesis.txt", "mine")
    with pytest.raises(kgengine.BuildError, match="not empty"):
        kgengine.build("sample", graph=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["sources"]


def test_a_later_format_is_neither_read_nor_overwritten(tmp_path):
    manifest = graph_of(tmp_path, "a,IsA,b").path / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format_version": 99}))
    for attempt in (kgengine.open, lambda path: kgengine.build("sample", graph=path)):
        with pytest.raises(kgengine.GraphError, match="Upgrade kgengine"):
            attempt(manifest.parent)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["wordnett"], "no source called 'wordnett'"),
        (["triples"], "triples=PATH"),
        (["triples="], "no path"),
        (["atomic=nowhere"], "nowhere does not exist"),
        (["sample", "--lang", "english"], "not a language code"),
        (["--remove", "atomic"], "no source 'atomic' to remove"),
    ],
)
def test_bad_requests(tmp_path, arguments, message):
    done = cli("build", *arguments, "--graph", tmp_path / "graph")
    assert (done.returncode, done.stdout) == (1, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_a_disk_that_takes_no_more_is_named_and_nothing_is_lost(tmp_path):
    def small_files_only():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

    graph, out = graph_of(tmp_path, "zorb,IsA,fruit"), write(tmp_path / "rows.csv", "earlier")
    before = edge_ids(graph)
    for command in (
        ["build", "sample"],
        ["query", "UNWIND range(1, 999) AS n RETURN n", "--out", out],
        ["export", "--format", "ttl", "--out", out],
    ):
        done = cli(*command, "--graph", graph.path, preexec_fn=small_files_only)
        assert done.stderr.splitlines()[-1].startswith("Error: [Errno 27]"), done.stderr
    assert (edge_ids(graph), out.read_text()) == (before, "earlier")
