"""`check` and `explain`: a model's opinion of statements, with what the graph proves of them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from kgengine.answering.results import PATHS_SHOWN, Answer, Option, answer_from
from kgengine.answering.statements import Bearing, is_own
from kgengine.graph.arrays import Reals
from kgengine.paths.wording import Path
from kgengine.question import CHECK, Question

NONSENSE, SENSE = "against common sense", "makes sense"
# What a score of 1 adds to the log-odds that a statement makes sense. See docs/comve.md.
_PUBLIC_PROOF, _OWN_PROOF, _ASSOCIATION = 5.0, 12.0, 5.0
# A weaker proof leaves out too much of a statement to stand as its reason.
_LEAST_FOR_A_REASON = 0.4


def judged(
    question: Question,
    opinion: Reals,
    found: Mapping[str, Bearing],
    learned: tuple[Reals, list[list[Path]]] | None = None,
) -> Answer:
    """`found` has the bearing of the question's text and of each option.

    `learned` is what a trained module adds to each option, and by which paths. It takes the place
    of the public facts.
    """
    paths = effects(question, found)
    if learned:
        paths = [[path for path in each if is_own(path)] for each in paths]
    added = np.array([sum(path.score for path in each) for each in paths], np.float64)
    if learned:
        added += learned[0]
        paths = [own + others for own, others in zip(paths, learned[1], strict=True)]
    paths = [sorted(each, key=lambda path: -abs(path.score)) for each in paths]
    text, options = question.text, question.options
    if question.is_alone:
        # Each side shows what speaks for it.
        text, options = options[0], [NONSENSE, SENSE]
        opinion, added = np.append(opinion, 0), np.append(added, 0)
        paths = [[p for p in side if p.score > 0] for side in (paths[0], _turned(paths[0]))]
    answer = answer_from(text, options, (opinion + added, opinion), paths)
    # With no model and no fact, any answer would be a guess.
    return answer if opinion.any() or added.any() else replace(answer, answer=None)


def effects(question: Question, found: Mapping[str, Bearing]) -> list[list[Path]]:
    """For each option, the paths that count, each with what it adds to the option's logit."""
    sensible = [_effects(found[option]) for option in question.options]
    if question.task == CHECK:
        return list(map(_turned, sensible))
    # A reason that is true may still be beside the point.
    telling = {path.text for path in _reasons(found[question.text])}
    return [[p for p in paths if p.score < 0 or p.text in telling] for paths in sensible]


def written(question: Question, by_model: str | None, bearing: Bearing) -> Answer:
    """The graph's reason if it has one, and the model's as the answer without the graph."""
    paths = [replace(path, score=round(abs(path.score), 4)) for path in _reasons(bearing)]
    options = []
    if paths:
        options.append(Option(bearing.reasons[paths[0].text], 1.0, 0.0, paths[:PATHS_SHOWN]))
    if by_model is not None:
        options.append(Option(by_model, float(not paths), 1.0, []))
    return Answer(question.text, options[0].text if options else None, options)


def _reasons(bearing: Bearing) -> list[Path]:
    strong = [path for path in bearing.proofs if abs(path.score) >= _LEAST_FOR_A_REASON]
    if strong and strong[0].score > 0:
        return []
    return [path for path in strong if path.score < 0] or bearing.alternatives


def _effects(bearing: Bearing) -> list[Path]:
    """The paths that count, each with what it adds to the log-odds that the statement is sensible.

    Proofs of one statement mostly repeat each other, so only the strongest of a kind counts.
    """
    strongest = {is_own(path): path for path in reversed(bearing.proofs)}
    weighed = [(path, _OWN_PROOF if own else _PUBLIC_PROOF) for own, path in strongest.items()]
    if not weighed:
        weighed = [(path, _ASSOCIATION) for path in bearing.associations[:PATHS_SHOWN]]
    return [replace(path, score=round(path.score * weight, 4)) for path, weight in weighed]


def _turned(paths: list[Path]) -> list[Path]:
    return [replace(path, score=-path.score) for path in paths]
