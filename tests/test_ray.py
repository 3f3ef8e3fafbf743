"""The jobs on a local Ray cluster give what they give without one."""

import os
import secrets
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import huggingface_hub.constants
import psutil
import pytest

import kgengine
from kgengine.answering import spreading
from kgengine.synthesis import generator
from kgloaders import lines
from kgloaders.errors import LoadError
from kgloaders.workers import spread
from support import SAMPLE, SMALL_READER, cli, load, write


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    home = tmp_path_factory.mktemp("ray")
    # Without this file, Ray asks the metadata addresses of three clouds which one it is in.
    write(home / "ray_bootstrap_config.yaml", "provider: {type: local}")
    private = {
        "HOME": str(home),
        "HF_HOME": huggingface_hub.constants.HF_HOME,
        "RAY_USAGE_STATS_REPORT_URL": "none:",
    }
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--head --block --port={port} --num-cpus=2 --include-dashboard=false"
    command = [Path(sys.executable).with_name("ray"), "start", *options.split()]
    with pytest.MonkeyPatch.context() as patch:
        # Despite its name, this keeps a cluster on the loopback address on Linux too.
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex(32))
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        environment = os.environ | private | {"PYTHONUNBUFFERED": "1"}
        with psutil.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as head:
            try:
                assert any("Ray runtime started" in line for line in head.stdout)
                yield f"127.0.0.1:{port}"
            finally:
                for each in head, *head.children(recursive=True):
                    with suppress(psutil.NoSuchProcess):
                        each.kill()


def test_pieces_run_elsewhere_and_come_back_in_order(address):
    with kgengine.cluster(address):
        done = list(spread(lambda piece: (piece, os.getpid()), range(20)))
    assert [piece for piece, _ in done] == list(range(20))
    assert os.getpid() not in {process for _, process in done}


@pytest.mark.parametrize("dump", ["entities-2015.json.bz2", "truthy-converted.nt.gz"])
def test_a_dump_is_filtered_alike(address, shared, dump, monkeypatch):
    whole = load("wikidata", shared / "wikidata" / dump)
    monkeypatch.setattr(lines, "BLOCK_BYTES", 200_000)
    with kgengine.cluster(address):
        in_pieces = load("wikidata", shared / "wikidata" / dump)
    assert in_pieces.report == whole.report
    assert in_pieces.statements.equals(whole.statements)
    assert in_pieces.nodes.sort("id").equals(whole.nodes.sort("id"))


def test_a_broken_line_is_named_by_its_place_in_the_whole_dump(address, tmp_path, monkeypatch):
    entity = (SAMPLE / "wikidata" / "entities.json").read_text().splitlines()[1]
    dump = write(tmp_path / "dump.json", "\n".join(["[", *[entity] * 70, entity[:30], "]"]))
    monkeypatch.setattr(lines, "BLOCK_BYTES", 10)
    with kgengine.cluster(address), pytest.raises(LoadError, match="line 72:"):
        load("wikidata", dump)


def test_questions_are_worded_and_scored_alike(address, sample, tmp_path, monkeypatch):
    monkeypatch.setattr(generator, "PIECE", 16)
    monkeypatch.setattr(spreading, "PIECE", 8)
    sample.synth(None, tmp_path / "plain", n=40)

    def run(out):
        made = sample.synth(None, out, n=8, generator=SMALL_READER, reader=SMALL_READER)
        scored = sample.evaluate(tmp_path / "plain" / "train.jsonl", model=SMALL_READER)
        return made, (out / "train.jsonl").read_bytes(), scored.predictions

    *here, predictions = run(tmp_path / "here")
    with kgengine.cluster(address):
        *there, others = run(tmp_path / "there")
        with pytest.raises(kgengine.InputError, match=r"^The question 'Why\?' needs"):
            sample.ask("Why?", ["one option"], method="graph")
    assert there == here
    for first, second in zip(predictions, others, strict=True):
        assert first.prediction == second.prediction
        assert first.probabilities == pytest.approx(second.probabilities, abs=1e-3)


def test_the_command_joins_a_cluster_and_starts_none(address, tmp_path):
    build = "build", f"wikidata={SAMPLE / 'wikidata'}", "--graph", tmp_path / "graph"
    assert "ray start --head" in cli(*build, "--ray", "local").stderr
    assert cli(*build, "--ray", address).returncode == 0
    assert kgengine.open(tmp_path / "graph").info()["edges"]
