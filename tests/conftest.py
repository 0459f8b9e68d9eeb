import json
import os
import shlex
import socket
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from gof_tracker import Tracker
from gof_tracker.cli.run import run
from tests import postgres_server

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("GOF_TEST_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"No skip is allowed: {report.longrepr[-1]}"
    return report


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GOF_DB", raising=False)
    monkeypatch.setenv("COLUMNS", "80")


@pytest.fixture(scope="session")
def server_url():
    if url := os.environ.get("GOF_TEST_POSTGRES"):
        yield url
    elif postgres_server.programs():
        with postgres_server.running() as server:
            yield server.url
    else:
        pytest.skip("install PostgreSQL, or set GOF_TEST_POSTGRES to a server's URL")


@pytest.fixture
def postgres(server_url):
    with postgres_server.new_database(server_url) as url:
        yield url


@pytest.fixture(params=["sqlite", "postgres"])
def db(request, tmp_path, monkeypatch):
    """An empty database of each kind, which `gof` uses too."""
    location = str(tmp_path / "test.db") if request.param == "sqlite" else request.getfixturevalue("postgres")
    monkeypatch.setenv("GOF_DB", location)
    return location


@pytest.fixture
def tracker(db):
    with Tracker(db) as opened:
        yield opened


@pytest.fixture
def local():
    """SQLite alone, where the kind of database cannot matter."""
    with Tracker() as opened:
        yield opened


@pytest.fixture
def own_port():
    """Ours until the test ends. Nothing listens on it unless the test starts a server."""
    with socket.socket() as reserved:
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status in (0, 1), self.err
        return json.loads(self.out, parse_constant=pytest.fail)


@pytest.fixture
def gof(capsys):
    def command(line):
        capsys.readouterr()
        status = run(shlex.split(line))
        return Ran(status, *capsys.readouterr())

    return command


@pytest.fixture
def file():
    def write(content, name="a.csv"):
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    return write
