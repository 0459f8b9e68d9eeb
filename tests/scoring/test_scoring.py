"""Each scoring option on a case worked by hand, what the output says of it, and what is refused."""

import csv
import io
import json
import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from gof_tracker import score
from tests.helpers import column, refused

SITES = [f"gauge {number}" for number in range(8)]


def rivers():
    """`big` is better at the one large river, and `most` at the seven small ones."""
    frame = pd.DataFrame(
        [(site, day) for site in SITES for day in pd.date_range("2024-01-13", periods=40)], columns=["site", "date"]
    )
    size, wave = frame["site"].map(SITES.index) + 1.0, np.resize([1, -1, 0.5, -0.5, 2], len(frame))
    is_large = frame["site"] == SITES[0]
    size[is_large] = 1000
    frame["observed"] = size * (10 + np.resize(np.arange(40) % 7, len(frame)))
    frame["big"] = frame["observed"] + size * wave * np.where(is_large, 0.5, 1 + size / 10)
    frame["most"] = frame["observed"] + size * wave * np.where(is_large, 0.6, 0.5)
    return frame


@pytest.fixture
def study(local):
    local.record_many("d", rivers().assign(w=1, kind="x"), predicted=["big", "most"], keep=["w", "kind"])
    return local


def test_one_large_river_does_not_decide_for_all(study, gof):
    assert (study.best("d").model, study.best("d", across="site", metric="nse").model) == ("big", "most")
    assert "--across site" in gof("best d").out
    said = " ".join(gof("best d --across site").out.split())
    assert "It is the best in 7 of 8 groups" in said and "Scoring: the median across site." in said
    assert "pooled" not in said
    pooled = study.compare("d", "most", "big")
    assert (pooled.verdict, pooled.wins_a, pooled.wins_b) == ("b_better", 7, 1)
    assert "most sites say otherwise: most@1 is better at 7 of the 8 sites" in " ".join(
        gof("compare d most big").out.split()
    )


@pytest.mark.parametrize(("metric", "better"), [("kge", np.negative), ("pbias_pct", np.abs), ("mae", np.positive)])
def test_compare_across_sites_is_wilcoxons_test(study, metric, better):
    found = study.compare("d", "most", "big", across="site", metric=metric)
    a, b = (np.array(column(study.show("d", model, by="site"), found.metric)) for model in ("most", "big"))
    theirs = stats.wilcoxon(better(a), better(b))
    assert (found.statistic, found.p_value) == pytest.approx((theirs.statistic, theirs.pvalue))
    assert (found.score_a, found.score_b, found.ci_low) == (
        pytest.approx(np.median(a)),
        pytest.approx(np.median(b)),
        None,
    )
    tied = column(study.leaderboard("d", across="site", metric=metric, ties=True), "tied")
    assert tied == [True, found.verdict == "no_clear_difference"]


def test_few_groups_give_no_verdict(study):
    found = study.compare("d", "most", "big", across="site", site=SITES[1:6])
    assert (found.p_value, found.wins_a, "6 or more" in found.reason) == (None, 5, True)
    assert study.compare("d", "most", "big", across="site", site=SITES[1:7]).verdict == "a_better"
    assert column(study.leaderboard("d", across="site", site=SITES[1:6], ties=True), "tied") == [None, None]


@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.parametrize("metric", ["mae", "mse", "mare_pct", "smape_pct", "nse", "rsr", "nrmse_pct"])
def test_compare_tests_any_mean_loss(local, metric, weight):
    random = np.random.default_rng(3)
    o, w = random.lognormal(size=30), random.integers(1, 4, 30) if weight else np.ones(30)
    a, b = o + random.normal(0, 0.3, 30), o + random.normal(0, 1.2, 30)
    local.record_many("d", {"observed": o, "a": a, "b": b, "w": w}, predicted=["a", "b"], keep="w")
    loss = {
        "mae": lambda p: abs(p - o),
        "mare_pct": lambda p: abs(p - o) / o,
        "smape_pct": lambda p: abs(p - o) / (o + abs(p)),
    }.get(metric, lambda p: (p - o) ** 2)
    found, theirs = (
        local.compare("d", "a", "b", metric=metric, weight=weight),
        stats.ttest_rel(w * loss(a), w * loss(b)),
    )
    assert (found.p_value, found.verdict) == (pytest.approx(theirs.pvalue), "a_better")
    # The interval is the t test's, in the metric's own unit.
    ends = np.array(theirs.confidence_interval()) * found.difference / np.mean(w * (loss(a) - loss(b)))
    assert (found.ci_low, found.ci_high) == pytest.approx(sorted(ends))
    assert column(local.leaderboard("d", metric=metric, weight=weight, ties=True), "model") == ["a", "b"]


