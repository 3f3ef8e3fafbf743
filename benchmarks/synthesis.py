"""`synth` on the graph in KGENGINE_GRAPH: its speed, its memory, and what its options give away.

Usage: synthesis.py speed | memory | giveaway
"""

import json
import random
import sys
import tempfile
import time
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path

import numpy as np

import generate
import kgengine
from kgengine import embedding
from kgengine.synthesis import facts, grammar
from kgengine.synthesis.context import Context
from kgengine.synthesis.meanings import relation_bits
from kgengine.synthesis.recipe import Recipe
from measure import KGENGINE, WORK, machine, run

RELATIONS = "IsA", "UsedFor", "AtLocation", "CapableOf", "PartOf", "xWant", "xNeed"
COLUMNS = "RETURN h.id AS head, type(r) AS relation, t.id AS tail"
QUERY = f"MATCH (h)-[r:{'|'.join(RELATIONS)}]->(t) {COLUMNS}"
LOOPED = 10_000


def plain_loop(graph: kgengine.Graph, out: Path) -> float:
    """Questions a second, with the same rules on sets. Making those sets is not charged."""
    context = Context(graph._engine(), Recipe(), False)
    m, adjacency, network = context.meanings, context.graph, context.engine.network

    def rows(starts, values):
        values = values.tolist()
        return [values[start:stop] for start, stop in pairwise(starts.tolist())]

    def with_relations(starts, ends, relations):
        return list(map(dict, map(zip, rows(starts, ends), rows(starts, relations), strict=True)))

    keywords, same = rows(m.keyword_starts, m.keyword), rows(m.same_starts, m.same)
    ties = with_relations(m.tie_starts, m.tie, m.tie_relations)
    wider = with_relations(m.wider_starts, m.wider, m.wider_relations)
    above, meaning = rows(*context.engine.taxonomy.ladder), m.of_node.tolist()
    concept, bits = network.concept.tolist(), relation_bits(adjacency).tolist()
    alike = bits[[each.name for each in adjacency.relations].index("Synonym")]
    described = adjacency.nodes.select("label", "pos").rows()

    def relatives(node, wanted):
        found = level = {meaning[node]}
        for _ in range(2):
            level = {
                kind for each in level for kind, by in wider[each].items() if by & wanted
            } - found
            found = found | level
        found |= set(same[meaning[node]])
        seen = level = {concept[node]}
        while level:
            level = {kind for each in level for kind in above[each]} - seen
            seen = seen | level
        return found | {meaning[each] for each in seen}

    def supports(head, of_head, tail, wanted):
        return meaning[head] in ties[meaning[tail]] or any(
            name in of_head or any(ties[name][e] & wanted for e in ties[name].keys() & of_head)
            for name in (meaning[tail], *same[meaning[tail]])
        )

    def share(first, second):
        return not set(keywords[meaning[first]]).isdisjoint(keywords[meaning[second]])

    edges = np.flatnonzero(adjacency.of_relation(np.arange(len(adjacency.head)), *RELATIONS))
    given, pools = facts.of_edges(edges, context).rows(), defaultdict(list)
    for _, head, relation, tail in given:
        pools[relation].append((head, tail))
    chance, made, start = random.Random(0), 0, time.perf_counter()
    with out.open("w") as file:
        for edge, head, relation, tail in chance.sample(given, min(LOOPED, len(given))):
            wording = context.wordings[relation]
            asked, right = map(
                grammar.phrase,
                *zip(described[head], described[tail], strict=True),
                wording.forms,
                strict=True,
            )
            if share(head, tail) or not (asked.fits and right.fits):
                continue
            of_head, of_tail = relatives(head, bits[relation]), relatives(tail, alike)
            options = [right.text]
            for about, other in (chance.choice(pools[relation]) for _ in range(40)):
                if not (
                    share(head, about)
                    or share(head, other)
                    or share(tail, other)
                    or supports(head, of_head, other, bits[relation])
                    or supports(tail, of_tail, other, alike)
                ):
                    wrong = grammar.phrase(*described[other], wording.forms[1])
                    options += [wrong.text] * (wrong.fits and wrong.text not in options)
                if len(options) == 3:
                    chance.shuffle(options)
                    question = chance.choice(wording.questions).replace("{head}", asked.text)
                    item = {"question": question, "options": options, "evidence": [edge]}
                    file.write(json.dumps(item | {"label": options.index(right.text)}) + "\n")
                    made += 1
                    break
    return made / (time.perf_counter() - start)


def speed(graph: kgengine.Graph, folder: Path) -> None:
    graph.synth(QUERY, folder, n=10)
    start = time.perf_counter()
    made = sum(graph.synth(QUERY, folder).questions.values())
    ours = made / (time.perf_counter() - start)
    plain = plain_loop(graph, folder / "plain.jsonl")
    print(f"{made:,} questions: {ours:,.0f} a second, {ours / plain:.1f} times {plain:,.0f}")


def memory(graph: kgengine.Graph, folder: Path) -> None:
    """The real graph has too few facts for a million questions."""
    query = f"MATCH (h)-[r]->(t) {COLUMNS}"
    kinds = [f"--kind={kind}" for kind in ("one-hop", "inverse", "conjunction")]
    for source in graph.path, generate.built_cskg(WORK, 0.2):
        command = KGENGINE, "synth", query, *kinds, "--out", folder, "--graph", source
        run(*command, "-n10")
        cost = run(*command, "-n1000000")
        made = json.loads((folder / "manifest.json").read_text())["questions"]
        print(f"{source.name}: {sum(made.values()):,} questions, {cost}")


def giveaway(graph: kgengine.Graph, folder: Path) -> None:
    """The accuracy of rules and a model that see only the options. Chance is a third."""
    graph.synth(None, folder, n=30_000)
    train, *rest = (
        list(map(json.loads, (folder / f"{name}.jsonl").open()))
        for name in ("train", "dev", "test")
    )
    unseen = [item for split in rest for item in split]
    right, seen = (
        Counter(i["options"][i["label"]] for i in train),
        Counter(o for i in train for o in i["options"]),
    )
    vector = embedding.by_text(option for item in (*train, *unseen) for option in item["options"])
    leads = np.array(
        [vector[i["options"][i["label"]]] - vector[o] for i in train for o in i["options"]]
    )
    probe = np.linalg.solve(leads.T @ leads + np.eye(leads.shape[1]), leads.sum(0))
    for name, score in {
        "first": lambda _: 0,
        "longest": len,
        "most frequent": lambda option: seen[option],
        "most often right": lambda option: (right[option] + 1) / (seen[option] + 3),
        "linear model on MiniLM": lambda option: vector[option] @ probe,
    }.items():
        share = np.mean([np.argmax(list(map(score, i["options"]))) == i["label"] for i in unseen])
        print(f"{name}: {share:.1%} of {len(unseen):,}")


if __name__ == "__main__":
    print(machine())
    with tempfile.TemporaryDirectory(dir=WORK) as scratch:
        {"speed": speed, "memory": memory, "giveaway": giveaway}[sys.argv[1]](
            kgengine.open(), Path(scratch)
        )
