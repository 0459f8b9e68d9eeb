from datetime import UTC, datetime

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gof_tracker.common.clock import SECOND, micros
from gof_tracker.evaluation.arrays import Keys, Predictions, Samples, comparable
from gof_tracker.evaluation.pairing.pair import pair
from gof_tracker.evaluation.settings import MATCHES, Settings
from tests import naive
from tests.helpers import column, everything, refused

KEYS = st.tuples(st.integers(1, 3), st.integers(-2, 14).map(lambda step: step * 6 * 3600))


@settings(max_examples=400)
@given(
    st.lists(KEYS, max_size=10),
    st.dictionaries(KEYS, st.integers(-9, 9), max_size=14),
    st.sampled_from(MATCHES),
    st.integers(0, 5),
)
def test_matching_equals_brute_force(sample_keys, predicted, match, steps):
    tolerance = steps * 6 * 3600 if match in ("nearest", "linear") else 0
    site, time = np.array(sample_keys, np.int64).reshape(-1, 2).T
    zeros, start = np.zeros(len(site), np.int64), micros(naive.START)
    time = start + time * SECOND
    samples = Samples(site, time, np.arange(len(site)), zeros * 1.0, zeros, site, time, zeros)
    series, time_or_id, value = (
        np.array([(*key, value) for key, value in sorted(predicted.items())], np.int64).reshape(-1, 3).T
    )
    pairs = pair(
        samples, Predictions(series, start + time_or_id * SECOND, value * 1.0), Settings(match, tolerance * SECOND)
    )
    expected = {row: naive.prediction_for(key, predicted, match, tolerance) for row, key in enumerate(sample_keys)}
    assert dict(zip(pairs.row, pairs.predicted, strict=True)) == pytest.approx(
        {r: v for r, v in expected.items() if v is not None}
    )


def test_keys_keep_their_order_with_many_sites_over_centuries():
    a, b = comparable(
        Keys(np.array([1, 90_000]), np.array([2**52, -(2**52)])),
        Keys(np.array([90_000, 90_000]), np.array([-(2**52), 0])),
    )
    assert a[0] < a[1] == b[0] < b[1]


def test_record_and_show_account_for_every_sample(tracker):
    times = ["2024-01-01 10:00", "2024-01-02 10:20", "2024-02-01 10:00", "2024-01-03 10:00"]
    tracker.add_samples("d", {"time": times, "observed": ["1", "2", "3", "<1"]})
    run = tracker.record(
        "d",
        {"time": ["2024-01-01 10:00", "2024-01-02 10:00", "2024-01-04 10:00"], "predicted": [1, 2, None]},
        model="m",
    )
    account = tracker.show("d", "m").samples
    assert (account.paired, account.outside_tolerance, account.no_prediction, account.censored) == (1, 1, 1, 1)
    assert account.advice == "`gof configure` with --tolerance 30min would pair 1 more"
    assert account.sentence() in run.notes[0]
    assert run.notes[1].startswith("1 row of 3")
    assert tracker.configure("d", tolerance="20min").n_rescored == 1
    assert tracker.best("d").n == 2


def test_declaring_a_zone_moves_stored_clock_readings_once(tracker):
    tracker.record(
        "d",
        {"time": ["2024-01-15 12:00", "2024-07-15 12:00"], "observed": [1, 2], "predicted": [2, 3]},
        model="m",
        at="2024-08-01",
    )
    zoned = {"time": ["2024-01-15T17:00Z", "2024-07-15T16:00Z"], "predicted": [1, 2]}
    with refused("configure d --tz"):
        tracker.record("d", zoned, model="z")
    assert tracker.configure("d", tz="america/new_york").n_rescored == 0
    assert tracker.record("d", zoned, model="z").n == 2
    instants = [datetime(2024, 1, 15, 17, tzinfo=UTC), datetime(2024, 7, 15, 16, tzinfo=UTC)]
    assert [row["time"] for row in tracker.sql("SELECT time FROM pairs WHERE model = 'm' ORDER BY time")] == instants
    assert column(tracker.pairs("d", "m"), "time") == instants
    assert tracker.pairs("d", "m", as_of="2024-08-02")[0].time == datetime(2024, 1, 15, 12)
    with refused("America/New_York"):
        tracker.configure("d", tz="UTC")
    assert not tracker.verify()


@pytest.mark.parametrize("time", ["2024-11-03 01:30", "2024-03-10 02:30"])
def test_a_time_that_a_clock_change_repeats_or_skips(local, time):
    data = {"time": [time], "observed": [1]}
    with refused(time, "clock change"):
        local.add_samples("d", data, tz="America/New_York")
    local.add_samples("d", data)
    before = everything(local)
    with refused(time, "clock change"):
        local.configure("d", tz="America/New_York")
    assert everything(local) == before
    assert local.configure("d", tz="-05:00").tz == "UTC-05:00"


def test_days_and_periods_are_those_of_the_zone(local):
    local.add_samples("d", {"date": ["2024-01-31"], "observed": [0]}, tz="Asia/Tokyo", match="daily")
    times = ["2024-01-30T14:59Z", "2024-01-30T15:00Z", "2024-01-31T14:59Z", "2024-01-31T15:00Z"]
    assert local.record("d", {"time": times, "predicted": [100, 1, 3, 100]}, model="m").mean_error == 2
    local.add_samples("d", {"date": ["2024-02-01"], "observed": [0]})
    assert column(local.best("d", by="month"), "group") == ["2024-01", "2024-02"]
    assert local.best("d", until="2024-01-31").n == 1


def test_bare_dates_wait_for_a_match_whichever_comes_first(local):
    hourly, dates = (
        {"time": ["2024-01-01 00:00", "2024-01-01 12:00"], "predicted": [2, 4]},
        {"date": ["2024-01-01"], "observed": [0]},
    )
    local.record("d", hourly, model="m")
    with refused("--match"):
        local.add_samples("d", dates)
    local.add_samples("d", dates, match="exact")
    assert local.best("d").rmse == 2


def test_sites_and_keys_must_fit_the_dataset(local):
    local.add_samples("one", {"site": ["a"], "date": ["2024-01-01"], "observed": [1]})
    local.add_samples("two", {"site": ["a", "b"], "date": ["2024-01-01"] * 2, "observed": [1, 2]})
    local.add_samples("ids", {"id": ["a"], "date": ["2024-01-01"], "observed": [1]})
    no_site = {"date": ["2024-01-01"], "predicted": [1]}
    assert local.record("one", no_site, model="m").n == 1
    with refused("--set site="):
        local.record("two", no_site, model="m")
    with refused("--id"):
        local.record("ids", no_site, model="m")
    with refused("--site"):
        local.record("ids", {"id": ["a"], "date": ["2024-01-02"], "predicted": [1]}, model="m")
    with refused("--id none"):
        local.configure("ids", tolerance="1h")
    with refused("--tolerance"):
        local.configure("one", match="linear")
    with refused("'A.' is spelled almost as the site 'a'", "--site"):
        local.record("two", no_site, model="m", set={"site": "A."})
    assert "site 'A'" in local.record("two", no_site, model="m", set={"site": "A"}, site="site").notes[0]
