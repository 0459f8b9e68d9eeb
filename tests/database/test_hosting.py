"""PostgreSQL as hosts run it: with odd settings, behind a pooler, and under any address that libpq takes."""

import os
import pickle
import shlex
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import quote

import numpy as np
import psycopg
import pytest

from gof_tracker import Tracker
from gof_tracker.storage import migrate
from tests import postgres_server
from tests.frozen import fill
from tests.frozen.restoring import restore
from tests.helpers import GOF, directly, everything, refused

ODD_SETTINGS = (
    "extra_float_digits=0 DateStyle=German IntervalStyle=iso_8601 TimeZone=Asia/Kathmandu bytea_output=escape"
    " standard_conforming_strings=off default_transaction_isolation=serializable client_encoding=LATIN1"
)
PASSWORD = "s3cret /?&'s3cret"


@pytest.fixture(scope="module")
def server():
    """It has the odd settings, a socket, and a role `guarded` that needs its password."""
    if not postgres_server.programs():
        pytest.skip("install PostgreSQL: these tests configure a server of their own")
    with tempfile.TemporaryDirectory() as sockets:
        os.chmod(sockets, 0o777)
        rules = Path(sockets, "hba")
        rules.write_text("host all guarded all scram-sha-256\nhost all all all trust\nlocal all all trust\n")
        options = " ".join(f"-c {setting}" for setting in [*ODD_SETTINGS.split(), f"hba_file={rules}"])
        with postgres_server.running(options=f"{options} -k {sockets}") as running:
            running.sockets = sockets
            directly(running.url, f"CREATE ROLE guarded SUPERUSER LOGIN PASSWORD $${PASSWORD}$$")
            yield running


@pytest.fixture(autouse=True)
def no_default_server(tmp_path, monkeypatch):
    monkeypatch.setenv("PGHOST", str(tmp_path))
    monkeypatch.setenv("PGSYSCONFDIR", str(tmp_path))
    monkeypatch.setenv("PGSERVICEFILE", str(tmp_path / "services"))


@pytest.fixture
def direct(server):
    with postgres_server.new_database(server.url) as url:
        yield url


@pytest.fixture
def pooled(server, direct):
    if not postgres_server.pgbouncer():
        pytest.skip("install pgbouncer")
    with postgres_server.pooling(server) as port:
        yield direct.replace(f":{server.port}/", f":{port}/")


@pytest.mark.parametrize("route", ["direct", "pooled"])
def test_odd_settings_change_no_digit_and_no_time(local, route, request):
    url = request.getfixturevalue(route)
    fill(local)
    values = np.random.default_rng(0).normal(size=(2, 50))
    local.record("ü\\'", values[0], observed=values[1], model="m", params={"rate": 0.1 + 0.2})
    local.copy(url)
    with Tracker(url) as hosted, Tracker("back.db") as back:
        hosted.copy("back.db")
        assert (everything(back), list(hosted.verify())) == (everything(local), [])
        for view in migrate.VIEWS:
            here, there = (each.sql(f"SELECT * FROM {view}").tuples() for each in (local, hosted))
            assert set(here) == set(there)
        assert hosted.record("ü\\'", values[1] / 3, model="n").rmse == hosted.show("ü\\'", "n").rmse
        assert list(hosted.sql("SELECT interval '36 hours', CAST(DATE '2024-02-01' AS TEXT)").tuples()) == [
            (timedelta(hours=36), "2024-02-01")
        ]


def test_an_upgrade_behind_a_pooler_keeps_every_digit(direct, pooled, monkeypatch):
    monkeypatch.setenv("GOF_DB", pooled)
    restore(f"{direct}?options=-cstandard_conforming_strings%3Don", "0001.sql")
    directly(direct, f"UPDATE gof_prediction SET value = {0.1 + 0.2!r}")
    with Tracker() as tracker:
        tracker.upgrade()
        assert {pair.predicted for pair in tracker.pairs("houses", "ridge@1")} == {0.1 + 0.2}


def test_many_writers_share_a_pooler_and_leave_nothing_in_its_sessions(pooled, gof, file):
    def record(error):
        with Tracker(pooled) as tracker:
            return [tracker.record("d", [error + n], observed=[0], model="m").version for n in range(7)]

    with ThreadPoolExecutor(3) as pool:
        versions = [int(version) for some in pool.map(record, [10, 20, 30]) for version in some]
    assert sorted(versions) == list(range(1, 22))
    file("id,observed,predicted\nx,1,2")
    lines = ["record e a.csv --model m", "record e a.csv --model n", "best d", "delete d m@1 --yes", "verify --rebuild"]
    assert [gof(f"{line} --db {pooled}").status for line in lines] == [0] * len(lines)
    left = """SELECT current_setting('extra_float_digits'), (SELECT count(*) FROM pg_prepared_statements),
        (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory')"""
    assert [directly(pooled, left) for _ in range(4)] == [[("0", 0, 0)]] * 4


