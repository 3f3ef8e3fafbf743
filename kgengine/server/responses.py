"""JSON replies, and errors as a status with one sentence."""

import json
from typing import Any

import msgspec
from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError

from kgengine.errors import InputError, QueryError

_ENCODER = msgspec.json.Encoder(enc_hook=str)


class Json(Response):
    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return _ENCODER.encode(content)


async def explain_error(_: Request, error: Exception) -> Response:
    status, detail = 400 if isinstance(error, InputError | QueryError) else 503, str(error)
    if isinstance(error, RequestValidationError):
        problems = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])
        status, detail = 422, "; ".join(problems)
        if isinstance(error.body, bytes):
            detail = "Send the body with Content-Type: application/json."
    # It may quote half of a surrogate pair, which only an escape can carry.
    return Response(json.dumps({"detail": detail}), status, media_type=Json.media_type)
