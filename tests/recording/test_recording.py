import os
import sqlite3
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from gof_tracker.ingest.add_samples import add_samples
from gof_tracker.storage.database import Database
from gof_tracker.storage.workers import Workers
from tests.helpers import by_id, column, directly, everything, refused


def test_a_run_joins_the_newest_version_or_starts_the_next(tracker):
    tracker.add_samples("d", by_id("observed", a=1, b=2))

    def record(params=None, version=None, **predicted):
        run = tracker.record("d", by_id("predicted", **predicted), model="m", params=params, version=version)
        return run.version, run.outcome, run.n

    assert record({"alpha": 1}, a=2) == ("1", "new", 1)
    assert record({"alpha": 1.0}, b=5) == ("1", "extended", 2)
    assert record(a=2, later=9) == ("1", "extended", 2)
    assert record(b=5) == ("1", "unchanged", 2)
    assert record(b=6) == ("2", "new", 1)
    assert record({"alpha": 2}, b=6) == ("3", "new", 1)
    assert record(version=9, b=7) == ("9", "new", 1)
    assert record(b=8) == ("10", "new", 1)
    tracker.delete("d", "m@10", yes=True)
    assert record(b=8) == ("11", "new", 1)
    assert column(tracker.history("d"), "version") == ["1", "1", "2", "3", "9", "11"]
    assert [row["version"] for row in tracker.sql("SELECT version FROM versions ORDER BY version_order")] == [
        "1",
        "2",
        "3",
        "9",
        "11",
    ]


@pytest.mark.no_schema
def test_repeats_and_refusals_write_nothing(tracker):
    data = {"id": ["a", "b"], "observed": [1, 2], "predicted": [2, 2]}
    tracker.record("d", data, model="m", params={"k": 1}, note="fitted")
    before = everything(tracker)
    tracker.record("d", data, model="m", params={"k": 1}, note="fitted")
    assert tracker.add_samples("d", by_id("observed", a=1, unseen=None)).n_skipped == 1
    tracker.configure("d", censored="exclude")
    with refused("1 sample", "--replace"):
        tracker.add_samples("d", by_id("observed", new=3, a=5))
    with refused("other params", "--replace"):
        tracker.record("d", data | {"id": ["x", "y"]}, model="m", version=1, params={"k": 2})
    with refused("--ignore-observed"):
        tracker.record("d", data | {"observed": [1, 2.001]}, model="other", replace=True)
    with refused("'b'"):
        tracker.record_many("d", {"id": ["a"], "a": [1.0], "b": [np.nan]}, predicted=["a", "b"])
    assert everything(tracker) == before


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ("id,observed,predicted\na,1,2\na,1,3\n", "record d a.csv --model m"),
        ("house,predicted\nx,1\n", "record d a.csv --model m"),
        ("id,predicted\na,\n", "record d a.csv --model m --version 1 --replace"),
        ("id,observed\na,1\n", "add-samples d a.csv --tolerance 1h"),
        ("id,observed (mg/L)\na,1\n", "add-samples d a.csv --unit ft"),
        ("id,time,observed\na,2024-03-10 02:30,1\n", "add-samples d a.csv --tz America/New_York"),
        ("id,observed\na,1\n", "add-samples d a.csv --db nowhere/gof.db"),
    ],
)
def test_a_refused_first_write_leaves_no_database(gof, file, text, command):
    file(text)
    assert (gof(command).status, os.listdir()) == (2, ["a.csv"])


@pytest.mark.no_schema
def test_a_first_write_that_is_overtaken_goes_into_the_other_writers_database(local):
    def write(database):
        if not Path("gof.db").exists():
            local.add_samples("first", [1])
        return add_samples(database, Workers(), "second", [2], replace_stored=False, at=None, options={})

    assert Database().creating(write).n_added == 1
    assert (column(local.datasets(), "dataset"), os.listdir()) == (["first", "second"], ["gof.db"])


def test_replace_changes_what_holds_and_keeps_the_past(tracker):
    tracker.add_samples("d", by_id("observed", a=0, b=0, c=0))
    tracker.record("d", by_id("predicted", a=1, b=2, c=3), model="m", params={"k": 1}, at="2024-01-01")
    run = tracker.record("d", by_id("predicted", c=None, a=4), model="m", version=1, params={"k": 2}, replace=True)
    assert (run.outcome, run.n, run.mae) == ("replaced", 2, 3)
    assert list(tracker.sql("SELECT name, value, number FROM version_params").tuples()) == [("k", "2", 2)]
    then = tracker.show("d", "m", as_of="2024-01-01")
    assert (then.params, then.mae) == ({"k": "1"}, 2)


def test_late_samples_rescore_only_the_versions_they_touch(tracker):
    tracker.record("d", by_id("predicted", a=1, b=5), model="both")
    tracker.record("d", by_id("predicted", a=2), model="one")
    assert tracker.add_samples("d", by_id("observed", a=1)).n_rescored == 2
    assert tracker.add_samples("d", by_id("observed", b=1)).n_rescored == 1
    assert tracker.add_samples("d", by_id("observed", b=5), replace=True).n_rescored == 1
    assert [(entry.revision, entry.rmse) for entry in tracker.history("d", model="both")] == [
        (0, None),
        (1, 0),
        (2, 8**0.5),
        (3, 0),
    ]
    assert [(row.revision, row.coverage) for row in tracker.leaderboard("d")] == [(3, 1), (3, 0.5)]


