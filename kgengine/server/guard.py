"""Who may ask. Any web page that the user visits can send requests to localhost."""

import base64
import re
import secrets
import socket
from functools import lru_cache

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kgengine.server.limits import MAX_BODY_BYTES, MAX_URL_BYTES
from kgengine.server.settings import Settings, ip_address, is_loopback

_HOST = re.compile(rb"(\[[\da-f:.]+\]|[\w.-]+)(:\d+)?")
_HEADERS = [
    (b"x-content-type-options", b"nosniff"),
    (
        b"content-security-policy",
        b"default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; "
        b"frame-ancestors 'none'; base-uri 'none'",
    ),
]


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._token = app, (settings.token or "").encode()
        self._is_local = is_loopback(settings.host)
        names = [
            settings.host,
            *settings.allow_host,
            *[socket.gethostname()] * (not self._is_local),
        ]
        self._names = {name.lower() for name in names}
        self._is_ours = lru_cache(64)(self._names_this_server)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        app = self._app
        if scope["type"] == "http" and (refusal := self._refusal(scope)):
            status, reason = refusal
            # A browser then asks for the token itself.
            challenge = {"WWW-Authenticate": 'Basic realm="kgengine"'} if status == 401 else None
            app = JSONResponse({"detail": reason}, status, challenge)
        await app(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> tuple[int, str] | None:
        headers = dict(scope["headers"])
        host, origin = headers.get(b"host", b"").lower(), headers.get(b"origin")
        if not self._is_ours(host):
            return 403, "The Host header names another server. Allow a name with --allow-host."
        is_foreign = origin is not None and origin.lower().partition(b"://")[2] != host
        # An image or a script tag sends no Origin. A link to the page is harmless.
        is_embedded = headers.get(b"sec-fetch-site") in (b"cross-site", b"same-site")
        if is_foreign or (is_embedded and headers.get(b"sec-fetch-dest") != b"document"):
            return 403, "Requests from other sites' pages are refused."
        if self._token and not self._has_token(headers.get(b"authorization", b"")):
            return 401, "Send the token as a bearer token, or as the password of any user name."
        if len(scope["raw_path"]) + len(scope["query_string"]) > MAX_URL_BYTES:
            return 414, f"An address has at most {MAX_URL_BYTES:,} bytes."
        if int(headers.get(b"content-length", 0)) > MAX_BODY_BYTES:
            return 413, f"A request has at most {MAX_BODY_BYTES:,} bytes."
        return None

    def _names_this_server(self, header: bytes) -> bool:
        """Another site can point a name of its own at this machine, but not a bare address."""
        name = found[1].decode() if (found := _HOST.fullmatch(header)) else ""
        is_address = not self._is_local and ip_address(name) is not None
        return bool(name) and (is_loopback(name) or is_address or name in self._names)

    def _has_token(self, header: bytes) -> bool:
        scheme, _, given = header.partition(b" ")
        if scheme.lower() == b"basic":
            try:
                given = base64.b64decode(given).partition(b":")[2]
            except ValueError:
                return False
        return secrets.compare_digest(given, self._token)
