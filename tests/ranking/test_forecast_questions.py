"""Questions about forecasts: leads, repeats, quantiles, and watching a model."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from utilsforecast import losses

from gof_tracker import score
from tests.helpers import column, refused

LEVELS = (0.1, 0.25, 0.5, 0.75, 0.9)


def backtest(seed=0, leads=(1, 2, 3), days=40, step=1):
    """Two sites. Errors grow with the lead, and `wide` has the wider intervals."""
    random, issued = np.random.default_rng(seed), pd.date_range("2024-01-13", periods=days)[::step]
    rows = [(site, day + pd.Timedelta(days=lead), lead) for site in "ab" for day in issued for lead in leads]
    frame = pd.DataFrame(rows, columns=["site", "date", "lead"])
    frame["observed"] = 50 + 10 * np.sin(frame["date"].dt.day_of_year) + 5 * (frame["site"] == "b")
    for model, spread in (("sharp", 1), ("wide", 3)):
        frame[model] = frame["observed"] + random.normal(0, spread * frame["lead"])
        for name, level in (("lo-80", 0.1), ("lo-50", 0.25), ("hi-50", 0.75), ("hi-80", 0.9)):
            frame[f"{model}-{name}"] = frame[model] + stats.norm.ppf(level) * spread * frame["lead"]
    return frame


def pinball(frame, model, transform=np.positive, weights=None):
    columns = {0.1: "lo-80", 0.25: "lo-50", 0.75: "hi-50", 0.9: "hi-80"}
    excess = {
        level: transform(frame[f"{model}-{name}"]) - transform(frame["observed"]) for level, name in columns.items()
    }
    return np.average(sum(((e >= 0) - level) * e for level, e in excess.items()) / 4, weights=weights)


@pytest.fixture
def forecasts(tracker):
    tracker.record_many("d", backtest().assign(w=lambda frame: 1 + frame["date"].dt.day % 3), keep="w")
    return tracker


def test_quantile_scores_worked_by_hand():
    found = score(observed=[1, 5, 10], quantiles={0.1: [1, 2, 3], 0.5: [2, 4, 6], 0.9: [3, 6, 9]}, columns="all")
    losses = [0 + 0.5 + 0.2, 0.3 + 0.5 + 0.1, 0.7 + 2 + 0.9]
    assert (found.pinball, found.wis) == pytest.approx((sum(losses) / 9, sum(losses) / 4.5))
    assert (found.within_80, found.width_80, found.mae) == pytest.approx((2 / 3, 4, 2))
    assert score(observed=[1], predicted=[1], columns="wis,within_50").further == {"wis": None, "within_50": None}


def test_quantile_scores_beside_utilsforecast(forecasts):
    frame = backtest().rename(columns={"observed": "y"}).assign(unique_id=0)
    named = {"sharp": [f"sharp-{name}" for name in ("lo-80", "lo-50", "hi-50", "hi-80")]}
    theirs = losses.mqloss(frame, named, np.array([0.1, 0.25, 0.75, 0.9]))["sharp"].item()
    found = forecasts.leaderboard("d", metric="pinball", columns="pinball,wis,within_80")[0]
    assert (found.model, found.pinball, found.wis) == ("sharp", pytest.approx(theirs), pytest.approx(2 * theirs))
    assert found.within_80 == pytest.approx(losses.coverage(frame, ["sharp"], 80)["sharp"].item())
    assert forecasts.best("d", metric="pinball").pinball == pytest.approx(theirs)  # from the snapshots' sums


def test_quantile_scores_follow_the_options(forecasts):
    frame = backtest()
    by_lead = [pinball(rows, "sharp") for _, rows in frame.groupby("lead")]
    assert column(forecasts.best("d", metric="pinball", by="lead"), "pinball") == pytest.approx(by_lead)
    assert forecasts.best("d", metric="pinball", across="lead").pinball == pytest.approx(by_lead[1])
    assert forecasts.best("d", metric="pinball", lead=[1, "3.0"]).pinball == pytest.approx(np.mean(by_lead[::2]))
    assert forecasts.best("d", metric="pinball", transform="ln").pinball == pytest.approx(
        pinball(frame, "sharp", np.log)
    )
    weighted = pinball(frame, "sharp", weights=1 + frame["date"].dt.day % 3)
    assert forecasts.best("d", metric="pinball", weight="w").pinball == pytest.approx(weighted)
    skill = 1 - pinball(frame, "sharp") / pinball(frame, "wide")
    assert forecasts.best("d", metric="wis", baseline="wide").skill == pytest.approx(skill)
    assert forecasts.compare("d", "sharp", "wide", metric="wis").verdict == "a_better"
    assert column(forecasts.leaderboard("d", metric="wis", ties=True), "tied") == [True, False]
    assert forecasts.check("d", "sharp", require=["0.7<=within_80<=0.9", "width_50<5"])
    assert column(forecasts.timeline("d", metric="pinball"), "pinball") == pytest.approx([pinball(frame, "sharp")])
    with refused("no quantile of the mean"):
        forecasts.best("d", metric="wis", average="week")


def test_a_ranking_takes_the_levels_that_most_versions_have(local):
    def record(model, levels, first=0.0):
        quantiles = {level: [first if level == levels[0] else 0] + [1] * 9 for level in levels}
        local.record("d", [1] * 10, observed=[0] * 10, model=model, quantiles=quantiles)

    record("few", LEVELS[::2])
    record("many", LEVELS)
    assert list(local.leaderboard("d", metric="wis").tuples(["model", "rank"])) == [("many", 1), ("few", None)]
    assert "lacks quantiles at 0.1, 0.25, 0.5, 0.75, 0.9" in local.leaderboard("d", metric="wis")[1].note
    assert local.show("d", "few", columns="wis").wis == pytest.approx(0.9)
    assert local.compare("d", "few", "many", metric="wis").scoring == "quantiles at 0.1, 0.5, 0.9"
    assert local.check("d", "many", against="few@1", metric="wis")
    assert not local.check("d", "few", against="many@1", metric="wis", max_worse=100)
    record("gap", LEVELS[::2], first=np.nan)
    local.record("d", [1] * 10, model="points")
    board = local.leaderboard("d", metric="wis")
    assert list(board.tuples(["model", "rank", "n"])) == [
        ("few", 1, 10),
        ("many", 1, 10),
        ("gap", None, 9),
        ("points", None, 10),
    ]
    assert column(local.leaderboard("d", columns="rank,wis"), "wis") == pytest.approx([0.9, 0.9, None, None])


def test_means_stay_within_a_lead(local):
    local.record("d", {"date": ["2024-01-13"] * 2, "lead": [1, 2], "observed": [5, 5], "predicted": [4, 6]}, model="m")
    found = local.best("d", average="month")
    assert (found.n, found.rmse) == (2, 1)


def test_coverage_at_one_lead(local, gof):
    local.record_many("d", backtest(step=3))  # the windows do not overlap, so each sample has one lead
    assert local.check("d", "sharp", by="lead", require="rmse<9")
    assert column(local.show("d", "sharp", by=["lead", "site"]), "coverage") == [1] * 6
    later = pd.date_range("2024-03-01", periods=14)
    local.add_samples("d", {"site": ["a"] * 14, "date": later, "observed": range(14)})  # that nobody forecast
    assert column(local.show("d", "sharp", by=["lead", "site"]), "coverage") == [0.5, 1] * 3
    assert column(local.leaderboard("d", lead=2), "coverage") == pytest.approx([2 / 3] * 2)
    failed = local.check("d", "sharp", by="lead", require="rmse<9")
    assert not failed and "--until 2024-02-24" in failed.notes[0]
    assert "84 pairs, and covers 85.7% of 98 samples" in " ".join(gof("best d").out.split())


def test_dropping_the_long_leads_fails_the_gate(forecasts):
    frame = backtest()
    forecasts.record("d", frame.loc[frame["lead"] < 3, ["site", "date", "lead", "sharp"]], model="short")
    score, coverage = checks = forecasts.check("d", "short", against="wide@1")
    assert (score.passed, coverage.passed, coverage.value) == (True, False, pytest.approx(2 / 3))
    assert "Of the 240 pairs of wide@1, it has 160" in checks.notes[0]
    assert forecasts.check("d", "short", against="wide@1", lead=[1, 2])


def test_repeats_are_no_further_evidence(local):
    random = np.random.default_rng(1)
    a, b = random.normal(0.05, 1, 30), random.normal(0, 1.3, 30)
    once = pd.DataFrame({"id": range(30), "observed": 0.0, "a": a, "b": b})
    local.record_many("once", once)
    local.record_many("ten", pd.concat([once.assign(repeat=number) for number in range(10)]))
    single, repeated = (local.compare(dataset, "a", "b") for dataset in ("once", "ten"))
    assert (repeated.n, repeated.p_value, repeated.ci_low) == pytest.approx((300, single.p_value, single.ci_low))
    assert column(local.leaderboard("ten", ties=True), "tied") == column(local.leaderboard("once", ties=True), "tied")
    signs = [local.show(dataset, "a") for dataset in ("once", "ten")]
    assert signs[1].sign_p < 0.05 < signs[0].sign_p and signs[1].missed_ranges() == signs[0].missed_ranges()
    assert column(local.best("ten", by="repeat"), "group") == list(map(str, range(10)))


def test_a_file_of_forecasts_is_scored_as_its_record_is(forecasts):
    frame = backtest().sample(frac=1, random_state=0)
    frame = frame.assign(cutoff=frame["date"] - pd.to_timedelta(frame.pop("lead"), "D"))
    options = {"by": "lead", "across": "site", "columns": "wis,within_50"}
    found, stored = score(frame, predicted="sharp", **options), forecasts.show("d", "sharp", **options)
    for name in ("group", "n", "rmse", "wis", "within_50"):
        assert column(found, name) == pytest.approx(column(stored, name))


@pytest.fixture
def watched(tracker):
    """`steady` is off by 2 throughout, and `worn` by 1 for twenty days and then by 5."""
    days = pd.date_range("2024-01-01", periods=30)
    predictions = {"date": days, "steady": [2] * 30, "worn": [1] * 20 + [5] * 10}
    tracker.record_many("d", predictions, at="2024-01-01")
    for start in range(0, 30, 5):
        tracker.add_samples("d", [0] * 5, times=days[start : start + 5], at=days[start + 4])
    tracker.add_samples("d", {"date": ["2024-03-01"], "observed": ["<1"]}, at="2024-03-01")
    return tracker


def test_the_last_days_end_at_the_newest_sample_that_can_be_scored(watched):
    found = watched.show("d", "worn", last="12d")
    assert (found.n, found.mae) == (12, pytest.approx(52 / 12))
    assert found.scoring == "the last 12d, from 2024-01-19 to 2024-01-30"
    assert watched.show("d", "worn", last="1w", until="2024-01-21").mae == pytest.approx(11 / 7)
    assert watched.best("d", last="5d", as_of="2024-01-20").model == "worn"


def test_the_window_moves_with_each_write(watched):
    entries = watched.timeline("d", last="5d")
    assert [(each.model, each.since.day, each.rmse) for each in entries] == [("worn", 5, 1), ("steady", 25, 2)]


def test_a_model_is_held_against_its_own_earlier_score(watched):
    row, _ = checks = watched.check("d", "worn", last="10d", against="earlier", max_worse="20%")
    assert (row.value, row.requirement, bool(checks)) == (5, "<= 1.2 (its earlier score + 20%)", False)
    assert watched.check("d", "steady", since="2024-01-21", against="earlier", metric="mae")
    assert "undefined" in watched.check("d", "steady", last="90d", against="earlier")[0].requirement


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("check d worn --against earlier", "--last"),
        ("check d worn --against earlier --last 5d --by week", "--by week"),
        ("best d --last 3m", "90d"),
        ("best d --last 0d", "holds no sample"),
        ("best d --last soon", "--last 'soon'"),
        ("best d --lead 1", "no leads"),
        ("best d --by lead", "no leads"),
        ("best d --metric wis", "lacks quantiles"),
        ("best f --lead soon", "not a number"),
        ("best f --lead 9", "--lead 9"),
        ("best f --by repeat", "no repeats"),
        ("best f --metric within_90", "0.05, 0.95"),
        ("best f --metric within_100", "no statistic"),
        ("compare f sharp wide --metric within_80", "mean loss"),
    ],
)
def test_what_cannot_be_answered_is_refused(local, gof, line, why):
    local.record("d", [1, 2], observed=[1, 1], times=["2024-01-13", "2024-01-14"], model="worn")
    local.record_many("f", backtest(days=3))
    ran = gof(line)
    assert (ran.status, why in ran.err) == (2, True), ran.err


@pytest.mark.parametrize("form", ["csv", "frame"])
def test_series_that_count_their_steps(local, form):
    series = pd.DataFrame([(name, step) for name in ("H1", "H2") for step in range(1, 13)], columns=["unique_id", "ds"])
    series["y"] = series["ds"] * series["unique_id"].map({"H1": 1, "H2": 4})
    windows = pd.concat([series[series["ds"].between(end + 1, end + 3)].assign(cutoff=end) for end in (8, 9)])
    windows["ets"] = windows["y"] + windows["ds"] - windows["cutoff"]
    for name, frame in (("train", series), ("cv", windows)):
        frame.to_csv(f"{name}.csv", index=False)
    local.record_many("d", "cv.csv" if form == "csv" else windows)
    local.add_samples("d", "train.csv" if form == "csv" else series.sample(frac=1, random_state=0))
    assert list(local.best("d", by="lead").tuples(["group", "n", "rmse"])) == [("1", 4, 1), ("2", 4, 2), ("3", 4, 3)]
    assert column(local.show("d", "ets", by="site", columns="mase"), "mase") == [2, 0.5]


def test_a_table_spells_a_lead_as_it_was_given(local, gof):
    local.record("d", pd.DataFrame({"id": 1, "lead": [0.5, 12], "observed": 1, "predicted": 2}), model="m")
    assert [line.split()[-1] for line in gof("pairs d m").out.splitlines()[2:]] == ["0.5", "12"]


def test_the_words_tell_leads_from_counts(local, gof):
    rows = {"date": ["2024-01-08", "2024-01-09", "2024-01-09"], "horizon": [1, 1, 2]}
    local.record("d", rows | {"observed": [1, 2, 2], "predicted": [1, 2, 9]}, model="m")
    assert "Paired 2 of 2 samples.\n" in gof("show d m").out
    assert "Paired 3 of 3 samples. A sample counts once for each lead." in gof("show d m --by lead").out
    assert "Failed: rmse in group 2." in gof("check d m --by lead --require 'rmse<1'").out
