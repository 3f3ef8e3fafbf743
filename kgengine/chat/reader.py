"""A chat model as a reader of options, and as a writer of reasons and questions."""

import re
from collections.abc import Sequence

import numpy as np

from kgengine.chat.address import is_endpoint
from kgengine.chat.replies import Chat, Reply
from kgengine.question import Question
from kgengine.scoring.calibration import Scores, log_softmax
from kgengine.scoring.methods import WRITER, Method
from kgengine.scoring.prompts import LETTERS, as_asked, orders, prompt
from kgengine.scoring.texts import as_sentence

_LONGEST_CHOICE, _LONGEST_SENTENCE = 32, 64
# With no log-probabilities, a reply counts as this sure.
_SURE = 0.9
_LONE_LETTER = re.compile(r"\W*([A-Ja-j])\W*")
# A bare A or I before a word is an English word.
_MARKED_LETTER = re.compile(
    r"\(([A-J])\)|^\W*([A-J])[).:*]|(?i:answer|option|choice)(?: is)?\W+([B-HJ]\b|[AI]\b(?! \w))"
)


def chat_with(name: str) -> Chat:
    if is_endpoint(name):
        from kgengine.chat.endpoint import Endpoint

        return Endpoint(name)
    from kgengine.chat.local import LocalChat
    from kgengine.scoring.loading import load_model

    return LocalChat(load_model(name, Method(WRITER)))


class ChatReader:
    def __init__(self, name: str) -> None:
        self._chat = chat_with(name)

    def score(self, questions: Sequence[Question]) -> list[Scores]:
        """As a `Scorer`'s, but NaN where no reply names an option."""
        asked = list(map(as_asked, questions))
        prompts = [
            prompt(each, order).removesuffix("Answer:")
            + "Reply with the letter of the right option."
            for each in asked
            for order in orders(each)
        ]
        replies, found = iter(self._chat.replies(prompts, _LONGEST_CHOICE)), []
        for question, each in zip(questions, asked, strict=True):
            votes = [
                logs[np.argsort(order)]
                for order in orders(each)
                if (logs := _logs(next(replies), [each.options[at] for at in order])) is not None
            ]
            scores = np.mean(votes, 0) if votes else np.full(len(each.options), np.nan)
            found.append(scores[:1] - scores[1:] if question.is_alone else scores)
        return found

    def write(self, questions: Sequence[Question]) -> list[str]:
        request = "In one short sentence, say why this is against common sense: "
        return self.complete([request + as_sentence(question.text) for question in questions])

    def complete(self, prompts: Sequence[str]) -> list[str]:
        replies = self._chat.replies(prompts, _LONGEST_SENTENCE)
        return [reply.text.partition("\n")[0].strip(' "*') for reply in replies]


def named_option(text: str, options: Sequence[str]) -> int | None:
    """The one option that a reply names, by its letter or else by its words."""
    lone = _LONE_LETTER.fullmatch(text)
    letters = {lone[1].upper()} if lone else {"".join(f) for f in _MARKED_LETTER.findall(text)}
    named = [at for at in range(len(options)) if LETTERS[at] in letters]
    if not letters:
        said, *offered = (
            " ".join(["", *re.findall(r"\w+", t.lower()), ""]) for t in (text, *options)
        )
        found = [each for each in offered if each in said]
        # "Hot dog" does not also name "dog".
        named = [offered.index(e) for e in found if not any(e in o and e != o for o in found)]
    return named[0] if len(named) == 1 else None


def _logs(reply: Reply, options: Sequence[str]) -> Scores | None:
    chosen = named_option(reply.text, options)
    if chosen is None:
        return None
    chances = np.zeros(len(options))
    for token, log in reply.first_tokens.items():
        if (letter := token.strip(" (*")) in list(LETTERS[: len(options)]):
            chances[LETTERS.index(letter)] += np.exp(log)
    if chances.sum() < 0.5 or chances.argmax() != chosen:
        chances = np.where(
            np.arange(len(options)) == chosen, _SURE, (1 - _SURE) / (len(options) - 1)
        )
    return log_softmax(np.log(chances.clip(1e-6)))
