import json
import signal
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file

import kgengine
from kgengine import InputError, Question
from kgengine.scoring.loading import load_final
from kgengine.scoring.methods import Method
from kgengine.scoring.rows import Example, Row, by_length
from kgengine.training.folder import split
from kgengine.training.loop import batches_of
from kgengine.training.settings import Settings
from support import COMMAND, SMALL_READER, cli, write
from tiny_models import pairs, reasons, tiny_model


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return tiny_model(tmp_path_factory.mktemp("base"), "bert")


@pytest.fixture
def data(tmp_path):
    rows = [f"{at},{','.join(q.options)},{q.label}" for at, q in enumerate(pairs(161))]
    return write(tmp_path / "pairs.csv", "\n".join(["id,sent0,sent1,label", *rows]))


def weights(folder):
    return load_file(f"{folder}/model.safetensors")


def same(first, second):
    return first.keys() == second.keys() and all(first[k].equal(second[k]) for k in first)


def test_a_set_from_synth_trains_a_model_whose_folder_says_what_made_it(sample, bert, tmp_path):
    sample.synth("MATCH p = ()-[:UsedFor]->() RETURN p", tmp_path / "set")
    done = cli("train", tmp_path / "set", "--model", bert, "--out", tmp_path / "out", "--seed", 7)
    assert done.returncode == 0, done.stderr
    card = json.loads((tmp_path / "out/kgengine.json").read_text())
    assert card["graph_fingerprint"] == sample.info()["fingerprint"]
    assert (card["format_version"], card["base_model"], card["settings"]["seed"]) == (1, bert, 7)
    assert card["data"][0]["path"].endswith("train.jsonl")
    assert (tmp_path / "out/learning-curve.png").read_bytes().startswith(b"\x89PNG")
    endings = {file.suffix for file in (tmp_path / "out").iterdir()}
    assert endings == {".json", ".safetensors", ".png"}
    assert sample.evaluate(tmp_path / "set", model=tmp_path / "out").examples > 0


def test_the_seed_decides_the_weights(bert, tmp_path):
    for name, seed in ("a", 1), ("b", 1), ("c", 2):
        kgengine.train(pairs(60), out=tmp_path / name, model=bert, seed=seed, epochs=1)
    assert same(weights(tmp_path / "a"), weights(tmp_path / "b"))
    assert not same(weights(tmp_path / "a"), weights(tmp_path / "c"))


def test_a_run_resumes_after_kill_9_as_if_nothing_had_happened(bert, data, tmp_path):
    out = tmp_path / "killed"
    settings = {"model": bert, "epochs": 15, "patience": 99, "learning_rate": 1e-3}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]
    with subprocess.Popen([*COMMAND, "train", data, "--out", out, *flags]) as process:
        while not (out / "checkpoint.safetensors").exists():
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(signal.SIGSTOP)
        with pytest.raises(InputError, match="Another run is writing"):
            kgengine.train(data, out=out, **settings)
        process.kill()
    with pytest.raises(InputError, match="not trained to its end"):
        kgengine.open("sample").check(["he eats iron", "he eats rice"], model=out)
    with pytest.raises(InputError, match="unfinished run with another"):
        kgengine.train(data, out=out, seed=1, **settings)

    assert "Resuming after step" in cli("train", data, "--out", out, *flags).stderr
    whole = kgengine.train(data, out=tmp_path / "whole", **settings)
    assert same(weights(out), weights(tmp_path / "whole"))
    assert len(json.loads((out / "kgengine.json").read_text())["history"]) == len(whole.history)


@pytest.mark.parametrize(
    "launcher",
    [
        ["torch.distributed.run", "--standalone", "--nproc-per-node=2"],
        ["accelerate.commands.launch", "--num_processes=1"],
    ],
    ids=["torchrun", "accelerate"],
)
def test_launched_processes_learn_what_one_does(bert, data, tmp_path, launcher):
    # 145 questions leave a last batch of one, so that a process has no share of it.
    flags = ["--model", bert, "--epochs=2", "--no-dropout", "--learning-rate=1e-3", "--json"]
    command = [sys.executable, "-m", *launcher, "-m", "kgengine", "train", data, *flags]
    card = json.loads(subprocess.check_output([*command, "--out", tmp_path / "launched"]))
    alone = kgengine.train(
        data, out=tmp_path / "one", model=bert, epochs=2, dropout=False, learning_rate=1e-3
    )
    assert card["settings"]["processes"] == int(launcher[-1][-1])
    tolerance = 1e-3 if card["settings"]["precision"] == "no" else 0.05
    assert [point["training_loss"] for point in card["history"]] == pytest.approx(
        [point.training_loss for point in alone.history], rel=tolerance
    )


