"""The commands that make a graph, describe it, and move it elsewhere."""

import shlex
from pathlib import Path
from typing import Any

import click

import kgengine
from kgengine.cli import arguments as shared
from kgengine.cli import reports
from kgengine.cli.arguments import Many
from kgengine.cypher.parameters import parameter_values
from kgengine.export import FORMATS


@click.command()
@click.argument("sources", nargs=-1, metavar="[SOURCE[=PATH]]...")
@click.option("--remove", multiple=True, metavar="SOURCE", help="Take a source out of the graph.")
@click.option(
    "--lang", multiple=True, default=["en"], help="ConceptNet's languages, as in en,fr, or all."
)
@shared.database
@shared.ray
@shared.graph
def build(sources: Many, ray: str | None, **how: Any) -> None:
    """Build the graph, or add to it. Sources that are not named stay.

    SOURCE is wordnet, conceptnet, atomic, wikidata, visualgenome or ili (the default is these six),
    cskg, triples (your own facts) or sample. PATH is a file, an archive or a folder. Without it,
    the source is downloaded. neo4j=URI reads a server's graph.
    """
    with kgengine.cluster(ray):
        built = kgengine.build(*sources, **how)
    print(reports.build_summary(built.info()))


@click.command()
@shared.graph
@shared.json
def info(graph: str | None, json: bool) -> None:
    """Show counts, schema, provenance and licences."""
    described = kgengine.open(graph).info()
    print(reports.as_json(described) if json else reports.info(described))


@click.command("filter")
@click.option("--without-source", multiple=True, metavar="SOURCE")
@click.option("--without-relation", multiple=True, metavar="RELATION")
@click.option("--min-weight", type=float, help="Leave out weaker facts. From 0 to 1.")
@click.option("--exclude", multiple=True, help="An edge's id, a node's id, or head,relation,tail.")
@click.option("--exclude-file", multiple=True, type=shared.PATH, help="A file of them, one a line.")
@click.option("--restore", multiple=True, help="Bring back a source, a relation or an exclusion.")
@click.option("--reset", is_flag=True, help="Start from no filters.")
@shared.graph
def filter_graph(
    without_source: Many,
    without_relation: Many,
    min_weight: float | None,
    exclude: Many,
    exclude_file: tuple[Path, ...],
    restore: Many,
    reset: bool,
    graph: str | None,
) -> None:
    """Leave noise out of the graph, now and in later builds.

    The options add to the filters that the graph has. With none, these are shown.
    """
    opened = kgengine.open(graph)
    entries: list[str | Path] = [*exclude, *exclude_file]
    if without_source or without_relation or min_weight is not None or entries or restore or reset:
        opened.filter(
            without_sources=without_source,
            without_relations=without_relation,
            min_weight=min_weight,
            exclude=entries,
            restore=restore,
            reset=reset,
        )
    print(reports.filters(opened.info()))


@click.command()
@shared.cypher
@click.option("--out", type=shared.PATH, required=True, help="The folder for the new graph.")
@shared.graph
def subset(
    cypher: str | None, file: Path | None, param: Many, timeout: float, out: Path, graph: str | None
) -> None:
    """Make a graph of just the edges that a query returns."""
    text, parameters = shared.query_text(cypher, file), parameter_values(param)
    with kgengine.open(graph) as opened:
        print(reports.size(opened.subset(text, out, parameters, timeout=timeout).info()))


@click.command()
@click.option("--format", type=click.Choice(FORMATS, case_sensitive=False), required=True)
@click.option("--out", type=shared.PATH, required=True, help="A file; for neo4j-import, a folder.")
@click.option("--merge", is_flag=True, help="For kgtk: merge nodes that SameAs joins, like CSKG.")
@shared.graph
def export(format: str, out: Path, merge: bool, graph: str | None) -> None:
    """Write the graph in another tool's format."""
    kgengine.open(graph).export(format, out, merge=merge)
    print(f"Wrote {out}")
    if format == "neo4j-import":
        print(f"With the server stopped, import it: sh {shlex.quote(str(out / 'import.sh'))}")


@click.command()
@click.option("--neo4j", metavar="URI", required=True, help="Such as neo4j://localhost:7687.")
@shared.database
@click.option("--verify", is_flag=True, help="Compare with the server, not with the last push.")
@shared.graph
@shared.json
def push(neo4j: str, database: str | None, verify: bool, graph: str | None, json: bool) -> None:
    """Load the graph into a Neo4j server, or bring it up to date there.

    The login is NEO4J_USERNAME and NEO4J_PASSWORD. After an interruption, run it again.
    """
    report = kgengine.open(graph).push(neo4j, database=database, verify=verify)
    print(reports.as_json(report) if json else reports.push(report))


COMMANDS = [build, info, filter_graph, subset, export, push]
