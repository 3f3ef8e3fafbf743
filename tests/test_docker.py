"""The compose file, as docker-compose reads it. Its commands run without a container."""

import json
import os
import shutil
import subprocess

import pytest

import kgengine
from support import ROOT, contents


def compose(**variables):
    if not shutil.which("docker-compose"):
        pytest.skip("docker-compose is not installed")
    command = ["docker-compose", "-f", ROOT / "docker/compose.yaml", "config", "--format", "json"]
    environment = {"PATH": os.environ["PATH"], **variables}
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


def test_there_is_no_default_password():
    done = compose()
    assert done.returncode != 0
    assert "Set NEO4J_PASSWORD" in done.stderr


def test_it_listens_on_localhost_and_its_command_loads_the_server(sample, empty_server, tmp_path):
    done = compose(NEO4J_PASSWORD=empty_server.password, KGENGINE_SOURCES="sample")
    services = json.loads(done.stdout)["services"]
    ports = [port for service in services.values() for port in service.get("ports", ())]
    assert {port["host_ip"] for port in ports} == {"127.0.0.1"}

    load = services["load"]
    elsewhere = {"NEO4J_URI": empty_server.uri, "KGENGINE_GRAPH": str(tmp_path)}
    command = [word.replace("$$", "$") for word in load["command"]]
    subprocess.run(command, env=os.environ | load["environment"] | elsewhere, check=True)
    with kgengine.connect(empty_server.uri) as served:
        assert contents(served) == contents(sample)
