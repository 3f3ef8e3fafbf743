"""The command line: a thin caller of the Python API."""

import logging
import os
import sys

from kgengine.cypher.process import start_early
from kgengine.errors import KgengineError


def main() -> None:
    if sys.argv[1:2] == ["query"] and "--neo4j" not in sys.argv:
        start_early()
    from kgengine.cli.commands import app

    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    notices = logging.StreamHandler()
    for package in ("kgengine", "kgloaders"):
        logging.getLogger(package).addHandler(notices)
        logging.getLogger(package).setLevel(logging.INFO)
    try:
        app(prog_name="kgengine")
    except BrokenPipeError:
        # As in `kgengine query ... | head`. Python would complain again when it flushes.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (KgengineError, OSError) as error:
        sys.exit(f"Error: {error}")
