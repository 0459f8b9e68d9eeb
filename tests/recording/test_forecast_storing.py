"""Several predictions for one sample, and quantiles: what is stored, paired and refused."""

from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

from gof_tracker import Tracker
from gof_tracker.evaluation.leads import NO_AXIS
from gof_tracker.evaluation.ordering import as_one
from gof_tracker.standings.leads import LeadLayout, each_once
from gof_tracker.storage.columns import quantile_chunks
from gof_tracker.storage.columns.chunks import Chunks
from gof_tracker.storage.snapshots import entrants_at
from tests.helpers import column, directly, everything, refused

BACKTEST = {
    "date": ["2022-03-14", "2022-03-15", "2022-03-15", "2022-03-16"],
    "cutoff": ["2022-03-13", "2022-03-13", "2022-03-14", "2022-03-14"],
    "observed": [10, 12, 12, 9],
    "predicted": [11, 15, 13, 7],
    "q0.1": [9, 13, 11, 5],
    "q0.9": [13, 17, 15, 9],
}


def only(*names, **more):
    return {name: BACKTEST[name] for name in names} | more


def view(tracker, names, where="1 = 1"):
    return list(tracker.sql(f"SELECT {names} FROM pairs WHERE {where} ORDER BY version, time, lead, repeat").tuples())


def test_a_backtest_has_more_pairs_than_samples(tracker):
    run = tracker.record("d", BACKTEST, model="m")
    assert (run.n, run.n_samples, run.coverage, run.mse) == (4, 3, 1, 3.75)
    tracker.add_samples("d", {"date": ["2022-03-20"], "observed": [1]})
    for name in ("leaderboard", "versions"):
        assert list(tracker.sql(f"SELECT n, coverage FROM {name}").tuples()) == [(4, 0.75)]
    assert column(tracker.history("d"), "coverage") == [row["coverage"] for row in tracker.sql("SELECT * FROM history")]
    assert (tracker.best("d", since="2022-03-15").coverage, tracker.show("d", "m").samples.paired) == (2 / 3, 3)
    assert list(tracker.best("d", by="month").tuples(["n", "n_samples", "coverage"])) == [(4, 4, 0.75)]
    assert view(tracker, "lead, wis") == [(1, pytest.approx(0.4)), (1, pytest.approx(0.4)), (2, 1.4), (2, 0.4)]
    assert view(tracker, "issued, repeat, censored")[0] == (datetime(2022, 3, 13, tzinfo=UTC), None, None)
    assert [(pair.issued.day, pair.lead) for pair in tracker.pairs("d", "m")] == [(13, 1), (13, 2), (14, 1), (14, 2)]
    before = everything(tracker)
    assert tracker.record("d", BACKTEST, model="m").outcome == "unchanged"
    assert (everything(tracker), list(tracker.verify())) == (before, [])


def test_a_corrected_sample_rescores_every_lead_and_its_quantiles(tracker):
    tracker.record("d", BACKTEST, model="m")
    tracker.add_samples("d", {"date": ["2022-03-15"], "observed": ["<34"]}, replace=True, censored="half")
    assert view(tracker, "error, wis, censored", "observed = 17") == [
        (-4, pytest.approx(2.4), "<"),
        (-2, pytest.approx(0.4), "<"),
    ]
    assert not tracker.verify()


def test_the_first_run_fixes_the_axis_until_every_version_is_deleted(tracker):
    plain = {"date": ["2022-03-14"], "predicted": [1]}
    tracker.add_samples("d", only("date", "observed"))
    tracker.record("d", BACKTEST, model="m")
    with refused("issue time", "--issued"):
        tracker.record("d", plain, model="other")
    with refused("leads", "--issued"):
        tracker.record("d", plain | {"horizon": [1]}, model="other")
    assert tracker.record("d", BACKTEST | {"horizon": [1, 2, 1, 2]}, model="m").outcome == "unchanged"
    tracker.delete("d", "m@1", yes=True)
    assert tracker.record("d", plain, model="other").n == 1
    assert tracker.record("d", plain | {"horizon": [1]}, model="other").outcome == "unchanged"
    with refused("Leave out --lead"):
        tracker.record("d", plain | {"horizon": [1]}, model="other", lead="horizon")
    assert not tracker.verify()


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"cutoff": ["2022-03-13"] * 4}, ["rows 3 and 4", "cutoff 2022-03-13", "different values"]),
        ({"cutoff": ["2022-03-13"] * 4, "predicted": [1] * 4}, ["rows 3 and 4", "different values"]),
        ({"observed": [10, 12, 13, 9]}, ["rows 3 and 4", "observed values", "--ignore-observed"]),
        ({"cutoff": ["2022-03-13", None, "2022-03-14", "2022-03-14"]}, ["row 3", "no issue time"]),
        ({"cutoff": [f"{day}T00:00Z" for day in BACKTEST["cutoff"]]}, ["issue times", "zone"]),
        ({"lead": [1, 2, 1, 1e15]}, ["row 5", "too large"]),
    ],
)
def test_bad_forecasts_are_refused(local, file, changes, words):
    with refused(*words):
        local.record("d", file(pd.DataFrame(BACKTEST | changes).to_csv(index=False)), model="m")


