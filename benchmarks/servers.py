"""Fresh Neo4j servers for benchmarks, from the tests' jars."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from measure import KGENGINE, WORK, run

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from neo4j_server import Neo4j, fetch_jars


@contextmanager
def fresh_server() -> Iterator[Neo4j]:
    """Empty, and not yet started."""
    fetch_jars()
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        server = Neo4j(Path(folder).absolute() / "home", heap="4g", page_cache="6g")
        os.environ.update(NEO4J_PASSWORD=server.password, KGENGINE_CACHE=f"{folder}/cache")
        yield server


def export_and_import(graph: Path, server: Neo4j) -> list[str]:
    """Return the statements that finish the import, once the server runs."""
    files = server.home / "export"
    run(KGENGINE, "export", "--format", "neo4j-import", "--out", files, "--graph", graph)
    server.run("sh", files / "import.sh")
    return [*(files / "finish.cypher").read_text().splitlines(), "CALL db.awaitIndexes(3600)"]
