import json

import numpy as np
import pytest

from kgengine import InputError, Question
from kgengine.answering.intervals import gain_interval, mcnemar
from support import SMALL_READER, cli, edge_ids, graph_of, write

FACTS = (
    "zorblat,UsedFor,peeling grapes",
    "quibble pot,is a,zorblat",
    "milk,AtLocation,garage",
    "snerk,eats,moss",
    "wolf,eats,snerk",
    "wolf,AtLocation,den",
    "snerk,AtLocation,bog",
    "glimmet,is a,flitter",
    "flitter,CapableOf,fly",
    "flitter,CapableOf,dig",
    "glimmet,NotCapableOf,fly",
)


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    return graph_of(tmp_path_factory.mktemp("own"), *FACTS, beside=["sample"])


def ask(graph, question, *options):
    return graph.ask(question, options, model=SMALL_READER)


@pytest.mark.parametrize(
    ("question", "right", "wrong"),
    [
        ("What is a zorblat used for?", "peeling grapes", "writing"),
        ("What are Zorblats used for?", "peeling grapes", "writing"),
        ("What is a quibble pot used for?", "peeling grapes", "cooking"),
        ("What isn't a zorblat used for?", "writing", "peeling grapes"),
        ("Where do we keep the milk?", "the garage", "the refrigerator"),
        ("What eats snerks?", "wolf", "moss"),
        ("What does a snerk eat?", "moss", "wolf"),
        ("Where would you find the animal that a wolf eats?", "bog", "den"),
        ("What can a glimmet do?", "dig", "fly"),
        ("What can dig?", "glimmet", "sparrow"),
    ],
)
def test_the_users_own_facts_decide(own, question, right, wrong):
    for options in ((right, wrong), (wrong, right)):
        answer = ask(own, question, *options)
        chosen = answer.options[options.index(right)]
        assert answer.answer == right
        assert chosen.probability > chosen.probability_without_graph


def test_evidence_is_made_of_stored_edges(own):
    answer = ask(
        own, "What do you need before you bake bread?", "flour", "to heat the oven", "sand"
    )
    edges = [edge for o in answer.options for path in o.evidence for edge in path.edges]
    assert {edge.relation for edge in edges} >= {"xNeed", "SameAs"}
    assert (
        {f"{e.head} {e.relation} {e.tail}" for e in edges} == {e.id for e in edges} <= edge_ids(own)
    )
    assert sum(option.probability for option in answer.options) == pytest.approx(1)


def test_without_evidence_the_reader_stands(sample):
    answer = ask(sample, "Which is heavier?", "anvil", "balloon")
    for option in answer.options:
        assert (option.evidence, option.probability) == (
            [],
            pytest.approx(option.probability_without_graph),
        )


def test_without_options_the_graph_proposes_answers_or_none(sample):
    answer = ask(sample, "Where would you find a penguin?")
    assert {option.text for option in answer.options} == {"antarctica", "zoo"}
    assert ask(sample, "What is a blorp?").answer is None


def test_a_batch_equals_one_by_one(sample):
    questions = [
        Question("What is a knife used for?", ["slicing", "sleeping", "riding"]),
        Question("On a long and rainy walk to work, what would keep you dry?", ["umbrella", "map"]),
    ]
    for question, together in zip(
        questions, sample.ask(questions, model=SMALL_READER), strict=True
    ):
        alone = sample.ask(question, model=SMALL_READER)
        assert [o.probability for o in together.options] == pytest.approx(
            [o.probability for o in alone.options], abs=0.03
        )


@pytest.mark.parametrize(
    ("question", "options", "message"),
    [
        (" ", ["a", "b"], "empty"),
        ("Why?", ["a"], "from 2 to 10 options"),
        ("Why?", list("abcdefghijk"), "from 2 to 10 options"),
        ("Why?", ["a", ""], "empty option"),
        ("why " * 700, ["a", "b"], "The model takes 512"),
        ("why " * 7000, ["a", "b"], "characters"),
    ],
)
def test_bad_questions(sample, question, options, message):
    with pytest.raises(InputError, match=message):
        ask(sample, question, *options)


def test_a_folder_that_is_no_model(sample, tmp_path):
    with pytest.raises(InputError, match="Cannot load the model"):
        sample.ask("Why?", ["a", "b"], model=str(tmp_path))


@pytest.mark.parametrize(
    ("question", "proposed"),
    [
        ("What is a hammer used for?", {"driving nails"}),
        ("Why would someone go to a bakery?", {"bread"}),
        ("What can a sparrow do?", {"fly", "sing", "lay eggs"}),
        ("What can a penguin do?", {"swim"}),
        ("What can bark?", {"dog"}),
        ("What do you need to make tea?", {"boil water"}),
        ("What happens when someone loses their umbrella?", {"gets wet"}),
        ("What is a penguin used for?", set()),
    ],
)
def test_proposals_answer_the_question_and_have_evidence(sample, question, proposed):
    options = sample.ask(question, method="graph").options
    assert {option.text for option in options} == proposed
    assert all(option.evidence[0].score > 0 for option in options)


def test_the_graph_alone_needs_no_reader(own):
    answer = own.ask("Where is the milk?", ["zoo", "garage"], method="graph", model="no/such-model")
    assert answer.answer == "garage"
    assert answer.options[1].probability > answer.options[1].probability_without_graph


def test_eval_reports_both_accuracies_and_writes_predictions(own, tmp_path):
    choices = [{"label": "A", "text": "the refrigerator"}, {"label": "B", "text": "the garage"}]
    records = [
        {
            "id": "q1",
            "question": {"stem": "Where is milk kept?", "choices": choices},
            "answerKey": "B",
        },
        {
            "question": "What is a zorblat used for?",
            "options": ["peeling grapes", "writing"],
            "label": 1,
        },
    ]
    data = write(tmp_path / "dev.jsonl", "\n\n".join(map(json.dumps, records)))
    done = cli(
        "eval",
        data,
        "--json",
        "--model",
        SMALL_READER,
        "--graph",
        own.path,
        "--predictions",
        tmp_path / "out.jsonl",
    )
    figures = json.loads(done.stdout)
    written = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert (figures["examples"], figures["accuracy"]) == (2, 0.5)
    assert [(row["id"], row["prediction"]) for row in written] == [("q1", 1), ("3", 0)]
    alone = [row["prediction_without_graph"] == row["label"] for row in written]
    assert figures["accuracy_without_graph"] == np.mean(alone)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("question,answer", "line 1: not JSON"),
        ('{"goal": "x"}', "line 1: not a question"),
        ('{"question": "Why?", "options": ["a", "b"], "label": 2}', "no right answer"),
        ("", "is empty"),
    ],
)
def test_bad_data_names_the_line(sample, tmp_path, line, message):
    with pytest.raises(InputError, match=message):
        sample.evaluate(write(tmp_path / "dev.jsonl", line), model=SMALL_READER)


def test_the_paired_statistics():
    assert mcnemar(0, 0) == 1
    assert mcnemar(9, 1) == mcnemar(1, 9) == pytest.approx(22 / 1024)
    low, high = gain_interval(30, 10, 1000)
    assert (low, high) == pytest.approx((0.0075, 0.0324), abs=1e-4)