def test_a_session_of_our_own_still_prepares_statements(direct):
    with Tracker(direct) as tracker:
        for error in range(8):
            tracker.record("d", [error], observed=[0], model="m")
        assert tracker.sql("SELECT count(*) AS n FROM pg_prepared_statements")[0]["n"] > 5


def test_a_schema_of_its_own_beside_another_program(direct):
    directly(direct, "CREATE TABLE runs (id INTEGER)")
    with Tracker(f"{direct}?options=-csearch_path%3Dgof") as tracker:
        with refused("Create the schema"):
            tracker.add_samples("d", [1])
        directly(direct, "CREATE SCHEMA gof")
        assert tracker.record("d", [3], observed=[1], model="m").rmse == 2
    assert directly(direct, "SELECT count(*) FROM gof.runs") == [(1,)]


def test_every_spelling_of_an_address_reaches_the_server(server, direct, own_port, gof, file):
    name, port, folder, secret = direct.rpartition("/")[2], server.port, server.sockets, quote(PASSWORD, safe="")
    here, dead = f"127.0.0.1:{port}", f"127.0.0.1:{own_port}"
    keywords = f"host=127.0.0.1 port={port} dbname={name} user=guarded"
    escaped = PASSWORD.replace("'", "\\'")
    file("[ours]\n" + "\n".join(keywords.split()) + f"\npassword={PASSWORD}\n", "services")
    addresses = [
        f"{keywords} password='{escaped}'",
        f" password = '{escaped}' {keywords}",
        f"{keywords} password=" + escaped.replace(" ", "\\ "),
        f"host={folder} port={port} dbname={name} user=postgres",
        "service=ours",
        "postgresql://?service=ours",
        f"postgresql://guarded:{secret}@{here}/{name}",
        f"postgresql://guarded:{PASSWORD}@{here}/{name}",
        f"postgres://{here}/{name}?password={secret}&user=guarded&application_name=me@work",
        f"postgresql://guarded@{here}/{name}?pass%77ord={secret}&sslpassword=s3cret",
        f"postgresql+psycopg2://postgres@{here}/{name}?options=-c+search_path=public",
        f"postgresql://postgres@{quote(folder, safe='')}:{port}/{name}",
        f"postgresql:///{name}?host={folder}&port={port}&user=postgres",
        f"postgresql://guarded:{secret}@{dead},{here}/{name}?target_session_attrs=read-write",
        f"postgresql://postgres@/{name}?host=127.0.0.1,127.0.0.1&port={own_port},{port}",
        f"postgresql://postgres@/{name}?host={dead}&host={here}",
    ]
    file("observed,predicted\n1,2")
    for number, address in enumerate(addresses):
        db = f"--db {shlex.quote(address)}"
        ran = [gof(f"record d a.csv --model m{number} {db}"), gof(f"upgrade {db}"), gof(f"best e {db}")]
        assert [each.status for each in ran] == [0, 0, 2], (address, ran)
        with pickle.loads(pickle.dumps(Tracker(address))) as tracker:
            assert len(tracker.leaderboard("d")) == number + 1
            assert "s3cr" not in f"{ran} {tracker!r}"
    assert sorted(os.listdir()) == ["a.csv", "services"]


def test_the_password_can_stay_out_of_the_address(server, direct, file, monkeypatch):
    url = direct.replace("postgres@", "guarded@")
    monkeypatch.setenv("PGPASSFILE", str(Path(file("", "passwords")).absolute()))
    os.chmod("passwords", 0o600)
    with Tracker(url) as tracker:
        with refused("password"):
            tracker.add_samples("d", [1])
        file(f"127.0.0.1:{server.port}:*:guarded:{PASSWORD}\n", "passwords")
        assert tracker.add_samples("d", [1]).n_added == 1


