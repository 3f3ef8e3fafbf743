"""`check` and `explain`, and `eval` on ComVE's three tasks."""

import json

import pytest
import sacrebleu

from kgengine import InputError
from kgengine.answering.bleu import bleu_with_interval
from kgengine.answering.intervals import share_interval
from support import SMALL_READER, cli, edge_ids, graph_of, write

NONSENSE, SENSE = "against common sense", "makes sense"


@pytest.mark.parametrize(
    ("statement", "verdict", "fact"),
    [
        ("Penguins can fly.", NONSENSE, "penguin cannot fly"),
        ("A penguin flies", NONSENSE, "penguin cannot fly"),
        ("Penguins can't fly.", SENSE, "penguin cannot fly"),
        ("No penguin can swim.", NONSENSE, "penguin can swim"),
        ("Owls can fly.", SENSE, "bird can fly"),
        ("Ice is hot.", NONSENSE, "opposite"),
        ("Ice is not hot.", SENSE, "opposite"),
        ("A bird is a penguin.", NONSENSE, "is a kind of"),
        ("A broom is used for sweeping.", SENSE, "broom is used for sweeping"),
        ("Milk is in the refrigerator.", SENSE, "milk is found at refrigerator"),
        ("Fish do not have gills.", NONSENSE, "fish has gills"),
        ("Cats love baths.", NONSENSE, "cat does not want bath"),
    ],
)
def test_the_graph_judges_a_statement_and_shows_why(sample, statement, verdict, fact):
    answer = sample.check(statement, method="graph")
    chosen = next(option for option in answer.options if option.text == answer.answer)
    assert (answer.answer, chosen.probability > 0.6) == (verdict, True)
    assert fact in chosen.evidence[0].text
    assert {edge.id for edge in chosen.evidence[0].edges} <= edge_ids(sample)


def test_with_nothing_to_go_on_there_is_no_verdict(sample):
    assert sample.check("Blorps can wibble.", method="graph").answer is None
    assert sample.check(["Blorps wibble.", "Blorps wobble."], method="graph").answer is None


@pytest.mark.parametrize(
    "statement",
    [
        "My favourite fruit is a banana.",
        "Fish cannot swim backwards.",
        "Penguins can fly to London in a cargo plane.",
    ],
)
def test_a_fact_does_not_contradict_what_only_resembles_it(sample, statement):
    assert sample.check(statement, method="graph").options[0].evidence == []


def test_a_fact_counts_less_where_the_statement_says_more(sample):
    plain, qualified = (
        sample.check(text, method="graph").options[0].probability
        for text in ("Penguins can fly.", "Toy penguins can fly.")
    )
    assert 0.5 < qualified < plain - 0.1


def test_which_of_several_in_any_order(sample):
    statements = ["Fish can swim.", "Fish can walk.", "Bees make honey."]
    for answer in sample.check([statements, statements[::-1]], model=SMALL_READER):
        assert answer.answer == answer.options[1].text == "Fish can walk."
        assert answer.options[1].evidence[0].score > 0 > answer.options[0].evidence[0].score


def test_the_users_own_facts_outweigh_the_model(tmp_path):
    graph = graph_of(tmp_path, "snerk,eats,moss", "glimmet,NotCapableOf,fly")
    for statement, verdict in (
        ("Snerks eat moss.", SENSE),
        ("A snerk does not eat moss.", NONSENSE),
        ("A glimmet can fly.", NONSENSE),
    ):
        assert graph.check(statement, model=SMALL_READER).answer == verdict


def test_a_reason_comes_from_the_graph_where_it_has_one(sample):
    statements = ["Penguins can fly.", "A broom is used for writing.", "He drank a piano."]
    denied, misused, unknown = sample.explain(statements, model=SMALL_READER)
    assert denied.answer == "Penguins cannot fly."
    assert misused.answer == "A broom is not used for writing, but for sweeping."
    assert denied.options[0].evidence[0].edges[0].relation == "NotCapableOf"
    assert unknown.answer
    assert unknown.options[0].evidence == []
    assert sample.explain(statements[2], method="graph").answer is None


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("Ice is hot", "Ice is not hot, but cold."),
        ("fish don't have gills", "Fish have gills."),
        ("Cats love baths.", "Cats do not love baths."),
        ("A penguin flies", "A penguin never flies."),
        ("No penguin can swim.", "Penguin can swim."),
    ],
)
def test_a_reason_is_in_the_statements_own_words(sample, statement, reason):
    assert sample.explain(statement, method="graph").answer == reason


def test_a_claim_is_not_taken_for_a_compound(tmp_path):
    graph = graph_of(tmp_path, "ice,HasProperty,cold", "ice cold,SimilarTo,frosty")
    assert graph.check("Ice is cold.", method="graph").answer == SENSE


def test_the_reason_that_bears_on_the_statement_is_picked(sample):
    options = ["Penguins can swim.", "Penguins cannot fly.", "A penguin is a bird."]
    answer = sample.explain("The penguin flew.", options, method="graph")
    assert answer.answer == "Penguins cannot fly."
    assert [len(option.evidence) for option in answer.options] == [0, 1, 0]


@pytest.mark.parametrize(
    ("statements", "message"),
    [([], "from 1 to 10"), ([" "], "is empty"), (["a"] * 11, "from 1 to 10"), ([3], "texts")],
)
def test_bad_statements(sample, statements, message):
    with pytest.raises(InputError, match=message):
        sample.check(statements, method="graph")


@pytest.mark.parametrize(
    ("data", "answers", "expected", "figure"),
    [
        ("id,sent0,sent1\n5,Fish can swim.,Fish can walk.", "5,1", "5,1\n", ("accuracy", 1)),
        (
            "id,FalseSent,OptionA,OptionB,OptionC\n5,Fish walk.,Fish swim.,Ice is cold.,"
            "Fish cannot walk.",
            "5,A",
            "5,C\n",
            ("accuracy", 0),
        ),
        (
            "id,FalseSent\n5,A broom is used for writing.",
            '5,"A broom is not used for writing, but for sweeping.",Brooms hold no ink.,',
            '5,"A broom is not used for writing, but for sweeping."\n',
            ("bleu", 100),
        ),
    ],
    ids="ABC",
)
def test_eval_writes_the_competitions_format(tmp_path, data, answers, expected, figure):
    file, out = write(tmp_path / "subtaskA_data.csv", data), tmp_path / "out.csv"
    labels = write(tmp_path / "subtaskA_gold_answers.csv", answers)
    command = "eval", file, "--method", "graph", "--graph", "sample", "--json", "--predictions"
    assert json.loads(cli(*command, out).stdout)[figure[0]] == pytest.approx(figure[1])
    assert out.read_text() == expected
    assert "would overwrite" in cli(*command, labels).stderr


def test_the_copy_scores_what_the_competitions_bleu_gives(sample, shared):
    result = sample.evaluate(shared / "qa/comve/dev/subtaskC_dev_data.csv", method="copy")
    assert (round(result.bleu, 2), result.copies) == (16.53, 1)
    assert result.bleu_interval[0] < result.bleu < result.bleu_interval[1]


def test_brevity_is_measured_against_the_shortest_reference():
    texts, references = ["a b c d e"], [["a b c", "a b c d e f"]]
    assert bleu_with_interval(texts, references)[0] == pytest.approx(100)
    assert sacrebleu.corpus_bleu(texts, [[each] for each in references[0]]).score < 90


def test_wilsons_interval():
    assert share_interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
