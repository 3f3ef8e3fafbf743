"""Every scorer is held to the same rules, on small models of the real architectures."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import kgengine
from kgengine import InputError, Question
from kgengine.question import CHECK, EXPLAIN
from kgengine.scoring import methods
from kgengine.scoring.loading import load_final
from kgengine.scoring.methods import Method
from tiny_models import FAMILY_OF, FOODS, PEOPLE, THINGS, pairs, tiny_model

QUESTIONS = [
    Question("what does my very old friend eat?", ["bread", "the old stone", "iron"], 0),
    Question("he eats _ bread", ["the", "old", "very old", "sand"], 0),
    Question("", ["she eats stone", "the old man eats rice"], 0, task=CHECK),
    Question("bob eats glass", ["glass is not food", "bob is old"], 0, task=EXPLAIN),
]
phrases = st.lists(st.sampled_from([*FOODS, *THINGS, *PEOPLE]), min_size=1, max_size=4).map(
    " ".join
)


@pytest.fixture(scope="module", params=FAMILY_OF)
def trained(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    base = tiny_model(folder, FAMILY_OF[request.param])
    settings = {"epochs": 10, "learning_rate": 5e-3, "dropout": False, "patience": 99}
    card = kgengine.train(pairs(), out=folder / "out", model=base, method=request.param, **settings)
    return str(folder / "out"), card


@pytest.fixture(scope="module")
def scorer(trained):
    folder, card = trained
    return load_final(folder, Method(card.members[0].method), torch.float32)


def test_no_scorer_is_left_out():
    others = {methods.WRITER, methods.GRAPH, methods.COPY}
    # These are in test_chat.py: a chat model is not trained, and may name no option.
    others |= {methods.CHAT, methods.PROMPT, methods.FUSED}
    assert set(FAMILY_OF) == set(methods.METHODS) - others


def test_training_lowers_the_loss(trained):
    history = trained[1].history
    assert history[-1].training_loss < 0.99 * history[0].training_loss


def test_a_batch_equals_one_by_one(scorer):
    for question, together in zip(QUESTIONS, scorer.score(QUESTIONS), strict=True):
        assert together == pytest.approx(scorer.score([question])[0], abs=1e-3)
        assert len(together) == len(question.options)


@settings(max_examples=12)
@given(
    st.lists(phrases, min_size=2, max_size=5, unique=True), st.sampled_from(QUESTIONS), st.data()
)
def test_an_options_position_does_not_matter(scorer, options, question, data):
    order = data.draw(st.permutations(range(len(options))))
    as_given, moved = (
        scorer.score([replace(question, options=each)])[0]
        for each in (options, [options[at] for at in order])
    )
    assert moved == pytest.approx(as_given[order], abs=1e-3)


def test_the_fast_way_gives_what_the_trained_network_does(trained, scorer):
    scorer.store_by_columns()
    plain = type(scorer).load(trained[0], (), torch.float32).eval()
    for fast, expected in zip(scorer.score(QUESTIONS), plain.score(QUESTIONS), strict=True):
        assert fast == pytest.approx(expected, abs=1e-3)


def test_overlong_text_is_refused_and_never_cut(scorer):
    with pytest.raises(InputError, match=r"has [\d,]+ tokens with its options"):
        scorer.score([Question("he eats " * 300, ["bread", "stone"])])


def test_special_tokens_in_a_text_are_text(scorer):
    def count(word):
        rows = scorer.encode(Question(f"he {word} eats", ["bread", "stone"])).rows
        return rows[0].ids.count(scorer.tokenizer.eos_token_id)

    assert count("</s>") == count("old")


def test_scores_that_are_not_numbers_are_an_error(trained, scorer):
    broken = type(scorer).load(trained[0], (), torch.float32)
    broken.network.get_input_embeddings().weight.data.fill_(np.nan)
    with pytest.raises(InputError, match="not numbers"):
        broken.score(QUESTIONS)
