"""A question of any task, as lettered options for a model that follows instructions."""

from kgengine.question import CHECK, EXPLAIN, Question
from kgengine.scoring.texts import as_sentence, fixed_order

LETTERS = "ABCDEFGHIJ"


def as_asked(question: Question) -> Question:
    if question.is_alone:
        statement = as_sentence(question.options[0])
        return Question(f'Does this statement make sense? "{statement}"', ["no", "yes"])
    if question.task not in (CHECK, EXPLAIN):
        return question
    options = list(map(as_sentence, question.options))
    if question.task == CHECK:
        return Question("Which statement is against common sense?", options)
    return Question(f'Why is "{as_sentence(question.text)}" against common sense?', options)


def orders(question: Question) -> list[list[int]]:
    """The options sorted, and rotated: the model favours some letters whatever they stand for.

    It can favour one so much that even a clear lead in one order says nothing.
    """
    order = fixed_order(question)
    shift = 2 if len(order) > 2 else 1
    return [order, order[shift:] + order[:shift]]


def prompt(question: Question, order: list[int]) -> str:
    # Flan-T5 is sensitive to this wording: others lose up to 28 points.
    options = "".join(f"({LETTERS[at]}) {question.options[o]}\n" for at, o in enumerate(order))
    return f"Question: {question.text}\nOptions:\n{options}Answer:"
