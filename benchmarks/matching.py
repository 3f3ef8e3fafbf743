"""How often `match` puts the right concept first, on words from WordNet.

python benchmarks/matching.py GRAPH [SEED]

The graph needs WordNet 3.0, and the inflections need its exception lists in /usr/share/wordnet.
Seeds 0 and 1 served to choose the rules.
"""

import random
import re
import string
import sys
import time
from collections import defaultdict
from pathlib import Path

import kgengine
from kgengine import english

CASES = 2000
EXCEPTIONS = Path("/usr/share/wordnet")
Cases = list[tuple[str, set[str]]]


def typing_errors(words: list[str], rng: random.Random) -> Cases:
    """A letter dropped, added, changed or swapped with the next, anywhere in the word."""
    cases = []
    for word in rng.sample([word for word in words if len(word) >= 7], CASES):
        typed = word
        while typed == word:
            at, letter = rng.randrange(len(word)), rng.choice(string.ascii_lowercase)
            head, this, tail = word[:at], word[at], word[at + 1 :]
            typed = head + rng.choice(
                [tail, letter + this + tail, letter + tail, tail[:1] + this + tail[1:]]
            )
        cases.append((typed, {word}))
    return cases


def regular_forms(word: str, pos: str) -> list[str]:
    stem = re.sub(r"(?<=[^aeiou])y$", "i", word)
    plural = stem + "es" if stem != word or re.search("([sxz]|[cs]h)$", word) else word + "s"
    if pos == "n":
        return [plural]
    return [plural, stem.removesuffix("e") + "ed", re.sub(r"(?<=[^eoy])e$", "", word) + "ing"]


def inflections(by_pos: dict[str, set[str]], rng: random.Random) -> dict[str, Cases]:
    """Forms that are not words of their own in WordNet, each with all the words that have it."""
    irregular, regular = defaultdict(set), defaultdict(set)
    for pos, name in (("n", "noun"), ("v", "verb"), ("a", "adj")):
        listed = [line.split() for line in (EXCEPTIONS / f"{name}.exc").read_text().splitlines()]
        for form, *bases in listed:
            irregular[form] |= by_pos[pos] & {*bases}
        for word in (
            by_pos[pos] - {base for _, *bases in listed for base in bases} if pos != "a" else ()
        ):
            for form in regular_forms(word, pos):
                regular[form].add(word)
    headwords = set().union(*by_pos.values())
    cases = {}
    for name, forms in (("regular", regular), ("irregular", irregular)):
        usable = sorted(form for form in forms if forms[form] and form not in headwords)
        cases[name] = [
            (f, regular.get(f, set()) | irregular.get(f, set())) for f in rng.sample(usable, CASES)
        ]
    return cases


def report(name: str, graph: kgengine.Graph, cases: Cases) -> None:
    start = time.perf_counter()
    found = graph.match([typed for typed, _ in cases], limit=1)
    rate = len(cases) / (time.perf_counter() - start)
    missed = [
        (typed, [match.label for match in matches], right)
        for (typed, right), matches in zip(cases, found, strict=True)
        if not (matches and matches[0].label in right)
    ]
    print(f"| {name} | {1 - len(missed) / len(cases):.1%} | {rate:,.0f} a second |")
    print(*missed[:15], sep="\n", file=sys.stderr)


def paraphrases(graph: kgengine.Graph, synsets: dict[str, set[str]], rng: random.Random) -> None:
    """A synonym with one sense is looked up by meaning, with it and its inflections hidden."""
    senses = defaultdict(list)
    for synset, lemmas in synsets.items():
        for lemma in lemmas:
            senses[lemma].append(synset)
    usable = sorted(
        w for w, found in senses.items() if len(found) == 1 and len(synsets[found[0]]) > 1
    )
    hidden, ranks = rng.sample(usable, CASES), defaultdict(list)
    for word, names in zip(hidden, graph._engine().matcher.meanings.near(hidden, 0), strict=True):
        gist = english.gist(english.words_of(word))
        labels = [n.label for n, _ in names if english.gist(n.wording.split()) != gist]
        others = synsets[senses[word][0]] - {word}
        shares = any(set(english.keywords(word)) & set(english.keywords(o)) for o in others)
        rank = next((at for at, label in enumerate(labels) if label in others), len(hidden))
        for group in ("all", "sharing a word" if shares else "sharing none"):
            ranks[group].append(rank)
    for group, found in ranks.items():
        first, five = (sum(rank < top for rank in found) / len(found) for top in (1, 5))
        print(
            f"| Synonyms, {group} ({len(found):,}) | {first:.1%} | {five:.1%} in the first five |"
        )


def main(folder: str, seed: str = "3") -> None:
    graph, rng = kgengine.open(folder), random.Random(int(seed))
    graph.index()
    query = """MATCH (t)-[r:HasSense]->(s {source: 'wordnet'}) WHERE 'wordnet' IN r.sources
               RETURN t.label, s.id, s.pos"""
    by_pos, synsets = defaultdict(set), defaultdict(set)
    for label, synset, pos in graph.query(query).rows:
        synsets[synset].add(label)
        if re.fullmatch("[a-z]{3,}", label):
            by_pos[pos].add(label)
    report("One typing error", graph, typing_errors(sorted(set().union(*by_pos.values())), rng))
    for name, cases in inflections(by_pos, rng).items():
        report(f"Inflections, {name}", graph, cases)
    paraphrases(graph, synsets, rng)


if __name__ == "__main__":
    main(*sys.argv[1:])
