"""Likelihoods against their definitions, calibration, and ensembles."""

import json
import shutil

import numpy as np
import pytest
import torch
import transformers

import kgengine
from kgengine import InputError, Question
from kgengine.question import CHECK
from kgengine.scoring import calibration, ensemble
from kgengine.scoring.loading import load_final
from kgengine.scoring.methods import parse_method
from kgengine.scoring.texts import segments
from support import SMALL_READER
from tiny_models import pairs, tiny_model

STATEMENTS = ["He poured stones on his cereal.", "He poured milk on his cereal."]
PAIR = Question("", STATEMENTS, 0, task=CHECK)


def scores(model, method, question=PAIR):
    return load_final(model, parse_method(method), torch.float32).score([question])[0]


def masked_logs(name, text):
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    network = transformers.AutoModelForMaskedLM.from_pretrained(name)
    ids = tokenizer(text, return_tensors="pt").input_ids
    logs = []
    for at in range(1, ids.shape[1] - 1):
        masked = ids.clone()
        masked[0, at] = tokenizer.mask_token_id
        logs.append(network(masked).logits[0, at].log_softmax(0)[ids[0, at]].item())
    return np.array(logs)


@pytest.mark.parametrize("name", ["albert/albert-base-v2", "bert"])
def test_pseudo_likelihood_is_one_pass_for_each_mask(name, tmp_path):
    name = name if "/" in name else tiny_model(tmp_path, name)
    logs = [masked_logs(name, text) for text in STATEMENTS]
    for method, expected in {
        "masked": [-each.sum() for each in logs],
        "masked:mean": [-each.mean() for each in logs],
        "Masked: perplexity": [np.exp(-each.mean()) for each in logs],
        "masked:no-period": [-masked_logs(name, text[:-1]).sum() for text in STATEMENTS],
    }.items():
        assert scores(name, method) == pytest.approx(expected, rel=1e-3)


def test_causal_likelihood_is_the_models_own_loss():
    name = "distilbert/distilgpt2"
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    network = transformers.AutoModelForCausalLM.from_pretrained(name)
    rows = [tokenizer(tokenizer.bos_token + s, return_tensors="pt").input_ids for s in STATEMENTS]
    expected = [network(ids, labels=ids).loss.item() for ids in rows]
    assert scores(name, "causal:mean") == pytest.approx(expected, rel=1e-3)
    assert expected[0] > expected[1]


def test_the_readers_shortcut_is_exact_for_flan_t5():
    fast = load_final(SMALL_READER, parse_method("reader"), torch.float32)
    plain = type(fast).load(SMALL_READER, (), torch.float32)
    questions = [PAIR, Question("What floats?", ["a cork", "an anvil", "a stone"])]
    found, expected = (np.concatenate(each.score(questions)) for each in (fast, plain))
    assert found == pytest.approx(expected, abs=1e-3)


def test_calibration_recovers_the_true_weights():
    random = np.random.default_rng(0)
    tables = [random.normal(0, 3, (random.integers(2, 6), 2)) for _ in range(4000)]
    chances = [np.exp(calibration.log_softmax(table @ [0.5, 0.1])) for table in tables]
    labels = [random.choice(len(each), p=each) for each in chances]
    assert calibration.fit(tables, labels) == pytest.approx([0.5, 0.1], abs=0.03)


def test_a_clean_sweep_on_few_questions_does_not_give_certainty():
    (weight,) = calibration.fit([np.array([[1.0], [0.0]])] * 9, [0] * 9)
    assert 1 / (1 + np.exp(-weight)) == pytest.approx(0.95, abs=0.01)


def test_the_calibration_error():
    right = np.array([True, False, True, True])
    assert calibration.calibration_error(np.array([0.95, 0.95, 0.55, 0.55]), right) == (
        pytest.approx(0.45)
    )


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    base = tiny_model(folder, "bert")
    kgengine.train(
        pairs(), out=folder / "good", model=base, epochs=15, learning_rate=3e-3, dropout=False
    )
    tiny_model(folder, "gpt2")
    return folder


def test_calibrate_trusts_the_better_model_and_its_folder_can_move(models, tmp_path, sample):
    first = shutil.copytree(models, tmp_path / "first")
    card = kgengine.calibrate(
        pairs(seed=1), out=first / "both", model=[first / "gpt2", first / "good"]
    )
    assert [(each.model, each.method) for each in card.members] == [
        ("./../gpt2", "causal"),
        ("./../good", "choice"),
    ]
    moved = first.rename(tmp_path / "moved")
    result = sample.evaluate(pairs(seed=2), model=moved / "both")
    assert result.accuracy > 0.95 > 0.8 > sample.evaluate(pairs(), model=moved / "gpt2").accuracy
    assert result.calibration_error < 0.05
    assert sample.check("she eats iron", model=moved / "both").answer == "against common sense"
    assert sample.check("she eats rice", model=moved / "both").answer == "makes sense"

    shutil.rmtree(moved / "good")
    with pytest.raises(InputError, match="good, which is gone"):
        sample.check("she eats rice", model=moved / "both")


def test_several_models_are_averaged(models):
    names = [models / "good", models / "gpt2"]
    each = [ensemble.logits([PAIR], name, None)[0] for name in names]
    assert ensemble.logits([PAIR], names, None)[0] == pytest.approx(np.mean(each, 0))


@pytest.mark.parametrize(
    ("model", "method", "statements", "message"),
    [
        ("bert", "choice", STATEMENTS, "no trained head"),
        ("bert", "reader", STATEMENTS, "needs an instruction-tuned"),
        ("bert", "causal", STATEMENTS, "needs a causal language model"),
        ("bert", "guess", STATEMENTS, "no method 'guess'"),
        ("bert", "masked:mean,sum", STATEMENTS, "have variants"),
        ("bert", ["masked", "graph"], STATEMENTS, "cannot be part of an ensemble"),
        ("bert", None, STATEMENTS[0], "no threshold for a lone statement"),
        ("gpt2", "writer", STATEMENTS, "does not score options"),
    ],
)
def test_a_model_that_does_not_suit(models, sample, model, method, statements, message):
    with pytest.raises(InputError, match=message):
        sample.check(statements, model=models / model, method=method)


def test_a_card_from_a_later_release_or_damaged(models, sample, tmp_path):
    card = shutil.copytree(models / "good", tmp_path / "model") / "kgengine.json"
    card.write_text(json.dumps({"format_version": 99}))
    with pytest.raises(InputError, match="Upgrade kgengine"):
        sample.check(STATEMENTS, model=card.parent)
    card.write_text("{")
    with pytest.raises(InputError, match="is damaged"):
        sample.check(STATEMENTS, model=card.parent)


def test_no_break_spaces_are_read_as_spaces():
    assert segments(Question("Is\xa0it?"), "it\xa0is") == ("Is it?", "it is")
