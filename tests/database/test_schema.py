"""Migrations, copies, verification and the guard on `sql`."""

import functools
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
from alembic.script import ScriptDirectory

from gof_tracker import Tracker
from gof_tracker.storage import migrate
from tests.frozen import FROZEN, NEW_VIEWS, fill
from tests.helpers import GOF, alembic, by_id, column, directly, everything, refused


@pytest.mark.no_schema
def test_plain_alembic_makes_the_schema_of_the_models(tracker, db):
    directly(db, "CREATE TABLE alembic_version (version_num TEXT)")
    assert alembic("upgrade", "head").returncode == 0
    checked = alembic("check")
    assert checked.returncode == 0, checked.stdout + checked.stderr
    assert list(tracker.datasets()) == []
    assert directly(db, "SELECT count(*) FROM alembic_version") == [(0,)]
    assert ScriptDirectory(str(migrate.SCRIPTS)).get_current_head() == migrate.NEWEST


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE gof_prediction_chunk SET version_id = 999",
        "INSERT INTO gof_prediction_chunk SELECT * FROM gof_prediction_chunk",
        "UPDATE gof_sample SET observed = {infinity}",
        "UPDATE gof_revision SET min_coverage = 2",
        "DELETE FROM gof_version",
        "UPDATE gof_sample SET dataset_id = 999",
    ],
)
def test_the_database_itself_guards_its_rows(tracker, db, statement):
    tracker.record("d", [1], observed=[1], model="m")
    with pytest.raises((sqlite3.IntegrityError, psycopg.IntegrityError)):
        directly(db, statement.format(infinity="'Infinity'" if db.startswith("postgresql") else "9e999"))


def test_an_owner_of_bulk_rows_cannot_be_removed(tracker, db):
    tracker.add_samples("d", [1])
    directly(db, "INSERT INTO gof_dataset VALUES (99, 'other')")
    directly(db, "INSERT INTO gof_label VALUES (99, 0, 0, 'x')")
    for statement in ("DELETE FROM gof_dataset WHERE id = 99", "UPDATE gof_dataset SET id = 98 WHERE id = 99"):
        with pytest.raises((sqlite3.IntegrityError, psycopg.IntegrityError)):
            directly(db, statement)


@pytest.mark.no_schema
def test_another_programs_table_is_left_alone(tracker, db):
    directly(db, "CREATE TABLE runs (id INTEGER)")
    directly(db, "INSERT INTO runs VALUES (7)")
    with refused("'runs'"):
        tracker.add_samples("d", [1])
    with refused("no gof data"):
        tracker.datasets()
    assert directly(db, "SELECT * FROM runs") == [(7,)]


def test_a_file_that_is_no_database_is_left_alone(gof, file):
    content = "observed,predicted\n1,2\n"
    for line in (f"record d {file(content)} --model m", "best d", "upgrade", "verify"):
        ran = gof(f"{line} --db a.csv")
        assert (ran.status, "a.csv" in ran.err) == (2, True)
    assert (os.listdir(), Path("a.csv").read_text()) == (["a.csv"], content)


@pytest.mark.parametrize(
    "line", ["best d", "sql 'SELECT 1'", "verify", "upgrade", "archive d m@1", "configure d --unit m", "copy b.db"]
)
def test_only_new_data_creates_a_database(gof, line):
    assert (gof(line).status, os.listdir()) == (2, [])


@pytest.mark.parametrize("frozen", sorted(FROZEN.glob("*.sql")), ids=lambda path: path.stem)
def test_each_frozen_database_opens_and_takes_writes(frozen, db):
    with closing(sqlite3.connect("frozen.db")) as connection:
        connection.executescript(frozen.read_text())
    with Tracker("frozen.db") as old, Tracker(db) as tracker:
        old.upgrade()
        old.copy(db)
        assert list(tracker.leaderboard("river").tuples(["model", "rank", "n", "rmse"])) == [
            ("power", 1, 3, 1),
            ("linear", 2, 3, 3),
        ]
        assert tracker.best("river", as_of="2024-02-15").model == tracker.show("river", "@production").model == "linear"
        assert list(tracker.pairs("houses", "ridge@1").tuples(["sample_id", "error"])) == [("a", 1), ("7", -1)]
        if frozen.stem >= "0002":
            forecasts = tracker.sql("SELECT lead, wis FROM pairs WHERE dataset = 'demand' ORDER BY lead")
            assert list(forecasts.tuples()) == [(1, pytest.approx(0.3)), (2, pytest.approx(0.5))]
            assert tracker.show("demand", "ets").tags == {"team": "planning"}
        assert tracker.record("houses", by_id("predicted", a=1, b=2), model="ridge").version == "2"
        assert tracker.add_samples("houses", by_id("observed", b=2)).n_rescored == 1
        assert not tracker.verify()


