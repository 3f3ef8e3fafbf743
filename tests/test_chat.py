"""Chat models as readers and writers, facts for prompts, and written answers."""

import json
import os
import re
import threading

import pytest
import tokenizers

from chat_servers import SMALL_CHAT_MODEL, Scripted, real_server
from kgengine import InputError, Question, ServerError
from kgengine.answering.paragraphs import sentences_of
from kgengine.chat.address import key_for
from kgengine.chat.reader import named_option
from support import SMALL_READER, cli, edge_ids, graph_of, write

KEY = "sk-not-a-real-key-1234"
QUESTIONS = [Question(f"Which is heavier, {at}?", ["anvil", "balloon"], 0) for at in range(6)]


@pytest.fixture
def served(monkeypatch, tmp_path, sample):
    monkeypatch.setenv("KGENGINE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("KGENGINE_API_KEY", KEY)
    with Scripted() as server:
        server.script = picking("anvil")
        yield server
        server.shutdown()


def picking(word):
    return lambda request: re.search(rf"\(([A-J])\) [^\n]*{word}", request["prompt"])[1]


@pytest.mark.parametrize(
    ("reply", "named"),
    [
        ("B", 1),
        (" (c).", 2),
        ("**B) dog**", 1),
        ("The answer is C because dogs bark", 2),
        ("A hot dog is food.", 2),
        ("The answer is a cat", 0),
        ("A good question!", None),
        ("I cannot say.", None),
        ("(A) or (B)", None),
        ("cat or dog", None),
        ("E", None),
        ("", None),
    ],
)
def test_the_option_that_a_reply_names(reply, named):
    assert named_option(reply, ["cat", "dog", "hot dog"]) == named


def test_calls_run_at_once_are_counted_and_are_not_made_twice(sample, served):
    together, pick = threading.Barrier(4, timeout=20), served.script
    served.script = lambda request: (together.wait(), pick(request))[1]
    first, again = (sample.evaluate(QUESTIONS, endpoint=served.url) for _ in range(2))
    assert (first.accuracy, again.accuracy, len(served.requests)) == (1, 1, 12)
    assert tuple(vars(first.usage).values()) == (12, 0, 120, 24)
    assert tuple(vars(again.usage).values()) == (0, 12, 0, 0)


def test_log_probabilities_are_used_where_there_are_some(sample, served):
    def script(request):
        right = picking("anvil")(request)
        return right, {right: -0.3567, "AB".replace(right, ""): -1.204}

    served.script = script
    answer = sample.ask(QUESTIONS[0], endpoint=served.url)
    assert answer.options[0].probability == pytest.approx(0.7, abs=1e-3)


def test_a_server_that_is_busy_refuses_settings_and_thinks(sample, served):
    failures, pick = [429, 503], served.script

    def script(request):
        if failures:
            return failures.pop(), "busy"
        if refused := request.keys() & {"logprobs", "temperature", "max_tokens"}:
            return 400, f"Unsupported parameter: {min(refused)}"
        thought = "<think>(A) or (B)"
        return thought + f"</think>{pick(request)}" * (request["max_completion_tokens"] > 1000)

    served.script = script
    assert sample.ask(QUESTIONS[0], endpoint=served.url).answer == "anvil"


def test_a_stopped_run_goes_on_and_the_key_is_nowhere(sample, served, tmp_path):
    pick = served.script
    served.script = lambda r: (401, f"Bad key {KEY}") if "5?" in r["prompt"] else pick(r)
    rows = (json.dumps({"question": q.text, "options": q.options, "label": 0}) for q in QUESTIONS)
    command = "eval", write(tmp_path / "dev.jsonl", "\n".join(rows)), "--graph", sample.path
    stopped = cli(*command, "--endpoint", served.url, env=os.environ | {"OPENAI_LOG": "debug"})
    assert (stopped.returncode, served.keys) == (1, {f"Bearer {KEY}"})
    assert "KGENGINE_API_KEY" in stopped.stderr
    stored = [file.read_text() for file in (tmp_path / "cache").rglob("*.json")]
    assert KEY not in "".join([stopped.stderr, *stored])
    served.script = pick
    assert sample.evaluate(QUESTIONS, endpoint=served.url).usage.calls == 2


def test_a_key_goes_only_where_it_is_meant_to(sample, monkeypatch):
    monkeypatch.delenv("KGENGINE_API_KEY", raising=False)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert (key_for("https://api.openai.com/v1"), key_for("https://other.invalid/v1")) == (
        KEY,
        None,
    )
    with pytest.raises(InputError, match="cannot hold a key") as refusal:
        sample.ask(QUESTIONS[0], endpoint=f"http://me:{KEY}@127.0.0.1/v1")
    assert KEY not in str(refusal.value)


def test_a_reply_that_names_no_option_is_no_guess(sample, served):
    pick = served.script
    served.script = lambda r: "Who knows?" if "0?" in r["prompt"] else pick(r)
    result = sample.evaluate(QUESTIONS, endpoint=served.url)
    assert (result.named_no_option, result.predictions[0].prediction) == (1, None)
    assert result.accuracy == result.accuracy_without_graph == 5 / 6
    assert sample.ask(QUESTIONS[0], endpoint=served.url).answer is None
    served.script = lambda _: (500, "down")
    with pytest.raises(ServerError, match="down"):
        sample.ask("Why?", ["a", "b"], endpoint=served.url)


def test_facts_in_the_prompt_or_fused(sample, served):
    question = [Question("What is a broom used for?", ["sweeping", "flying"], 0)]
    served.script = lambda r: picking("sweeping" if "[1] broom" in r["prompt"] else "flying")(r)
    prompted, fused = (
        sample.evaluate(question, endpoint=served.url, method=m) for m in ("prompt", "fused")
    )
    assert (prompted.accuracy, prompted.accuracy_without_graph, fused.accuracy) == (1, 0, 0)


def test_check_explain_and_synth_take_an_endpoint(sample, served, tmp_path):
    how = {"endpoint": served.url}
    served.script = picking("no")
    assert sample.check("He drank a piano.", **how).answer == "against common sense"
    served.script = lambda _: '"Pianos are solid."\nAnything else?'
    assert sample.explain("He drank a piano.", **how).answer == "Pianos are solid."
    pick = picking("sweeping")
    served.script = lambda r: pick(r) if "Options" in r["prompt"] else "Why fetch a broom?"
    query = "MATCH p = ({label: 'broom'})-[:UsedFor]->() RETURN p"
    sample.synth(query, tmp_path / "set", generator="only", **how)
    written = "".join(file.read_text() for file in (tmp_path / "set").iterdir())
    assert "Why fetch a broom?" in written
    assert served.url not in written


@pytest.mark.parametrize(
    ("reply", "answer", "basis", "removed"),
    [
        ("Sweeping [1].", "Sweeping [1].", "graph", []),
        (
            "Sweeping [1, 40][broom IsA tool].",
            "Sweeping [1].",
            "graph",
            ["[40]", "[broom isa tool]"],
        ),
        ("For sweeping.", "For sweeping. [1]", "graph", []),
        ("Flying [99].", "Flying.", "model", ["[99]"]),
    ],
)
def test_citations_are_checked(sample, served, reply, answer, basis, removed):
    served.script = lambda _: reply
    free, strict = (
        sample.write_answer("What is a broom used for?", endpoint=served.url, require_evidence=each)
        for each in (False, True)
    )
    assert (free.answer, free.basis, free.removed_citations) == (answer, basis, removed)
    assert strict.answer == (answer if basis == "graph" else None)
    cited = [edge.id for path in free.evidence for edge in path.edges]
    assert cited == ["/c/en/broom UsedFor /c/en/sweeping"] * (basis == "graph")


def test_a_fact_that_only_shares_a_word_is_not_cited(served, tmp_path):
    graph = graph_of(tmp_path, "hammer,UsedFor,hit nail", "hammer,UsedFor,pull out nail")
    served.script = lambda _: "For hitting nails."
    answer = graph.write_answer("What is a hammer used for?", endpoint=served.url)
    assert [path.text for path in answer.evidence] == ["hammer is used for hit nail"]


def test_with_no_fact_an_abstention_costs_no_call(sample, served):
    assert (
        sample.write_answer("What is a blorp?", endpoint=served.url, require_evidence=True).answer
        is None
    )
    assert not served.requests


def test_a_real_server_and_the_same_model_through_its_template(sample):
    question = "What is a broom used for?"
    with real_server() as (url, model):
        remote = sample.write_answer(question, endpoint=url, model=model)
        usage = sample.evaluate(QUESTIONS[:1], endpoint=url, model=model).usage
    assert remote.answer
    assert sample.write_answer(question, model=SMALL_CHAT_MODEL) == remote
    local = sample.evaluate(QUESTIONS[:1], model=SMALL_CHAT_MODEL).usage
    assert local.prompt_tokens == usage.prompt_tokens > 0


@pytest.mark.parametrize("budget", [1, 30, 200])
def test_facts_for_a_prompt_stay_within_the_budget(tmp_path, budget):
    facts = (f"knife,UsedFor,zq{at}x ünïcödé [9]" for at in range(4))
    graph = graph_of(tmp_path, *facts, beside=["sample"])
    briefing = graph.brief("What is a knife used for in a kitchen?", budget=budget)
    tokenizer = tokenizers.Tokenizer.from_pretrained("distilbert/distilgpt2")
    assert len(tokenizer.encode(briefing.prompt)) <= briefing.tokens <= budget
    assert re.findall(r"\[(\d+)]", briefing.prompt) == [
        str(at + 1) for at, _ in enumerate(briefing.facts)
    ]
    assert bool(briefing.facts) == (budget > 1)
    assert {edge.id for fact in briefing.facts for edge in fact.edges} <= edge_ids(graph)


def test_the_fact_that_answers_comes_first():
    done = cli("ground", "Where would you find a knife?", "--format", "prompt", "--graph", "sample")
    assert done.stdout.startswith("[1] knife is found at ")


def test_a_paragraph_gets_a_verdict_for_each_sentence(sample):
    answer = sample.check("Fish can swim. Penguins can fly!\n\nOwls can fly", model=SMALL_READER)
    assert [each.answer == "makes sense" for each in answer.sentences] == [True, False, True]
    assert answer.answer == "against common sense"
    text = 'Dr. J. Doe said "It is 3.5 m." Then he left, e.g. by bus.'
    assert sentences_of(text) == ['Dr. J. Doe said "It is 3.5 m."', "Then he left, e.g. by bus."]
