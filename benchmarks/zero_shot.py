"""What a synthetic set teaches: RoBERTa-base on five benchmarks whose training data it never saw.

It is trained on `synth`'s questions, and on as many made by the recipe of Ma et al. (2021), both
from the graph in KGENGINE_GRAPH. A run that is stopped goes on where it was.
"""

import argparse
import json
import random
from collections import defaultdict
from pathlib import Path

import numpy as np

import kgengine
from kgengine import english, relations
from kgengine.answering.results import likeliest
from kgengine.datasets.files import read_questions
from kgengine.question import Question
from kgengine.scoring import ensemble
from kgengine.scoring.card import CARD
from measure import WORK

MODEL = "FacebookAI/roberta-base"
DEV = {
    "aNLI": "anli/dev.jsonl",
    "CommonsenseQA": "commonsenseqa/dev_rand_split.jsonl",
    "PIQA": "piqa/valid.jsonl",
    "Social IQa": "socialiqa/dev.jsonl",
    "WinoGrande": "winogrande/dev.jsonl",
}
SOCIAL = "xAttr xEffect xIntent xNeed xReact xWant oEffect oReact oWant".split()  # noqa: SIM905
PHYSICAL = """AtLocation CapableOf Causes CausesDesire CreatedBy Desires HasA HasPrerequisite
    HasProperty HasSubevent IsA MadeOf PartOf UsedFor""".split()  # noqa: SIM905
EVENTS = (
    f"MATCH (h)-[r:{'|'.join(SOCIAL)}|isBefore|isAfter|HinderedBy]->(t) "
    "WHERE NOT h.label CONTAINS '___' RETURN h.id AS head, type(r) AS relation, t.id AS tail"
)
NAMES = "Alex", "Casey", "Jordan", "Riley", "Robin", "Sam"


def synthesised(graph: kgengine.Graph, count: int, folder: Path) -> list[Path]:
    """Half about anything and half about events, with wrong options near the right one."""
    sets = {folder / "whole": None, folder / "events": EVENTS}
    for out, query in sets.items():
        if not out.exists():
            # A fifth goes to dev and test.
            graph.synth(query, out, n=round(count / 2 / 0.8), difficulty=0.5)
    return list(sets)


def published(graph: kgengine.Graph, count: int, _: Path) -> list[list[Question]]:
    """Any triple, one wording, and random tails of its relation whose heads share no keyword."""
    types, chance, pools = "|".join(SOCIAL + PHYSICAL), random.Random(0), defaultdict(list)
    query = f"MATCH (h)-[r:{types}]->(t) RETURN h.label, type(r), t.label"
    triples = sorted(map(tuple, graph.query(query).rows))
    for head, relation, tail in triples:
        pools[relation].append((head, tail))
    chance.shuffle(triples)
    questions = []
    for head, relation, tail in triples:
        keywords = set(english.keywords(head))
        drawn = chance.choices(pools[relation], k=20)
        wrong = [t for h, t in drawn if keywords.isdisjoint(english.keywords(h)) and t != tail]
        options = [tail, *dict.fromkeys(wrong)][:3]
        if len(options) < 3 or "___" in head or keywords & set(english.keywords(tail)):
            continue
        chance.shuffle(options)
        texts = [relations.relation(relation).sentence.format(head=head, tail=""), *options]
        for person, name in zip("xyz", chance.sample(NAMES, 3), strict=True):
            texts = [t.replace(f"person{person}", name) for t in texts]
            texts = [t.replace(f"Person{person.upper()}", name) for t in texts]
        if len(set(texts)) == len(texts):
            questions.append(Question(texts[0], texts[1:], options.index(tail)))
        if len(questions) == count:
            break
    return [questions]


def outcomes(
    data: Path, file: Path, model: Path | str, method: str, limit: int | None
) -> dict[str, list[bool]]:
    """For each benchmark, whether each question is answered right. `file` keeps them."""
    found = json.loads(file.read_text()) if file.exists() else {}
    for benchmark, path in DEV.items():
        known = found.setdefault(benchmark, [])
        if questions := read_questions(data / path)[len(known) : limit]:
            scored = zip(questions, ensemble.logits(questions, model, method), strict=True)
            known += [likeliest(q.options, logits) == q.label for q, logits in scored]
            file.write_text(json.dumps(found))
    return found


def report(name: str, found: dict[str, list[bool]], limit: int | None) -> None:
    shares = {benchmark: 100 * np.mean(each[:limit]) for benchmark, each in found.items()}
    shown = ", ".join(f"{benchmark} {share:.1f}" for benchmark, share in shares.items())
    print(f"{name}, {limit or 'all'}: {shown}; mean {np.mean([*shares.values()]):.1f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with a folder for each benchmark")
    parser.add_argument("--questions", type=int, default=50_000)
    parser.add_argument("--method", default="choice", help="choice, or the far slower masked")
    for baseline in "published", "untrained":
        parser.add_argument(f"--{baseline}-limit", type=int, help="questions of each dev set")
    given, graph = parser.parse_args(), kgengine.open()
    folder = WORK / f"zero-shot-{given.method}-{given.questions}"
    folder.mkdir(exist_ok=True)
    limits = given.published_limit, given.untrained_limit
    for make, limit in (synthesised, None), (published, given.published_limit):
        model = folder / make.__name__
        if not (model / CARD).exists():
            kgengine.train(
                *make(graph, given.questions, folder),
                out=model,
                model=MODEL,
                method=given.method,
                limit=given.questions,
                epochs=1,
                freeze=4,
                dropout=False,
            )
        found = outcomes(given.data, model.with_suffix(".json"), model, given.method, limit)
        for shown in [limit] if make is published else dict.fromkeys([None, *limits]):
            report(make.__name__, found, shown)
    found = outcomes(given.data, WORK / "zero-shot-untrained.json", MODEL, "masked", limits[1])
    report("untrained", found, limits[1])


if __name__ == "__main__":
    main()
