"""`kgengine serve`: the JSON API, its guards and its limits, on a real server."""

import asyncio
import io
import json
import socket
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest
import requests
from hypothesis import given
from hypothesis import strategies as st

import kgengine
from kgengine.server import limits
from support import cli, cookbook, facts_file, graph_of, serving

RUNAWAY = "MATCH (a), (b), (c), (d), (e) WHERE a.id + b.id + c.id = d.id + e.id RETURN count(*)"
USES = "MATCH p = ()-[:UsedFor]->() RETURN p"
TOKEN = "0123456789abcdef"


def get(address, route, **parameters):
    return requests.get(f"{address}/api/{route}", parameters, timeout=60)


def post(address, route, **body):
    return requests.post(f"{address}/api/{route}", json=body, timeout=120)


def plain(value):
    return json.loads(msgspec.json.encode(value))


def test_lookups_equal_their_python_twins(served, sample):
    assert get(served, "match", phrase="pengiun").json()["matches"] == plain(
        sample.match("pengiun")
    )
    facts = get(served, "facts", phrase="owl", inherit=True, limit=2).json()
    assert (facts["facts"], facts["truncated"]) == (
        plain(sample.facts("owl", inherit=True)[:2]),
        True,
    )
    paths = get(served, "paths", start="knife", end="kitchen").json()
    assert paths["paths"] == plain(sample.paths("knife", "kitchen"))
    assert paths["nodes"]["/c/en/knife"]["label"] == "knife"
    proof = get(served, "prove", head="penguin", relation="can", tail="fly").json()
    assert proof["verdict"] == "contradicted"
    assert get(served, "ground", text="a knife in the kitchen").json()["edges"]
    assert str(sample.path) not in get(served, "info").text


@pytest.mark.parametrize(
    ("text", "first"), [("peng", "penguin"), ("KITC", "kitchen"), ("pengiun", "penguin")]
)
def test_suggestions(served, text, first):
    assert get(served, "suggest", text=text).json()["matches"][0]["label"] == first


def test_a_concepts_pages_hold_all_its_edges_strongest_first(served, sample):
    weights = dict(sample.query("MATCH ({id: '/c/en/knife'})-[r]-() RETURN r.id, r.weight").rows)
    pages = [
        get(served, "concept", id="/c/en/knife", offset=at, limit=2).json()
        for at in range(0, 40, 2)
    ]
    found = [edge["id"] for page in pages for edge in page["edges"]]
    assert sorted(found) == sorted(weights)
    assert [weights[each] for each in found] == sorted(weights.values(), reverse=True)
    assert get(served, "concept", id="/c/en/no_such").status_code == 404


@given(text=st.text(min_size=1, max_size=12))
def test_any_id_is_placed_as_a_sort_would(sample, text):
    engine = sample._engine()
    ids = engine.graph.ids.to_list()
    for wanted in text, f"/c/en/{text}", ids[ord(text[0]) % len(ids)]:
        assert engine.ranking.place(wanted) == sum(each < wanted for each in ids)


@given(text=st.text(max_size=20))
def test_no_text_breaks_a_route(served, text):
    replies = [
        get(served, "suggest", text=text),
        get(served, "concept", id=text, relation=text),
        get(served, "paths", start=text, end="knife"),
        requests.get(f"{served}/c/en/{requests.utils.quote(text)}", {"limit": text}),
        requests.get(f"{served}/query", {"node": text, "source": text}),
        requests.get(f"{served}/uri", {"language": "en", "text": text}),
    ]
    assert max(reply.status_code for reply in replies) < 500


def test_every_example_runs(served, sample):
    examples = {each["name"]: each for each in get(served, "examples").json()["examples"]}
    for name, text, parameters in cookbook():
        found = post(served, "query", cypher=examples[name]["cypher"], parameters=parameters).json()
        assert examples[name]["parameters"] == parameters
        assert found["total"] == len(sample.query(text, parameters)), name


def test_answers_come_with_what_a_drawing_needs(served):
    asked = post(
        served, "ask", question="What is a knife used for?", options=["slicing", "sweeping"]
    )
    edge = asked.json()["options"][0]["evidence"][0]["edges"][0]
    assert asked.json()["answer"] == "slicing"
    assert {edge["head"], edge["tail"]} <= asked.json()["nodes"].keys()
    checked = post(served, "check", statements=["Penguins can fly."], reader=False)
    assert checked.json()["answer"] == "against common sense"
    assert post(served, "explain", statement="Penguins can fly.").json()["answer"]


def test_a_downloaded_set_is_the_one_previewed_and_the_one_that_synth_makes(
    served, sample, tmp_path
):
    sample.synth(USES, tmp_path, n=12, seed=3)
    archive = zipfile.ZipFile(io.BytesIO(post(served, "synth", cypher=USES, n=12, seed=3).content))
    assert archive.read("train.jsonl") == (tmp_path / "train.jsonl").read_bytes()
    items = post(served, "preview", cypher=USES, n=12, seed=3).json()["items"]
    assert items[0] == json.loads(archive.read("train.jsonl").splitlines()[0])


def test_the_openapi_document_has_every_route(served):
    paths = requests.get(f"{served}/openapi.json").json()["paths"]
    assert {"/api/concept", "/api/query", "/api/ask", "/api/synth", "/query"} <= paths.keys()


