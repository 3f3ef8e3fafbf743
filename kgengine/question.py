"""The one shape of a question, for benchmarks, synthesis, scorers, training and evaluation."""

from collections.abc import Sequence
from dataclasses import dataclass

from kgengine.errors import InputError

MAX_OPTIONS = 10
MAX_CHARACTERS = 4000
ASK, CHECK, EXPLAIN = TASKS = ("ask", "check", "explain")


@dataclass(frozen=True)
class Question:
    text: str
    """A lone _ in it is a blank that the options fill."""
    options: Sequence[str] = ()
    label: int | None = None
    """The index of the right option, where it is known."""
    evidence: Sequence[str] = ()
    """Ids of the edges that the question was made from."""
    id: str | None = None
    task: str = ASK
    """With "check" there is no text, and the right option is the statement against common sense.

    With "explain" the text is such a statement, and the options, if any, are reasons.
    """
    references: Sequence[str] = ()
    """Right reasons, for a statement whose reason is to be written."""

    @property
    def is_written(self) -> bool:
        return self.task == EXPLAIN and not self.options

    @property
    def is_alone(self) -> bool:
        """One statement, which is judged with no other beside it."""
        return self.task == CHECK and len(self.options) == 1

    @property
    def is_labelled(self) -> bool:
        if self.is_written:
            return bool(self.references)
        return len(self.options) > 1 and self.label in range(len(self.options))

    @property
    def shown(self) -> str:
        """Its start, for messages."""
        return repr((self.text or " / ".join(map(str, self.options)))[:50])


def check_question(question: Question) -> None:
    texts = question.text, *question.options
    if isinstance(question.options, str) or not all(isinstance(text, str) for text in texts):
        raise InputError("A question is a text, and its options are a list of texts.")
    if question.task not in TASKS:
        raise InputError(f"There is no task {question.task!r}. Choose from: {', '.join(TASKS)}.")
    count, subject = len(question.options), "question" if question.task == ASK else "statement"
    name = f"The {subject} {question.shown}"
    if question.task == CHECK:
        if question.text:
            raise InputError(f"{name} belongs among the options, since the task is {CHECK!r}.")
        if not all(option.strip() for option in question.options):
            raise InputError("A statement is empty.")
        if not 1 <= count <= MAX_OPTIONS:
            raise InputError(f"Give from 1 to {MAX_OPTIONS} statements, not {count}.")
    elif not question.text.strip():
        raise InputError(f"The {subject} is empty.")
    elif not all(option.strip() for option in question.options):
        raise InputError(f"{name} has an empty option.")
    elif count == 1 or count > MAX_OPTIONS:
        raise InputError(f"{name} needs from 2 to {MAX_OPTIONS} options, or none, and has {count}.")
    if sum(map(len, texts)) > MAX_CHARACTERS:
        raise InputError(f"{name} has over {MAX_CHARACTERS:,} characters with its options.")
