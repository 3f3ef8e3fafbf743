"""A real Neo4j Community server from Maven's jars, for tests and benchmarks.

Run this file to fetch the jars. They are under the GPL, and are never shipped with kgengine.
"""

import os
import secrets
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import platformdirs

JARS = platformdirs.user_cache_path("kgengine-dev") / "neo4j-5.26.30"
_OPENS = [f"--add-opens=java.base/{p}=ALL-UNNAMED" for p in ("java.nio", "java.io", "sun.nio.ch")]


def fetch_jars():
    if not JARS.exists():
        partial, pom = JARS.with_name("partial"), Path(__file__).parent / "neo4j" / "pom.xml"
        goal = ["dependency:copy-dependencies", "-DincludeScope=runtime"]
        subprocess.run(
            ["mvn", "-q", "-B", "-f", pom, *goal, f"-DoutputDirectory={partial}"], check=True
        )
        partial.rename(JARS)


class Neo4j:
    """A server's home folder, with `bin/neo4j-admin` and a random password."""

    def __init__(self, home, heap="1g", page_cache="256m"):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.home, self.uri = home, f"bolt://127.0.0.1:{self.port}"
        self.password = secrets.token_hex(12)
        self._java = ["java", *_OPENS, f"-Xmx{heap}", "-cp", f"{JARS}/*"]
        self.environment = os.environ | {
            "NEO4J_HOME": str(home),
            "NEO4J_PASSWORD": self.password,
            "PATH": f"{home}/bin:{os.environ['PATH']}",
        }
        for folder in ("conf", "bin"):
            (home / folder).mkdir(parents=True)
        (home / "conf/neo4j.conf").write_text(
            f"server.bolt.enabled=true\nserver.bolt.listen_address=127.0.0.1:{self.port}\n"
            f"server.bolt.advertised_address=127.0.0.1:{self.port}\n"
            "server.http.enabled=false\ndbms.usage_report.enabled=false\n"
            f"server.memory.pagecache.size={page_cache}\ndb.tx_log.preallocate=false\n"
            "db.tx_log.rotation.retention_policy=keep_none\n"
        )
        admin = home / "bin/neo4j-admin"
        java = " ".join(f"'{word}'" for word in self._java)
        admin.write_text(f'#!/bin/sh\nexec {java} org.neo4j.cli.AdminTool "$@"\n')
        admin.chmod(0o755)
        self.run(admin, "dbms", "set-initial-password", self.password)

    def run(self, *command):
        done = subprocess.run(
            command,
            env=self.environment,
            cwd=self.home,  # The importer leaves its report in the working folder.
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0, done.stdout + done.stderr

    @contextmanager
    def running(self):
        import neo4j

        places = [f"--home-dir={self.home}", f"--config-dir={self.home}/conf", "--console-mode"]
        command = [*self._java, "org.neo4j.server.CommunityEntryPoint", *places]
        with (
            (self.home / "console.log").open("w") as log,
            subprocess.Popen(command, env=self.environment, stdout=log, stderr=log) as process,
            neo4j.GraphDatabase.driver(
                self.uri, auth=("neo4j", self.password), notifications_min_severity="OFF"
            ) as self.driver,
        ):
            try:
                deadline = time.monotonic() + 180
                while "Started." not in (printed := Path(log.name).read_text()):
                    assert process.poll() is None, printed
                    assert time.monotonic() < deadline, printed
                    time.sleep(0.2)
                yield self
            finally:
                process.kill()

    def cypher(self, query, **parameters):
        with self.driver.session() as session:
            return session.run(query, parameters).values()


if __name__ == "__main__":
    fetch_jars()
