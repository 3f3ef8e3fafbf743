import os
import re
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import polars as pl

import kgengine
from kgengine import relations
from kgengine.cypher.parameters import parameter_values
from kgloaders.catalog import SOURCES
from kgloaders.run import LoadOptions, LoadReport, load_source, source_files

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT / "tests" / "data"
SAMPLE = ROOT / "kgengine" / "sample"
SHARED = ROOT.parent / "shared" / "data"
SMALL_READER = "google/flan-t5-small"
COMMAND = (sys.executable, "-m", "kgengine")


class Loaded(NamedTuple):
    report: LoadReport
    nodes: pl.DataFrame
    statements: pl.DataFrame

    @property
    def facts(self):
        return set(self.statements.select("head", "relation", "tail").rows())

    def node(self, node_id):
        return self.nodes.filter(id=node_id).row(0, named=True)


def load(name, *paths, languages=("en",)):
    options = LoadOptions(languages, lambda word: bool(relations.known_name(word)))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / name
        report = load_source(SOURCES[name], source_files(SOURCES[name], paths), folder, options)
        return Loaded(report, *(pl.read_parquet(folder / t) for t in ("nodes", "statements")))


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8", newline="")
    return path


def assertion(head, relation, tail, weight=1.0):
    uri = f"/a/[/r/{relation}/,{head}/,{tail}/]"
    return f'{uri}\t/r/{relation}\t{head}\t{tail}\t{{"weight": {weight}}}\n'


def facts_file(folder, *facts):
    return write(folder / "facts.csv", "\n".join(("head,relation,tail", *facts)) + "\n")


def graph_of(folder, *facts, beside=()):
    return kgengine.build(*beside, {"triples": facts_file(folder, *facts)}, graph=folder / "graph")


def column(graph, query, **parameters):
    return [row[0] for row in graph.query(query, parameters).rows]


def edge_ids(graph):
    return set(column(graph, "MATCH ()-[r]->() RETURN r.id"))


def cli(*arguments, **options):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


@contextmanager
def serving(graph, *options, **environment):
    """`kgengine serve` on a free port. Gives its address."""
    command = [*COMMAND, "serve", "--port", "0", "--graph", str(graph), *options]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=os.environ | environment
    ) as process:
        try:
            port = next(line for line in process.stderr if "Serving on" in line).rpartition(":")[2]
            # A full pipe would block it.
            threading.Thread(
                target=sys.stderr.writelines, args=[process.stderr], daemon=True
            ).start()
            yield f"http://127.0.0.1:{port.strip()}"
        finally:
            process.terminate()


def cookbook():
    """Each query's name, text and example parameters."""
    for file in sorted((ROOT / "queries").glob("*.cypher")):
        text = file.read_text()
        yield file.stem, text, parameter_values(tuple(re.findall(r"--param (\S+)", text)))


def contents(graph):
    """All nodes and edges with their properties."""
    nodes = column(graph, "MATCH (n) RETURN n ORDER BY n.id")
    return nodes, column(graph, "MATCH ()-[r]->() RETURN r ORDER BY r.id")
