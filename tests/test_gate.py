"""`check`: no bad model passes, and no good one fails for its errors' persistence."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest

from benchmarks.accuracy import autoregressive
from gof_tracker import score
from gof_tracker.evaluation.bias import is_regular
from gof_tracker.evaluation.requirements import requirement
from tests.helpers import by_id, column, refused

DAYS = pd.date_range("2024-01-01", periods=20)


def test_a_gate(tracker):
    tracker.record("d", by_id("predicted", a=6, b=4, c=6), observed=[5, 5, 5], model="live")
    tracker.record("d", by_id("predicted", a=6.02, b=3.98, c=6.02), model="near")
    tracker.record("d", by_id("predicted", a=5, b=5), model="gap")
    default = tracker.check("d", "live")
    assert list(default.tuples(["metric", "passed"])) == [
        *[("mare_pct", True), ("r2", False), ("nse", False)],
        *[("sign_p", True), ("sign_z", True), ("coverage", True)],
    ]
    assert not default
    assert not tracker.check("d", "near", against="live@1", max_worse="1.9%")
    assert tracker.check("d", "near", against="live@1", max_worse="2%")
    assert tracker.check("d", "near", against="live@1", max_worse=0.02, require=["mae < 2", "n>=3"])
    assert not tracker.check("d", "near", against="live@1", max_worse=0.019)
    assert list(tracker.check("d", "gap", against="live@1").tuples(["n", "passed"])) == [(2, True), (2, False)]
    with refused("live@1"):
        tracker.check("d", "near", against="live")
    with refused("--against"):
        tracker.check("d", "near", max_worse="2%")
    with refused("rmse<=5"):
        tracker.check("d", "near", require="rmse")


def test_a_part_of_the_checks_is_true_only_if_it_passed(local):
    local.record("d", [3.0], observed=[1.0], model="m")
    checks = local.check("d", "m", require=["rmse<1", "mae<5"])
    assert [bool(part) for part in (checks[:], checks[:1], checks[0], checks[:0], all(checks))] == [False] * 5
    assert checks[1:] and checks[1]


@pytest.fixture
def days(tracker):
    observed = np.append(np.arange(18.0) % 3, [50, 60])
    tracker.record("d", observed + 2, observed=observed, times=DAYS, model="live")
    for model, rows in {"brief": [4, 5, 6], "calm": range(18), "patchy": [0, 9, 19], "most": range(2, 20)}.items():
        tracker.record("d", observed[rows], times=DAYS[rows], model=model)
    return tracker


def test_coverage_is_of_all_the_selected_samples_and_of_both_versions(days, gof):
    assert days.check("d", "most", against="live@1")[-1].value == 0.9
    assert not days.check("d", "most", against="live@1", min_coverage=0.95)
    for line in ("brief --require rmse<1", "brief --against live@1", "live --against brief@1 --max-worse 9"):
        ran = gof(f"check d {line} --format json")
        assert (ran.status, ran.json[-1]["value"], ran.json[-1]["n"]) == (1, 0.15, 3)
        window = re.search(r"give (--since .*)\.", ran.err)[1]
        assert (window, gof(f"check d {line} {window}").status) == ("--since 2024-01-05 --until 2024-01-07", 0)


def test_no_window_is_recommended_that_would_not_do(days):
    for model in ("patchy", "live"):
        (note,) = days.check("d", model, against="patchy@1" if model == "live" else None).notes
        assert "Even within --since 2024-01-01 --until 2024-01-20" in note


def test_leaving_out_the_floods_does_not_pass(days):
    rmse, coverage = days.check("d", "calm", against="live@1")
    assert (rmse.passed, coverage.value, coverage.passed) == (True, 0.9, False)
    assert "variation (it has 10%)" in coverage.requirement


def test_the_page_says_what_was_checked(days, gof):
    days.promote("d", "live")
    for format in ("table", "markdown"):
        page = " ".join(gof(f"check d most --against @production --since 2024-01-03 --format {format}").out.split())
        assert "most@1 in d against live@1, on 18 samples from 2024-01-03 to 2024-01-20" in page


def test_a_version_is_not_held_against_itself(tracker):
    tracker.record("d", by_id("predicted", a=2), observed=[1], model="m")
    tracker.promote("d", "m")
    tracker.record("d", by_id("predicted", b=50), observed=[1], model="m")
    for question in (
        lambda: tracker.check("d", "m", against="@production"),
        lambda: tracker.compare("d", "@best", "@production"),
    ):
        with refused("m@1", "itself", "--version"):
            question()
    tracker.record("d", by_id("predicted", a=3, b=60), model="m", version="retrained")
    assert not tracker.check("d", "m", against="@production")
    with refused("itself", "--per model"):
        tracker.check("d", "m", per="model", against="@production")


@pytest.mark.parametrize(
    ("text", "passing", "failing"),
    [
        ("abs(pbias_pct)<=15", [-15, 15], [-15.1, 15.1, None]),
        (" ABS( mean_error ) < 1 ", [-0.9], [-1, 1]),
        ("-25<=pbias_pct<=10", [-25, 10], [-26, 11]),
        ("10 ≥ pbias_pct > −25", [-24, 10], [-25, 11]),
        ("0.6<nse", [0.7], [0.6]),
        ("-inf<pbias_pct<=5", [-1e9], [6]),
        ("n=3", [3], [2, 4]),
    ],
)
def test_ways_to_write_a_rule(text, passing, failing):
    assert [requirement(text).met_by(value) for value in passing + failing] == [True] * len(passing) + [False] * len(
        failing
    )


@pytest.mark.parametrize(
    ("model", "rule", "verdicts"),
    [
        ("low", "pbias_pct<=25", [False, True]),
        ("low", "25>mean_error", None),
        ("low", "mean_error<=-1", None),
        ("line", "pbias_pct>=-25", [False, True]),
        ("line", "r2>=0.9", [True, False]),
        ("line", "0.5<R2<=1", [True, False]),
        ("near", "r2>=0.9", None),
        ("near", "pbias_pct<=25", None),
    ],
)
def test_a_rule_with_two_meanings_is_refused_where_they_differ(local, gof, model, rule, verdicts):
    models = {"low": [5, 9, 14], "near": [10.5, 19, 31], "line": [130, 160, 190]}
    local.record_many("d", {"observed": [10, 20, 30]} | models)
    ran = gof(f"check d {model} --require {shlex.quote(rule)}")
    assert ran.status == (2 if verdicts else 0)
    spellings = re.findall(r'"([^"]+)" for', ran.err)
    assert [bool(local.check("d", model, require=each)) for each in spellings] == (verdicts or [])
    assert [f"which {'passes' if each else 'fails'}" for each in verdicts or []] == re.findall(
        r"which (?:pas|fai)\w+", ran.err
    )


def test_every_verdict_on_a_regular_series_allows_for_persistence(local, gof):
    hours, errors = (
        pd.date_range("2024", periods=1500, freq="h"),
        autoregressive(np.random.default_rng(1), 1500, 0.95)[0],
    )
    observed = 100 + 20 * np.sin(np.arange(1500) / 50)
    frame = pd.DataFrame(
        {"time": hours, "observed": observed, "fair": observed + errors, "high": observed + errors + 1.5}
    )
    local.record_many("d", frame)
    fair = local.check("d", "fair")
    assert (bool(fair), fair[3].metric, fair[3].value < 1e-3) == (True, "sign_p", True)
    assert local.check("d", "fair", require=["sign_p>0.05", "sign_z<1.96"])
    assert not local.check("d", "fair", require="sign_p>0.999")
    assert [row.metric for row in local.check("d", "high") if not row] == ["sign_p", "sign_z"]

    missed = [[], ["sign_p", "sign_z"]]
    compared = local.compare("d", "fair", "high")
    for scores in (
        local.leaderboard("d", full=True),
        [local.show("d", model) for model in ("fair", "high")],
        [score(frame, predicted=model) for model in ("fair", "high")],
        [compared.statistics_a, compared.statistics_b],
    ):
        assert [each.missed_ranges() for each in scores] == missed
    assert re.search(r"within the ranges +yes +no", gof("leaderboard d --full").out)
    assert "It meets all 5" in local.report("d")
    assert "It misses 2 of the 5" in local.report("d", model="high")

    uneven = hours[0] + pd.to_timedelta(np.cumsum(np.random.default_rng(2).integers(1, 500, 1500)), "min")
    local.record_many("grabs", frame.assign(time=uneven))
    assert column(local.check("grabs", "fair"), "passed") == [True, True, True, False, False, True]


@pytest.mark.parametrize(
    ("sites", "times", "regular"),
    [
        (1, pd.date_range("2020", periods=30, freq="QS"), True),
        (1, pd.date_range("2020", periods=30, freq="B"), True),
        (2, pd.Timestamp("2020") + pd.to_timedelta(np.arange(30) // 2 * 60 + np.arange(30) % 2 * 7, "min"), True),
        (1, pd.Timestamp("2020") + pd.to_timedelta(np.arange(30) ** 2, "h"), False),
        (30, pd.date_range("2020", periods=30), False),
    ],
)
def test_what_is_a_regular_series(sites, times, regular):
    assert is_regular(np.arange(30) % sites, times.as_unit("us").asi8) == regular
