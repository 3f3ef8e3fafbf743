"""What a user chooses about a server."""

import ipaddress
import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, field

from kgengine.errors import InputError, within
from kgengine.scoring.methods import Methods, Models

TOKEN = "KGENGINE_TOKEN"
_SHORTEST_TOKEN = 16


@dataclass(frozen=True, kw_only=True)
class Settings:
    host: str = "127.0.0.1"
    port: int = 8700
    allow_host: Sequence[str] = ()
    """Further names by which clients reach it."""
    token: str | None = field(default_factory=lambda: os.environ.get(TOKEN), repr=False)
    timeout: float = 10
    """Seconds that a Cypher query may take."""
    preload: bool = False
    model: Models = None
    method: Methods = None
    endpoint: str | None = None
    include_offensive: bool = False

    def __post_init__(self) -> None:
        within(0, 65535, port=self.port)
        if not 0 < self.timeout < math.inf:
            raise InputError(f"The timeout must be above 0 seconds, not {self.timeout}.")
        is_private = is_loopback(self.host) and not self.allow_host
        if (self.token or not is_private) and len(self.token or "") < _SHORTEST_TOKEN:
            raise InputError(
                f"Any address but localhost needs a token, of {_SHORTEST_TOKEN} characters or "
                f"more. Set one: export {TOKEN}=$(openssl rand -hex 16)"
            )


def ip_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return None


def is_loopback(host: str) -> bool:
    return address.is_loopback if (address := ip_address(host)) else host.lower() == "localhost"
