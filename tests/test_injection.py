"""The modules that put evidence beside an encoder, their training, and `eval --ablate`."""

import json
import random
from collections import Counter
from dataclasses import replace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import kgengine
from kgengine import InputError, Question
from kgengine.ablation import variants
from kgengine.answering.weighing import by_module
from kgengine.injection.batch import collate
from kgengine.scoring import ensemble
from kgengine.scoring.injected import MODULES
from kgengine.scoring.methods import INJECTIONS
from support import SMALL_READER, cli, edge_ids, graph_of, write
from tiny_models import pairs, random_evidence, tiny_model

QUICK = {"epochs": 4, "learning_rate": 5e-3, "dropout": False}


def invented(count, seed):
    chance = random.Random(seed)
    words = (
        "".join(chance.choice(each) for each in ("bdgklz", "aou") * 3) + "x"
        for _ in range(4 * count)
    )
    return list(dict.fromkeys(words))[:count]


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """Public facts about words that no model knows, so only the graph can answer."""
    folder, words = tmp_path_factory.mktemp("world"), invented(300, 0)
    facts = list(zip(words[:150], words[150:], strict=True))
    rows = (
        f'/a/[{at}]\t/r/UsedFor\t/c/en/{head}\t/c/en/{tail}\t{{"weight": 2}}\n'
        for at, (head, tail) in enumerate(facts)
    )
    graph = kgengine.build(
        {"conceptnet": write(folder / "a.csv", "".join(rows))}, graph=folder / "g"
    )
    questions = []
    for at, (head, tail) in enumerate(facts):
        options = [facts[at - 1][1], facts[at - 2][1]]
        options.insert(at % 3, tail)
        questions.append(Question(f"what does {head} serve", options, at % 3))
    return graph, questions[:110], questions[110:], tiny_model(folder, "bert")


def data_file(path, questions):
    rows = ({"question": q.text, "options": q.options, "label": q.label} for q in questions)
    return write(path, "\n".join(map(json.dumps, rows)))


@pytest.fixture(scope="module")
def trained(world, tmp_path_factory):
    graph, train, _, base = world
    folder = tmp_path_factory.mktemp("trained")
    file = data_file(folder / "train.jsonl", train)
    how = {"inject": "attention", "frozen": True, "graph": graph}
    kgengine.train(file, out=folder / "model", model=base, **how, **QUICK)
    return folder / "model"


def test_every_module_has_a_name():
    assert tuple(MODULES) == INJECTIONS


@pytest.mark.parametrize("kind", INJECTIONS)
@given(st.lists(st.integers(0, 5), min_size=1, max_size=4), st.integers(0, 99))
def test_a_module_sees_only_an_options_own_tokens_and_paths(kind, sizes, seed):
    torch.manual_seed(seed)
    module, evidence = MODULES[kind](16).eval(), random_evidence(sizes, seed)
    states, lengths = torch.randn(len(sizes), 6, 16), torch.randint(1, 7, [len(sizes)])
    together = module(states, torch.arange(6) < lengths[:, None], collate(evidence))
    for at, each in enumerate(evidence):
        backwards = each._replace(features=each.features[::-1], words=each.words[::-1])
        own = states[at, None, : lengths[at]]
        alone = module(own, torch.ones(own.shape[:2]), collate([backwards]))
        assert alone.item() == pytest.approx(together[at].item(), abs=1e-5)
        assert sizes[at] or alone.item() == 0


@pytest.mark.parametrize("kind", INJECTIONS)
def test_an_absent_path_is_as_good_as_none(kind):
    module, (evidence,) = MODULES[kind](16).eval(), random_evidence([4], 0)
    tokens = torch.randn(1, 3, 16), torch.ones(1, 3)
    batch = collate([evidence])
    whole = module(*tokens, batch).item()
    batch.present[0, 0] = False
    rest = evidence._replace(features=evidence.features[1:], words=evidence.words[1:])
    assert module(*tokens, batch).item() == pytest.approx(
        module(*tokens, collate([rest])).item(), abs=1e-6
    )
    assert module(*tokens, batch).item() != whole


@pytest.mark.parametrize(
    ("kind", "frozen"), [*((kind, False) for kind in INJECTIONS), ("relational", True)]
)
def test_a_module_learns_what_the_model_cannot_know(world, tmp_path, kind, frozen):
    graph, train, dev, base = world
    how = {"inject": kind, "frozen": frozen, "graph": graph}
    card = kgengine.train(train, out=tmp_path, model=base, **how, **QUICK)
    result = graph.evaluate(dev, model=tmp_path)
    assert result.accuracy > 0.9 > 0.6 > result.accuracy_without_graph
    assert card.graph_fingerprint == graph.info()["fingerprint"]


def test_a_paths_score_is_its_effect_and_without_it_the_model_stands(world, trained, tmp_path):
    graph, _, (question, *_), _ = world
    answer = graph.ask(question, model=trained)
    (path,) = answer.options[question.label].evidence
    assert {edge.id for edge in path.edges} <= edge_ids(graph)
    others = graph.subset(
        f"MATCH p = ()-[r]->() WHERE r.id <> '{path.edges[0].id}' RETURN p", tmp_path / "g"
    )
    without = others.ask(question, model=trained).options[question.label]
    assert without.probability < answer.options[question.label].probability - 0.3

    panel, (evidence,) = ensemble.injecting(trained, None), graph.evidence([question])
    bare = [each._replace(features=each.features[:0], words=each.words[:0]) for each in evidence]
    whole, none = (by_module(panel, [question], [e])[0].with_graph for e in (evidence, bare))
    assert (whole - none)[question.label] == pytest.approx(path.score, rel=1e-3)
    for option in graph.ask("he eats", ["bread", "stone"], model=trained).options:
        assert (option.evidence, option.probability) == ([], option.probability_without_graph)


