"""SQLite as people meet it: its URIs, its one lock, its free pages and its loose types."""

import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest

from gof_tracker import Tracker
from gof_tracker.common.notices import on_progress
from gof_tracker.storage.backends import backend, read_ahead
from tests.frozen import FROZEN, fill
from tests.helpers import GOF, alembic, directly, everything, on_a_small_disk, refused

# It reads a table, and so holds the lock.
COUNTING = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n {}) SELECT i FROM n CROSS JOIN gof_dataset"


@pytest.mark.parametrize(
    "address",
    [
        "sqlite:///a b.db",
        "sqlite+pysqlite:///{folder}/a b.db?timeout=5",
        "sqlite:///file:a%20b.db?uri=true",
        "sqlite:///file:{folder}/a%20b.db?mode=rwc&cache=shared&uri=true",
        "file:a%20b.db",
        "file://{folder}/a%20b.db",
    ],
)
def test_a_uri_names_its_file(address, tmp_path):
    with Tracker(address.format(folder=tmp_path)) as tracker:
        tracker.add_samples("d", [1])
    assert os.listdir() == ["a b.db"]


@pytest.mark.parametrize("name", ["lr=0.1.db", "./host=a dbname=b", "12:30.db", "a?mode=ro#%41.db"])
def test_a_file_may_have_an_odd_name(name):
    with Tracker(name) as tracker:
        tracker.add_samples("d", [1])
    assert os.listdir() == [Path(name).name]


def test_a_file_that_is_named_like_a_server_is_pointed_out(file):
    with refused("also a file"):
        Tracker(file("", "host=a dbname=b"))


@pytest.mark.parametrize(
    "address",
    [
        *["sqlite://", "sqlite:///:memory:", "sqlite://a.db", "sqlite:a.db", "sqlite:///file::memory:?uri=true"],
        *["file:a.db?mode=memory", "file:a.db?mode=ro", "file:a.db?mode=rw", "file:a.db?mode=x", "file:a.db?nolock=1"],
    ],
)
def test_a_uri_that_cannot_keep_a_write_is_refused(address):
    with refused(), Tracker(address) as tracker:
        tracker.add_samples("d", [1])
    assert os.listdir() == []


def test_a_read_only_uri_only_reads(local):
    fill(local)
    before = everything(local)
    with Tracker("sqlite:///file:gof.db?mode=ro&uri=true") as reader:
        assert reader.best("river") == local.best("river")
        with refused("mode=ro"):
            reader.archive("river", "power@1")
    assert everything(local) == before


@pytest.mark.parametrize("target", ["link.db", "file:gof.db?mode=rw"])
def test_a_copy_onto_itself_does_not_wait_for_itself(local, target):
    fill(local)
    os.link("gof.db", "link.db")
    with refused("already holds"):
        local.copy(target)


def test_an_old_sqlite_is_named(gof, file, monkeypatch):
    """The library only claims to be old."""
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.34.1")
    file("observed,predicted\n1,2")
    ran = gof("record d a.csv --model m")
    assert (ran.status, "has SQLite 3.34.1, and gof needs 3.35" in ran.err, os.listdir()) == (2, True, ["a.csv"])
    assert gof("score a.csv").status == 0


