"""A model behind an OpenAI-compatible endpoint. Each reply is stored as soon as it arrives."""

import hashlib
import logging
import os
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from kgengine.chat.address import key_for, url_and_model
from kgengine.chat.replies import TOP_TOKENS, Reply, counting, spend
from kgengine.errors import InputError, ServerError, needs_extra
from kgloaders.cache import cache_folder
from kgloaders.progress import progress_bar

with needs_extra("endpoint"):
    import openai

logger = logging.getLogger(__name__)

_AT_ONCE, _RETRIES, _SECONDS = 8, 5, 300
_ROOM_TO_THINK = 4096
_LONGEST_MESSAGE = 300
# Some servers and models refuse these, and name the one in their error.
_OPTIONAL = {
    "logprobs": {"logprobs": True, "top_logprobs": TOP_TOKENS},
    "temperature": {"temperature": 0},
}


class Endpoint:
    def __init__(self, name: str) -> None:
        self._url, self._model = url_and_model(name)
        self._key, self._refused = key_for(self._url), set[str]()
        with self._explained():
            self._client = openai.OpenAI(
                base_url=self._url,
                api_key=self._key or "none",
                max_retries=_RETRIES,
                timeout=_SECONDS,
            )
            served = (
                [self._model] if self._model else [each.id for each in self._client.models.list()]
            )
        if len(served) != 1:
            raise InputError(
                f"Name one of the endpoint's models with --model: {', '.join(served[:20])}"
            )
        self._model = served[0]

    def replies(self, prompts: Sequence[str], longest: int) -> list[Reply]:
        distinct, found = list(dict.fromkeys(prompts)), dict[str, Reply]()
        at_once = os.environ.get("KGENGINE_CONCURRENCY", str(_AT_ONCE))
        if not at_once.isdecimal() or not int(at_once):
            raise InputError(f"KGENGINE_CONCURRENCY must be 1 or more, not {at_once!r}.")
        pool = ThreadPoolExecutor(int(at_once))
        with counting() as usage, progress_bar("Asking", len(distinct)) as report:
            try:
                answered = pool.map(lambda prompt: self._reply(prompt, longest), distinct)
                for prompt, (reply, is_cached) in zip(distinct, answered, strict=True):
                    found[prompt] = reply
                    spend(reply, is_cached)
                    report(len(found))
            finally:
                pool.shutdown(cancel_futures=True)
        logger.info(f"{self._model}: {usage}.")
        return [found[prompt] for prompt in prompts]

    def _reply(self, prompt: str, longest: int) -> tuple[Reply, bool]:
        digest = hashlib.sha256(msgspec.json.encode([self._url, self._model, prompt, longest]))
        file = cache_folder() / "replies" / f"{digest.hexdigest()}.json"
        with suppress(FileNotFoundError, msgspec.DecodeError):
            return msgspec.json.decode(file.read_bytes(), type=Reply), True
        with self._explained():
            reply, is_cut = self._call(prompt, longest)
            if is_cut and not reply.text:
                # A reasoning model had not finished thinking.
                first, (reply, _) = reply, self._call(prompt, _ROOM_TO_THINK)
                reply.prompt_tokens += first.prompt_tokens
                reply.completion_tokens += first.completion_tokens
        file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=file.parent, delete=False) as aside:
            aside.write(msgspec.json.encode(reply))
        Path(aside.name).replace(file)
        return reply, False

    def _call(self, prompt: str, longest: int) -> tuple[Reply, bool]:
        """Also whether the reply was cut off."""
        refused = set(self._refused)
        settings: dict[str, Any] = {
            "max_completion_tokens" if "max_tokens" in refused else "max_tokens": longest,
            **{
                k: v
                for name, each in _OPTIONAL.items()
                if name not in refused
                for k, v in each.items()
            },
        }
        try:
            done = self._client.chat.completions.create(
                model=self._model, messages=[{"role": "user", "content": prompt}], **settings
            )
        except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
            if not (named := {n for n in (*_OPTIONAL, "max_tokens") if n in str(error)} - refused):
                raise
            self._refused |= named
            return self._call(prompt, longest)
        if not getattr(done, "choices", None):
            raise ServerError(f"{self._url} did not send a chat completion. Does it end in /v1?")
        choice, usage = done.choices[0], done.usage
        text = (choice.message.content or "").rpartition("</think>")[2].partition("<think>")[0]
        tokens = (choice.logprobs and choice.logprobs.content) or []
        first = {
            each.token: each.logprob for token in tokens[:1] for each in token.top_logprobs or ()
        }
        counts = (usage.prompt_tokens or 0, usage.completion_tokens or 0) if usage else (0, 0)
        return Reply(self._redacted(text).strip(), first, *counts), choice.finish_reason == "length"

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """The cause is not chained, since a server may repeat the key in it."""
        try:
            yield
        except openai.APIConnectionError:
            raise ServerError(f"Cannot reach {self._url}. Is the server running?") from None
        except (openai.OpenAIError, ValueError) as error:
            is_key = isinstance(error, openai.AuthenticationError | openai.PermissionDeniedError)
            cure = "Put its key in KGENGINE_API_KEY." if is_key else "A new run goes on from here."
            said = self._redacted(str(error))[:_LONGEST_MESSAGE]
            raise ServerError(f"{self._url} refused a request: {said}\n{cure}") from None

    def _redacted(self, text: str) -> str:
        # Local servers take any word as a key, and that word may well be in a reply.
        return text.replace(self._key, "***") if self._key and len(self._key) > 7 else text
