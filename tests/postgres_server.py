"""A throwaway PostgreSQL server on loopback.

`python -m tests.postgres_server COMMAND...` runs a command with the server's URL in GOF_TEST_POSTGRES.
"""

import glob
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psycopg


def programs():
    found = [shutil.which("pg_ctl"), *sorted(glob.glob("/usr/lib/postgresql/*/bin/pg_ctl"), reverse=True)]
    return next((Path(path).resolve().parent for path in found if path), None)


class Server:
    def __init__(self, folder, durable):
        self.folder = folder
        # The server refuses to run as root.
        self.user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
        if self.user:
            shutil.chown(folder, self.user)
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        self.url = f"postgresql://postgres@127.0.0.1:{port}/postgres"
        self.options = f"-p {port} -h 127.0.0.1 -k '' -c fsync={'on' if durable else 'off'}"
        self._run("initdb", "--no-sync", "-A", "trust", "-U", "postgres", "-E", "UTF8", "--locale", "C")

    def _run(self, program, *arguments):
        command = [programs() / program, "-D", f"{self.folder}/data", *arguments]
        subprocess.run(command, user=self.user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        self._run("pg_ctl", "start", "-w", "-l", f"{self.folder}/log", "-o", self.options)

    def crash(self):
        """Stop at once, with no checkpoint, so that the next start recovers from the log."""
        self._run("pg_ctl", "stop", "-w", "-m", "immediate")


@contextmanager
def running(durable=False):
    with tempfile.TemporaryDirectory() as folder:
        server = Server(folder, durable)
        server.start()
        try:
            yield server
        finally:
            server.crash()


@contextmanager
def new_database(server_url):
    name = f"gof_test_{uuid.uuid4().hex}"
    with psycopg.connect(server_url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    try:
        yield urlsplit(server_url)._replace(path=f"/{name}").geturl()
    finally:
        with psycopg.connect(server_url, autocommit=True) as connection:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


if __name__ == "__main__":
    with running() as started:
        status = subprocess.run(sys.argv[1:], env={**os.environ, "GOF_TEST_POSTGRES": started.url}).returncode
    sys.exit(status)
