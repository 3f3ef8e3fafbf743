"""A text of several sentences gets a verdict for each."""

import re
from collections.abc import Sequence
from dataclasses import replace

from kgengine.answering.results import Answer
from kgengine.errors import InputError

MAX_SENTENCES = 200
_END = re.compile(r"""(?<=[.!?])(["'”’)]*)\s+(?=["'“‘(]*[A-Z\d])|\n\s*\n""")
_ABBREVIATION = re.compile(r"\b(Mrs?|Ms|Dr|Prof|St|Mt|vs|No|[A-Z]|[a-z]\.[a-z])\.$")


def sentences_of(text: str) -> list[str]:
    found, start = [], 0
    for end in _END.finditer(text):
        if not _ABBREVIATION.search(text, max(start, end.start() - 6), end.start()):
            found.append(text[start : end.start() + len(end[1] or "")])
            start = end.end()
    found = [" ".join(each.split()) for each in (*found, text[start:]) if each.strip()]
    if len(found) > MAX_SENTENCES:
        raise InputError(f"The text has over {MAX_SENTENCES} sentences. Split it.")
    return found


def of_paragraph(text: str, sentences: Sequence[Answer]) -> Answer:
    """As a whole it makes as little sense as its worst sentence."""
    judged = [each for each in sentences if each.answer] or sentences
    worst = max(judged, key=lambda each: each.options[0].probability)
    return replace(worst, question=text, sentences=list(sentences))
