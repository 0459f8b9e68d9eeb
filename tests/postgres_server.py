"""A throwaway PostgreSQL server on loopback, and a PgBouncer in front of it.

`python -m tests.postgres_server COMMAND...` runs a command with the server's URL in GOF_TEST_POSTGRES.
"""

import glob
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psycopg


def programs():
    found = [shutil.which("pg_ctl"), *sorted(glob.glob("/usr/lib/postgresql/*/bin/pg_ctl"), reverse=True)]
    return next((Path(path).resolve().parent for path in found if path), None)


def pgbouncer():
    return shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    def __init__(self, folder, durable, options):
        self.folder = folder
        # The server refuses to run as root.
        self.user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
        if self.user:
            shutil.chown(folder, self.user)
        self.port = free_port()
        self.url = f"postgresql://postgres@127.0.0.1:{self.port}/postgres"
        self.options = f"-p {self.port} -h 127.0.0.1 -k '' -c fsync={'on' if durable else 'off'} {options}"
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
def running(durable=False, options=""):
    with tempfile.TemporaryDirectory() as folder:
        server = Server(folder, durable, options)
        server.start()
        try:
            yield server
        finally:
            server.crash()


@contextmanager
def pooling(server):
    """Gives the port of a PgBouncer in transaction mode, which hands each transaction the next of its sessions."""
    port, folder = free_port(), Path(server.folder)
    (folder / "users").write_text('"postgres" ""\n')
    (folder / "pgbouncer.ini").write_text(
        f"[databases]\n* = host=127.0.0.1 port={server.port}\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        "auth_type = trust\nauth_file = users\npool_mode = transaction\nserver_round_robin = 1\nlogfile = pooler.log\n"
    )
    with subprocess.Popen([pgbouncer(), "-q", "pgbouncer.ini"], user=server.user, cwd=folder) as pooler:
        try:
            while not (folder / "pooler.log").exists() or "process up" not in (folder / "pooler.log").read_text():
                assert pooler.poll() is None, "PgBouncer did not start"
                time.sleep(0.02)
            yield port
        finally:
            pooler.kill()
            (folder / "pooler.log").unlink(missing_ok=True)


@contextmanager
def new_database(server_url, template=None):
    name = f"gof_test_{uuid.uuid4().hex}"
    with psycopg.connect(server_url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} TEMPLATE {template or 'DEFAULT'}")
    try:
        yield urlsplit(server_url)._replace(path=f"/{name}").geturl()
    finally:
        with psycopg.connect(server_url, autocommit=True) as connection:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


if __name__ == "__main__":
    with running() as started:
        status = subprocess.run(sys.argv[1:], env={**os.environ, "GOF_TEST_POSTGRES": started.url}).returncode
    sys.exit(status)
