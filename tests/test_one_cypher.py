"""The cookbook, and the page on dialects, on both stores."""

import json
import re

import pytest

from kgengine import QueryError
from support import ROOT, column, cookbook, graph_of


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    agreeing_and_contradicting = "dog,IsA,pet", "dog,CapableOf,read"
    return graph_of(tmp_path_factory.mktemp("both"), *agreeing_and_contradicting, beside=["sample"])


@pytest.mark.parametrize(
    ("name", "query", "parameters"), list(cookbook()), ids=[c[0] for c in cookbook()]
)
def test_the_cookbook_gives_the_same_rows(graph, on_server, name, query, parameters, tmp_path):
    embedded, served = (store.query(query, parameters) for store in (graph, on_server(graph)))
    order = list if "ORDER BY" in query else lambda rows: sorted(rows, key=json.dumps)
    assert embedded.columns == served.columns
    assert order(embedded.rows) == order(served.rows) != []
    if name.startswith("synth-"):
        assert graph.synth(query, tmp_path, parameters).questions["train"]


def table(heading):
    section = (ROOT / "docs/dialects.md").read_text().split(f"## {heading}")[1].split("\n## ")[0]
    rows = [re.findall("`(.*?)`", line) for line in section.splitlines() if line.startswith("| `")]
    assert rows
    return rows


@pytest.mark.parametrize(("query", "expected"), table("Made the same"))
def test_made_the_same(sample, on_server, query, expected):
    assert column(sample, query) == column(on_server(sample), query) == json.loads(expected)


@pytest.mark.parametrize(("query", "expected", "portable"), table("Refused"))
def test_refused(sample, on_server, query, expected, portable):
    served = on_server(sample)
    with pytest.raises(QueryError):
        sample.query(query)
    assert column(served, query) == json.loads(expected)
    assert column(sample, portable) == column(served, portable) == json.loads(expected)


@pytest.mark.parametrize(("query", "embedded", "expected", "portable"), table("Still different"))
def test_still_different(sample, on_server, query, embedded, expected, portable):
    served = on_server(sample)
    assert column(sample, query) == json.loads(embedded)
    assert column(served, query) == json.loads(expected)
    assert column(sample, portable) == column(served, portable) == json.loads(expected)


@pytest.mark.parametrize("steps", ["*2", "*..2", "*2..3", " * 0 .. 2 ", "*"])
def test_every_way_to_write_a_length_counts_trails(sample, on_server, steps):
    query = f"MATCH (:Concept {{id: 'wn:owl.n.01'}})-[r:IsA{steps}]-(x) RETURN 2 * count(*)"
    assert column(sample, query) == column(on_server(sample), query)
