import json
import re
from collections import Counter
from itertools import combinations
from types import SimpleNamespace

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kgengine
from kgengine import InputError
from kgengine.datasets.files import TRAIN, read_data
from kgengine.embedding import embed
from kgengine.synthesis.grammar import FORMS, is_everyday, phrase
from kgengine.synthesis.recipe import FORMATS, KINDS, STYLES
from kgengine.synthesis.usage import Usage
from kgengine.word_classes import stems
from support import SMALL_READER, cli, edge_ids, graph_of, write

USES = "MATCH (h)-[r:UsedFor]->(t) RETURN h.id AS head, type(r) AS relation, t.id AS tail"
EVERYTHING = "MATCH p = ()-[]->() RETURN p"


def read(folder):
    return {
        split: [json.loads(line) for line in (folder / f"{split}.jsonl").read_text().splitlines()]
        for split in ("train", "dev", "test")
    }


def items(folder):
    return [item for split in read(folder).values() for item in split]


def claims(graph):
    """By edge id: the content words of its head and tail."""
    rows = graph.query("MATCH (h)-[r]->(t) RETURN r.id, h.label, t.label").rows
    return {edge: tuple(map(gist, ends)) for edge, *ends in rows}


def gist(text):
    return " ".join(stems(text))


@pytest.mark.parametrize("seed", range(3))
def test_each_question_has_its_edges_tail_as_the_only_supported_option(sample, tmp_path, seed):
    made, ends = sample.synth(EVERYTHING, tmp_path, options=4, seed=seed), claims(sample)
    assert sum(made.questions.values()) + sum(made.dropped.values()) == len(ends)
    assert sum(made.questions.values()) == len(items(tmp_path)) > 200
    for item in items(tmp_path):
        head, tail = ends[item["evidence"][0]]
        options = list(item["options"])
        assert not re.search(r"person[xyz]|[{}_]", " ".join([item["question"], *options]), re.I)
        assert len(set(options)) == 4
        assert set(tail.split()) <= set(gist(options.pop(item["label"])).split())
        is_denial = item["relations"][0].startswith("Not")
        assert all(((head, gist(wrong)) in ends.values()) == is_denial for wrong in options)
        assert not set(head.split()) & set(tail.split())
    assert {item["label"] for item in items(tmp_path)} == {0, 1, 2, 3}


@pytest.mark.parametrize(
    "support",
    [
        ["owls,can,flying"],
        ["owl,IsA,bird", "bird,can,fly"],
        ["owl,IsA,raptor", "raptor,IsA,bird", "bird,IsA,flier", "flier,can,fly"],
        ["owl,Synonym,strix", "strix,can,fly"],
        ["owl,can,soar", "soar,Synonym,fly"],
        ["fly,RelatedTo,owl"],
    ],
    ids=["inflection", "kind", "far kind", "synonym", "synonym of the tail", "any edge"],
)
def test_what_the_graph_supports_is_no_distractor(tmp_path, support):
    others = "owl,can,hoot", "clock,can,tick", "boat,can,float", "kite,can,fly"
    graph = graph_of(tmp_path, *support, *others)
    query = "MATCH p = ({label: 'owl'})-[:CapableOf]->({label: 'hoot'}) RETURN p"
    for seed in range(4):
        graph.synth(query, tmp_path / "set", seed=seed)
        (item,) = items(tmp_path / "set")
        assert sorted(item["options"]) == ["float", "hoot", "tick"]


def test_what_a_thing_cannot_do_stands_beside_what_it_can(tmp_path):
    facts = "emu,cannot,fly", "emu,can,run", "emu,can,kick", "rock,cannot,sing", "ant,cannot,read"
    graph_of(tmp_path, *facts).synth("MATCH p = ()-[:NotCapableOf]->() RETURN p", tmp_path / "set")
    assert [sorted(item["options"]) for item in items(tmp_path / "set")] == [["fly", "kick", "run"]]


