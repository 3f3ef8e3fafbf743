"""One commonsense graph: query it in Cypher, answer from it, turn queries into training sets."""

from importlib import import_module
from typing import TYPE_CHECKING

from kgengine.errors import (
    BuildError,
    GraphError,
    InputError,
    KgengineError,
    QueryError,
    ServerError,
)

__version__ = "0.1.0"

if TYPE_CHECKING:
    from kgengine.api import Graph, build, connect, open
    from kgengine.clusters import cluster
    from kgengine.cypher.result import Result
    from kgengine.models import calibrate, train
    from kgengine.question import Question
else:
    _HOMES = {
        "calibrate": "models",
        "train": "models",
        "cluster": "clusters",
        "Question": "question",
    }

    # Imported on first use, so that the command line can start its query engine before that.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'kgengine' has no attribute {name!r}")
        return getattr(import_module(f"kgengine.{_HOMES.get(name, 'api')}"), name)


__all__ = [
    "BuildError",
    "Graph",
    "GraphError",
    "InputError",
    "KgengineError",
    "QueryError",
    "Question",
    "Result",
    "ServerError",
    "build",
    "calibrate",
    "cluster",
    "connect",
    "open",
    "train",
]
