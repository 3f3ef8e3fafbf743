"""What a release stored still opens, whole."""

import json
import shutil

import pytest

import kgengine
from kgengine.datasets.files import read_questions
from support import DATA, contents, edge_ids

FORMATS = DATA / "formats"


@pytest.mark.parametrize("stored", sorted(FORMATS.glob("graph-*")), ids=lambda path: path.name)
def test_a_stored_graph_opens_and_can_be_changed(stored, tmp_path):
    manifest = json.loads((stored / "manifest.json").read_text())
    graph = kgengine.open(shutil.copytree(stored, tmp_path / "graph"))
    nodes, edges = contents(graph)
    assert (len(nodes), len(edges)) == (manifest["nodes"], sum(manifest["relations"].values()))
    graph.filter(reset=True)
    assert edge_ids(graph) >= {*(edge["id"] for edge in edges), *manifest["filters"]["excluded"]}


@pytest.mark.parametrize("stored", sorted(FORMATS.glob("set-*")), ids=lambda path: path.name)
def test_a_stored_training_set_is_read(stored):
    counted = json.loads((stored / "manifest.json").read_text())["questions"]
    questions = read_questions(stored / "train.jsonl")
    assert len(questions) == counted["train"] > 0
    assert all(question.options[question.label] for question in questions)


@pytest.mark.parametrize("stored", sorted(FORMATS.glob("models-*")), ids=lambda path: path.name)
def test_stored_models_give_the_probabilities_that_they_gave(stored, sample):
    for name, expected in json.loads((stored / "expected.json").read_text()).items():
        answers = sample.check(
            [["he eats iron", "he eats rice"], ["he eats sand"]], model=stored / name
        )
        found = [answer.options[0].probability_without_graph for answer in answers]
        assert found == pytest.approx(expected, abs=0.05)
