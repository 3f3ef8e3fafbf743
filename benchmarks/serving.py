"""`serve` under 16 clients: look-ups beside an empty route, then every kind of request at once.

Usage: serving.py [GRAPH]. The default is a graph of CSKG's size. It needs wrk.
"""

import re
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from urllib.parse import quote

import numpy as np
import psutil
import requests

import generate
import kgengine
from measure import KGENGINE, WORK, machine

CLIENTS, SECONDS, ROUNDS, CONCEPTS = 16, 5, 8, 100_000
IN_TURN = """
local paths, at = {}, 0
function init(arguments)
  for path in io.lines(arguments[1]) do paths[#paths + 1] = wrk.format(nil, path) end
end
function request() at = at % #paths + 1 return paths[at] end
"""
ONE_HOP = "MATCH ({id: $id})-[r]->(t) RETURN type(r), t.label LIMIT 20"


def concepts(folder: str) -> dict[str, list[str]]:
    graph, random = kgengine.open(folder)._engine().graph, np.random.default_rng(0)
    is_term = graph.ids.str.starts_with("/c/").to_numpy()
    ends = np.concatenate([graph.head, graph.tail])
    drawn = {"evenly": np.flatnonzero(is_term), "by their edges": ends[is_term[ends]]}
    return {
        way: graph.ids.gather(random.choice(nodes, CONCEPTS)).to_list()
        for way, nodes in drawn.items()
    }


def rate(address: str, paths: list[str]) -> float:
    script, listed = WORK / "in-turn.lua", WORK / "paths.txt"
    script.write_text(IN_TURN)
    listed.write_text("\n".join(paths))
    command = ["wrk", "-t1", f"-c{CLIENTS}", f"-d{SECONDS}", "-s", script, address, "--", listed]
    report = subprocess.check_output(command, text=True)
    if "Non-2xx" in report or "Socket errors" in report:
        sys.exit(report)
    return float(re.findall(r"Requests/sec:\s+(\S+)", report)[0])


def mixed(address: str, ids: list[str], seconds: float) -> Counter[int]:
    """The count of each status."""
    end, statuses = time.monotonic() + seconds, Counter[int]()
    with requests.Session() as client:
        for first, second in pairwise(ids):
            replies = [
                client.get(address + quote(first)),
                client.get(f"{address}/query", params={"start": first, "rel": "/r/IsA"}),
                client.get(f"{address}/api/suggest", params={"text": first[6:9]}),
                client.get(f"{address}/api/facts", params={"phrase": first}),
                client.get(f"{address}/api/paths", params={"start": first, "end": second}),
                client.post(
                    f"{address}/api/query", json={"cypher": ONE_HOP, "parameters": {"id": first}}
                ),
            ]
            statuses.update(reply.status_code for reply in replies)
            if time.monotonic() > end:
                break
    return statuses


def megabytes(process: psutil.Process) -> float:
    """What it has allocated. Mapped files are the system's to drop."""
    memory = process.memory_info()
    return (memory.rss - memory.shared) / 1e6


def main(folder: str) -> None:
    print(machine())
    drawn, command = concepts(folder), [KGENGINE, "serve", "--port", "0", "--graph", folder]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(line for line in server.stderr if "Serving on" in line).split()[-1]
            routes = {"empty": ["/api/health"]} | {
                f"{start}ID, drawn {way}": [start + quote(each) for each in ids]
                for start in ("", "/api/concept?id=")
                for way, ids in drawn.items()
            }
            rates = np.median([[rate(address, p) for p in routes.values()] for _ in range(3)], 0)
            for name, found in zip(routes, rates, strict=True):
                print(f"{name}: {found:,.0f} a second, {found / rates[0]:.2f} of the empty route")
            for turn in np.array_split(drawn["by their edges"], ROUNDS):
                with ThreadPoolExecutor(CLIENTS) as pool:
                    shares = np.array_split(turn, CLIENTS)
                    counts = pool.map(lambda ids: mixed(address, ids.tolist(), 3 * SECONDS), shares)
                workers = list(map(megabytes, server.children()))
                print(
                    f"Mixed: {dict(sum(counts, Counter()))}; server {megabytes(server):.0f} MB, "
                    f"{len(workers)} query processes {sum(workers):.0f} MB"
                )
        finally:
            server.terminate()


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else str(generate.built_cskg(WORK)))
