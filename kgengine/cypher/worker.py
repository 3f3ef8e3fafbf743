"""The process in which ladybug runs. Its own limits are soft, so it must be possible to kill it.

Run as a script, so that it starts fast. It reads requests on standard input and answers on
standard output, each message as a length and a body in `marshal`, which needs no import.
"""

import marshal
import os
import queue
import struct
import sys
import threading
from decimal import Decimal
from typing import IO, Any

_LENGTH = struct.Struct("<Q")
_ARROW_FROM_ROWS = 20_000
_ARROW_TYPES = {"STRING", "INT64", "DOUBLE", "BOOL"}


def send(pipe: IO[bytes], message: Any) -> None:
    body = marshal.dumps(message)
    pipe.write(_LENGTH.pack(len(body)))
    pipe.write(body)
    pipe.flush()


def receive(pipe: IO[bytes]) -> Any:
    """The next message, or None if the other side is gone."""
    header = pipe.read(_LENGTH.size)
    if len(header) < _LENGTH.size:
        return None
    (length,) = _LENGTH.unpack(header)
    body = pipe.read(length)
    return marshal.loads(body) if len(body) == length else None


def _plain(value: Any) -> Any:
    """ladybug's value as `Result` describes it."""
    if isinstance(value, list):
        return [_plain(each) for each in value]
    if isinstance(value, Decimal):
        return int(value) if value == int(value) and abs(value) < 2**63 else float(value)
    if not isinstance(value, dict):
        return value if isinstance(value, str | int | float | None) else str(value)
    if "_RELS" in value:
        nodes, edges = _plain(value["_NODES"]), _plain(value["_RELS"])
        # The variable of a variable-length pattern has only the inner nodes. It is its edges.
        return {"nodes": nodes, "edges": edges} if len(nodes) > len(edges) else edges
    if "_ID" not in value:
        return {key: _plain(each) for key, each in value.items()}
    if value.get("id") is None:
        return None
    properties = {key: each for key, each in value.items() if not key.startswith("_")}
    if "_SRC" not in value:
        return properties
    head, relation, tail = value["id"].split(" ")
    return {"id": value["id"], "head": head, "relation": relation, "tail": tail} | properties


def _run(connection: Any, query: str, parameters: dict[str, Any], most: int) -> dict[str, Any]:
    with connection.execute(query, parameters) as result:
        total = result.get_num_tuples()
        reply = {"columns": result.get_column_names(), "total": total}
        flat = {kind.removesuffix("[]") for kind in result.get_column_data_types()} <= _ARROW_TYPES
        if not flat or total < _ARROW_FROM_ROWS or total > most:
            rows = result.get_n(min(total, most))
            return reply | {"rows": rows if flat else _plain(rows)}
        import pyarrow

        table, sink = result.get_as_arrow(100_000), pyarrow.BufferOutputStream()
        with pyarrow.ipc.new_stream(sink, table.schema) as writer:
            writer.write_table(table)
        return reply | {"arrow": memoryview(sink.getvalue())}


def _listen(requests: queue.SimpleQueue[dict[str, Any]]) -> None:
    while request := receive(sys.stdin.buffer):
        requests.put(request)
    # The parent has ended, perhaps killed in the middle of a query.
    os._exit(0)


def _serve() -> None:
    import ladybug

    requests: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    database = connection = None
    while True:
        request = requests.get()
        try:
            reply: dict[str, Any] = {}
            if "open" in request:
                database = ladybug.Database(**request["open"])
                connection = ladybug.Connection(database)
            elif "query" in request:
                most_rows, most_bytes = request.get("bounds") or (sys.maxsize, None)
                reply = _run(connection, request["query"], request["parameters"], most_rows)
                if most_bytes and len(marshal.dumps(reply)) > most_bytes:
                    reply = {"error": f"The result is over {most_bytes >> 20} MB. Return less."}
            elif database and connection:
                connection.close()
                database.close()
            send(sys.stdout.buffer, reply)
        except Exception as error:  # The parent raises it.
            send(sys.stdout.buffer, {"error": str(error) or type(error).__name__})


if __name__ == "__main__":
    _serve()
