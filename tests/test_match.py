import json
import logging
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import kgengine
from kgengine import InputError, embedding
from kgengine.matching import embedded_names
from support import cli, graph_of, write
from vectors import clustered_index, recall

FACTS = (
    "hungry,CausesDesire,eat",
    "happy customer,IsA,customer",
    "open the door,Causes,draught",
    "open,Antonym,close",
    "glasses,UsedFor,seeing",
    "glass,UsedFor,drinking",
    "c++,IsA,language",
    "c,IsA,letter",
    "-5,IsA,number",
    "5,IsA,number",
    "café,IsA,place",
    "zorblat,UsedFor,peeling",
)


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    return graph_of(tmp_path_factory.mktemp("own"), *FACTS, beside=["sample"])


@pytest.mark.parametrize(
    ("phrase", "node", "rule"),
    [
        ("Bird", "/c/en/bird", "exact"),
        ("birds", "/c/en/bird", "lemma"),
        ("the leaves", "/c/en/leaf", "lemma"),
        ("zorblats", "/c/en/zorblat", "lemma"),
        ("glasses", "/c/en/glasses", "exact"),
        ("baked some bread", "/c/en/bake_bread", "lemma"),
        ("she forgot her umbrella", "at:personx_forgets_the_umbrella", "lemma"),
        ("refridgerator", "/c/en/refrigerator", "spelling"),
        ("penguni", "/c/en/penguin", "spelling"),
        ("Tom gave his sister a present", "at:personx_gives_persony_a_gift", "meaning"),
        ("wn:bank.n.02", "wn:bank.n.02", "id"),
        ("C++", "/c/en/c++", "exact"),
        ("-5", "/c/en/-5", "exact"),
        ("cafe\u0301", "/c/en/café", "exact"),
    ],
)
def test_the_right_concept_comes_first(own, phrase, node, rule):
    matches = own.match(phrase)
    assert (matches[0].id, matches[0].rule) == (node, rule)
    assert [m.score for m in matches] == sorted((m.score for m in matches), reverse=True)


def test_an_alias_finds_its_sense(sample):
    assert ("wn:refrigerator.n.01", "alias") in [(m.id, m.rule) for m in sample.match("icebox")]


@pytest.mark.parametrize("phrase", ["xqzvwk", "/c/en/no_such_thing", "?!", "derivative swaps"])
def test_nothing_matches(sample, phrase):
    assert sample.match(phrase) == []


@pytest.mark.parametrize(
    ("phrase", "opposite"),
    [
        ("not hungry", "hungry"),
        ("isn't hungry", "hungry"),
        ("not hungery", "hungry"),
        ("unhappy customer", "happy customer"),
        ("close the door", "open the door"),
        ("Tom never gave his sister a present", "personx gives persony a gift"),
    ],
)
def test_a_phrase_never_stands_for_its_opposite(own, phrase, opposite):
    assert embedding.similarities(phrase, [opposite])[0] > 0.3
    assert opposite not in [match.label for match in own.match(phrase, limit=50)]


def test_context_picks_the_sense(sample):
    for context, sense in (
        ("we fished all day", "wn:bank.n.01"),
        ("I need a loan", "wn:bank.n.02"),
    ):
        assert sample.match("bank", context=context)[0].id == sense


@given(
    st.sampled_from(["refrigerator", "umbrella", "antarctica", "telephone", "scissors"]), st.data()
)
def test_one_typing_error_is_corrected(sample, word, data):
    at, letter = data.draw(st.integers(0, len(word) - 2)), data.draw(st.sampled_from("aeqtz"))
    before, first, second, after = word[:at], word[at], word[at + 1], word[at + 2 :]
    errors = [second, second + first, letter + second, letter + first + second]
    typed = before + data.draw(st.sampled_from(errors)) + after
    assert sample.match(typed, meaning=False)[0].label == word


@given(st.lists(st.text(min_size=1, max_size=30).filter(str.strip), max_size=4))
def test_any_text_is_matched_alike_alone_and_in_a_batch(sample, phrases):
    assert sample.match(phrases, meaning=False) == [sample.match(p, meaning=False) for p in phrases]


def test_words_need_no_index_and_a_rebuild_embeds_only_new_names(tmp_path):
    graph = graph_of(tmp_path, "kettle,UsedFor,boiling water")
    assert graph.match("kettles")
    assert graph.match("kettel")
    assert not list(graph.path.rglob("*.faiss"))
    assert graph.index().embedded == 2
    graph_of(tmp_path, "kettle,UsedFor,boiling water", "kettle,MadeOf,steel")
    report = graph.index()
    assert (report.names, report.embedded) == (3, 1)
    assert graph.match("heating water")[0].label == "boiling water"


def test_a_stopped_index_resumes(tmp_path, monkeypatch):
    graph = graph_of(tmp_path, *(f"thing {number},IsA,thing" for number in range(9)))
    monkeypatch.setattr(embedded_names, "_SHARD", 4)
    embed, calls = embedding.embed, []

    def fail_the_second_time(texts, **options):
        calls.append(texts)
        if len(calls) == 2:
            raise KeyboardInterrupt
        return embed(texts, **options)

    monkeypatch.setattr(embedding, "embed", fail_the_second_time)
    with pytest.raises(KeyboardInterrupt):
        graph.index()
    report = kgengine.open(graph.path).index()
    assert (report.names, report.embedded) == (10, 6)


def test_without_the_extra_words_still_match(tmp_path, monkeypatch, caplog):
    graph = graph_of(tmp_path, "kettle,UsedFor,boiling water")
    monkeypatch.setattr(embedding, "_encoder", embedding._Encoder)
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with caplog.at_level(logging.WARNING):
        assert [len(found) for found in graph.match(["kettles", "heating water"])] == [1, 0]
        (path,) = graph.ground("A kettle is for boiling water", paths=3).paths
    assert path.text == "kettle is used for boiling water"
    assert caplog.text.count("kgengine[match]") == 1


def test_the_vectors_are_those_of_sentence_transformers():
    from sentence_transformers import SentenceTransformer

    texts = ["dog", "someone gives someone a gift", "a word " * 300]
    expected = SentenceTransformer(embedding.MODEL).encode(texts)
    assert embedding.embed(texts) == pytest.approx(expected, abs=1e-4)
    assert (embedding.embed(texts, quantised=True) * expected).sum(axis=1).min() > 0.95


def test_a_large_index_is_divided_and_still_finds_the_nearest(tmp_path):
    assert recall(*clustered_index(tmp_path)) > 0.95
    assert list(tmp_path.glob("cells-*"))


def test_the_command_reads_a_file_and_prints_a_line_for_each_phrase(sample, tmp_path):
    file = write(tmp_path / "phrases.txt", "\ufeffbirds\r\n\r\nxqzvwk\r\n")
    lines = cli("match", "-f", file, "--json", "--graph", "sample").stdout.splitlines()
    birds, nothing = map(json.loads, lines)
    assert (
        birds["matches"][0].items()
        >= {"id": "/c/en/bird", "label": "bird", "rule": "lemma"}.items()
    )
    assert nothing == {"phrase": "xqzvwk", "matches": []}
    assert "nothing matches" in cli("match", "xqzvwk", "--graph", "sample").stdout


@pytest.mark.parametrize(("phrase", "cause"), [("", "must be text"), ("a " * 600, "use `ground`")])
def test_bad_phrases(sample, phrase, cause):
    with pytest.raises(InputError, match=cause):
        sample.match(phrase)
