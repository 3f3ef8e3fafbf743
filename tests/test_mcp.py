"""`kgengine mcp`, through the SDK's own client."""

import asyncio
import json
import os

from mcp import Client, StdioServerParameters

from kgengine.agents import MAX_BYTES
from support import COMMAND

CALLS = {
    "schema": ("schema", {}),
    "match": ("match", {"phrase": "pengiun"}),
    "facts": ("facts", {"phrase": "owl", "inherit": True, "limit": 2}),
    "paths": ("paths", {"start": "knife", "end": "kitchen"}),
    "prove": ("prove", {"head": "penguin", "relation": "can", "tail": "fly"}),
    "one": (
        "query",
        {"cypher": "MATCH (n {id: $id}) RETURN n.label AS l", "parameters": {"id": "/c/en/owl"}},
    ),
    "many": ("query", {"cypher": "MATCH p = ()-[]->() RETURN p", "limit": 200}),
    "write": ("query", {"cypher": "MATCH (n) DELETE n"}),
    "misspelt": ("query", {"cypher": "MATCH ()-[:UsedFro]->(t) RETURN t"}),
    "greedy": ("facts", {"phrase": "owl", "limit": 10**6}),
}


async def session(graph):
    program, *arguments = *COMMAND, "mcp", "--graph", str(graph)
    async with Client(
        StdioServerParameters(command=program, args=arguments, env=dict(os.environ))
    ) as client:
        tools = (await client.list_tools()).tools
        return tools, {name: await client.call_tool(*call) for name, call in CALLS.items()}


def test_the_tools_their_bounds_and_their_errors(sample):
    tools, results = asyncio.run(session(sample.path))
    assert {tool.name for tool in tools} == {name for name, _ in CALLS.values()}
    assert all(tool.annotations.read_only_hint and tool.description for tool in tools)
    errors = {name: each.content[0].text for name, each in results.items() if each.is_error}
    found = {name: each.structured_content for name, each in results.items()}

    assert "UsedFor" in [each["type"] for each in found["schema"]["relations"]]
    assert found["match"]["matches"][0]["id"] == "/c/en/penguin"
    assert (len(found["facts"]["facts"]), found["facts"]["truncated"]) == (2, True)
    assert found["paths"]["paths"][0]["text"] == "knife is found at kitchen"
    assert found["prove"]["verdict"] == "contradicted"
    assert (found["one"]["rows"], found["one"]["truncated"]) == ([{"l": "owl"}], False)
    assert found["many"]["total"] > 200 > len(found["many"]["rows"]) > 0
    assert len(json.dumps(found["many"]["rows"], separators=",:")) <= MAX_BYTES + 1

    assert errors.keys() == {"write", "misspelt", "greedy"}
    assert "DELETE" in errors["write"]
    assert "UsedFor" in errors["misspelt"]
    assert "200" in errors["greedy"]
