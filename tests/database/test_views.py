"""The views for dashboards say what the commands say."""

import random
import time

import pytest

from tests.frozen import add_forecasts, fill
from tests.helpers import by_id, directly

WINNER = ["since", "model", "version", "rmse", "cause"]


@pytest.mark.parametrize("seed", range(3))
def test_winners_is_the_timeline(tracker, seed):
    """Several writes share each day, so some winners were never seen, and at times nothing is ranked."""
    draw, started = random.Random(seed), {"a": [], "b": []}
    for dataset in started:
        tracker.add_samples(dataset, by_id("observed", x=0, y=0))
    for step in range(36):
        dataset, at = draw.choice("ab"), f"2024-01-{1 + step // 4:02}"
        action = draw.choice(["record", "archive", "archive", "restore", "correct"]) if started[dataset] else "record"
        if action == "record":
            run = tracker.record(dataset, by_id("predicted", x=draw.random(), y=0), model=draw.choice("mn"), at=at)
            started[dataset].append(run.label)
        elif action == "correct":
            tracker.add_samples(dataset, by_id("observed", x=draw.random()), replace=True, at=at)
        else:
            getattr(tracker, action)(dataset, draw.choice(started[dataset]), at=at)
    for dataset in started:
        view = tracker.sql(f"SELECT * FROM winners WHERE dataset = '{dataset}' ORDER BY since")
        assert list(view.tuples(WINNER)) == list(tracker.timeline(dataset).tuples(WINNER)) != []


def test_attributes_are_those_of_the_current_samples(tracker):
    rows = {"id": ["a", "7", "c", "d"], "observed": [1, 2, 3, 4], "Zone": ['é"\\', "007", "x", None]}
    tracker.add_samples("d", rows, keep="Zone")
    tracker.add_samples(
        "d", {"id": ["7", "c"], "observed": [5, None], "depth": ["1.50", "2"]}, keep="depth", replace=True
    )
    tracker.add_samples("other", {"id": ["a"], "observed": [1], "zone": ["y"]}, keep="zone")
    assert sorted(tracker.sql("SELECT * FROM sample_attributes").tuples()) == [
        ("d", "7", "depth", "1.50"),
        ("d", "7", "zone", "007"),
        ("d", "a", "zone", 'é"\\'),
        ("other", "a", "zone", "y"),
    ]


def test_attributes_join_the_pairs_after_a_zone_is_declared(tracker):
    rows = {"time": ["2024-01-01 10:00", "2024-01-02 10:00"], "observed": [1, 2], "flow": ["base", "storm"]}
    tracker.record("d", rows | {"predicted": [2, 4]}, model="m", keep="flow")
    tracker.configure("d", tz="America/Chicago")
    query = "SELECT value, error FROM sample_attributes LEFT JOIN pairs USING (dataset, sample_id) ORDER BY 1"
    assert list(tracker.sql(query).tuples()) == [("base", 1), ("storm", 2)]


def test_settings_are_those_of_configure(tracker):
    fill(tracker)
    add_forecasts(tracker)
    tracker.configure("demand", min_coverage=0.5, censored="half")
    tracker.record("gone", by_id("predicted", a=1), model="m")
    tracker.delete("gone", "m@1", yes=True)
    view = tracker.sql("SELECT * FROM dataset_settings ORDER BY dataset")
    assert list(view.tuples(["dataset", "tolerance_seconds", "keyed_by", "axis"])) == [
        ("demand", None, "time", "issued"),
        ("houses", None, "id", None),
        ("river", 1800, "site and time", None),
    ]
    for row in view:
        settings = tracker.configure(row["dataset"]).to_dict()
        shared = ["revision", "match", "censored", "min_coverage", "tz", "unit"]
        assert [row[name] for name in shared] == [settings[name] for name in shared]


def test_a_first_write_leaves_a_table_with_a_new_views_name_alone(db, gof, file):
    directly(db, "CREATE TABLE Winners (name TEXT)")
    directly(db, "INSERT INTO winners VALUES ('ours')")
    ran = gof(f"record d {file('observed,predicted' + chr(10) + '1,2')} --model m")
    assert (ran.status, ran.err.count("Left out"), "'winners'" in ran.err) == (0, 1, True)
    assert [directly(db, f"SELECT {what}") for what in ("name FROM winners", "model FROM gof_winners")] == [
        [("ours",)],
        [("m",)],
    ]


@pytest.mark.parametrize("view", ["samples", "sample_attributes"])
def test_a_join_with_the_pairs_is_not_quadratic(tracker, view):
    """Before the server has any statistics. Once for each sample, it would take minutes."""
    n = 20_000
    rows = {"id": [f"house {i}" for i in range(n)], "observed": range(n), "predicted": range(n), "weight": range(n)}
    tracker.record("d", rows, model="m", keep="weight")
    started = time.monotonic()
    query = f"SELECT count(*) FROM pairs JOIN {view} USING (dataset, sample_id) WHERE dataset = 'd' AND version = '1'"
    assert (list(tracker.sql(query).tuples()), time.monotonic() - started < 15) == ([(n,)], True)