@pytest.mark.parametrize(
    ("route", "body", "status", "says"),
    [
        ("query", {"cypher": "MATCH (n) DELETE n"}, 400, "DELETE"),
        ("query", {"cypher": "LOAD FROM 'facts.csv' RETURN *"}, 400, "LOAD"),
        ("query", {"cypher": "RETURN repeat('x', 9000000)"}, 400, "over 8 MB"),
        ("query", {"cypher": "RETURN 1", "limit": 1001}, 422, "limit"),
        ("query", {"cypher": "RETURN '\ud800'"}, 422, "cypher"),
        ("query", {"cypher": "x" * limits.MAX_BODY_BYTES}, 413, "at most"),
        ("ask", {"question": "Why?", "model": "/a/folder"}, 422, "model"),
        ("ask", {"question": "Why?", "options": ["one"]}, 400, "options"),
        ("check", {"statements": []}, 400, "statements"),
        ("synth", {"cypher": USES, "templates": "secret.toml"}, 422, "templates"),
        ("synth", {"cypher": USES, "n": 10**6}, 422, "20000"),
        ("synth", {"cypher": "UNWIND range(0, 200000) AS n RETURN n"}, 400, "200,001 rows"),
    ],
)
def test_refusals_name_their_cause(served, route, body, status, says):
    reply = post(served, route, **body)
    assert (reply.status_code, says in reply.json()["detail"]) == (status, True), reply.text


def test_a_body_that_is_not_marked_as_json_is_explained(served):
    assert "Content-Type" in requests.post(f"{served}/api/query", {"cypher": "RETURN 1"}).text


def test_sizes_are_limited_however_they_arrive(served):
    pieces = (b" " * 1024 for _ in range(limits.MAX_BODY_BYTES // 1024 + 1))
    assert requests.post(f"{served}/api/query", pieces).status_code == 413
    assert get(served, "match", phrase="x" * limits.MAX_URL_BYTES).status_code == 414
    found = post(served, "query", cypher="UNWIND range(1, 50000) AS n RETURN n").json()
    assert (len(found["rows"]), found["total"]) == (limits.MAX_RESULTS, 50000)


def test_a_runaway_query_is_killed_and_stalls_no_other(served):
    with ThreadPoolExecutor() as pool:
        runaway = pool.submit(post, served, "query", cypher=RUNAWAY)
        time.sleep(0.5)
        assert post(served, "query", cypher="RETURN 1").json()["rows"] == [[1]]
        assert get(served, "facts", phrase="owl").ok
        assert not runaway.done()
        assert "stopped after 3 seconds" in runaway.result().json()["detail"]


def test_a_lane_refuses_a_crowd_and_drops_what_waited_too_long():
    async def crowd():
        lane = limits.Lane(1, 0.05)
        jobs = (
            lane.run(lambda: started.append(time.sleep(0.2))) for _ in range(limits.MAX_WAITING + 2)
        )
        return await asyncio.gather(*jobs, return_exceptions=True)

    started = []
    statuses = [error.status_code for error in asyncio.run(crowd())]
    time.sleep(0.6)
    assert (statuses, len(started)) == ([503] * (limits.MAX_WAITING + 1) + [429], 1)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "evil.example"}, 403),
        ({"Host": "localhost.evil.example"}, 403),
        ({"Host": "evil.example@localhost"}, 403),
        ({"Origin": "http://evil.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
        ({"Host": "LOCALHOST:80", "Origin": "http://localhost:80"}, 200),
        ({"Host": "[::1]:80"}, 200),
    ],
)
def test_foreign_hosts_and_origins_are_refused(served, headers, status):
    assert requests.get(f"{served}/c/en/knife", headers=headers).status_code == status


@pytest.mark.parametrize("option", ["--host=0.0.0.0", "--host=", "--allow-host=graph.example"])
def test_another_address_needs_a_token(sample, option, monkeypatch):
    monkeypatch.delenv("KGENGINE_TOKEN", raising=False)
    done = cli("serve", option, "--graph", sample.path, timeout=60)
    assert (done.returncode, "KGENGINE_TOKEN" in done.stderr) == (1, True)


def test_the_token_guards_every_route(sample):
    with serving(sample.path, "--allow-host", "graph.example", KGENGINE_TOKEN=TOKEN) as address:
        for route in "/", "/c/en/knife", "/api/info", "/openapi.json":
            tries = [
                {},
                {"auth": ("me", "wrong")},
                {"headers": {"Authorization": "Basic ?"}},
                {"auth": ("me", TOKEN)},
                {"headers": {"Authorization": f"Bearer {TOKEN}", "Host": "graph.example"}},
            ]
            statuses = [requests.get(address + route, **how).status_code for how in tries]
            assert statuses == [401, 401, 401, 200, 200]


def test_a_port_in_use_is_named(sample):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = cli("serve", "--port", taken.getsockname()[1], "--graph", sample.path, timeout=60)
    assert "Choose another --port" in done.stderr


def test_builds_under_a_server_fail_no_request(tmp_path):
    graph = graph_of(tmp_path, "zorb,IsA,fruit")

    def rebuild():
        for kind in "tool", "animal":
            kgengine.build({"triples": facts_file(tmp_path, f"zorb,IsA,{kind}")}, graph=graph.path)

    with serving(graph.path) as address, ThreadPoolExecutor() as pool:
        building, deadline, replies = pool.submit(rebuild), time.monotonic() + 60, []
        while not (replies and all("animal" in reply.text for reply in replies)):
            replies = [
                requests.get(f"{address}/c/en/zorb"),
                get(address, "facts", phrase="zorb"),
                post(address, "query", cypher="MATCH ()-[:IsA]->(t) RETURN t.label"),
            ]
            assert [reply.text for reply in replies if not reply.ok] == []
            assert time.monotonic() < deadline
        building.result()
