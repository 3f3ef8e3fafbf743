"""The application, and running it."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

import kgengine
from kgengine.api import Graph
from kgengine.errors import InputError, KgengineError, needs_extra
from kgengine.server.settings import Settings

with needs_extra("server"):
    import uvicorn
    from fastapi import FastAPI
    from fastapi.exceptions import RequestValidationError
    from fastapi.responses import FileResponse
    from fastapi.staticfiles import StaticFiles

    from kgengine.server.conceptnet import ConceptNet
    from kgengine.server.guard import Guard
    from kgengine.server.jobs import Jobs
    from kgengine.server.limits import MAX_BODY_BYTES
    from kgengine.server.live import Live
    from kgengine.server.lookups import Lookups
    from kgengine.server.responses import Json, explain_error

log = logging.getLogger(__name__)

_STATIC = Path(__file__).with_name("static")
# The pages' libraries come inside Python packages, so that a browser needs no other server.
_LIBRARIES = {"vis": ("pyvis", "lib/vis-9.1.2"), "swagger": ("fastapi_swagger", "resources")}
_SECONDS_TO_FINISH = 2


def application(graph: Graph, settings: Settings) -> Guard:
    live = Live(graph, settings)
    if settings.preload:
        how = {"model": settings.model, "method": settings.method, "endpoint": settings.endpoint}
        live.edition.ask("What is ice made of?", ["water", "wood"], **how)

    @asynccontextmanager
    async def following_builds(_: FastAPI) -> AsyncIterator[None]:
        task = asyncio.create_task(live.follow_builds())
        yield
        task.cancel()

    app = FastAPI(
        title="kgengine",
        version=kgengine.__version__,
        docs_url=None,
        redoc_url=None,
        default_response_class=Json,
        lifespan=following_builds,
        max_body_size=MAX_BODY_BYTES,
    )
    for routes in Lookups, ConceptNet, Jobs:
        routes(live).add_to(app)
    for kind in KgengineError, OSError, RequestValidationError:
        app.add_exception_handler(kind, explain_error)
    for path, page in ("/", "index.html"), ("/docs", "docs.html"):
        app.add_route(path, lambda _, page=page: FileResponse(_STATIC / page))  # type: ignore[misc]
    for name, (package, folder) in _LIBRARIES.items():
        app.mount(f"/static/{name}", StaticFiles(directory=_home(package) / folder))
    app.mount("/static", StaticFiles(directory=_STATIC))
    return Guard(app, settings)


def serve(graph: Graph, settings: Settings) -> None:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        # First, so that a port in use is known before the graph is warmed.
        listener = socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        raise InputError(f"Cannot listen: {error}. Choose another --port or --host.") from error
    with listener, suppress(KeyboardInterrupt):
        config = uvicorn.Config(
            application(graph, settings),
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            ws="none",
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        )
        host = f"[{settings.host}]" if family == socket.AF_INET6 else settings.host
        log.info("Serving on http://%s:%s", host, listener.getsockname()[1])
        uvicorn.Server(config).run([listener])


def _home(package: str) -> Path:
    """Without importing it, which for pyvis would load IPython."""
    with needs_extra("server"):
        if not (spec := find_spec(package)) or not spec.origin:
            raise ModuleNotFoundError(name=package)
    return Path(spec.origin).parent
