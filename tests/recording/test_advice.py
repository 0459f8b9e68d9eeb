"""An option that a write recommends does what is said, and none is recommended that would do harm."""

import re

import pandas as pd
import pytest

from gof_tracker import score
from tests.helpers import by_id, column, everything, refused


@pytest.mark.parametrize(
    ("text", "command", "remedy", "n"),
    [
        (
            "id,when,observed\na,2024-01-13,1\na,2024-01-14,2\n",
            "add-samples d a.csv --time none",
            "--id id --id when",
            2,
        ),
        ("date,at,observed\n2024-01-13,09:30,1\n2024-01-13,10:30,2\n", "add-samples d a.csv --time date", None, 2),
        ("id,bottle,observed\na,x y,1\na,z,2\n", "add-samples d a.csv", "--where 'bottle=x y'", 1),
        ("id,observed\na,1\na,2\n", "add-samples d a.csv", "--duplicates mean", 1),
        ("id,observed\na,1\na,2\n", "add-samples d a.csv", "--duplicates keep", 2),
    ],
)
def test_the_remedy_for_a_repeated_key_works(gof, file, text, command, remedy, n):
    file(text)
    said = gof(command).err
    if remedy is None:
        command, remedy = "add-samples d a.csv", "--time date --time at"
    assert remedy in said
    assert ("--duplicates" in said) != ("different times" in said)
    assert gof(f"{command} {remedy} --format json").json["n_samples"] == n


@pytest.mark.parametrize(
    ("name", "values", "mean_is_offered"),
    [
        ("made", ["2024-01-11", "2024-01-12"], False),
        ("ahead", [1, 2], False),
        ("method", ["ets", "arima"], False),
        ("turbidity", [1.25, 3.5], True),
    ],
)
def test_a_mean_of_different_forecasts_is_not_offered(gof, file, name, values, mean_is_offered):
    file(f"date,{name},predicted\n2024-01-13,{values[0]},5\n2024-01-13,{values[1]},6\n")
    said = gof("record d a.csv --model m --time date").err
    assert ("--duplicates mean" in said, f"--where {name}={values[0]}" in said) == (
        mean_is_offered,
        not mean_is_offered,
    )


def test_blanks_in_one_wide_column_are_no_unknown_ids(local):
    runs = local.record_many("d", {"id": list("xyz"), "observed": [1, 2, 3], "a": [1, 2, 3], "b": [None, None, 3]})
    assert "--id" not in str(column(runs, "notes"))
    assert "'q'; check --id" in local.record("d", by_id("predicted", x=1, q=2), model="c").notes[0]


def test_a_forecast_is_not_told_to_check_its_times(local):
    local.add_samples("d", {"date": ["2024-01-13"], "observed": [1]})
    ahead, before = (
        local.record("d", {"date": [day], "predicted": [1]}, model="m") for day in ("2024-02-13", "2023-01-13")
    )
    assert ("scored when they come" in ahead.notes[0], "check its times" in before.notes[0]) == (True, True)


def test_score_recommends_only_its_own_options(gof, file):
    file("observed,predicted,forecast\n1,2,3\n")
    assert re.findall(r"--\w+", gof("score a.csv").err) == ["--predicted"]


@pytest.mark.parametrize(
    ("text", "time", "remedy"),
    [
        ("observed\n1\n", None, ["--time"]),
        ("id,observed\na,1\n", None, ["--id none", "--time"]),
        ("id,date,observed\na,2024-01-13,1\n", "date", ["--id none"]),
    ],
)
def test_the_way_to_pair_by_time_names_what_was_lacking(gof, file, text, time, remedy):
    said = gof(f"add-samples d {file(text)} --tolerance 1h").err.partition("To pair by time")[2]
    assert re.findall(r"--id none|--time", said) == remedy
    assert time is None or gof("add-samples d a.csv --tolerance 1h --id none").status == 0


@pytest.mark.parametrize(("rows", "fits"), [("a,1\nb,2\n", True), ("a,1\n", False)])
def test_pairing_by_position_is_offered_only_where_it_works(local, gof, file, rows, fits):
    local.add_samples("d", {"date": ["2024-01-13", "2024-01-14"], "observed": [1, 2]})
    said = gof(f"record d {file('id,predicted' + chr(10) + rows)} --model m").err
    assert ("--time" in said, "--id none" in said) == (True, fits)
    assert (gof("record d a.csv --model m --id none").status == 0) == fits


