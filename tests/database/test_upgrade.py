"""A database of schema 0001, on both kinds: nothing is lost, and its rankings follow today's rules."""

import json
import signal
import sqlite3
import subprocess
import sys
import uuid

import psycopg
import pytest

from gof_tracker.storage import migrate
from tests.frozen import FROZEN, NEW_VIEWS
from tests.frozen.restoring import restore
from tests.helpers import alembic, by_id, column, directly, refused

pytestmark = pytest.mark.no_schema

RELEASED_WIDTHS = {"versions": 32, "pairs": 9}


def views(db, names):
    """The columns that the release had. New ones come after them."""
    rows = {name: directly(db, f"SELECT * FROM {name}") for name in names}
    return {name: sorted(repr(row[: RELEASED_WIDTHS.get(name)]) for row in rows[name]) for name in names}


@pytest.mark.parametrize("by_alembic", [False, True])
def test_every_view_keeps_its_rows_and_users_keep_their_views(tracker, db, by_alembic):
    restore(db, "0001.sql")
    directly(db, "CREATE VIEW mine AS SELECT l.model, l.note, p.error FROM leaderboard l JOIN pairs p USING (model)")
    before = views(db, [*migrate.VIEWS, "mine"])
    with refused("gof upgrade"):
        tracker.best("river")
    if by_alembic:
        assert alembic("upgrade", "head").returncode == 0
    else:
        assert "from schema 0001 to 0002" in tracker.upgrade().outcome
    assert (views(db, before), all(before.values())) == (before, True)
    checked = alembic("check")
    assert checked.returncode == 0, checked.stdout + checked.stderr
    tracker.record("houses", by_id("predicted", a=1), model="ridge", params={"alpha": 9})
    params = {"alpha": 0.5, "solver": "svd"}
    assert tracker.record("houses", by_id("predicted", b=1), model="ridge", params=params).version == "1"
    assert not tracker.verify()
    with pytest.raises((sqlite3.IntegrityError, psycopg.IntegrityError)):
        directly(db, "UPDATE gof_revision SET min_coverage = 2")


def test_every_date_has_the_answers_that_the_release_gave(tracker, db):
    restore(db, "eventful.rows")
    before = views(db, ["history", "runs", "samples", "pairs", "versions"])
    tracker.upgrade()
    assert (views(db, before), list(tracker.verify())) == (before, [])
    answers = json.loads((FROZEN / "eventful.json").read_text())
    assert [[each.since.isoformat(), each.model, each.cause] for each in tracker.timeline("d")] == answers.pop(
        "timeline"
    )
    for date, versions in answers.items():
        board = tracker.leaderboard("d", as_of=date)
        assert {row.label: (row.rank, pytest.approx(row.rmse)) for row in board} == {
            label: (then["rank"], then["rmse"]) for label, then in versions.items()
        }
        for label, then in versions.items():
            pairs = tracker.pairs("d", label, as_of=date)
            assert [[pair.time.isoformat(), pair.observed, pair.predicted] for pair in pairs] == then["pairs"]


def test_an_archive_and_its_restore_at_one_time_leave_the_version_ranked(tracker, db):
    restore(db, "0001.sql")
    archived = "(SELECT recorded_at FROM gof_event WHERE kind = 'archive')"
    directly(db, f"UPDATE gof_event SET recorded_at = {archived}, holds_from = {archived} WHERE kind = 'restore'")
    tracker.upgrade()
    assert (column(tracker.timeline("houses"), "model"), list(tracker.verify())) == (["ridge"], [])


KILLED_MIDWAY = """
import os, signal, gof_tracker, gof_tracker.maintain.rebuild as rebuild
rebuild.rebuild_standings = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
gof_tracker.Tracker().upgrade()
"""


def test_an_upgrade_that_is_killed_after_the_old_tables_are_gone_loses_nothing(tracker, db):
    restore(db, "eventful.rows")
    before = views(db, [*migrate.VIEWS, "gof_prediction"])
    assert subprocess.run([sys.executable, "-c", KILLED_MIDWAY]).returncode == -signal.SIGKILL
    assert views(db, before) == before
    tracker.upgrade()
    assert (views(db, ["pairs"])["pairs"], list(tracker.verify())) == (before["pairs"], [])


def test_rankings_are_made_again_and_snapshots_stay(tracker, db, gof):
    restore(db, "misjudged.rows")
    history = views(db, ["history"])
    assert directly(db, "SELECT version FROM leaderboard WHERE dataset = 'weekly'") == [("1",)]
    assert "`gof configure monthly --match monthly`" in gof("upgrade").err
    assert directly(db, "SELECT version FROM leaderboard WHERE dataset = 'weekly'") == []
    assert column(tracker.timeline("weekly"), "model") == ["m", None]
    assert (views(db, ["history"]), list(tracker.verify())) == (history, [])
    tracker.configure("monthly", match="monthly")
    assert tracker.best("monthly").rmse == 0


def test_a_reader_keeps_its_grants(postgres, monkeypatch, gof):
    monkeypatch.setenv("GOF_DB", postgres)
    restore(postgres, "0001.sql")
    reader = f"reader_{uuid.uuid4().hex}"
    directly(postgres, f"CREATE ROLE {reader}; GRANT SELECT ON ALL TABLES IN SCHEMA public TO {reader}")
    try:
        assert gof("upgrade").status == 0
        queries = [f"sql 'SELECT * FROM {name}'" for name in ("leaderboard JOIN pairs USING (model)", *NEW_VIEWS)]
        for line in ("timeline river", "verify", "show river power", *queries):
            assert gof(f"{line} --db {postgres}?options=-crole%3D{reader}").status == 0
    finally:
        directly(postgres, f"DROP OWNED BY {reader}; DROP ROLE {reader}")


def test_the_owner_keeps_writing_after_an_administrator_upgrades(postgres, monkeypatch, gof):
    owner = f"owner_{uuid.uuid4().hex}"
    directly(postgres, f"CREATE ROLE {owner}; GRANT CREATE ON SCHEMA public TO {owner}")
    monkeypatch.setenv("GOF_DB", as_owner := f"{postgres}?options=-crole%3D{owner}")
    try:
        restore(as_owner, "0001.sql")
        assert gof(f"upgrade --db {postgres}").status == 0
        for line in ("tag river power team=flow", "configure river --censored half", "sql 'TABLE version_tags'"):
            assert gof(line).status == 0
    finally:
        directly(postgres, f"DROP OWNED BY {owner} CASCADE; DROP ROLE {owner}")


def test_a_new_views_name_may_be_the_users(tracker, db, gof):
    restore(db, "0001.sql")
    directly(db, "CREATE TABLE version_tags AS SELECT 'ours' AS name")
    directly(db, "CREATE VIEW winners AS SELECT model FROM leaderboard WHERE dataset = 'houses'")
    ran = gof("upgrade")
    assert (ran.status, [name for name in NEW_VIEWS if repr(name) in ran.err]) == (0, ["winners", "version_tags"])
    tracker.tag("river", "power", "team=flow")
    names = ("version_tags", "gof_version_tags", "sample_attributes")
    assert [directly(db, f"SELECT DISTINCT name FROM {name}") for name in names] == [
        [("ours",)],
        [("team",)],
        [("flow",)],
    ]
    assert (directly(db, "SELECT * FROM winners"), list(tracker.verify())) == ([("ridge",)], [])
