"""Installs of the committed tree work away from the checkout, with only the core packages."""

import json
import subprocess
import sys
import zipfile

import pytest

from support import ROOT


def uv(*arguments):
    subprocess.run([sys.executable, "-m", "uv", "-q", "--system-certs", *arguments], check=True)


def wheel(folder):
    uv("build", "--out-dir", folder, ROOT)
    (built,) = folder.glob("*.whl")
    with zipfile.ZipFile(built) as archive:
        top_level = {name.partition("/")[0] for name in archive.namelist()}
        assert "kgengine/server/examples/uses.cypher" in archive.namelist()
    assert {name for name in top_level if "dist-info" not in name} == {"kgengine", "kgloaders"}
    return built


def git_url(folder):
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_an_install_builds_queries_and_synthesises(tmp_path, package, monkeypatch):
    monkeypatch.setenv("KGENGINE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("KGENGINE_GRAPH", "sample")
    uv("venv", "--python", sys.executable, tmp_path / "env")
    uv("pip", "install", "--python", tmp_path / "env", package(tmp_path / "dist"))
    command = [tmp_path / "env/bin/kgengine", "synth", "MATCH p = ()-[:UsedFor]->() RETURN p"]
    printed = subprocess.check_output([*command, "--out", "set", "-n", "9", "--json"], cwd=tmp_path)
    assert sum(json.loads(printed)["questions"].values()) == 9
