"""The examples in the docs run."""

import re
import shlex

import pytest

from kgengine.scoring import ensemble
from support import ROOT, SMALL_READER, cli

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    pattern = re.compile(rf"```{language}\n(.*?)```", re.DOTALL)
    return [block for page in PAGES for block in pattern.findall(page.read_text())]


def sample_commands():
    lines = [line.removeprefix("./dev ") for block in blocks("sh") for line in block.splitlines()]
    return [line for line in lines if line.endswith("--graph sample") and "--neo4j" not in line]


@pytest.mark.parametrize("command", sample_commands())
def test_commands(command, sample, tmp_path):
    (tmp_path / "queries").symlink_to(ROOT / "queries")
    _, *arguments = shlex.split(command)
    done = cli(
        *arguments,
        *["--model", SMALL_READER] * (arguments[0] in ("ask", "check", "explain")),
        cwd=tmp_path,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout
    assert not done.stderr.startswith("0 rows")


def test_the_guides_python(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = [block for block in blocks("python")[1:] if 'kgengine.open("sample")' in block]
    assert len(examples) >= 3
    for block in examples:
        exec(block, {})


def test_the_readmes_python(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(ensemble, "DEFAULT_MODEL", SMALL_READER)
    exec(blocks("python")[0], {})
    assert "sweeping broom is used for sweeping" in capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / (target or page.name)
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", file.read_text().lower())
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