def test_a_group_that_only_one_version_leaves_undefined_counts_as_its_worst(local):
    observed = [1, 2, 3] * 3 + [5, 5, 5]
    local.record_many("d", {
        "id": range(12), "site": np.repeat([*"abcd"], 3), "observed": observed,
        "stuck once": [1, 2, 3, 1, 3, 2, 7, 7, 7, 1, 2, 3], "stuck twice": [1, 2, 3] + [7] * 9,
    })  # fmt: skip
    once, twice = local.leaderboard("d", metric="r", across="site", summary="mean")
    assert (once.r, once.n_groups, once.n, once.wins) == (pytest.approx(2 / 3), 3, 12, 2)
    assert (twice.rank, twice.r) == (None, None)
    assert "in half or more of the groups the predicted values are constant" in twice.note


def test_log_space_counts_what_it_cannot_take(tracker, gof):
    values = {"observed": [0, 1, 10, 100, 1000], "power": [5, 10, 1, 1000, 100], "line": [5, -1, 10, 100, 1000]}
    tracker.add_samples("d", values["observed"], unit="mg/L")
    tracker.record_many("d", {"id": range(5), **values})
    power, line = tracker.leaderboard("d", transform="log10")
    assert (power.rmse, power.n, power.coverage, power.n_observed_outside, power.n_predicted_outside) == (1, 4, 1, 1, 0)
    assert (line.rank, line.n, line.n_predicted_outside) == (None, 3, 1)
    assert "1 prediction outside the domain of log10" in line.note and "--common" not in line.note
    assert "1.000 log10 mg/L" in gof("best d --transform log10").out
    assert "left out: 1 sample outside the domain of log10" in power.scoring
    assert (
        tracker.show("d", "line", transform="log10").samples.sentence()
        == "Paired 3 of 5 samples (2 that the scoring leaves out)."
    )
    assert not tracker.check("d", "line", transform="log10", require="rmse<1")


def test_means_are_taken_before_the_transform_and_in_the_datasets_zone(local):
    times = ["2024-01-31 23:00", "2024-01-15 12:00", "2024-02-01 01:00", "2024-02-20 12:00"]
    local.add_samples("d", [0, 20, 100, 100], times=times, tz="America/Chicago")
    local.record("d", [-10, 210, 0, 20], times=times, model="m")
    found = local.best("d", average="month", transform="log10")
    assert (found.n, found.rmse, found.mean_error, found.coverage) == (2, 1, 0, 1)
    assert found.scoring == "monthly means; log10 of the means"


def test_samples_without_a_weight_are_counted_and_bad_weights_refused(local):
    local.record(
        "d",
        {"observed": [1, 2, 3], "predicted": [2, 4, 9], "w": ["3", "1", ""], "v": ["1", "-2", "1"]},
        model="m",
        keep=["w", "v"],
    )
    found = local.best("d", weight="W")
    assert (found.n, found.mae, found.max_error, found.sign_p) == (2, 1.25, None, None)
    assert found.scoring == "weighted by w; left out: 1 sample without w"
    assert column(local.check("d", "m", weight="w"), "metric") == ["mare_pct", "r2", "nse", "coverage"]
    with refused("'-2' is no weight"):
        local.best("d", weight="v")
    assert local.best("d", weight="v", where="v!=-2").mae == 3.5


def test_where_matches_as_it_does_in_a_file(tracker):
    tracker.record(
        "d",
        {"observed": [0] * 4, "predicted": [1, 2, 4, 8], "split": ["val", "Test", "Test", ""], "fold": [1, 1, 2, 2]},
        model="m",
        keep=["split", "fold"],
    )
    for where, mae in [
        ("split=test", 3),
        (["split=test", "fold=2.0"], 4),
        ({"split": ["val", "Test"]}, 7 / 3),
        ("split!=val", 14 / 3),
        ("split=", 8),
    ]:
        assert tracker.best("d", where=where).mae == pytest.approx(mae), where
    assert len(tracker.pairs("d", "m", where={"fold": 1})) == 2
    with refused("No sample of 'd' has split=train", "'val'"):
        tracker.best("d", where="split=train")
    with refused("no samples within --where split=val --where fold=2"):
        tracker.best("d", where=["split=val", "fold=2"])


