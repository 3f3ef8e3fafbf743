import json
import subprocess
import sys

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from kgengine import InputError, Question
from support import cli, edge_ids, graph_of

TEXT = "Penguins can't fly, but Tom baked fresh bread in the kitchen's refridgerator."


def test_mentions_have_spans_rules_and_negation_and_leave_out_filler(sample):
    mentions = sample.ground(TEXT, meaning=False).mentions
    assert [(m.text, m.label, m.rule, m.negated) for m in mentions] == [
        ("Penguins", "penguin", "lemma", False),
        ("fly", "fly", "exact", True),
        ("baked fresh bread", "bake bread", "loose", False),
        ("bread", "bread", "exact", False),
        ("kitchen's", "kitchen", "exact", False),
        ("refridgerator", "refrigerator", "spelling", False),
    ]


def test_a_clause_finds_its_event(sample):
    (mention,) = (
        m
        for m in sample.ground("It rained. Tom gave his sister a present.").mentions
        if m.rule == "meaning"
    )
    assert (mention.text, mention.id) == (
        "Tom gave his sister a present",
        "at:personx_gives_persony_a_gift",
    )


def test_the_parts_of_a_compound_are_no_mentions(tmp_path):
    graph = graph_of(tmp_path, "hot dog,IsA,food", "dog,IsA,pet", "hot,Antonym,cold")
    found = graph.ground("The dog ate two hot dogs", meaning=False).mentions
    assert [(m.start, m.label) for m in found] == [(4, "dog"), (16, "hot dog")]


@given(
    st.lists(
        st.sampled_from([*TEXT.split(), "İ", "ﬁsh", "\n", "🐕", "PersonX"]) | st.text(max_size=5)
    )
)
def test_spans_cut_the_text_and_edges_join_the_nodes(sample, words):
    text = " ".join(words)
    found = sample.ground(text, meaning=False, hops=3)
    ids = {node.id for node in found.nodes}
    assert len(ids) == len(found.nodes)
    assert all(text[m.start : m.end] == m.text and m.id in ids for m in found.mentions)
    assert all({edge.head, edge.tail} <= ids for edge in found.edges)


def test_the_subgraph_has_what_lies_between_the_mentions(sample):
    found = sample.ground("milk in the kitchen", paths=3, meaning=False)
    assert {edge.id for edge in found.edges} <= edge_ids(sample)
    assert found.paths[0].text == "milk is found at refrigerator; refrigerator is found at kitchen"
    assert found.to_networkx().has_edge("/c/en/milk", "/c/en/refrigerator", "AtLocation")
    assert "/c/en/refrigerator" not in sample.ground("milk in the kitchen", hops=1).to_networkx()
    assert len(sample.ground("milk in the kitchen", limit=2).nodes) == 2


def test_the_command_prints_json_and_draws_labels_as_text(tmp_path):
    graph = graph_of(tmp_path, "price $x^$,RelatedTo,money", "price $x^$,RelatedTo,shop")
    done = cli(
        "ground",
        "money in a shop",
        "--json",
        "--picture",
        tmp_path / "a.svg",
        "--graph",
        graph.path,
    )
    assert len(json.loads(done.stdout)["edges"]) == 2
    assert ">price $x^$<" in (tmp_path / "a.svg").read_text()
    with pytest.raises(InputError, match="must end in"):
        graph.ground("money").draw(tmp_path / "a.doc")


def test_a_batch_of_subgraphs_feeds_a_model(sample):
    questions = [
        Question("Where is milk kept?", ["kitchen", "zoo"], 0),
        "A knife cuts bread",
        "xqz",
    ]
    dataset = sample.subgraphs(questions)
    (batch,) = torch.utils.data.DataLoader(dataset, 3, collate_fn=dataset.collate, num_workers=1)
    labels, (heads, tails) = dataset.labels(batch["node"]), batch["edge_index"]
    facts = {
        (int(batch["batch"][head]), labels[head], dataset.relations[kind], labels[tail])
        for head, kind, tail in zip(heads, batch["edge_type"], tails, strict=True)
    }
    assert {(0, "milk", "AtLocation", "refrigerator"), (2, "knife", "CapableOf", "cut")} <= facts
    assert torch.equal(batch["batch"][heads], batch["batch"][tails])
    assert (batch["question"].tolist(), batch["label"].tolist()) == ([0, 0, 1, 2], [0, -100, -100])
    assert [labels[at] for at in (batch["node_type"] == 2).nonzero()] == ["kitchen", "zoo"]


def test_a_second_process_compiles_nothing_and_loads_no_torch(sample):
    sample.index()
    script = """
import sys, kgengine
from kgengine.paths import path_kernel, subgraph_kernel
kgengine.open("sample").ground("Tom gave milk to the cat", paths=1)
kernels = path_kernel.best_paths, subgraph_kernel.subgraph
print([(len(k.stats.cache_hits), len(k.stats.cache_misses)) for k in kernels])
print("torch" in sys.modules)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.splitlines() == ["[(1, 0), (1, 0)]", "False"]


def test_too_long_a_text_is_refused(sample):
    with pytest.raises(InputError, match="over 20,000 characters"):
        sample.ground("dog " * 6000)
