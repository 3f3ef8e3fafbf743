"""One commonsense graph: query it in Cypher, answer from it, turn queries into training sets."""

__version__ = "0.1.0"

from kgengine.api import Graph, build, open
from kgengine.cypher.result import Result
from kgengine.errors import BuildError, GraphError, InputError, KgengineError, QueryError
from kgengine.question import Question

__all__ = [
    "BuildError",
    "Graph",
    "GraphError",
    "InputError",
    "KgengineError",
    "QueryError",
    "Question",
    "Result",
    "build",
    "open",
]
