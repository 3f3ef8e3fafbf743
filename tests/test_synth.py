import json
import re

import pytest

from kgengine import InputError, english
from support import edge_ids, graph_of, write

USES = "MATCH (h)-[r:UsedFor]->(t) RETURN h.id AS head, type(r) AS relation, t.id AS tail"
EVERYTHING = "MATCH p = ()-[]->() RETURN p"


def read(folder):
    return {
        split: [json.loads(line) for line in (folder / f"{split}.jsonl").read_text().splitlines()]
        for split in ("train", "dev", "test")
    }


def items(folder):
    return [item for split in read(folder).values() for item in split]


@pytest.mark.parametrize("seed", range(3))
def test_each_question_has_its_edges_tail_as_the_only_supported_option(sample, tmp_path, seed):
    made = sample.synth(EVERYTHING, tmp_path, options=4, seed=seed)
    facts = sample.query("MATCH (h)-[r]->(t) RETURN r.id, h.label, t.label").rows
    ends = {edge: (head, tail) for edge, head, tail in facts}
    assert sum(made.questions.values()) + sum(made.dropped.values()) == len(facts)
    assert sum(made.questions.values()) == len(items(tmp_path)) > 200
    for item in items(tmp_path):
        head, tail = ends[item["evidence"][0]]
        options = list(item["options"])
        assert not re.search("person[xyz]", json.dumps([item["question"], options]), re.IGNORECASE)
        assert len(set(options)) == 4
        assert options.pop(item["label"]) == tail or re.search("person[xy]", tail)
        assert not any((head, wrong) in ends.values() for wrong in options)
        assert not set(english.keywords(head)) & set(english.keywords(tail))
    assert {item["label"] for item in items(tmp_path)} == {0, 1, 2, 3}


def test_what_is_inherited_is_no_distractor(tmp_path):
    facts = ["owl,IsA,bird", "bird,IsA,animal", "owl,can,hoot", "bird,can,fly", "animal,can,eat"]
    graph = graph_of(tmp_path, *facts, "clock,can,tick", "boat,can,float")
    for seed in range(5):
        graph.synth(
            "MATCH p = ({label: 'owl'})-[:CapableOf]->() RETURN p", tmp_path / "set", seed=seed
        )
        assert [sorted(i["options"]) for i in items(tmp_path / "set")] == [
            ["float", "hoot", "tick"]
        ]


def test_splits_share_no_head(sample, tmp_path):
    sample.synth(EVERYTHING, tmp_path)
    heads = [{i["evidence"][0].split()[0] for i in split} for split in read(tmp_path).values()]
    assert all(heads)
    assert sum(map(len, heads)) == len(set().union(*heads))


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
