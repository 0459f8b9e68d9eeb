"""Tags and notes: they follow a version, and never start one."""

import subprocess
import sys

from gof_tracker import Tracker
from tests.helpers import by_id, column, everything, refused

RUN = {"id": ["a", "b"], "observed": [1, 2], "predicted": [2, 2]}


def stored_tags(tracker):
    return sorted(tracker.sql("SELECT model, version, name, value FROM version_tags").tuples())


def test_tags_change_and_the_version_stays(tracker):
    tracker.record("d", RUN, model="m", params={"k": 1}, tags={"team": "flow", "ticket": 12})
    again = tracker.record("d", RUN, model="m", params={"k": 1}, tags=["team=sediment", "ticket="])
    assert (again.label, again.outcome, "changed 2 tags" in again.notes[0]) == ("m@1", "unchanged", True)
    held = tracker.tag("d", "@best", {"uri": "s3://bucket/a=b", "never set": None})
    assert list(held.tuples(["name", "value"])) == [("team", "sediment"), ("uri", "s3://bucket/a=b")]
    assert stored_tags(tracker) == list(held.tuples())
    assert (len(tracker.history("d")), len(tracker.show("d", "m").runs), list(tracker.verify())) == (1, 1, [])
    tracker.record("d", RUN, model="m", params={"k": 2})
    assert tracker.show("d", "m@2").tags == {}


def test_tags_are_part_of_the_history(tracker):
    tracker.record("d", RUN, model="m", tags="state=new", at="2024-01-01")
    tracker.tag("d", "m", "state=approved", at="2024-02-01")
    tracker.tag("d", "m", "state=", at="2024-03-01")
    then = [tracker.show("d", "m", as_of=month).tags for month in ("2024-01", "2024-02", "2024-03")]
    assert (then, stored_tags(tracker)) == ([{"state": "new"}, {"state": "approved"}, {}], [])
    assert column(tracker.timeline("d"), "cause") == ["run"]


def test_a_new_note_is_kept_once(tracker):
    tracker.record("d", {"id": ["a"], "observed": [1], "x": [1]}, model="m", equation="2*x", params={"k": 1})
    for note in ("reviewed", "approved"):
        assert "kept the note" in tracker.record("d", by_id("predicted", a=2), model="m", note=note).notes[0]
    before = everything(tracker)
    for note in ("reviewed", "approved", "", None):
        tracker.record("d", by_id("predicted", a=2), model="m", note=note)
    shown = tracker.show("d", "m")
    assert list(shown.runs.tuples(["n_predictions", "note"])) == [(1, None), (0, "reviewed"), (0, "approved")]
    assert (shown.label, shown.params, shown.equation) == ("m@1", {"k": "1"}, "2*x")
    assert (everything(tracker), list(tracker.verify())) == (before, [])


def test_repeats_and_refusals_write_no_tag(tracker):
    tracker.record("d", RUN, model="m", tags={"a": "1"})
    before = everything(tracker)
    tracker.record("d", RUN, model="m", tags={"a": "1"})
    tracker.tag("d", "m", ["a=1", "b="])
    for tags, word in [("a", "NAME=VALUE"), (["b=1", "b=2"], "twice"), ("=1", "empty"), ({}, "at least one")]:
        with refused(word):
            tracker.tag("d", "m", tags)
    with refused("cannot be stored"):
        tracker.record("d", RUN, model="other", tags={"b": "\x00"})
    with refused("m@1"):
        tracker.tag("d", "m@2", "b=1")
    assert everything(tracker) == before


def test_tags_are_copied_and_deleted_with_their_version(tracker):
    tracker.record_many("d", {"id": ["a"], "observed": [1], "m": [2], "n": [3]}, tags="db=postgresql://me:secret@h/d")
    tracker.tag("d", "n", "state=old")
    tracker.copy("copy.db")
    with Tracker("copy.db") as copy:
        assert stored_tags(copy) == stored_tags(tracker)
    tracker.delete("d", "n@1", yes=True)
    tracker.record("d", by_id("predicted", a=3), model="n", version=1)
    assert (stored_tags(tracker), list(tracker.verify())) == ([("m", "1", "db", "postgresql://me:***@h/d")], [])


def test_joined_versions_show_the_tags_that_they_share(local):
    for number in (1, 2):
        local.record("d", RUN, model="m", version=number, tags={"team": "flow", "week": number})
    assert local.show("d", "m", per="model").tags == {"team": "flow"}


def test_a_record_does_not_import_mlflow():
    script = """import sys, gof_tracker
gof_tracker.Tracker().record("d", [1], observed=[1], model="m")
sys.exit("mlflow" in sys.modules)"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
