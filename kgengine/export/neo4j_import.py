"""CSV files for `neo4j-admin database import`, the quickest way into an empty database."""

import shlex
from pathlib import Path

import polars as pl

from kgengine.graph.folder import Snapshot
from kgengine.graph.schema import EDGE_PROPERTIES, NODE_PROPERTIES
from kgengine.neo4j.changes import MARK, marked
from kgengine.neo4j.push import INDEXES, restoring_empty_lists

SCRIPT = "import.sh"
_TYPES = {"STRING": "string", "STRING[]": "string[]", "DOUBLE": "double", "BOOL": "boolean"}


def write(snapshot: Snapshot, folder: Path) -> None:
    headers = {
        name: f"{name}:{_TYPES[kind]}" for name, kind in (NODE_PROPERTIES | EDGE_PROPERTIES).items()
    } | {MARK: f"{MARK}:long", "head": ":START_ID", "tail": ":END_ID"}
    files = {"--nodes=Concept=nodes.csv": (snapshot.nodes_file, headers | {"id": "id:ID"})}
    for relation in snapshot.manifest.relations:
        option = f"--relationships={relation}=edges-{relation}.csv"
        files[option] = snapshot.edges_file(relation), headers

    has_line_breaks = False
    for option, (table, names) in files.items():
        rows = marked(table).with_columns(pl.col(pl.List(pl.String)).list.join("\x1f"))
        rows.rename(names, strict=False).sink_csv(folder / option.rpartition("=")[2])
        free_text = pl.scan_parquet(table, glob=False).select(pl.col("^(gloss|sentence)$"))
        has_line_breaks |= (
            free_text.select(pl.first().str.contains("[\r\n]").any()).collect().item()
        )

    # Fields of several lines make the importer read with one thread, so only if there are any.
    options = ["--array-delimiter=U+001F", *["--multiline-fields=true"] * has_line_breaks, *files]
    (folder / SCRIPT).write_text(
        "#!/bin/sh\n"
        "# Usage: sh import.sh [DATABASE], with the server stopped and the database empty.\n"
        "# Then start the server, and run finish.cypher or `kgengine push`.\n"
        'cd "$(dirname "$0")" || exit\n'
        "exec neo4j-admin database import full \\\n"
        + "".join(f"    {shlex.quote(option)} \\\n" for option in options)
        + '    -- "${1:-neo4j}"\n',
        "utf-8",
    )
    finish = [*restoring_empty_lists(snapshot.tables), *INDEXES]
    (folder / "finish.cypher").write_text("".join(f"{each};\n" for each in finish), "utf-8")