@pytest.mark.parametrize(
    "address",
    [
        "postgresql://guarded:s3cr%25et@127.0.0.1:{port}/postgres",
        "postgresql://guarded:a@s3cret@127.0.0.1:{port}/postgres",
        "postgresql://guarded:a@s3cret?x@127.0.0.1:{port}/postgres",
        "postgresql://guarded:s3cret@127.0.0.1:port/postgres",
        "postgresql://guarded:s3cret@127.0.0.1:{port}/postgres?colour=red",
        "postgresql://guarded@/postgres?host={folder}&password=s3cret",
        "postgresql:/guarded:s3cret@127.0.0.1:{port}/postgres",
        '"postgresql://guarded:s3cret@127.0.0.1:{port}/postgres"',
        "jdbc:postgresql://127.0.0.1:{port}/postgres?password=s3cret",
        "mysql://guarded:s3cret@127.0.0.1:{port}/postgres",
        "host={folder} password=a&s3cret",
        "host={folder} password=a s3cret",
        "host={folder} password='a s3cret",
        "hots={folder} password = s3cret",
        "Host={folder};Database=gof;Password=s3cret",
        "service=no_such_service dbname=gof",
        "postgresql:gof",
    ],
)
def test_a_wrong_address_makes_no_file_and_shows_no_password(server, address, tmp_path, gof, file):
    file("[ours]\n", "services")
    address = shlex.quote(address.format(port=server.port, folder=tmp_path))
    file("observed,predicted\n1,2")
    ran = gof(f"record d a.csv --model m --db {address}")
    assert (ran.status, "s3cr" in ran.out + ran.err, sorted(os.listdir())) == (2, False, ["a.csv", "services"])


@pytest.mark.parametrize(
    "address",
    [
        "postgresql://me:s3cret@/gof",
        "postgresql:///gof?password=s3cret&user=me",
        "user=me password=a&s3cret",
        "user=me password = 'a\\' s3cret'",
        "user=me password=a\\ s3cret",
    ],
)
def test_an_address_in_the_wrong_place_shows_no_password(address, gof, file):
    address = shlex.quote(address)
    file("observed,predicted\n1,2")
    ran = [gof(f"record d a.csv --model m --note {address} --param source={address}"), gof("show d m")]
    ran += [gof(f"best d {address}"), gof(f"score {address}")]
    assert ([each.status for each in ran], "s3cr" in repr(ran)) == ([0, 0, 2, 2], False)
    assert b"s3cr" not in Path("gof.db").read_bytes()


def on_a_clock(offset, *arguments):
    if not shutil.which("faketime"):
        pytest.skip("install faketime")
    return subprocess.run(["faketime", "-f", offset, *GOF, *arguments], capture_output=True, text=True)


def test_a_machine_whose_clock_is_a_year_fast(tracker, db, gof, file):
    file("observed,predicted\n1,2")
    assert on_a_clock("+365d", "record", "d", "a.csv", "--model", "fast").returncode == 0
    later = gof("record d a.csv --model right")
    now = datetime.now(UTC)
    if db.startswith("postgresql"):
        assert ("clock" in later.err, len(tracker.leaderboard("d", as_of=now))) == (False, 2)
        ahead = on_a_clock("+365d", "archive", "d", "fast@1", "--at", f"{now + timedelta(days=30):%Y-%m-%d}")
        assert "lies in the future" in ahead.stderr
    else:
        dated = tracker.show("d", "fast").recorded_at
        assert (later.status, f"An earlier write to 'd' is dated {dated:%Y-%m-%d}" in later.err) == (0, True)


def test_writers_of_other_datasets_and_readers_do_not_wait(direct):
    with Tracker(direct) as tracker:
        tracker.record("d", [3], observed=[1], model="m")
        with tracker._database.write("d"), psycopg.connect(direct) as reader:
            reader.execute("SELECT * FROM pairs")
            assert (tracker.record("e", [4], observed=[1], model="m").rmse, tracker.best("d").rmse) == (3, 2)


def test_a_renamed_schema_takes_writes_and_still_guards_its_rows(direct):
    directly(direct, "CREATE SCHEMA first")
    with Tracker(f"{direct}?options=-csearch_path%3Dfirst") as tracker:
        tracker.record("d", [3], ids=["a"], observed=[1], model="m")
    directly(direct, 'ALTER SCHEMA first RENAME TO "Second"; CREATE SCHEMA first')
    with Tracker(f"{direct}?options=-csearch_path%3D%22Second%22") as tracker:
        assert tracker.record("e", [4], ids=["b"], observed=[1], model="m").rmse == 3
        tracker.delete("d", all=True, yes=True)
        assert not tracker.verify()
    for table in ("gof_label", "gof_sample"):  # from a session that has the schema on no path
        with pytest.raises(psycopg.errors.ForeignKeyViolation):
            directly(direct, f'UPDATE "Second".{table} SET dataset_id = 999')
