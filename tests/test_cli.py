import csv
import json
import subprocess
import sys

import pyarrow.parquet

from support import COMMAND, SMALL_READER, cli, graph_of, write

USES = "MATCH ({id: $id})-[r:UsedFor]->(t) RETURN t.label AS use, r.sources AS sources ORDER BY use"
ROWS = [{"use": use, "sources": ["conceptnet"]} for use in ("cutting bread", "slicing")]


def test_query_formats(sample, tmp_path):
    file = write(tmp_path / "uses.cypher", f"\ufeff// Uses\r\n{USES};\r\n")
    base = ("query", "-f", file, "--param", "id=/c/en/knife", "--graph", "sample")
    assert cli(*base).stdout.splitlines()[2].split() == ["cutting", "bread", "[conceptnet]"]
    assert list(map(json.loads, cli(*base, "--format", "jsonl").stdout.splitlines())) == ROWS
    table = list(csv.reader(cli(*base, "--format", "csv").stdout.splitlines()))
    assert table[:2] == [["use", "sources"], ["cutting bread", '["conceptnet"]']]
    cli(*base, "--out", tmp_path / "uses.parquet")
    assert pyarrow.parquet.read_table(tmp_path / "uses.parquet").to_pylist() == ROWS


def test_text_stays_text_in_a_spreadsheet_and_a_terminal(tmp_path):
    graph = graph_of(tmp_path, "=1+1,IsA,-5")
    query = ("query", "MATCH (a)-->(b) RETURN a.label, b.label, $e", "--param", "e=\x1b[2J")
    assert "'=1+1,-5," in cli(*query, "--format", "csv", "--graph", graph.path).stdout
    assert "\\x1b[2J" in cli(*query, "--graph", graph.path).stdout


def test_a_closed_pipe_is_no_error(sample):
    query = [*COMMAND, "query", "UNWIND range(1, 19000) AS n RETURN n", "--format", "jsonl"]
    with subprocess.Popen([*query, "--graph", "sample"], stdout=-1, stderr=-1) as command:
        command.stdout.close()
        assert command.stderr.read() == b""


def test_info_accounts_for_every_row(sample):
    described = json.loads(cli("info", "--graph", "sample", "--json").stdout)
    assert described["nodes"] == sample.query("MATCH (n) RETURN count(n)").rows[0][0]
    assert described["sources"]["atomic"].items() >= {"read": 47, "kept": 45}.items()
    assert described["sources"]["atomic"]["dropped"] == {"answer is 'none'": 2}
    assert "atomic (sample)" in cli("info", "--graph", "sample").stdout


def test_a_missing_graph_says_how_to_get_one():
    done = cli("query", "RETURN 1")
    assert (done.returncode, done.stdout) == (1, "")
    assert "kgengine build" in done.stderr


def test_ask_prints_the_public_json(sample):
    question = ("ask", "What is a broom used for?", "-o", "sweeping", "-o", "sleeping")
    answer = json.loads(
        cli(*question, "--json", "--graph", "sample", "--model", SMALL_READER).stdout
    )
    (path,) = answer["options"][0]["evidence"]
    assert (answer["answer"], path["text"]) == ("sweeping", "broom is used for sweeping")
    assert path["edges"] == [
        {
            "id": "/c/en/broom UsedFor /c/en/sweeping",
            "head": "/c/en/broom",
            "relation": "UsedFor",
            "tail": "/c/en/sweeping",
            "sources": ["conceptnet"],
        }
    ]


def run_after(preparation, *arguments):
    script = f"import sys\n{preparation}\nfrom kgengine.cli import main\nmain()"
    command = [sys.executable, "-c", script, *arguments, "--graph", "sample"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_a_query_loads_no_heavy_package(sample):
    blocked = "sys.modules.update(dict.fromkeys(['torch', 'polars', 'pyarrow', 'numpy']))"
    assert run_after(blocked, "query", "RETURN 42", "--format", "csv").stdout.split() == [
        "42",
        "42",
    ]


def test_a_missing_extra_gives_the_install_command(sample):
    done = run_after("sys.modules['torch'] = None", "ask", "Why?", "-o", "a", "-o", "b")
    assert "kgengine[neural]" in done.stderr
    assert "Traceback" not in done.stderr