def test_the_names_of_periods(local):
    local.record("d", [1, 1, 1], observed=[0, 0, 0], times=["2020-12-31", "2021-01-03", "2024-12-30"], model="m")
    names = {by: column(local.best("d", by=by), "group") for by in ("day", "week", "quarter")}
    assert names == {
        "day": ["2020-12-31", "2021-01-03", "2024-12-30"],
        "week": ["2020-W53", "2025-W01"],
        "quarter": ["2020-Q4", "2021-Q1", "2024-Q4"],
    }
    assert column(local.best("d", by=["season", "year"]), "group") == ["DJF / 2020", "DJF / 2021", "DJF / 2024"]


def test_a_kept_week_is_not_the_calendars(local):
    local.record(
        "d", {"date": ["2024-01-13"], "week": ["round 1"], "observed": [1], "predicted": [2]}, model="m", keep="week"
    )
    assert column(local.best("d", by="week"), "group") == ["round 1"]


def test_skill_is_on_the_pairs_that_the_baseline_has_too(local):
    local.record_many("d", {"observed": [0] * 4, "m": [1, 1, 1, 9], "naive": [4, 4, 4, None], "exact": [0] * 4})
    assert local.show("d", "m", baseline="naive").skill == 0.75
    assert local.show("d", "m", baseline="exact").to_dict()["skill"] is None
    assert local.check("d", "m", baseline="naive", require="skill>=0.75", metric="mae")
    assert column(local.timeline("d", baseline="naive", model="m"), "skill") == [0.75]
    assert local.compare("d", "m", "exact", baseline="naive").statistics_b.skill == 1


def test_pairwise_ranks_a_field_with_gaps(local):
    local.record_many("d", {"observed": [0] * 4, "a": [1, 1, 4, 4], "b": [2, 2, None, None], "c": [None, None, 1, 1]})
    board = local.leaderboard("d", pairwise=True)
    assert column(board, "model") == ["c", "a", "b"]
    assert column(board, "relative") == pytest.approx([0.5, 2 ** (1 / 3), 2**0.5])
    assert local.best("d", pairwise=True, baseline="b").relative == pytest.approx(0.5 / 2**0.5)
    assert local.check("d", "c", pairwise=True, require="relative<1", min_coverage=0.5)
    with refused("scored on different samples"):
        local.best("d", pairwise=True, model=["b", "c"])
    local.record("d", [0, None, None, None], model="exact")
    assert column(local.leaderboard("d", pairwise=True), "relative") == pytest.approx([0, 0.5, 2 ** (1 / 3), 2**0.5])


@pytest.mark.parametrize(
    ("metric", "slack", "needed", "passes"),
    [
        ("mae", None, "<= 1 (old@1)", False),
        ("nse", "60%", ">= 0.32 (old@1 - 60%)", True),
        ("nse", 0.1, ">= 0.7 (old@1 - 0.1)", False),
        ("bias", "50%", ">= -1.5 and <= 1.5 (old@1 + 50%)", True),
        ("kge_beta", None, ">= 0.75 and <= 1.25 (old@1)", False),
    ],
)
def test_the_gate_follows_the_metric(local, metric, slack, needed, passes):
    observed = np.array([1.0, 3, 5, 7])
    local.record_many("d", {"observed": observed, "old": observed + 1, "new": observed - 1.5})
    row = local.check("d", "new", against="old@1", metric=metric, max_worse=slack)[0]
    assert (row.requirement, row.passed) == (needed, passes)


def test_the_timeline_and_as_of_follow_the_scoring(tracker):
    frame = rivers()
    small = frame[frame["site"] != SITES[0]]
    tracker.record("d", frame[["site", "date", "big"]], model="big", at="2024-03-01")
    tracker.add_samples("d", frame.drop(small.index), at="2024-03-02")
    tracker.record("d", frame[["site", "date", "most"]], model="most", at="2024-03-03")
    tracker.add_samples("d", small, at="2024-03-04")
    options = {"across": "site", "metric": "nse", "transform": "sqrt"}
    entries = tracker.timeline("d", **options)
    assert [(entry.model, entry.since.day) for entry in entries] == [("big", 2), ("most", 4)]
    for entry in entries:
        then = tracker.best("d", as_of=entry.since, **options)
        assert (then.model, then.nse, then.rmse) == (entry.model, entry.nse, entry.rmse)
    assert column(tracker.timeline("d"), "model") == ["big"]


def test_a_file_is_scored_as_its_record_would_be(study, gof):
    rivers().assign(w=np.arange(320) % 5).to_csv("a.csv", index=False)
    gof("record e a.csv --model m --predicted big --keep w")
    for options in ("--across site --summary mean", "--average week --weight w --transform ln", "--by month --by site"):
        found = gof(f"score a.csv --predicted big --columns ccc {options} --format json").json
        stored = gof(f"show e m --columns ccc {options} --format json").json
        for own, other in zip(found, stored if "--by" in options else [stored], strict=True):
            assert own == {name: pytest.approx(other[name]) for name in own}
    assert math.isclose(score(observed=[1, 9], predicted=[4, 16], transform="sqrt").rmse, 1)


