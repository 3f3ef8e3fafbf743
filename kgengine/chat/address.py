"""A model behind an endpoint is named URL#MODEL, so that it can stand wherever a model does."""

import os
from urllib.parse import urlsplit

from kgengine.errors import InputError
from kgengine.scoring.methods import Models

_TRUSTED_WITH_OPENAIS_KEY = ("api.openai.com", "localhost", "127.0.0.1", "::1")


def is_endpoint(model: str) -> bool:
    return model.lower().startswith(("http://", "https://"))


def at_endpoint(models: Models, endpoint: str | None) -> Models:
    if endpoint is None:
        return models
    if not is_endpoint(endpoint):
        raise InputError("An endpoint is an address such as http://localhost:8000/v1.")
    given = [models] if isinstance(models, str | os.PathLike) else models or [""]
    return [f"{endpoint}#{os.fspath(name)}" for name in given]


def url_and_model(name: str) -> tuple[str, str]:
    url, _, model = name.partition("#")
    # The address is not repeated, since what is wrong with it may be a secret.
    if "@" in url or "?" in url:
        raise InputError("An endpoint's address cannot hold a key. Put it in KGENGINE_API_KEY.")
    return url.rstrip("/").removesuffix("/chat/completions"), model


def key_for(url: str) -> str | None:
    """A key for OpenAI must not go to another company just because it is in the environment."""
    is_its_own = urlsplit(url).hostname in _TRUSTED_WITH_OPENAIS_KEY
    is_its_own |= url == os.environ.get("OPENAI_BASE_URL", "").rstrip("/")
    key = os.environ.get("KGENGINE_API_KEY") or (is_its_own and os.environ.get("OPENAI_API_KEY"))
    return key.strip() if key else None