def test_an_observed_column_tolerates_float32_and_revives_no_withdrawn_sample(tracker):
    tracker.add_samples("d", by_id("observed", a=0.1, b=0.2))
    assert tracker.add_samples("d", by_id("observed", b=None), replace=True).n_withdrawn == 1
    run = tracker.record("d", [0.1, 0.2], ids=["a", "b"], observed=np.float32([0.1, 0.2]), model="m")
    assert (run.n_samples, run.rmse) == (1, 0)
    assert tracker.add_samples("d", by_id("observed", b=0.2)).n_samples == 2


def test_replicates_change_as_a_whole(tracker):
    def add(*values, **options):
        return tracker.add_samples("d", {"id": ["a"] * len(values), "observed": values}, duplicates="keep", **options)

    add(5, 5, 8)
    tracker.record("d", by_id("predicted", a=6), model="m")
    assert add(8, 5, 5).n_unchanged == 3
    for other in ((5, 8), (5, 5, 8, 8)):
        with refused("--replace"):
            add(*other)
    add(7, 9, replace=True)
    assert sorted(column(tracker.pairs("d", "m"), "observed")) == [7, 9]
    assert add(None, replace=True).n_withdrawn == 2
    assert not tracker.verify()


def test_censored_samples(tracker):
    tracker.record("d", {"id": list("abc"), "observed": ["<4", ">10", "1"], "predicted": [0, 0, 0]}, model="m")
    for how, observed in (("half", [1, 2]), ("limit", [1, 4, 10]), ("exclude", [1])):
        tracker.configure("d", censored=how)
        assert sorted(column(tracker.pairs("d", "m"), "observed")) == observed
        assert [row["observed"] for row in tracker.sql("SELECT observed FROM pairs ORDER BY 1")] == observed
        assert (tracker.best("d").coverage, tracker.best("d").n_censored) == (1, 2)
    with refused("censored"):
        tracker.add_samples("e", {"id": ["a", "a"], "observed": ["<4", "5"]}, duplicates="mean")


def test_attributes_can_be_filled_in_later_and_then_stay(tracker):
    data = {"id": ["a", "b"], "observed": [1, 2], "flow": ["base", "storm"], "crew": ["x", ""]}
    tracker.add_samples("d", data)
    tracker.record("d", by_id("predicted", a=1, b=3), model="m")
    assert tracker.add_samples("d", data, keep="flow").n_changed == 2
    assert tracker.add_samples("d", data, keep="crew").n_changed == 1
    assert tracker.add_samples("d", data).n_unchanged == 2
    assert column(tracker.best("d", by="flow"), "group") == ["base", "storm"]
    assert column(tracker.best("d", by="crew"), "group") == ["x", "(none)"]
    with refused("--replace"):
        tracker.add_samples("d", data | {"flow": ["storm", "storm"]}, keep="flow")


def test_position_is_the_order_of_adding(local):
    local.add_samples("d", by_id("observed", z=1, y=2))
    local.add_samples("d", {"id": ["5", "a"], "observed": [3, 4]})
    assert local.record("d", [1, 2, 3, 4], model="m").rmse == 0
    with refused("3 rows", "4 samples"):
        local.record("d", [1, 2, 3], model="m")
    with refused("--ignore-observed"):
        local.record("d", [1, 2, 3, 4], observed=[4, 3, 2, 1], model="m")
    with refused("--id"):
        local.add_samples("d", [5, 6])


def test_many_ids_arrive_in_large_and_small_deliveries(tracker):
    random = np.random.default_rng(0)
    ids = np.array([f"s{n}" if n % 3 else str(n) for n in random.permutation(40_000)])
    values = random.normal(size=len(ids))
    tracker.add_samples("d", values[:-150], ids=ids[:-150])
    assert tracker.record("d", values[::-1] + 1, ids=ids[::-1], model="m").n == len(ids) - 150
    assert tracker.add_samples("d", values[-300:], ids=ids[-300:]).n_added == 150
    assert (tracker.best("d").n, tracker.best("d").rmse) == (len(ids), pytest.approx(1))
    assert list(tracker.pairs("d", "m").to_pandas()["sample_id"]) == list(ids)
    assert not tracker.verify()


def test_labels_that_are_hashed_in_parts_keep_their_rows(local, monkeypatch):
    monkeypatch.setattr("gof_tracker.storage.labels._HASHED", 7)
    sites = [f"s{n}" for n in np.random.default_rng(0).integers(0, 40, 200)]
    local.record("d", pd.DataFrame({"id": range(200), "site": sites, "observed": 1, "predicted": 2}), model="m")
    assert [pair.site for pair in local.pairs("d", "m")] == sites
    assert directly("gof.db", "SELECT label FROM gof_label ORDER BY code") == [(site,) for site in dict.fromkeys(sites)]


def test_a_load_that_rebuilds_the_index_keeps_it_unique(local, monkeypatch):
    monkeypatch.setattr("gof_tracker.storage.backends.sqlite._ROWS_PER_BATCH", 10)
    monkeypatch.setattr("gof_tracker.storage.labels._HASHED", 70)
    ids = [f"s{n}" for n in range(200)]
    local.add_samples("d", range(200), ids=ids)
    assert local.record("d", range(200)[::-1], ids=ids[::-1], model="m").rmse == 0
    with pytest.raises(sqlite3.IntegrityError):
        directly("gof.db", "INSERT INTO gof_label VALUES (1, 0, 0, 's7')")