@pytest.mark.parametrize("command", ["leaderboard", "show", "compare"])
def test_a_grouped_table_stays_a_table_in_a_pipe(study, gof, command):
    study.record("d", rivers(), model="a model with a name " * 4, predicted="big")
    versions = {"leaderboard": "", "show": "big", "compare": f"most '{'a model with a name ' * 4}'"}[command]
    lines = gof(f"{command} d {versions} --by site --by month").out.splitlines()
    assert sum(line.startswith("gauge ") for line in lines) == (48 if command == "leaderboard" else 16)
    assert len(lines) < 70


def test_every_format_says_how_it_was_scored(study, gof):
    options = "--across site --transform ln --baseline big"
    words = "ln of the values; the median across site; skill by rmse against big@1"
    for question in ("best d", "leaderboard d --columns mae", "timeline d", "show d most", "compare d most big"):
        assert words in " ".join(gof(f"{question} {options}").out.split()), question
        assert words in json.dumps(gof(f"{question} {options} --format json").json), question
        assert next(csv.DictReader(io.StringIO(gof(f"{question} {options} --format csv").out)))["scoring"] == words
    assert words in gof(f"leaderboard d --full {options} --format csv").out
    assert words in " ".join(gof(f"check d most --require 'skill>0' {options}").out.split())
    assert words in study.report("d", across="site", transform="ln", baseline="big")


def test_the_pictures_follow_the_scoring(study):
    def drawn(kind, field, **options):
        data = study.plot("d", kind, **options).specification()["datasets"].values()
        return sorted(row[field] for rows in data for row in rows if field in row)

    options = {"transform": "log10", "average": "month"}
    means = rivers().groupby(["site", rivers()["date"].dt.month])["observed"].mean()
    assert drawn("scatter", "observed", **options) == pytest.approx(sorted(np.log10(means)))
    board = study.leaderboard("d", by="site", baseline="big", **options)
    assert drawn("groups", "value", by="site", baseline="big", **options) == pytest.approx(
        sorted(column(board, "skill"))
    )
    board = study.leaderboard("d", across="site", metric="kge_np", since="2024-02")
    assert set(drawn("history", "value", across="site", metric="kge_np", since="2024-02")) == set(
        column(board, "kge_np")
    )


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("best d --summary mean", "--across"),
        ("best d --across site --by site", "nothing to sum up"),
        ("best d --by site --by SITE", "twice"),
        ("best d --average month --by day", "shorter than the means"),
        ("best d --average quarter", "day"),
        ("best d --transform log", "log10"),
        ("best d --season 12", "mase"),
        ("best d --metric mase --season 0", "from 1 up"),
        ("best d --metric nse --baseline big", "whose best is 0"),
        ("best d --metric kge_beta --pairwise", "whose best is 0"),
        ("best d --metric skill", "--baseline"),
        ("best d --metric median_ae --weight w", "no weighted form"),
        ("best d --weight area", "--keep"),
        ("best d --weight kind", "no weight"),
        ("best d --where site=a", "--site"),
        ("best d --pairwise --common", "--common"),
        ("best d --pairwise --baseline big --model most", "takes no part"),
        ("leaderboard d --pairwise --ties", "--pairwise"),
        ("leaderboard d --metric kge --ties", "--across"),
        ("compare d big most --metric kge", "--across"),
        ("check d big --metric mae", "Nothing is held"),
        ("check d big --baseline most", "skill"),
        ("check d big --require skill>0", "--baseline"),
        ("check d big --weight w --require sign_p>0.05", "no weighted form"),
        ("show d big --columns kgee", "kge"),
        ("plot d scatter -o a.svg --version big --across site", "changes nothing"),
        ("datasets --transform ln", "--full"),
        ("score a.csv --predicted big --season 2", "mase"),
        ("score a.csv --predicted big --across basin", "basin"),
    ],
)
def test_what_has_no_meaning_is_refused(study, gof, line, why):
    rivers().to_csv("a.csv", index=False)
    ran = gof(line)
    assert (ran.status, why in ran.err) == (2, True), ran.err


@pytest.mark.parametrize("option", ["by", "metric", "across", "weight", "baseline", "season", "transform", "where"])
@pytest.mark.parametrize("value", [0.5, [3], {"a": 1}, b"site"])
def test_a_wrong_type_is_a_gof_error(study, option, value):
    with refused():
        study.best("d", **{option: value})
