"""What a release stored still opens, whole."""

import json
import shutil

import pytest
import torch
import transformers

import kgengine
from kgengine.datasets.files import read_questions
from kgengine.injection.evidence import Feature, Slot
from kgengine.scoring import ensemble
from kgengine.scoring.injected import Injected
from kgengine.scoring.loading import load_model
from kgengine.scoring.methods import Method
from support import DATA, contents, edge_ids
from tiny_models import pairs, tiny_model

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
def test_stored_cards_make_models_of_weights_in_transformers_own_format(stored, tmp_path):
    shutil.copytree(stored, tmp_path, dirs_exist_ok=True)
    tiny_model(tmp_path, "gpt2")
    base = tiny_model(tmp_path, "bert")
    for part in transformers.AutoTokenizer, transformers.AutoModelForMultipleChoice:
        part.from_pretrained(base).save_pretrained(tmp_path / "trained")
    raw = [
        load_model(str(tmp_path / name), Method(method)).score(pairs(1))[0]
        for name, method in (("trained", "choice"), ("gpt2", "causal"))
    ]
    for name in "trained", "ensemble":
        card = json.loads((stored / name / "kgengine.json").read_text())
        weights = card["held_out"]["calibration"]["weights"]
        expected = sum(weight * scores for weight, scores in zip(weights, raw, strict=False))
        assert ensemble.logits(pairs(1), tmp_path / name, None)[0] == pytest.approx(expected)


@pytest.mark.parametrize("stored", sorted(FORMATS.glob("modules-*")), ids=lambda path: path.name)
def test_a_stored_modules_weights_still_fit(stored, tmp_path):
    layout, base = json.loads(stored.read_text()), tiny_model(tmp_path, "bert")
    assert layout["inputs"] == [each.name for each in (*Feature, *Slot)]
    for kind, shapes in layout["shapes"].items():
        weights = Injected.load(base, [kind], torch.float32).added.state_dict()
        assert {name: list(tensor.shape) for name, tensor in weights.items()} == shapes
