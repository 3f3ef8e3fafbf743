"""Answers that a model writes from numbered facts, with each citation checked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from kgengine.chat.reader import chat_with
from kgengine.engine import Engine
from kgengine.grounding.briefing import Briefing, brief
from kgengine.paths.wording import Path
from kgengine.word_classes import stems

GRAPH, MODEL = "graph", "model"
_BUDGET, _LONGEST_ANSWER = 200, 96
_CITATION = re.compile(r"\s*\[([^\[\]]*)\]")


@dataclass(frozen=True)
class WrittenAnswer:
    question: str
    answer: str | None
    """[1] in it is the first of `evidence`. None is an abstention."""
    basis: str | None
    """"graph" if it has evidence, and "model" if it rests on the model alone."""
    evidence: list[Path]
    removed_citations: list[str]
    """Those that named no retrieved fact."""


def written_answers(
    questions: Sequence[str], engine: Engine, model: str, require_evidence: bool
) -> list[WrittenAnswer]:
    briefings = [brief(text, engine, _BUDGET, engine.matcher.can_embed) for text in questions]
    asked = [at for at, each in enumerate(briefings) if each.facts or not require_evidence]
    prompts = [_prompt(questions[at], briefings[at]) for at in asked]
    replies = chat_with(model).replies(prompts, _LONGEST_ANSWER) if asked else []
    texts = {at: reply.text for at, reply in zip(asked, replies, strict=True)}
    return [
        checked(question, texts.get(at, ""), briefings[at], require_evidence)
        for at, question in enumerate(questions)
    ]


def checked(question: str, reply: str, briefing: Briefing, require_evidence: bool) -> WrittenAnswer:
    known = {str(number): fact for number, fact in enumerate(briefing.facts, 1)}
    cited: list[Path] = []
    removed: list[str] = []

    def marker(fact: Path) -> str:
        cited.extend([fact] * (fact not in cited))
        return f" [{cited.index(fact) + 1}]"

    def kept(found: re.Match[str]) -> str:
        names = [each.strip().lower().removeprefix("fact").strip() for each in found[1].split(",")]
        removed.extend(f"[{name}]" for name in names if name not in known)
        return "".join(marker(known[name]) for name in names if name in known)

    text = _CITATION.sub(kept, reply).strip()
    if not cited:
        # Small models use a fact without citing it.
        said = set(stems(text))
        given = zip(briefing.facts, (stems(each or "") for each in briefing.answers), strict=True)
        text += "".join(marker(fact) for fact, words in given if words and said.issuperset(words))
    if not text or (require_evidence and not cited):
        return WrittenAnswer(question, None, None, [], removed)
    return WrittenAnswer(question, text, GRAPH if cited else MODEL, cited, removed)


def _prompt(question: str, briefing: Briefing) -> str:
    if not briefing.facts:
        return f"Answer in one short sentence.\nQuestion: {question}"
    return (
        f"Facts:\n{briefing.prompt}\n\nAnswer in one short sentence. After each fact that you use, "
        f"give its number in square brackets. If none helps, give no number.\nQuestion: {question}"
    )