def test_the_newest_schema_is_frozen():
    assert (FROZEN / f"{migrate.NEWEST}.sql").exists()


NEXT_RELEASE = """
import sqlalchemy as sa
from alembic import op
revision, down_revision = "9000", "{previous}"
def upgrade():
    for view in {views}:
        op.execute("DROP VIEW " + view)
    recreate = "always" if op.get_bind().dialect.name == "sqlite" else "auto"
    with op.batch_alter_table("gof_version", recreate=recreate) as batch:
        batch.add_column(sa.Column("colour", sa.Text()))
    {then}
"""


@pytest.mark.parametrize("fails", [False, True])
@pytest.mark.no_schema
def test_an_upgrade_is_backed_up_and_whole_or_absent(tracker, db, monkeypatch, fails):
    fill(tracker)
    before = everything(tracker)
    scripts = shutil.copytree(migrate.SCRIPTS, Path("next").absolute())
    then = "op.execute('SELECT * FROM no_such_table')" if fails else "pass"
    (scripts / "versions" / "9000.py").write_text(
        NEXT_RELEASE.format(previous=migrate.NEWEST, views=migrate.VIEWS + NEW_VIEWS, then=then)
    )
    with monkeypatch.context() as next_release:
        next_release.setattr(migrate, "SCRIPTS", scripts)
        next_release.setattr(migrate, "NEWEST", "9000")
        with refused("gof upgrade"):
            tracker.add_samples("d", [1])
        if fails:
            with refused("no_such_table"):
                tracker.upgrade()
        else:
            tracker.upgrade()
            assert {name: len(rows) for name, rows in everything(tracker).items()} == {
                name: len(rows) for name, rows in before.items()
            }
    if fails:
        assert everything(tracker) == before
        assert len(tracker.sql("SELECT * FROM leaderboard"))
    else:
        with refused("Update gof-tracker"):
            tracker.datasets()
    backups = list(Path().glob("*.bak"))
    assert len(backups) == (not db.startswith("postgresql"))
    assert all(everything(Tracker(backup)) == before for backup in backups)


def test_a_copy_there_and_back_is_whole(local, postgres):
    fill(local)
    local.tag("river", "power", "team=flow")
    local.copy(postgres)
    with Tracker(postgres) as server, Tracker("back.db") as back:
        server.copy("back.db")
        assert (everything(back), list(back.verify()), list(server.verify())) == (everything(local), [], [])
        for view in migrate.VIEWS + NEW_VIEWS:
            here, there = (
                sorted(each.sql(f"SELECT * FROM {view}").tuples(), key=lambda row: repr(row[:3]) + str(row[3]))
                for each in (local, server)
            )
            assert here == there != []
        for target in (postgres, "back.db", "gof.db"):
            with refused("already holds"):
                local.copy(target)
        assert server.record("new", [1], observed=[2], model="m").rmse == 1


def test_deleting_leaves_nothing_behind(tracker):
    fill(tracker)
    with refused("--yes"):
        tracker.delete("river", all=True)
    tracker.delete("river", "power@1", yes=True)
    assert column(tracker.timeline("river"), "model") == ["linear"]
    assert not tracker.verify()
    for dataset in ("river", "houses"):
        tracker.delete(dataset, all=True, yes=True)
    assert not any(everything(tracker).values())


def test_deleting_the_only_run_frees_the_dataset_for_other_keys(tracker):
    tracker.record("d", by_id("predicted", a=1), model="m")
    tracker.delete("d", "m@1", yes=True)
    assert list(tracker.datasets()) == []
    assert tracker.record("d", {"date": ["2024-01-01"], "predicted": [1]}, model="m").version == "2"


