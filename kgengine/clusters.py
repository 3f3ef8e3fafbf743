"""The jobs that outgrow one machine, on Ray."""

from collections.abc import Iterator
from contextlib import contextmanager

from kgengine.errors import InputError, ServerError, needs_extra
from kgloaders.workers import ClusterError, on_ray


@contextmanager
def cluster(address: str | None = "auto") -> Iterator[None]:
    """Inside it, Wikidata dumps are filtered, and questions scored and worded, on a Ray cluster.

    `address` is "auto" for the one that this machine is part of, HOST:PORT, or None for no cluster.

    >>> with kgengine.cluster():
    ...     kgengine.build("wikidata=latest-all.json.gz")
    """
    if address is None:
        yield
        return
    # Ray would start one, which listens to the whole network, and that is for the user to decide.
    if address in ("", "local"):
        raise InputError("Start a cluster with `ray start --head`, and give its address or auto.")
    with needs_extra("ray"):
        import ray  # noqa: F401
    try:
        with on_ray(address):
            yield
    except ClusterError as error:
        raise ServerError(str(error)) from error