@pytest.mark.parametrize("seed", range(3))
def test_splits_share_no_head_and_no_fact_either_way_round(sample, tmp_path, seed):
    made, ends = sample.synth(None, tmp_path, seed=seed), claims(sample)
    assert made.counts["kind"].keys() >= KINDS.keys() - {"three-hop"}
    facts = [[ends[e] for i in split for e in i["evidence"]] for split in read(tmp_path).values()]
    assert all(facts)
    for one, other in combinations(facts, 2):
        assert {head for head, _ in one}.isdisjoint(head for head, _ in other)
        assert set(map(frozenset, one)).isdisjoint(map(frozenset, other))


def test_each_kind_of_question(tmp_path):
    facts = ["owl,IsA,raptor", "raptor,IsA,bird", "bird,can,fly", "bird,HasA,beak", "emu,IsA,bird"]
    others = ["clock,can,tick", "boat,can,float", "boat,HasA,mast", "clock,HasA,dial"]
    graph = graph_of(tmp_path, *facts, "emu,cannot,fly", *others)

    def asked(kind, query="MATCH p = ({label: 'bird'})-[:CapableOf|HasA]->() RETURN p"):
        graph.synth(query, tmp_path / "set", kind=kind)
        return {
            (i["options"][i["label"]], i["hops"], i["rationale"]) for i in items(tmp_path / "set")
        }

    two_hops = asked("two-hop")
    assert (
        "fly",
        2,
        "A raptor is a kind of bird. A bird can fly. So a raptor can fly.",
    ) in two_hops
    assert {answer for answer, _, why in two_hops if "emu" in why} == {"a beak"}
    assert {(answer, hops) for answer, hops, _ in asked("three-hop")} == {("fly", 3), ("a beak", 3)}
    assert ("a bird", 1, "A bird can fly.") in asked("inverse")
    assert [(answer, hops) for answer, hops, _ in asked("conjunction")] == [("a bird", 2)]
    assert "fly" in (question := items(tmp_path / "set")[0]["question"])
    assert "has a beak" in question


def test_a_small_set_is_spread_over_relations(tmp_path):
    uses = [f"tool{at},UsedFor,job{at}" for at in range(900)]
    graph = graph_of(tmp_path, *uses, *(f"bit{at},PartOf,whole{at}" for at in range(100)))
    made = graph.synth(None, tmp_path / "set", n=100, kind="one-hop")
    assert 45 <= made.counts["relation"]["PartOf"] <= 55


def test_a_query_about_one_answer_keeps_its_questions(sample, tmp_path):
    query = "MATCH p = ()-[:AtLocation]->({label: 'kitchen'}) RETURN p"
    assert sum(sample.synth(query, tmp_path).questions.values()) == len(sample.query(query)) > 2


def test_a_frequent_answer_is_as_frequent_a_distractor(tmp_path):
    facts = (f"tool{at},UsedFor,job{at % 4 and at}" for at in range(600))
    graph_of(tmp_path, *facts).synth(USES, tmp_path / "set")
    chances = Counter(
        at == item["label"]
        for item in items(tmp_path / "set")
        for at, option in enumerate(item["options"])
        if option.endswith("job0")
    )
    assert chances[True] / chances.total() == pytest.approx(1 / 3, abs=0.05)


@pytest.mark.parametrize(
    ("label", "form", "text"),
    [
        ("umbrella", "noun", "an umbrella"),
        ("university", "noun", "a university"),
        ("hour", "noun", "an hour"),
        ("water", "noun", "water"),
        ("knives", "noun", "knives"),
        ("paris", "noun", "Paris"),
        ("cut down tree", "activity", "cutting down a tree"),
        ("music", "activity", "music"),
        ("go to bed", "verb", "go to bed"),
        ("table", "place", "on a table"),
        ("bowling alley", "place", "in a bowling alley"),
        ("thanks person y", "infinitive", "to thank persony"),
        ("personx get wet", "present", "gets wet"),
    ],
)
def test_a_label_takes_the_form_that_its_sentence_needs(label, form, text):
    assert phrase(label, None, form)[:2] == (text, True)


