"""The other way to give a reader the graph: facts in its prompt, in place of fused scores."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kgengine.answering.results import Answer, answer_from
from kgengine.errors import InputError
from kgengine.grounding.briefing import numbered, within_budget
from kgengine.question import Question
from kgengine.scoring import ensemble
from kgengine.scoring.methods import CHAT, PROMPT, READER, Models
from kgengine.scoring.prompts import as_asked

_BUDGET = 200


def check_readers(models: Models) -> None:
    seats = (
        seat for each in ensemble.named(models, None) for seat in ensemble.panel_of(*each).seats
    )
    if other := next((seat for seat in seats if seat.method.name not in (READER, CHAT)), None):
        raise InputError(
            f"The method {PROMPT} needs a model that reads a prompt, not '{other.model}'."
        )


def with_facts_in_prompts(
    questions: Sequence[Question], fused: Sequence[Answer], models: Models
) -> list[Answer]:
    """The facts are the evidence of the `fused` answers, so that only the way of use differs."""
    asked = {}
    for at, (question, answer) in enumerate(zip(questions, fused, strict=True)):
        paths = (path for option in answer.options for path in option.evidence)
        facts = within_budget(sorted(paths, key=lambda path: -abs(path.score)), _BUDGET)
        if len(answer.options) > 1 and not question.is_written:
            plain = as_asked(replace(question, options=question.options or _texts(answer)))
            lead = f"Facts:\n{numbered(facts)}\n" * bool(facts)
            asked[at] = Question(lead + plain.text, plain.options)
    found = ensemble.logits(list(asked.values()), models, None) if asked else []
    answers = list(fused)
    for at, logits in zip(asked, found, strict=True):
        before = fused[at]
        alone = np.log(np.clip([o.probability_without_graph for o in before.options], 1e-300, 1))
        evidence = [option.evidence for option in before.options]
        answer = answer_from(
            before.question, _texts(before), (np.nan_to_num(logits), alone), evidence
        )
        answers[at] = answer.with_silence(
            math.isnan(logits[0]), before.named_no_option_without_graph
        )
    return answers


def _texts(answer: Answer) -> list[str]:
    return [option.text for option in answer.options]