def test_a_trained_module_heeds_the_users_own_facts(trained, tmp_path):
    graph = graph_of(tmp_path, "snerk,eats,moss", "wolf,eats,snerk")
    assert graph.ask("What eats snerks?", ["moss", "wolf"], model=trained).answer == "wolf"
    assert graph.ask("What does a snerk eat?", ["moss", "wolf"], model=trained).answer == "moss"


def test_a_module_for_statements(sample, tmp_path):
    base, out = tiny_model(tmp_path, "bert"), tmp_path / "out"
    facts = "MATCH (h)-[:UsedFor]->(t) RETURN h.label, t.label ORDER BY h.label, t.label"
    rows = sample.query(facts).rows
    known = [
        Question("", [f"{head} serves {tail}", f"{head} serves blorping"], 1, task="check")
        for head, tail in rows
    ]
    kgengine.train(
        [*known, *pairs(20)], out=out, model=base, inject="attention", graph=sample, **QUICK
    )
    assert sample.evaluate(known, model=out).accuracy > 0.9
    lone = sample.check(known[0].options[0], model=out).options[1]
    assert lone.probability > lone.probability_without_graph
    assert lone.evidence[0].score > 0


def test_the_ablation_of_a_trained_module(world, trained, tmp_path):
    graph, _, dev, _ = world
    file = data_file(tmp_path / "dev.jsonl", dev)
    write(tmp_path / "ablation.png", "mine")
    command = "eval", file, "--ablate", "--model", trained, "--graph", graph.path, "--json"
    found = json.loads(cli(*command, cwd=tmp_path).stdout)
    rows = {row["name"]: row for row in found["conditions"]}
    helped = [name for name, row in rows.items() if row["gain_interval"][0] > 0.2]
    assert helped == ["edge counter", "full system"]
    assert rows.keys() >= {"no graph", "rewired graph", "direct edges hidden", "without conceptnet"}
    assert all(len(row["by_seed"]) == 3 for row in rows.values())
    assert (tmp_path / "ablation.png").read_text() == "mine"
    assert (tmp_path / "ablation-2.png").read_bytes().startswith(b"\x89PNG")


def test_the_ablation_of_fixed_weights(sample):
    questions = [
        Question("What is a knife used for?", ["slicing", "sweeping"], 0),
        Question("Where would you find a penguin?", ["bakery", "zoo", "antarctica"], 2),
        Question("What can a sparrow do?", ["bark", "sing"], 1),
    ]
    study = sample.ablate(questions, model=SMALL_READER)
    plain = sample.evaluate(questions, model=SMALL_READER)
    assert study.accuracy == pytest.approx(plain.accuracy)
    assert study.accuracy_without_graph == pytest.approx(plain.accuracy_without_graph)
    assert study.top_path_drop > study.random_path_drop


def facts_by_end(graph, end):
    return Counter(zip(graph.relation.tolist(), getattr(graph, end).tolist(), strict=True))


def test_rewiring_keeps_degrees_and_changes_facts(sample):
    true = sample._engine().graph
    with variants.rewired(sample.snapshot(), 0) as engine:
        for end in "head", "tail":
            assert facts_by_end(engine.graph, end) == facts_by_end(true, end)
        is_fact = ~true.is_link[true.relation]
        assert (engine.graph.tail != true.tail)[is_fact].mean() > 0.7
        assert (engine.graph.tail == true.tail)[~is_fact].all()


def test_what_does_not_go_with_a_module(world, trained, tmp_path):
    graph, train, dev, base = world
    for message, call in {
        "Name one with --inject": lambda: kgengine.train(
            train, out=tmp_path, model=base, frozen=True
        ),
        "no module 'x'": lambda: kgengine.train(train, out=tmp_path, model=base, inject="x"),
        "not masked": lambda: kgengine.train(
            train, out=tmp_path, model=base, method="masked", inject="counter"
        ),
        "used alone": lambda: graph.ask(dev, model=[trained, base]),
        "no method": lambda: graph.ask(dev, model=trained, method="choice"),
        "only for a model": lambda: graph.ablate(dev, model=base, train=train),
        "Cannot draw": lambda: graph.ablate(dev, plot=tmp_path / "plot.txt"),
        "apart": lambda: graph.ablate([*dev, *pairs(1)]),
    }.items():
        with pytest.raises(InputError, match=message):
            call()


def test_an_ablation_refuses_training_data_that_changed(world, tmp_path):
    graph, train, dev, base = world
    file, out = data_file(tmp_path / "train.jsonl", train[:10]), tmp_path / "out"
    kgengine.train(file, out=out, model=base, inject="counter", frozen=True, graph=graph, epochs=1)
    data_file(file, [replace(question, label=0) for question in train[:10]])
    with pytest.raises(InputError, match="--train"):
        graph.ablate(dev, model=out)