@given(st.text("abc {}_'-xto", min_size=1, max_size=12), st.sampled_from(list(FORMS)))
def test_any_label_takes_any_form(label, form):
    assert phrase(label, None, form).text


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("mine.toml", '"used for" = ["Name a use of {head}."]'),
        ("mine.toml", '\ufeff[UsedFor]\r\nquestions = ["Name a use of {head}."]'),
        ("mine.json", '{"UsedFor": " Name a\xa0use of {head}. "}'),
    ],
)
def test_the_users_templates_with_labels_that_stay_text(tmp_path, name, content):
    graph = graph_of(tmp_path, "{tail} $1,UsedFor,ax", "mop,UsedFor,bx", "pen,UsedFor,cx")
    graph.synth(USES, tmp_path / "set", templates=write(tmp_path / name, content))
    asked = {item["question"] for item in items(tmp_path / "set")}
    assert asked == {f"Name a use of a {head}." for head in ("{tail} $1", "mop", "pen")}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('UsedFro = ["Why {head}?"]', "UsedFor"),
        ('UsedFor = ["Why {thing}?"]', "must have {head}"),
        ("UsedFor: Why {head}?", "not a file of templates"),
        ('[UsedFor]\nforms = ["noun"]', "two forms"),
        ("", "empty"),
    ],
)
def test_bad_templates(sample, tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        sample.synth(USES, tmp_path / "set", templates=write(tmp_path / "mine.toml", content))


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("style", STYLES)
def test_train_and_datasets_read_each_style(sample, tmp_path, style, format):
    import datasets

    made = sample.synth(None, tmp_path / "set", n=60, style=style, format=format)
    questions = read_data(tmp_path / "set", TRAIN).questions
    loaded = datasets.load_dataset(str(tmp_path / "set"), cache_dir=tmp_path / "cache")
    assert [len(split) for split in loaded.values()] == list(made.questions.values())
    for question, row in zip(questions, loaded["train"], strict=True):
        right = question.options[question.label]
        if style == "comve":
            assert gist(right) != gist(row["rationale"])
        elif style == "true-false":
            claim = gist(question.text.removeprefix("True or false? "))
            assert claim != gist(row["rationale"]) or right == "true"
        else:
            assert right in row["rationale"] or right.capitalize() in row["rationale"]
            assert right in json.dumps([row.get(k) for k in ("target", "messages", "chosen")]) or (
                style == "choice"
            )
    assert len({question.label for question in questions}) > 1


@pytest.mark.parametrize(("style", "kind"), [("chat", "SFT"), ("preference", "DPO")])
def test_trl_trains_on_a_set_as_it_is(sample, tmp_path, style, kind):
    import datasets
    import transformers
    import trl

    from tiny_models import tiny_model

    sample.synth(USES, tmp_path / "set", n=12, style=style)
    rows = datasets.load_dataset(str(tmp_path / "set"), cache_dir=tmp_path / "cache")["train"]
    model = tiny_model(tmp_path, "gpt2")
    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    tokenizer.chat_template = "{% for turn in messages %}{{ turn.content }} {% endfor %}"
    settings = getattr(trl, f"{kind}Config")(str(tmp_path), max_steps=1, use_cpu=True, bf16=False)
    trainer = getattr(trl, f"{kind}Trainer")(
        model, args=settings, train_dataset=rows, processing_class=tokenizer
    )
    assert trainer.train().training_loss > 0


def test_what_a_benchmark_asks_is_left_out(sample, tmp_path):
    question = {
        "question": "Mum fetched two brooms. Why?",
        "options": ["to sweep", "x"],
        "label": 0,
    }
    benchmark = write(tmp_path / "dev.jsonl", json.dumps(question))
    for exclude, is_there in ((), True), (benchmark, False):
        sample.synth(None, tmp_path / "set", exclude=exclude)
        edges = {edge for item in items(tmp_path / "set") for edge in item["evidence"]}
        assert ("/c/en/broom UsedFor /c/en/sweeping" in edges) == is_there


def test_difficulty_brings_wrong_options_nearer_and_a_probe_drops_the_easy(sample, tmp_path):
    def nearness(**how):
        sample.synth(USES, tmp_path, **how)
        pairs = [(i["options"][i["label"]], i["options"][i["label"] - 1]) for i in items(tmp_path)]
        right, wrong = map(embed, zip(*pairs, strict=True))
        return (right * wrong).sum(1).mean()

    assert nearness(difficulty=1) > nearness() + 0.05
    assert sample.synth(None, tmp_path, adversarial=True).dropped["a linear probe solves it"] > 50


def test_a_generators_question_is_kept_if_the_reader_answers_it(sample, tmp_path):
    models = {"generator": SMALL_READER, "reader": SMALL_READER}
    made = sample.synth(USES, tmp_path, n=5, **models)
    assert any(reason.startswith("the ") for reason in made.dropped)
    for item in items(tmp_path):
        answer = sample.ask(item["question"], item["options"], model=SMALL_READER)
        alone = [option.probability_without_graph for option in answer.options]
        assert (item["question"][-1], alone.index(max(alone))) == ("?", item["label"])


def test_the_card_and_what_a_new_set_replaces(sample, tmp_path):
    mine = write(tmp_path / "README.md", "mine")
    sample.synth(USES, tmp_path)
    done = cli(
        "synth", USES, "--out", tmp_path, "--format", "parquet", "--graph", "sample", "--json"
    )
    assert {file.suffix for file in tmp_path.iterdir()} == {".md", ".json", ".parquet"}
    card, made = (tmp_path / "data-card.md").read_text(), json.loads(done.stdout)
    assert mine.read_text() == "mine"
    for fact in USES, sample.info()["fingerprint"], *made["dropped"], *made["licences"]:
        assert fact in card


@pytest.mark.parametrize(
    "wrong", [{"kind": "x"}, {"style": "x"}, {"difficulty": 2}, {"reader": "x"}, {"options": 1}]
)
def test_bad_settings(tmp_path, wrong):
    with pytest.raises(InputError, match=f"(?i){next(iter(wrong))}"):
        kgengine.open("sample").synth(None, tmp_path, **wrong)


def test_the_seed_alone_decides_the_bytes(sample, tmp_path):
    queries = {
        "columns": USES,
        "reversed": USES + " ORDER BY head DESC",
        "edges": "MATCH ()-[r:UsedFor]->() RETURN r",
        "undirected": USES.replace("->", "-"),
    }
    for name, query in queries.items():
        sample.synth(query, tmp_path / name, n=20, seed=7)
    sample.synth(USES, tmp_path / "other", n=20, seed=8)
    assert len({(tmp_path / name / "train.jsonl").read_bytes() for name in queries}) == 1
    assert items(tmp_path / "other") != items(tmp_path / "columns")
    assert len(items(tmp_path / "other")) == 20
    assert {item["evidence"][0] for item in items(tmp_path / "other")} <= edge_ids(sample)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("MATCH p = ()-[:SymbolOf]->() RETURN p", "no rows"),
        ("MATCH (n) RETURN n.label", "must return a path"),
        (USES.replace(".id", ".label"), "must be ids"),
        ("MATCH p = ()-[:HasSense]->() RETURN p", "a link, not a fact"),
        ("MATCH p = ()-[:Entails]->() RETURN p", "too few safe distractors"),
    ],
)
def test_queries_that_make_no_questions(sample, tmp_path, query, message):
    with pytest.raises(InputError, match=message):
        sample.synth(query, tmp_path / "set")
    assert not (tmp_path / "set").exists()


