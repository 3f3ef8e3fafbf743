"""The graph as N-Triples or Turtle: a triple for each edge, and each node's names and gloss."""

from pathlib import Path

import polars as pl

from kgengine.export.batches import write_lines
from kgengine.graph.folder import Snapshot

PREFIXES = {
    "rel": "urn:kgengine:relation:",
    "kg": "urn:kgengine:property:",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
}
_NOT_IN_IRI = {chr(c): f"%{c:02X}" for c in (*range(0x21), *b'<>"{}|^`\\%#?[]\x7f')}
_NOT_IN_TEXT = {chr(c): f"\\u{c:04X}" for c in (*range(0x20), *b'"\\', 0x85, 0x2028, 0x2029)} | {
    '"': '\\"',
    "\\": "\\\\",
}


def write(snapshot: Snapshot, out: Path, turtle: bool) -> None:
    def name(prefix: str, local: str) -> str:
        return f"{prefix}:{local}" if turtle and local.isascii() else f"<{PREFIXES[prefix]}{local}>"

    nodes = pl.scan_parquet(snapshot.nodes_file, glob=False)
    node = _iri(pl.col("id"))
    tag = ("@" + pl.col("lang").str.extract(r"^([a-zA-Z]+(-[a-zA-Z0-9]+)*)$")).fill_null("")
    parts = [
        _triples(nodes, node, name("kg", "id"), _text("id")),
        _triples(nodes, node, name("kg", "kind"), _text("kind")),
        _triples(nodes, node, name("rdfs", "label"), _text("label") + tag),
        _triples(nodes.explode("aliases"), node, name("skos", "altLabel"), _text("aliases") + tag),
        _triples(nodes, node, name("skos", "definition"), _text("gloss") + tag),
    ]
    for relation in snapshot.manifest.relations:
        edges = pl.scan_parquet(snapshot.edges_file(relation), glob=False)
        parts.append(
            _triples(edges, _iri(pl.col("head")), name("rel", relation), _iri(pl.col("tail")))
        )
    prefixes = "".join(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in PREFIXES.items())
    write_lines(out, prefixes if turtle else "", parts)


def _triples(rows: pl.LazyFrame, subject: pl.Expr, predicate: str, value: pl.Expr) -> pl.LazyFrame:
    return rows.select(
        pl.concat_str(subject, pl.lit(predicate), value, pl.lit("."), separator=" ")
    ).drop_nulls()


def _iri(node: pl.Expr) -> pl.Expr:
    base = (
        pl.when(node.str.starts_with("/c/"))
        .then(pl.lit("<http://conceptnet.io"))
        .when(node.str.contains(r"^[QP]\d+$"))
        .then(pl.lit("<http://www.wikidata.org/entity/"))
        .otherwise(pl.lit("<urn:kgengine:node:"))
    )
    return base + node.str.replace_many(_NOT_IN_IRI) + ">"


def _text(column: str) -> pl.Expr:
    return '"' + pl.col(column).str.replace_many(_NOT_IN_TEXT) + '"'