@pytest.mark.parametrize("duplicates", [None, "mean", "keep"])
@pytest.mark.parametrize("rows", ["a,1,2\na,3,\nb,5,7\n", "a,1,\na,,4\nb,5,7\n", "a,1,2\na,1,2\na,4,2\nb,,1\n"])
def test_score_and_record_agree(gof, file, rows, duplicates):
    file(f"id,observed,predicted\n{rows}")
    options = f"a.csv --format json {f'--duplicates {duplicates}' if duplicates else ''}"
    scored, recorded = gof(f"score {options}"), gof(f"record d {options} --model m")
    assert scored.status == recorded.status == (0 if duplicates or ",,4" in rows else 2)
    assert scored.status or scored.json[0].items() <= recorded.json[0].items()


def test_a_run_fills_in_the_columns_that_it_keeps(tracker, caplog):
    tracker.add_samples("d", by_id("observed", a=1, b=2))
    run = by_id("predicted", a=2, b=5, later=1) | {"fold": ["x", "y", "x"], "crew": ["p", "q", "q"]}
    tracker.record("d", run | {"observed": [1, 2, None]}, model="m", keep="fold")
    with caplog.at_level("INFO", "gof_tracker"):
        tracker.record("d", run, model="m", keep="crew")
    assert "'crew' is not kept for 1 row with no sample yet" in caplog.text
    for by, groups in (("fold", "xy"), ("crew", "pq")):
        assert list(tracker.best("d", by=by).tuples(["group", "rmse"])) == list(zip(groups, [1, 3], strict=True))
    before = everything(tracker)
    tracker.record("d", run, model="m", keep=["fold", "crew"])
    for observed in ({}, {"observed": [1, 2, None]}):
        with refused("'fold'", "Leave out --keep"):
            tracker.record("d", run | observed | {"fold": ["y", "y", "x"]}, model="n", keep="fold")
    assert (everything(tracker), list(tracker.verify())) == (before, [])


DAILY = {"date": pd.date_range("2020-01-01", "2020-02-29"), "predicted": range(60)}


@pytest.mark.parametrize(
    ("times", "tz"),
    [
        (["2020-01-01", "2020-02-01"], None),
        (["2020-01-31", "2020-02-29"], None),
        (["2020-01-01 12:00", "2020-02-01 12:00"], None),
        (["2019-12-31T15:00Z", "2020-01-31T15:00Z"], "Asia/Tokyo"),
    ],
)
def test_monthly_samples_wait_for_a_match_whichever_comes_first(tracker, times, tz):
    samples = {"time": times, "observed": [15, 45]}
    tracker.add_samples("d", samples, tz=tz)
    with refused("--match monthly", "gof configure d"):
        tracker.record("d", DAILY, model="m")
    tracker.configure("d", match="monthly")
    assert (tracker.record("d", DAILY, model="m").rmse, tracker.best("d", since="2020-02").rmse) == (0, 0)
    assert [row["predicted"] for row in tracker.sql("SELECT predicted FROM pairs ORDER BY 1")] == [15, 45]

    tracker.record("late", DAILY, model="m")
    with refused("--match monthly"):
        tracker.add_samples("late", samples, tz=tz)
    assert tracker.add_samples("late", samples, tz=tz, match="monthly").n_rescored == 1
    assert (tracker.best("late").rmse, list(tracker.verify())) == (0, [])


def test_monthly_samples_are_noticed_when_they_or_the_predictions_come_one_by_one(local):
    local.record("d", DAILY, model="m")
    local.add_samples("d", {"date": ["2020-01-01"], "observed": [15]})
    with refused("--match monthly"):
        local.add_samples("d", {"date": ["2020-02-01"], "observed": [45]})
    months = {"date": ["2020-01-01", "2020-02-01"], "observed": [1, 2], "predicted": [1, 2]}
    assert local.record("e", months, model="m").n == 2
    with refused("--match monthly"):
        local.record("e", {"date": ["2020-02-20"], "predicted": [3]}, model="m")


def test_one_file_of_monthly_samples_and_daily_predictions(gof):
    frame = pd.DataFrame(DAILY | {"observed": [15, *[None] * 30, 45, *[None] * 28]})
    frame.to_csv("a.csv", index=False)
    for line in ("score a.csv", "record d a.csv --model m"):
        ran = gof(line)
        assert (ran.status, "add-samples" in ran.err, "--match monthly" in ran.err) == (2, True, True)
    assert score(frame, time="none").n == 2
    gof("add-samples d a.csv --match monthly")
    assert gof("record d a.csv --model m --format json").json[0]["rmse"] == 0


def test_the_first_day_of_a_finer_series_is_not_monthly(local):
    hours = pd.date_range("2020-01-01", periods=5, freq="h")
    assert local.record("d", range(5), observed=range(5), times=hours, model="m").n == 5