def test_replicates_are_not_multiplied_by_the_leads(local):
    rows = {"date": ["2022-03-14"] * 4, "lead": [1, 1, 2, 2], "observed": [1, 2, 1, 2], "predicted": [5, 5, 6, 6]}
    run = local.record("d", rows, model="m", duplicates="keep")
    assert (run.n, run.n_samples) == (4, 2)


def test_repeats_of_samples_with_ids(tracker):
    rows = {"id": ["a", "b", "a"], "repeat": [1, 1, 2], "observed": [0, 0, 0], "predicted": [1, 2, 3]}
    tracker.record("d", rows, model="m")
    expected = [("a", 1, 1), ("a", 2, 3), ("b", 1, 2)]
    assert list(tracker.pairs("d", "m").tuples(["sample_id", "repeat", "predicted"])) == expected
    assert sorted(view(tracker, "sample_id, repeat, predicted", "lead IS NULL AND issued IS NULL")) == expected


@pytest.mark.parametrize(
    ("issued", "times", "leads"),
    [
        ("2023-12-31", ["2024-03-31", "2024-06-30"], [3, 6]),
        ("2023-12-20", ["2024-01-01", "2024-02-01"], [1, 2]),
        ("2023-12-20", ["2024-01-15", "2024-02-15"], [1, 2]),
        ("2023-12-20", ["2024-01-01", "2024-01-02"], [12, 13]),
        ("2024-03-08 06:17", ["2024-03-09", "2024-03-12"], [1, 4]),
        ("2024-03-08 06:00", ["2024-03-08 12:00", "2024-03-09 06:00"], [0.25, 1]),
    ],
)
def test_the_lead_of_an_issue_time_follows_the_data_as_they_come(local, issued, times, leads):
    for time in times:
        local.record("d", {"time": [time], "observed": [0], "predicted": [1]}, model="m", issued=issued)
    if times[0] == "2024-01-15":  # one such time does not look monthly, and two at once do
        local.delete("d", "m@1", yes=True)
        local.record("d", {"time": times, "predicted": [1, 1]}, model="m", issued=issued, lead="none")
    for _ in range(2):
        assert column(local.pairs("d", "m"), "lead") == [lead for (lead,) in view(local, "lead")] == leads
        assert not local.verify()
        local.configure("d", tz="America/Chicago")


@pytest.mark.parametrize(
    ("time", "issued", "leads"),
    [
        ("2024-01-15", ["2024-01-14", "2024-01-12"], ["1", "3"]),
        ("2024-03-01", ["2024-02-01", "2023-12-01"], ["1", "3"]),
    ],
)
def test_score_counts_the_leads_of_one_time_as_record_does(local, time, issued, leads):
    rows = {"time": [time] * 2, "issued": issued, "observed": [0, 0], "predicted": [1, 2]}
    local.record("d", rows, model="m")
    assert column(local.score(rows, by="lead"), "group") == column(local.best("d", by="lead"), "group") == leads


def test_a_model_column_records_each_model_in_one_write(gof, file, tracker):
    long = file("model,date,horizon,predicted\na,2024-01-01,1,1\nb,2024-01-01,1,2\nb,2024-01-01,2,4\n")
    tracker.add_samples("d", {"date": ["2024-01-01"], "observed": [0]})
    assert [(run["model"], run["n"]) for run in gof(f"record d {long} --format json").json] == [("a", 1), ("b", 2)]
    assert column(tracker.record_many("d", long), "outcome") == ["unchanged"] * 2
    assert column(tracker.timeline("d"), "model") == ["b"]
    corrections = {"model": ["a", "b"], "date": ["2024-01-01"] * 2, "horizon": [1, 2], "predicted": [7, 8]}
    runs = tracker.record_many("d", corrections, version=1, replace=True)
    assert list(runs.tuples(["n", "mae"])) == [(1, 7), (2, 5)]


def test_quantiles_may_be_filled_in_and_change_only_with_replace(local):
    points = only("date", "cutoff", "observed", "predicted")
    local.record("d", points, model="m")
    assert view(local, "wis") == [(None,)] * 4
    assert local.record("d", BACKTEST, model="m").outcome == "extended"
    assert local.record("d", points, model="m").outcome == "unchanged"
    lower = BACKTEST | {"q0.1": [None, 13, 11, 4]}
    with refused("other values for 1 prediction"):
        local.record("d", lower, model="m", version=1)
    local.record("d", lower, model="m", version=1, replace=True)
    assert [wis for (wis,) in view(local, "wis")] == pytest.approx([0.6, 0.4, 1.4, 0.5])
    assert not local.verify()


def test_without_a_point_or_a_median_the_quantiles_give_one(local):
    rows = {"id": [1, 2, 3], "observed": [0] * 3, "q0.1": [2, 2, None], "q0.6": [12, None, None], "q0.9": [20, 4, 7]}
    run = local.record("d", rows, model="m")
    assert column(local.pairs("d", "m"), "predicted") == pytest.approx([10, 3, 7])
    assert any("no point or median" in note for note in run.notes)


