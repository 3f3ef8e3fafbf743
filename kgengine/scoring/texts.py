"""A question and one option, as text that a model reads."""

import re

from kgengine.question import CHECK, EXPLAIN, Question

BECAUSE = "This is against common sense because"
_BLANK = re.compile(r"(?<![\w_])_+(?![\w_])")


def as_sentence(text: str) -> str:
    """With a final period, so that its absence does not tell two statements apart."""
    text = " ".join(text.split())
    return text if text.rstrip("\"'”’)").endswith((".", "!", "?")) else f"{text}."


def is_copy(reason: str, statement: str) -> bool:
    """Whether they have the same words, whatever the case and punctuation."""
    return re.findall(r"\w+", reason.lower()) == re.findall(r"\w+", statement.lower())


def segments(question: Question, option: str) -> tuple[str, ...]:
    """What leads up to an option, if anything does, then the option with what follows it."""
    if question.task == CHECK:
        return (as_sentence(option),)
    if question.task == EXPLAIN:
        return as_sentence(question.text), as_sentence(option)
    # Pasted text has them, and to some tokenizers they are strange bytes.
    text, option = (each.replace("\N{NO-BREAK SPACE}", " ") for each in (question.text, option))
    if len(around := _BLANK.split(text)) == 2:
        return (option.strip().join(around),)
    return text.strip(), option.strip()


def fixed_order(question: Question) -> list[int]:
    """An order of the options that does not depend on the one they were given in."""
    return sorted(range(len(question.options)), key=lambda at: question.options[at].strip())
