import os
import shutil

import pytest
from hypothesis import settings

import kgengine
from neo4j_server import JARS, Neo4j
from support import SHARED, SMALL_READER, serving

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _private_folders(tmp_path_factory):
    """No test may read or write the user's own graph or cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KGENGINE_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("KGENGINE_GRAPH", str(tmp_path_factory.mktemp("default") / "graph"))
        yield


@pytest.fixture(scope="session")
def sample(_private_folders):
    with kgengine.open("sample") as graph:
        yield graph


@pytest.fixture(scope="session")
def served(sample):
    """The address of a server on the sample."""
    with serving(sample.path, "--model", SMALL_READER, "--timeout", "3") as address:
        yield address


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip(f"the real data is not in {SHARED}")
    return SHARED


@pytest.fixture(scope="session")
def jars():
    if not (JARS.is_dir() and shutil.which("java")):
        pytest.skip("no Neo4j: install Java 25 and Maven, and run tests/neo4j_server.py")


@pytest.fixture(scope="session")
def _running_server(jars, tmp_path_factory):
    with Neo4j(tmp_path_factory.mktemp("neo4j")).running() as running:
        yield running


@pytest.fixture
def server(_running_server, monkeypatch):
    """One server is shared by all tests, so it holds whatever the last one left."""
    monkeypatch.delenv("NEO4J_USERNAME", raising=False)
    monkeypatch.setenv("NEO4J_PASSWORD", _running_server.password)
    return _running_server


@pytest.fixture
def on_server(server):
    """A function that makes the server hold just a given graph, and connects to it."""
    connections = []

    def connect(graph):
        wanted = graph.info()["fingerprint"]
        if getattr(server, "holds", None) != wanted:
            server.cypher("MATCH (n) DETACH DELETE n")
            graph.push(server.uri)
            server.holds = wanted
        connections.append(kgengine.connect(server.uri, graph=graph.path))
        return connections[-1]

    yield connect
    for connection in connections:
        connection.close()


@pytest.fixture
def empty_server(server):
    server.holds = None
    server.cypher("MATCH (n) DETACH DELETE n")
    return server


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """In CI, whatever a test needs is installed, so a skip there would hide a fault."""
    report = yield
    if report.skipped and os.environ.get("KGENGINE_NO_SKIPS") and "gpu" not in item.keywords:
        report.outcome = "failed"
    return report
