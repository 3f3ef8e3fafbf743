"""Each export at CSKG's size, against polars writing the same tables as they are."""

import sys
import tempfile
from pathlib import Path

import generate
import kgengine
from measure import KGENGINE, WORK, machine, run

BARE = """
import pathlib, sys, polars as pl
for file in pathlib.Path(sys.argv[1]).rglob("*.parquet"):
    rows = pl.scan_parquet(file).with_columns(pl.col(pl.List(pl.String)).list.join("|"))
    rows.sink_csv(pathlib.Path(sys.argv[2], file.stem))
"""


def main() -> None:
    graph = generate.built_cskg(WORK)
    print(machine())
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        bare = run(sys.executable, "-c", BARE, kgengine.open(graph).snapshot().tables, folder)
    print(f"tables to CSV: {bare}")
    for options in ("kgtk", "kgtk --merge", "nt", "ttl", "neo4j-import", "pyg"):
        with tempfile.TemporaryDirectory(dir=WORK) as folder:
            out = "--out", Path(folder) / "out", "--graph", graph
            cost = run(KGENGINE, "export", "--format", *options.split(), *out)
        print(f"{options}: {cost}, {cost.seconds / bare.seconds:.1f} times as long", flush=True)


if __name__ == "__main__":
    main()
