"""CSKG's ten-column KGTK edge file, as the graph is, or with `SameAs` groups merged."""

from pathlib import Path

import polars as pl

from kgengine import relations
from kgengine.export.batches import write_lines
from kgengine.graph.folder import Snapshot
from kgengine.graph.identity import Groups
from kgloaders.cskg import SOURCE_CODES

_HEADER = (
    "id\tnode1\trelation\tnode2\tnode1;label\tnode2;label\trelation;label\trelation;dimension"
    "\tsource\tsentence\n"
)
_CODES = {name: code.upper() for code, name in SOURCE_CODES.items()}


def write(snapshot: Snapshot, out: Path, merge: bool) -> None:
    names = pl.concat_list("label", "aliases")
    nodes = pl.read_parquet(snapshot.nodes_file, glob=False).select(
        "id", "kind", "source", names=names
    )
    nodes = _merged_nodes(snapshot, nodes) if merge else nodes.with_columns(kept="id")
    labels = nodes.select(
        "id", "kept", labels=pl.col("names").list.eval(_escaped(pl.element())).list.join("|")
    )

    def lines(relation: relations.Relation) -> pl.LazyFrame:
        edges = pl.scan_parquet(snapshot.edges_file(relation.name), glob=False)
        edges = edges.select("head", "tail", "sources", "sentence")
        for end in ("head", "tail"):
            ends = labels.rename({"id": end, "kept": f"{end}_kept", "labels": f"{end}_labels"})
            edges = edges.join(ends.lazy(), on=end, maintain_order="left")
        return _lines(_merged_edges(edges, relation) if merge else edges, relation)

    write_lines(out, _HEADER, map(lines, map(relations.relation, snapshot.manifest.relations)))


def _escaped(label: pl.Expr) -> pl.Expr:
    """A quote at the start would make it a KGTK string."""
    return label.str.replace_all(r"""([\\|]|^["'])""", r"\${1}")


def _lines(edges: pl.LazyFrame, relation: relations.Relation) -> pl.LazyFrame:
    cskg = pl.lit(relation.cskg).alias("relation")
    return edges.select(
        pl.concat_str("head_kept", cskg, "tail_kept", pl.lit("0000"), separator="-").alias("id"),
        *("head_kept", cskg, "tail_kept", "head_labels", "tail_labels"),
        pl.lit(relations.spelled_out(relation.name)).alias("label"),
        pl.lit(relation.dimension).alias("dimension"),
        pl.col("sources").list.eval(pl.element().replace(_CODES)).list.join("|"),
        pl.col("sentence").str.replace_all(r"[\t\r\n]", " "),
    )


def _merged_nodes(snapshot: Snapshot, nodes: pl.DataFrame) -> pl.DataFrame:
    """Each group gets all its labels, and the id of its term, else of its WordNet 3.0 synset."""
    links = []
    if relations.SAME_AS in snapshot.manifest.relations:
        file = snapshot.edges_file(relations.SAME_AS)
        links = pl.read_parquet(file, columns=["head", "tail"], glob=False).rows()
    linked = nodes.join(Groups(links).table(), on="id").sort(
        pl.col("kind") != "term",
        ~pl.col("id").str.starts_with("wn:"),
        pl.col("source") != "wordnet",
        "id",
    )
    groups = linked.group_by("group").agg(
        "id", kept=pl.col("id").first(), names=pl.col("names").explode().unique(maintain_order=True)
    )
    alone = nodes.join(linked, on="id", how="anti").select("id", "names", kept="id")
    return pl.concat([alone, groups.explode("id").select(alone.columns)])


def _merged_edges(edges: pl.LazyFrame, relation: relations.Relation) -> pl.LazyFrame:
    ends = ("head_kept", "tail_kept")
    fact = (
        (pl.max_horizontal(ends), pl.min_horizontal(ends))
        if relation.symmetric
        else map(pl.col, ends)
    )
    return (
        edges.filter(pl.col("head_kept") != pl.col("tail_kept"))
        .group_by(pl.concat_str(fact, separator=" ").alias("fact"), maintain_order=True)
        .agg(
            pl.col(*ends, "head_labels", "tail_labels").first(),
            pl.col("sources").explode().unique().sort(),
            pl.col("sentence").drop_nulls().first(),
        )
    )
