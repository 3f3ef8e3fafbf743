"""How many facts inheritance adds, and how many of a random 200 are true.

    python benchmarks/inheritance.py GRAPH [SEED]

It takes `facts --inherit` of every English term. The sample leaves out further kinds, which are
many and come from WordNet. It prints the rows that labels/inherited-facts.tsv does not judge yet.
Seeds 0 and 1 served to choose the rules.
"""

import csv
import random
import sys
from collections import Counter
from pathlib import Path

import numpy as np

import kgengine
from kgengine.engine import Engine
from kgengine.inference.facts import inherited_claims
from kgengine.paths.wording import text_of
from kgengine.relations import KINDS

SAMPLE = 200
LABELS = Path(__file__).parent / "labels" / "inherited-facts.tsv"


def terms_with_kinds(engine: Engine) -> list[int]:
    graph, concept = engine.graph, engine.network.concept
    terms = np.flatnonzero(
        (graph.ids.str.starts_with("/c/en/") & (graph.kinds == "term")).to_numpy()
    )
    terms = terms[np.unique(concept[terms], return_index=True)[1]]
    kinds = engine.taxonomy.kinds_of(concept[terms], levels=1)
    return terms[np.unique(kinds.origin[kinds.level > 0])].tolist()


def main(folder: str, seed: str = "2") -> None:
    engine = kgengine.open(folder)._engine()
    graph, terms = engine.graph, terms_with_kinds(engine)
    facts, added = [], Counter()
    for term in terms:
        for claim in inherited_claims(engine.reasoner, [term]):
            added[claim.relation.name] += 1
            if claim.relation.name not in KINDS:
                facts.append((term, claim))
    gaining = len({term for term, _ in facts})
    print(f"{len(facts):,} facts for {gaining:,} of {len(terms):,} terms with a kind: {added}")

    with LABELS.open(newline="") as file:
        labels = {tuple(row[:3]): row[3] for row in csv.reader(file, delimiter="\t")}
    verdicts = Counter()
    for term, claim in random.Random(int(seed)).sample(facts, SAMPLE):
        row = graph.ids[term], claim.relation.name, graph.ids[claim.route.end]
        verdicts[labels.get(row, "not judged")] += 1
        if row not in labels:
            print(*row, text_of(engine.network.edges_of(claim.route), graph), sep="\t")
    print(f"Of {SAMPLE}: {dict(verdicts)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
