"""The commands that keep running, and answer others."""

import os
from typing import Any

import click

import kgengine
from kgengine.cli import arguments as shared
from kgengine.server.settings import TOKEN, Settings


@click.command()
@click.option("--port", default=Settings.port, help="0 takes any free one.")
@click.option("--host", default=Settings.host, help=f"Any other address needs {TOKEN}.")
@click.option("--allow-host", multiple=True, metavar="NAME", help="Another name of this server.")
@click.option("--timeout", default=float(Settings.timeout), help="Seconds that a query may take.")
@click.option("--preload", is_flag=True, help="Get the model and the vector index ready first.")
@shared.model
@shared.method
@shared.endpoint
@shared.include_offensive
@shared.graph
def serve(graph: str | None, **how: Any) -> None:
    """Serve the explorer page, a JSON API and ConceptNet's API."""
    with kgengine.open(graph) as opened:
        opened.serve(**how)
    # Python would wait for a thread that is still fetching a model or building an index.
    os._exit(0)


@click.command()
@shared.graph
def mcp(graph: str | None) -> None:
    """Serve the graph to an agent, by the Model Context Protocol over stdio."""
    from kgengine import agents

    with kgengine.open(graph) as opened:
        agents.serve(opened)


COMMANDS = [serve, mcp]
