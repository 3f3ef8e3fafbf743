"""The embedded store's worker process, and the tokeniser against ladybug's own."""

import subprocess
import time
from importlib.metadata import version

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgengine import QueryError
from kgengine.cypher import embedded, process
from support import COMMAND, column
from test_store_contract import SLOW


def test_the_store_is_named_after_the_ladybug_that_writes_it():
    assert version("ladybug") in embedded._STORE


def test_a_query_that_ignores_ladybugs_limits_is_killed(sample, monkeypatch):
    monkeypatch.setattr(process, "_MEMORY_SHARE", 3e8 / psutil.virtual_memory().total)
    with pytest.raises(QueryError, match="memory"):
        sample.query("RETURN size(range(1, 200000000))")


def test_a_query_does_not_outlive_its_killed_command(sample):
    command = psutil.Popen(
        [*COMMAND, "query", SLOW, "--graph", sample.path], stdout=subprocess.PIPE
    )
    while not (workers := [w for w in command.children() if w.cpu_times().user > 1]):
        assert command.poll() is None
        time.sleep(0.05)
    command.kill()
    # The pipe ends only when no process holds it.
    command.communicate(timeout=10)
    deadline = time.monotonic() + 10
    while workers[0].is_running() and workers[0].status() != psutil.STATUS_ZOMBIE:
        assert time.monotonic() < deadline
        time.sleep(0.05)


pieces = st.sampled_from(
    ["'", '"', "`", "\\", "//", "/*", "*/", "*", "\n", ";", " CALL ", "a", "é"]
)


@given(st.lists(pieces, max_size=8).map("".join))
def test_a_string_is_a_string_to_both_guard_and_engine(sample, text):
    literal = text.replace("\\", "\\\\").replace("'", "\\'")
    assert column(sample, f"RETURN '{literal}' AS text") == [text]


@pytest.mark.parametrize(
    ("query", "message", "place"),
    [
        ("MATCH (n) RETURN n.lable", "Did you mean label", "column 20"),
        ("MATCH (n:Word) RETURN n", "every node is a Concept", "column 10"),
        ("MATCH (n)-[*1..2]->(m) RETRUN m", "not valid Cypher", "column 24"),
        ("MATCH (n) RETURN n.aliases[0]", r"head\(list\)", "column 27"),
        ("RETURN split('a b', ' ')[1..]", r"tail\(list\)", "column 25"),
        ("WITH 'word' AS w RETURN substring(w, 0, 2)", r"left\(text, n\)", "column 25"),
    ],
)
def test_refusals_show_the_place_and_the_cure(sample, query, message, place):
    with pytest.raises(QueryError, match=message) as failure:
        sample.query(query)
    assert place in str(failure.value)