def test_the_users_own_training_file_is_not_overwritten(sample, tmp_path):
    mine = write(tmp_path / "train.jsonl", "mine")
    with pytest.raises(InputError, match="not from `synth`"):
        sample.synth(USES, tmp_path)
    assert mine.read_text() == "mine"


@pytest.mark.parametrize(
    ("label", "form", "in_dictionary", "is_kept"),
    [
        ("ride horse", "noun", False, False),
        ("water cool", "place", False, False),
        ("paper clip", "noun", True, True),
        ("kitchen table", "noun", False, True),
        ("personx conducts persony investigation", "clause", False, False),
        ("personx closes my eyes", "clause", False, False),
        ("personx meets woman", "clause", False, False),
        ("personx opens persony's gift", "clause", False, True),
    ],
)
def test_garbled_labels_are_not_everyday(label, form, in_dictionary, is_kept):
    assert is_everyday(label, form, in_dictionary) == is_kept


def test_glosses_decide_which_nouns_take_an_article():
    usage = Usage(
        SimpleNamespace(glosses=pl.Series("gloss", ["a store that sells books on geometry"] * 4))
    )
    texts = "a store", "going to store", "geometry", "a geometry", "a zorb"
    assert [usage.allows(text, False) for text in texts] == [True, False, True, False, True]
