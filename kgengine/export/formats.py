"""Choosing a writer, and putting its output in place only once it is whole."""

from pathlib import Path

from kgengine.errors import InputError
from kgengine.export import FORMATS
from kgengine.graph.folder import Snapshot
from kgengine.writing import replacing


def export(snapshot: Snapshot, format: str, out: Path, merge: bool) -> None:
    if format not in FORMATS:
        raise InputError(f"There is no format '{format}'. Choose from {', '.join(FORMATS)}.")
    if merge and format != "kgtk":
        raise InputError("--merge is for the kgtk format only.")
    if out.resolve().is_relative_to(snapshot.root.resolve()):
        raise InputError(f"{out} is inside the graph's own folder. Choose another place.")
    if format == "neo4j-import":
        if out.is_file() or any(out.glob("*")):
            raise InputError(f"{out} is not empty. This format needs a new or empty folder.")
    elif out.is_dir():
        raise InputError(f"{out} is a folder. Give the name of a file.")
    snapshot.check_tables()
    with replacing(out.resolve()) as staged:
        _write(snapshot, format, staged, merge)


def _write(snapshot: Snapshot, format: str, out: Path, merge: bool) -> None:
    if format == "kgtk":
        from kgengine.export import kgtk

        kgtk.write(snapshot, out, merge)
    elif format == "neo4j-import":
        from kgengine.export import neo4j_import

        out.mkdir()
        neo4j_import.write(snapshot, out)
    elif format == "pyg":
        from kgengine.export import pyg
        from kgengine.graph.adjacency import Adjacency

        pyg.write(Adjacency(snapshot), out)
    else:
        from kgengine.export import rdf

        rdf.write(snapshot, out, turtle=format == "ttl")
