"""The commands that take words: match, index, ground, paths, facts and prove."""

from pathlib import Path

import click

import kgengine
from kgengine.cli import arguments as shared
from kgengine.cli import lookup_reports as reports
from kgengine.cli.arguments import Many
from kgengine.cli.reports import as_json
from kgengine.lookups import DEFAULT_BUDGET, MAX_HOPS

_CHUNK = 512

lines = click.option(
    "--file", "-f", type=shared.PATH, help="Read one from each line of a file, or - for stdin."
)
by_meaning = click.option(
    "--meaning/--no-meaning",
    default=True,
    help="Where the words find nothing, use the vector index, and build it if it is missing.",
)


@click.command()
@click.argument("phrase", nargs=-1)
@lines
@click.option("--context", help="A text that picks among a word's senses.")
@click.option("--limit", default=5, help="Matches for each phrase.")
@by_meaning
@shared.graph
@shared.json
def match(
    phrase: Many,
    file: Path | None,
    context: str | None,
    limit: int,
    meaning: bool,
    graph: str | None,
    json: bool,
) -> None:
    """Find the concepts that phrases name."""
    phrases = shared.texts(phrase, file, "phrase")
    found = kgengine.open(graph).match(phrases, context=context, limit=limit, meaning=meaning)
    for text, matches in zip(phrases, found, strict=True):
        print(
            as_json({"phrase": text, "matches": matches})
            if json
            else reports.matches(text, matches)
        )


@click.command()
@shared.graph
@shared.json
def index(graph: str | None, json: bool) -> None:
    """Build the indexes now, and not on first need."""
    made = kgengine.open(graph).index()
    print(as_json(made) if json else reports.index(made))


@click.command()
@click.argument("text", required=False)
@lines
@click.option("--hops", default=2, help=f"The longest path between mentions, up to {MAX_HOPS}.")
@click.option("--limit", default=200, help="Concepts in the subgraph.")
@click.option("--paths", type=int, help="Paths that fit the text best.  [default: 10; 0 in JSON]")
@click.option("--picture", type=shared.PATH, help="Draw the subgraph, as .png, .svg or .pdf.")
@click.option(
    "--format",
    type=click.Choice(["text", "prompt"], case_sensitive=False),
    default="text",
    help="prompt gives ranked, numbered facts for a language model.",
)
@click.option("--budget", type=int, help=f"Tokens for those facts.  [default: {DEFAULT_BUDGET}]")
@by_meaning
@shared.include_offensive
@shared.graph
@shared.json
def ground(
    text: str | None,
    file: Path | None,
    hops: int,
    limit: int,
    paths: int | None,
    picture: Path | None,
    format: str,
    budget: int | None,
    meaning: bool,
    include_offensive: bool,
    graph: str | None,
    json: bool,
) -> None:
    """Find the concepts in a text, and the subgraph between them."""
    texts = shared.texts(() if text is None else (text,), file, "text")
    if format == "prompt" or budget is not None:
        if picture:
            raise click.UsageError("--picture draws a subgraph, and a prompt has none.")
        how = {"meaning": meaning, "include_offensive": include_offensive}
        tokens = DEFAULT_BUDGET if budget is None else budget
        briefings = kgengine.open(graph).brief(list(texts), budget=tokens, **how)
        lines = (as_json(each) if json else each.prompt for each in briefings)
        print(*lines, sep="\n" if json else "\n\n")
        return
    if picture and len(texts) > 1:
        raise kgengine.InputError(f"--picture draws one text, and {file} has {len(texts):,} lines.")
    opened, shown = kgengine.open(graph), (0 if json else 10) if paths is None else paths
    for start in range(0, len(texts), _CHUNK):
        for subgraph in opened.ground(
            texts[start : start + _CHUNK],
            hops=hops,
            limit=limit,
            paths=shown,
            meaning=meaning,
            include_offensive=include_offensive,
        ):
            if picture:
                subgraph.draw(picture)
            print(as_json(subgraph) if json else reports.subgraph(subgraph))


@click.command()
@click.argument("start", metavar="FROM")
@click.argument("end", metavar="TO")
@click.option("--hops", default=MAX_HOPS, help=f"The longest path, up to {MAX_HOPS}.")
@click.option("--limit", default=10, help="Paths to show.")
@click.option("--context", help="A text that the paths should be relevant to.")
@by_meaning
@shared.include_offensive
@shared.graph
@shared.json
def paths(
    start: str,
    end: str,
    hops: int,
    limit: int,
    context: str | None,
    meaning: bool,
    include_offensive: bool,
    graph: str | None,
    json: bool,
) -> None:
    """Rank the paths between two phrases or ids."""
    found = kgengine.open(graph).paths(
        start,
        end,
        hops=hops,
        limit=limit,
        context=context,
        meaning=meaning,
        include_offensive=include_offensive,
    )
    print(
        as_json({"paths": found})
        if json
        else reports.paths(found) or f"No path within --hops {hops}."
    )


@click.command()
@click.argument("phrase")
@click.option("--inherit", is_flag=True, help="Add what follows from its kinds.")
@click.option("--relation", help="Only this relation, with all its facts and chains.")
@by_meaning
@shared.include_offensive
@shared.graph
@shared.json
def facts(
    phrase: str,
    inherit: bool,
    relation: str | None,
    meaning: bool,
    include_offensive: bool,
    graph: str | None,
    json: bool,
) -> None:
    """Show all that is known of a word, across its senses and links."""
    found = kgengine.open(graph).facts(
        phrase,
        inherit=inherit,
        relation=relation,
        meaning=meaning,
        include_offensive=include_offensive,
    )
    print(as_json({"facts": found}) if json else reports.facts(found, in_full=bool(relation)))


@click.command()
@click.argument("head")
@click.argument("relation")
@click.argument("tail")
@shared.include_offensive
@shared.graph
@shared.json
def prove(
    head: str, relation: str, tail: str, include_offensive: bool, graph: str | None, json: bool
) -> None:
    """Say whether the graph supports a claim, as in: prove beagle CapableOf bark"""
    proof = kgengine.open(graph).prove(head, relation, tail, include_offensive=include_offensive)
    print(as_json(proof) if json else f"{proof.verdict}\n{reports.paths(proof.evidence)}".strip())


COMMANDS = [match, index, ground, paths, facts, prove]