def test_a_scope_has_a_row_for_each_pair_and_reads_quantiles_only_on_demand(local, monkeypatch):
    local.record("d", BACKTEST, model="m")
    newer = {"date": ["2022-03-15"] * 2, "cutoff": ["2022-03-12", "2022-03-13"], "predicted": [1, 2], "q0.9": [3, 4]}
    local.record("d", newer, model="m", version=2)
    local.add_samples("d", {"date": ["2022-03-20"], "observed": [1]})
    with local._ask("d", {}) as question:
        scope = question.scope
        with monkeypatch.context() as unreadable:
            unreadable.setattr(quantile_chunks, "from_parquet", None)
            joined = scope.pairs((1, 2))
            assert (joined.levels, joined.row.tolist()) == ((0.1, 0.9), [0, 1, 2, 3, 4])
        np.testing.assert_array_equal(scope.samples.lead, [1, 3, 2, 1, 2, np.nan])
        assert (scope.samples.axis[-1], scope.counts.n_samples) == (NO_AXIS, 4)
        np.testing.assert_array_equal(joined[1:4].quantiles, [[np.nan, 3], [np.nan, 4], [11, 15]])
        first, _ = entrants_at(question.session, question.state)
        assert np.array(first.pinball) == pytest.approx(np.array([(0.1, 4, 1.5), (0.9, 4, 1.1)]))
        # As a selection by lead would leave it.
        layout = LeadLayout(scope.loader, scope.state, each_once(scope.samples), None)
        chosen = layout.pairs(scope.state, 1, layout.rows[np.array([4, 1, 2])])
        assert (chosen.row.tolist(), chosen.quantiles.tolist()) == ([0, 2], [[5, 9], [13, 17]])


def test_a_days_forecast_reads_as_much_after_ten_years_as_after_one(local, monkeypatch):
    n_read = []
    read = Chunks._checked
    monkeypatch.setattr(Chunks, "_checked", lambda self, chunk: n_read.append(chunk.n_rows) or read(self, chunk))

    def forecasts(issued):
        issued, lead = np.repeat(issued, 7), np.tile(np.arange(1, 8), len(issued))
        return {"issued": issued, "date": issued + pd.to_timedelta(lead, "D"), "a": lead, "b": -lead}

    def rows_read(name, years):
        days = pd.date_range(end="2024-06-25", periods=365 * years + 15)
        local.add_samples(name, np.zeros(len(days) - 15), times=days[:-15])
        local.record_many(name, forecasts(days[:-15]))
        for day in days[-15:]:
            n_read.clear()
            local.add_samples(name, [0], times=[day])
            local.record_many(name, forecasts(pd.DatetimeIndex([day])))
        return sum(n_read)

    assert rows_read("long", 10) <= rows_read("short", 1)


def test_dask_rescores_as_this_process_does(postgres, local):
    def rescored(tracker):
        tracker.record("d", BACKTEST, model="m", trained_until="2022-03-14")
        tracker.record("d", only("date", "cutoff", "predicted"), model="points")
        tracker.add_samples("d", {"date": ["2022-03-15"], "observed": [17]}, replace=True)
        tracker.configure("d", tz="Asia/Tokyo")
        board = tracker.leaderboard("d", since="2022-03-15").tuples(["model", "n", "coverage", "rmse"])
        return list(board), sorted(view(tracker, "model, time, lead, issued, error, wis")), list(tracker.verify())

    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    cluster = LocalCluster(n_workers=1, threads_per_worker=1, **options)
    with cluster, Client(cluster) as client, Tracker(postgres, scheduler=client) as spread:
        assert rescored(spread) == rescored(local)


def test_a_copy_has_the_same_pairs(local, postgres):
    local.record("d", BACKTEST, model="m")
    local.copy(postgres)
    with Tracker(postgres) as server:
        assert (view(server, "*"), list(server.verify())) == (view(local, "*"), [])


@pytest.mark.parametrize(
    ("tampering", "subject"),
    [
        ("UPDATE gof_prediction_chunk SET quantiles = data", "chunk 0"),
        ("UPDATE gof_snapshot SET pinball = NULL", "pinball sums"),
        ("UPDATE gof_snapshot SET n_covered = 1", "samples covered"),
        ("DELETE FROM gof_forecast_array", "pairs view"),
    ],
)
def test_verify_names_what_was_tampered_with(local, tampering, subject):
    local.record("d", BACKTEST, model="m")
    directly("gof.db", tampering)
    assert [subject in fault.subject for fault in local.verify()] == [True]


@pytest.mark.parametrize("bits", [(4, 4), (20, 61), (61, 61)])
def test_two_integers_combine_in_order_however_large(bits):
    random = np.random.default_rng(0)
    major, minor = (random.choice(random.integers(-(2**n), 2**n, 9), 60) for n in bits)
    identity = np.concatenate(as_one([major[:20], major[20:]], [minor[:20], minor[20:]]))
    assert np.array_equal(np.argsort(identity, kind="stable"), np.lexsort((minor, major)))