@pytest.mark.timeout(60)
def test_a_slow_reader_of_sql_holds_up_no_writer_and_gets_every_row(local):
    local.add_samples("d", [1])
    command = [*GOF, "sql", COUNTING.format("LIMIT 100000"), "--format", "csv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "i\n"
            assert local.add_samples("e", [1]).n_added == 1
            assert list(map(int, process.stdout)) == list(range(1, 100_001))
        except BaseException:
            process.kill()
            raise
    assert process.returncode == 0


@pytest.mark.timeout(60)
@pytest.mark.parametrize("n", [3, 20_000, 25_000])
def test_a_loop_over_a_query_can_write(local, n):
    local.add_samples("d", [1])
    with local.stream_sql(COUNTING.format(f"LIMIT {n}")) as (_, rows):
        local.add_samples("e", [1])
        assert list(rows) == [(i + 1,) for i in range(n)]


def test_reading_ahead_is_bounded_and_keeps_the_order(local, monkeypatch):
    monkeypatch.setattr(read_ahead, "_AWAY", 0)
    monkeypatch.setattr(read_ahead, "_MOST_BYTES", 150_000)
    local.add_samples("d", [1])
    with local.stream_sql(COUNTING.format("")) as (_, rows):
        for expected, (found,) in zip(range(1, 200_000), rows, strict=False):
            assert found == expected
            if expected % 45_000 == 0:
                time.sleep(0.05)
    with local.stream_sql(f"{COUNTING.format('')} WHERE i <= 10001") as (_, rows):
        time.sleep(0.05)  # the search for more never ends
    assert local.add_samples("e", [1]).n_added == 1


def test_an_error_met_while_reading_ahead_reaches_the_reader(local):
    local.add_samples("d", [1])
    query = f"{COUNTING.format('')} WHERE json(CASE WHEN i < 15000 THEN '1' ELSE '[' END)"
    with refused("malformed JSON"), local.stream_sql(query) as (_, rows):
        time.sleep(0.3)
        list(rows)


@pytest.mark.timeout(60)
def test_a_writer_behind_a_long_reader_says_so_and_lets_others_read(local, file):
    local.record("d", [3], observed=[1], model="m")
    with closing(sqlite3.connect("gof.db", isolation_level=None)) as reader:
        reader.execute("BEGIN").execute("SELECT * FROM pairs").fetchall()
        writer = subprocess.Popen([*GOF, "add-samples", "e", file("observed\n1\n")], stderr=subprocess.PIPE, text=True)
        assert "Waiting for another process" in writer.stderr.readline()
        time.sleep(0.3)
        assert local.best("d").rmse == 2
    writer.communicate()
    assert (writer.returncode, len(local.datasets())) == (0, 2)


OUTGROWS_THE_CACHE = """
import logging, sys
from gof_tracker.storage.database import Database
logging.basicConfig()
with Database().write("d") as session:
    print(flush=True)
    sys.stdin.readline()
    session.connection.exec_driver_sql("PRAGMA cache_size = 10")
    for code in range(500):
        session.connection.exec_driver_sql(f"INSERT INTO gof_label VALUES (1, 9, {code}, hex(randomblob(2000)))")
"""


@pytest.mark.timeout(60)
def test_a_large_write_says_that_it_waits_for_a_reader_who_came_later(local):
    local.add_samples("d", [1])
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    writer = subprocess.Popen([sys.executable, "-c", OUTGROWS_THE_CACHE], text=True, **pipes)
    writer.stdout.readline()
    with closing(sqlite3.connect("gof.db", isolation_level=None)) as reader:
        reader.execute("BEGIN").execute("SELECT * FROM samples").fetchall()
        print(file=writer.stdin, flush=True)
        assert "Waiting for another process" in writer.stderr.readline()
    writer.communicate()
    assert directly("gof.db", "SELECT count(*) FROM gof_label WHERE kind = 9") == [(500,)]


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_delete_gives_its_space_back_and_the_users_journal_mode_stays(local, journal):
    def size():
        return sum(path.stat().st_size for path in Path().iterdir())

    fill(local)
    assert directly("gof.db", "PRAGMA journal_mode") == [("delete",)]
    directly("gof.db", f"PRAGMA journal_mode = {journal}")
    small, values = size(), np.random.default_rng(0).normal(size=(3, 30_000))
    local.record_many("big", {"observed": values[0], "a": values[1], "b": values[2]})
    large = size()
    local.delete("big", "a@1", yes=True)
    assert size() < large - 8 * 30_000
    local.delete("big", all=True, yes=True)
    assert size() < small + 50_000
    assert (list(local.verify()), directly("gof.db", "PRAGMA journal_mode")) == ([], [(journal,)])


@pytest.mark.timeout(60)
def test_a_delete_stands_though_the_file_cannot_be_made_smaller(local, gof, monkeypatch):
    local.record("big", np.random.default_rng(0).normal(size=10_000), model="m")
    monkeypatch.setattr(backend, "PATIENCE", 0)
    with closing(sqlite3.connect("gof.db", isolation_level=None)) as reader:

        def a_reader_comes(label, done, _):
            if (label, done) == ("Freeing space", 0):
                reader.execute("BEGIN").execute("SELECT * FROM runs").fetchall()

        listening = on_progress.set(a_reader_comes)
        ran = gof("delete big --all --yes")
        on_progress.reset(listening)
    assert (ran.status, "could not be made smaller" in ran.err, list(local.datasets())) == (0, True, [])


@pytest.mark.no_schema
def test_a_backup_is_whole_or_absent_and_as_private_as_its_database(local):
    with closing(sqlite3.connect("gof.db")) as connection:
        connection.executescript((FROZEN / "0001.sql").read_text())
    os.chmod("gof.db", 0o600)
    assert (on_a_small_disk(50_000, "upgrade").returncode, os.listdir()) == (2, ["gof.db"])
    local.upgrade()
    (backup,) = Path().glob("gof.db.schema-0001.*.bak")
    assert backup.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("query", "value"),
    [
        ("SELECT archived FROM versions", False),
        ("SELECT * FROM (SELECT v.archived AS archived FROM versions v WHERE NOT archived) t", False),
        ("SELECT \"archived\" /* not AS archived */ FROM versions WHERE model <> 'x archived'", False),
        ("SELECT count(*) AS archived FROM versions", 1),
        ('SELECT count(*) "archived" FROM versions WHERE archived', 0),
        ("SELECT n AS git_dirty FROM versions", 1),
        ("SELECT * FROM (SELECT 1 AS archived) t", 1),
        ("WITH t (archived) AS (SELECT count(*) FROM versions) SELECT archived FROM t", 1),
        ("SELECT max(recorded_at) AS recorded_at FROM runs", datetime(2024, 1, 31, tzinfo=UTC)),
        ("SELECT '2024-13-45 00:00:00' AS time", "2024-13-45 00:00:00"),
    ],
)
def test_only_a_flag_becomes_true_or_false(tracker, query, value):
    tracker.record("d", [1], observed=[1], model="m", at="2024-01-31")
    ((found,),) = tracker.sql(query).tuples()
    assert (found, type(found)) == (value, type(value))


def test_sql_takes_functions_that_give_tables_and_still_only_reads(local):
    local.add_samples("d", [1])
    assert list(local.sql("SELECT sum(value) FROM json_each('[1, 2]')").tuples()) == [(3,)]
    assert len(local.sql("SELECT * FROM json_tree('[1, 2]')")) == 3
    assert {"name": "error"} in list(local.sql("SELECT name FROM pragma_table_info('pairs')"))
    before = Path("gof.db").read_bytes()
    for query in ("UPDATE sqlite_master SET sql = ''", "PRAGMA writable_schema = ON", "SELECT * FROM pragma_optimize"):
        with refused("query"):
            local.sql(query)
    assert Path("gof.db").read_bytes() == before


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("upgrade head --sql", "without --sql"),
        ("downgrade -1", "restore the backup"),
        ("stamp head", "gof upgrade"),
        ("current", "There is no database"),
        ("upgrade nonsense", "nonsense"),
    ],
)
def test_alembic_refuses_clearly_and_leaves_no_file(line, words):
    ran = alembic(*line.split())
    assert (ran.returncode != 0, words in ran.stdout + ran.stderr) == (True, True), ran.stderr
    assert ("Traceback" in ran.stderr, os.listdir()) == (False, [])
