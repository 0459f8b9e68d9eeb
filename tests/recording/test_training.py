"""--trained-until keeps what a model was fitted on out of its scores."""

from datetime import UTC, datetime

import pytest

from gof_tracker import Tracker
from tests.helpers import by_id, column, everything, refused

DAYS = [f"2024-01-0{day}" for day in range(1, 5)]
RUN = {"date": DAYS, "observed": [0, 0, 0, 0], "predicted": [1, 2, 3, 4]}


def scored(tracker, version="m", **options):
    return column(tracker.pairs("d", version, **options), "predicted")


def test_it_is_stored_and_shown_and_holds_for_later_runs(tracker, gof):
    run = tracker.record("d", RUN, model="m", trained_until="2024-01-02")
    assert (run.n, run.n_samples, run.mae, "2024-01-02" in run.notes[1]) == (2, 4, 3.5, True)
    assert all("(2 in the training period" in text for text in (run.notes[0], gof("show d m").out))
    before = everything(tracker)
    assert tracker.record("d", RUN, model="m", trained_until="2024-01-02").outcome == "unchanged"
    assert everything(tracker) == before
    later = {"date": ["2023-12-30", "2023-12-31", "2024-01-05"], "observed": [0, None, 0], "predicted": [9, 9, 5]}
    assert tracker.record("d", later, model="m").version == "1"
    assert tracker.add_samples("d", {"date": ["2023-12-31"], "observed": [0]}).n_rescored == 0
    assert (
        scored(tracker) == [row["predicted"] for row in tracker.sql("SELECT * FROM pairs ORDER BY time")] == [3, 4, 5]
    )
    end = datetime(2024, 1, 2, 23, 59, 59, 999999)
    assert tracker.show("d", "m").trained_until == end
    assert list(tracker.sql("SELECT trained_until FROM versions").tuples()) == [(end.replace(tzinfo=UTC),)]
    assert "Trained until 2024-01-02" in gof("show d m").out
    tracker.copy("copy.db")
    with Tracker("copy.db") as copy:
        assert (len(copy.sql("SELECT * FROM pairs")), list(copy.verify()), list(tracker.verify())) == (3, [], [])


def test_another_time_contradicts_the_version(tracker):
    tracker.record("d", RUN, model="m", trained_until="2024-01-02")
    first = datetime.now(UTC)
    with refused("trained until 2024-01-02", "--replace"):
        tracker.record("d", RUN, model="m", version=1, trained_until="2024-01-01")
    assert tracker.record("d", RUN, model="m", trained_until="2024-01-03").version == "2"
    assert tracker.record("d", RUN, model="m", version=1, trained_until="2024-01-01", replace=True).n == 3
    assert tracker.record("d", RUN, model="m", version=2, trained_until="none", replace=True).n == 4
    assert (scored(tracker, "m@1"), scored(tracker, "m@1", as_of=first)) == ([2, 3, 4], [3, 4])
    assert column(tracker.timeline("d", since="2024"), "version") == column(tracker.timeline("d"), "version")
    assert not tracker.verify()


@pytest.mark.parametrize(
    ("match", "expected"), [("nearest", [3, 3]), ("linear", [3.5]), ("daily", []), ("monthly", [])]
)
def test_no_matching_reaches_across_its_end(local, match, expected):
    def at(*times):
        return [f"2024-01-05 {time}" for time in times]

    tolerance = "2h" if match in ("nearest", "linear") else None
    local.add_samples(
        "d", {"time": at("11:50", "12:10", "13:30"), "observed": [0] * 3}, match=match, tolerance=tolerance
    )
    run = {"time": at("12:00", "13:00", "14:00"), "predicted": [2, 3, 4]}
    local.record("d", run, model="m", trained_until="2024-01-05 12:00")
    assert scored(local) == expected
    assert local.show("d", "m").samples.outside_tolerance == (match == "linear")


@pytest.mark.parametrize("ids", [{}, {"id": list("abcd")}])
def test_it_follows_a_zone_that_is_declared_later(tracker, ids):
    run = RUN | ids | {"date": [f"{day} 22:00" for day in DAYS]}
    tracker.record("d", run, model="m", trained_until="2024-01-02")
    tracker.configure("d", tz="America/Chicago")
    assert (scored(tracker), list(tracker.verify())) == ([3, 4], [])
    assert tracker.record("d", run, model="m", trained_until="2024-01-02").outcome == "unchanged"


def test_with_ids_the_samples_times_decide(local):
    local.add_samples("d", by_id("observed", a=0, b=0, c=0) | {"date": [DAYS[0], DAYS[3], None]})
    local.record("d", by_id("predicted", a=1, b=2, c=3), model="m", trained_until=DAYS[1])
    assert scored(local) == [2]
    local.add_samples("d", by_id("observed", a=0) | {"date": [DAYS[2]]}, replace=True)
    assert (scored(local), local.best("d").n, list(local.verify())) == ([1, 2], 2, [])


def test_it_needs_times(local):
    with refused("no times"):
        local.record("d", [1], observed=[1], model="m", trained_until="2024")
    with refused("no zone"):
        local.record("d", RUN, model="m", trained_until="2024-01-02T00:00Z")
    with refused("--trained-until", "not a time"):
        local.record("d", RUN, model="m", trained_until="soon")
