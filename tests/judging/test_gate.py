"""`check`: no bad model passes, and no good one fails for its errors' persistence."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.accuracy import autoregressive
from gof_tracker import score
from gof_tracker.common.clock import NO_TIME
from gof_tracker.common.words import rounded
from gof_tracker.evaluation.judging.bias import is_regular, serial_sign_p
from gof_tracker.evaluation.judging.requirements import fails_sign_test, requirement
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
        assert "most@1 in d against live@1, on 18 samples from 2024-01-03 to 2024-01-20" in page.replace("`", "")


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
        ("low", "mean_error<=0", None),
        ("low", "mean_error<0.5", [False, True]),
        ("line", "mean_error>=0", None),
        ("line", "mean_error>0.5", None),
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
    p = local.show("d", "fair").sign_p_serial
    assert [row.requirement for row in fair[3:5]] == [
        f"> 0.05 (it is {rounded(p, 3)} allowing for serial correlation)",
        f"< 1.96 (it is {rounded(stats.norm.isf(p / 2), 3)} allowing for serial correlation)",
    ]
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


def test_the_serial_sign_test_is_the_cosine_estimate_on_the_signs():
    def p_value(errors, times=None):
        times = np.arange(len(errors)) if times is None else times
        return serial_sign_p(np.zeros(len(errors)), np.array(errors, float), np.zeros(len(errors), int), times)

    signs, steps = np.random.default_rng(3).choice([-1, 0, 1, 1], 125), np.arange(125)
    terms = [np.sqrt(2 / 125) * np.cos(np.pi * j * (steps + 0.5) / 125) @ signs for j in range(1, 11)]
    expected = 2 * stats.t.sf(signs.mean() / np.sqrt(np.mean(np.square(terms)) / 125), 10)
    assert p_value(signs * (steps + 1)) == pytest.approx(expected)
    assert [p_value([1] * 4), p_value([1] * 5), p_value([0] * 5)] == [None, 0, 1]
    assert p_value([1] * 15, np.repeat([0, 1, 5, 20, 90], 3)) is None
    assert p_value([1] * 9, np.array([NO_TIME, *range(8)])) is None


def test_either_row_fails_the_sign_test():
    cases = [(0.06, 1.9), (0.04, 1.9), (0.06, 2.0), (None, None)]
    assert [fails_sign_test(*case) for case in cases] == [False, True, True, False]


def test_the_rows_of_a_check(local):
    local.add_samples("d", {"id": list("abcd"), "observed": ["1", "2", "3", "<1"], "kind": list("xxyz")}, keep="kind")
    local.record("d", by_id("predicted", a=2, b=3), model="new")
    local.record("d", by_id("predicted", a=1, b=2, c=3), model="exact")
    checks = local.check("d", "new", against="exact@1", require="abs(mean_error)<=1", by="kind")
    no_rival = "no worse than exact@1, but that is undefined"
    assert list(checks.tuples(["group", "metric", "n", "value", "requirement", "passed"])) == [
        ("x", "mean_error", 2, 1, "abs <= 1", True),
        ("x", "rmse", 2, 1, "<= 0 (exact@1)", False),
        ("x", "coverage", 2, 1, ">= 1", True),
        *[
            row
            for group, coverage in (("y", 0), ("z", None))
            for row in (
                (group, "mean_error", 0, None, "abs <= 1", False),
                (group, "rmse", 0, None, no_rival, False),
                (group, "coverage", 0, coverage, ">= 1", False),
            )
        ],
    ]
    assert checks.notes == ["new@1 and exact@1 both pair 2 of the 3 samples that can be scored."]
    passed = local.check("d", "exact", against="new@1", max_worse=0.5, min_coverage=0.5)
    assert (passed[0].requirement, bool(passed), list(passed.notes)) == ("<= 1.5 (new@1 + 0.5)", True, [])
    with refused("--max-worse 'a bit'"):
        local.check("d", "new", against="exact@1", max_worse="a bit")
