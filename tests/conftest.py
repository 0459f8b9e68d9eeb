import json
import os
import shlex
import shutil
import socket
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from gof_tracker import Tracker
from gof_tracker.cli.run import run
from gof_tracker.storage import migrate
from gof_tracker.storage.database import Database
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


def with_schema(location):
    with closing(Database(location)) as database, database.migration() as session:
        migrate.to_newest(session)
    return location


@pytest.fixture(scope="session")
def sqlite_template(tmp_path_factory):
    return with_schema(tmp_path_factory.mktemp("template") / "gof.db")


@pytest.fixture(scope="session")
def postgres_template(server_url):
    with postgres_server.new_database(server_url) as url:
        yield with_schema(url).partition("?")[0].rpartition("/")[2]


def template_for(request, kind):
    """The migrations take longer than most tests, so a tracker starts with their result."""
    has_tracker = {"tracker", "local"} & set(request.fixturenames)
    wants_schema = has_tracker and not request.node.get_closest_marker("no_schema")
    return request.getfixturevalue(f"{kind}_template") if wants_schema else None


@pytest.fixture
def postgres(server_url):
    with postgres_server.new_database(server_url) as url:
        yield url


@pytest.fixture(params=["sqlite", "postgres"])
def db(request, tmp_path, monkeypatch):
    """An empty database of each kind, which `gof` uses too."""
    template = template_for(request, request.param)
    with ExitStack() as stack:
        if request.param == "postgres":
            location = stack.enter_context(
                postgres_server.new_database(request.getfixturevalue("server_url"), template)
            )
        else:
            location = str(shutil.copy(template, tmp_path / "test.db") if template else tmp_path / "test.db")
        monkeypatch.setenv("GOF_DB", location)
        yield location


@pytest.fixture
def tracker(db):
    with Tracker(db) as opened:
        yield opened


@pytest.fixture
def local(request):
    """SQLite alone, where the kind of database cannot matter."""
    if template := template_for(request, "sqlite"):
        shutil.copy(template, "gof.db")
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