@pytest.mark.parametrize(
    ("tampering", "subject", "derived"),
    [
        ("UPDATE gof_sample SET observed = observed + 1", "rmse of the snapshot", False),
        ("DELETE FROM gof_sample WHERE number = 0", "n_samples of revision", False),
        ("UPDATE gof_snapshot SET mae = mae * 1.000001", "mae of the snapshot", False),
        ("UPDATE gof_standing SET rmse = 0.5", "rmse on the leaderboard", True),
        ("UPDATE gof_standing SET sort_key = -sort_key", "place on the leaderboard", True),
        ("UPDATE gof_pair_array SET first_sample = first_sample + 1", "arrays of the pairs view", True),
        ("UPDATE gof_sample_chunk SET last_key = last_key + 1", "cache of the samples", True),
        ("DELETE FROM gof_sample_chunk", "cache of the samples", True),
        ("DELETE FROM gof_label_block", "cache of the ids", True),
        ("DELETE FROM gof_winner", "timeline", True),
        ("UPDATE gof_basis SET obstacle = 'apart'", "basis", True),
        ("UPDATE gof_version SET params_digest = 0", "cache of the params", True),
    ],
)
def test_verify_names_what_was_tampered_with(tracker, db, gof, tampering, subject, derived):
    fill(tracker)
    before = everything(tracker)
    assert gof("verify").status == 0
    directly(db, tampering)
    assert gof("verify").status == 1
    assert any(subject in fault.subject for fault in tracker.verify())
    assert (not tracker.verify(rebuild=True)) == derived
    assert (everything(tracker) == before) == derived


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM gof_winner",
        "DROP VIEW pairs",
        "COMMIT; DROP VIEW pairs",
        "SELECT 1; DELETE FROM gof_winner",
        "",
        "ATTACH 'other.db' AS other",
        "VACUUM INTO 'copy.db'",
        "PRAGMA user_version = 3",
        "CREATE TEMP TABLE t (a INT)",
        "WITH gone AS (DELETE FROM gof_winner RETURNING *) SELECT * FROM gone",
        "SELECT 1 INTO made",
        "SELECT nextval('gof_version_id_seq')",
    ],
)
def test_sql_only_reads(tracker, query):
    tracker.record("d", [1], observed=[1], model="m")
    before, files = everything(tracker), os.listdir()
    with refused("query"):
        tracker.sql(query)
    assert (everything(tracker), os.listdir()) == (before, files)
    assert tracker.record("d", [2], model="m").version == "2"


def test_sql_takes_the_query_as_it_is(tracker):
    tracker.record("d", [1], observed=[1], model="m")
    query = "SELECT ':x %s ?' AS a, avg(n) AS a, round(1.25, 1) AS b FROM versions WHERE model LIKE 'm%';"
    assert list(tracker.sql(query)) == [{"a": ":x %s ?", "a_2": 1, "b": 1.3}]


def test_sql_streams_and_stops_on_ctrl_c(tracker):
    tracker.add_samples("d", [1])
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n"
    with tracker.stream_sql(endless) as (_, rows):
        assert next(rows) == (1,)
    command = [*GOF, "sql", f"{endless} WHERE i <= 10001", "--format", "json"]
    hears_ctrl_c = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, preexec_fn=hears_ctrl_c)
    try:
        process.stdout.read(100_000)  # the first rows are out, and the search for more never ends
        time.sleep(0.3)
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=20)[1]
    finally:
        process.kill()
    assert (process.returncode, b"Traceback" in errors) == (130, False)


QUESTIONS = [
    "best river --by year",
    "leaderboard river --ties",
    "history river",
    "timeline river",
    "show river @best",
    "verify",
    "datasets",
    "compare river linear power",
    "check river power --require n>0",
    "pairs houses ridge",
    "configure river",
    "sql SELECT(1)",
]


def test_a_read_only_role_can_ask_everything(postgres, gof):
    with Tracker(postgres) as tracker:
        fill(tracker)
    reader = f"{postgres}?options=-crole%3Dpg_read_all_data"
    assert [gof(f"{question} --db {reader}").status for question in QUESTIONS] == [0] * len(QUESTIONS)
    assert "permission" in gof(f"archive river power@1 --db {reader}").err


def test_a_read_only_file_can_answer_everything(local, tmp_path):
    fill(local)
    Path("gof.db").chmod(0o444)
    tmp_path.chmod(0o555)
    # Root ignores permissions, unless it gives up the capability to.
    plain_user = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []
    lines = [*QUESTIONS, "archive river power@1"]
    script = f"from gof_tracker.cli.run import run; print([run(line.split()) for line in {lines}])"
    done = subprocess.run([*plain_user, sys.executable, "-c", script], capture_output=True, text=True, check=True)
    tmp_path.chmod(0o755)
    assert done.stdout.splitlines()[-1] == str([0] * len(QUESTIONS) + [2])
    assert "permission" in done.stderr