def test_early_stopping_keeps_the_best_point(bert, tmp_path):
    questions = pairs()
    # Half of the held-out labels are wrong, so that its loss soon stops falling.
    noisy = [replace(q, label=at % 2) for at, q in enumerate(questions[:40])]
    card = kgengine.train(
        questions, out=tmp_path, model=bert, held_out=noisy, epochs=50, learning_rate=1e-2
    )
    losses = [point.held_out.loss for point in card.history]
    assert len(losses) == np.argmin(losses) + 4 < 100
    model = load_final(str(tmp_path), Method("choice"), torch.float32)
    examples = list(map(model.encode, noisy))
    assert model.assess(examples, model.outcomes(examples)).loss == pytest.approx(min(losses), 0.01)


def test_lora_and_freezing_leave_the_rest_as_it_was(bert, tmp_path):
    kgengine.train(pairs(), out=tmp_path, model=bert, lora=2, freeze=1, learning_rate=1e-2)
    before, after = weights(bert), weights(tmp_path)
    changed = {name for name in before if name in after and not before[name].equal(after[name])}
    assert len(changed) == 6
    assert all(".layer.1." in name and "LayerNorm" not in name for name in changed)
    name = "bert.encoder.layer.1.output.dense.weight"
    assert torch.linalg.matrix_rank(after[name] - before[name], atol=1e-5) == 2


@pytest.mark.parametrize("family", ["t5", "gpt2"])
def test_a_writer_learns_to_write(sample, tmp_path, family):
    base, out = tiny_model(tmp_path, family), tmp_path / "out"
    kgengine.train(reasons(), out=out, model=base, epochs=40, learning_rate=1e-2, dropout=False)
    statements = [question.text for question in reasons()[::5]]
    together = [each.answer for each in sample.explain(statements, model=out)]
    assert all("is not food" in text for text in together)
    assert together[0] == sample.explain(statements[0], model=out).answer


@pytest.mark.parametrize("lora", [0, 4])
def test_a_real_model_is_stored_as_it_was_assessed(tmp_path, lora):
    unseen = reasons()[:2]
    card = kgengine.train(
        reasons()[:6], out=tmp_path, model=SMALL_READER, held_out=unseen, epochs=1, lora=lora
    )
    writer = load_final(str(tmp_path), Method("writer"), torch.float32)
    assert np.mean(writer.outcomes(list(map(writer.encode, unseen)))) == pytest.approx(
        card.held_out.loss, rel=0.03
    )


def test_a_model_with_another_head_can_be_trained_on(bert, tmp_path):
    kgengine.train(pairs(20), out=tmp_path / "a", model=bert, method="pair", epochs=1)
    card = kgengine.train(pairs(20), out=tmp_path / "b", model=tmp_path / "a", method="choice")
    assert card.members[0].method == "choice"
    assert weights(tmp_path / "b")["classifier.weight"].shape == (1, 32)


def test_nothing_of_the_users_is_replaced(bert, tmp_path):
    write(tmp_path / "mine/config.json", "mine")
    kgengine.train(pairs(20), out=tmp_path / "model", model=bert, epochs=1)
    for name, message in ("mine", "not an empty folder"), ("model", "holds a model already"):
        with pytest.raises(InputError, match=message):
            kgengine.train(pairs(20), out=tmp_path / name, model=bert)
    assert (tmp_path / "mine/config.json").read_text() == "mine"


@pytest.mark.parametrize(
    ("questions", "settings", "message"),
    [
        (pairs(1), {}, "No question is left"),
        (pairs(20), {"epochs": 0}, "epochs must be 1 or more"),
        (pairs(20), {"freeze": 2}, "leaves none"),
        (pairs(20), {"method": "writer"}, "does not suit this data"),
        (pairs(20), {"method": "graph"}, "nothing to train"),
        (pairs(60), {"learning_rate": 1e30}, "Lower the learning rate|not numbers"),
        ([*pairs(20), *reasons()], {}, "cannot be mixed"),
        ([Question("Why?", ["a", "b"])], {}, "a label among them"),
    ],
)
def test_bad_requests(bert, tmp_path, questions, settings, message):
    with pytest.raises(InputError, match=message):
        kgengine.train(questions, out=tmp_path / "out", model=bert, **settings)


def test_no_held_out_question_is_trained_on():
    turned = [replace(q, options=[f"{o.upper()}." for o in q.options[::-1]]) for q in pairs()]
    learned, unseen = split([*pairs(), *turned], [], Settings())
    assert (len(learned), len(unseen)) == (180, 20)


@given(st.lists(st.integers(1, 3000), min_size=1, max_size=200), st.integers(1, 9))
def test_batches_hold_each_example_once(lengths, size):
    everything = list(range(len(lengths)))
    batches = list(by_length(lengths, torch.device("cpu")))
    assert sorted(at for batch in batches for at in batch) == everything
    assert all(len(batch) == 1 or len(batch) * lengths[batch[0]] <= 2048 for batch in batches)

    examples = [Example(Question(""), [[Row((0,) * length)]]) for length in lengths]
    steps = batches_of(examples, Settings(epochs=2, batch_size=size))
    assert sorted(at for step in steps for at in step) == sorted(2 * everything)
    assert max(map(len, steps)) <= size
