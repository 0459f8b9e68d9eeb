"""Who wins where versions have gaps, are retrained or cover other sites, and what is said of the rest."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest

from tests.helpers import by_id, column, directly, refused

DAYS = pd.date_range("2023-01-01", periods=400)
FLOW = np.where(np.arange(400) % 7 == 3, 40.0, 5.0) + np.arange(400) % 3


def record(tracker, model, rows, error, **options):
    return tracker.record("d", FLOW[rows] + error, observed=FLOW[rows], times=DAYS[rows], model=model, **options)


@pytest.fixture
def weekly(tracker):
    for week, error in enumerate([4, 3, 2, 1, 0]):
        record(tracker, "m", slice(7 * week, 7 * week + 7), error, version=week + 1, at=f"2024-01-0{week + 1}")
    return tracker


def test_a_small_gap_is_ranked_and_skipping_the_floods_is_not(tracker, db):
    record(tracker, "full", slice(None), 2)
    record(tracker, "short", np.arange(400) != 200, 3)
    record(tracker, "calm", FLOW < 40, 1)
    assert list(tracker.leaderboard("d").tuples(["model", "rank", "n"])) == [
        ("full", 1, 399),
        ("short", 2, 399),
        ("calm", None, 343),
    ]
    assert directly(db, "SELECT model FROM leaderboard ORDER BY rank") == [("full",), ("short",)]
    note = tracker.best("d").note
    assert "only 15% of the observed variation" in note and "would rank" not in note
    assert column(tracker.leaderboard("d", min_coverage=1), "rank") == [1, None, None]


def test_one_missing_day_is_no_small_gap_if_it_is_the_flood(local):
    observed = np.append(np.arange(399.0) % 3, 9)
    local.record("d", observed + 1, observed=observed, times=DAYS, model="full")
    local.record("d", observed[:-1] + 2, times=DAYS[:-1], model="short")
    assert column(local.leaderboard("d"), "rank") == [1, None]


def test_weekly_versions_have_no_winner(weekly, db, gof):
    with refused("different samples", "--per model", "m then wins"):
        weekly.best("d")
    with refused("--per model"):
        weekly.show("d", "@best")
    assert gof("best d").status == 2
    board = weekly.leaderboard("d")
    assert list(board.tuples(["version", "rank"])) == [(str(week), None) for week in range(1, 6)]
    assert "--per model" in board.notes[0]
    assert directly(db, "SELECT count(*) FROM leaderboard") == [(0,)]
    assert column(weekly.timeline("d"), "model") == ["m", None]
    assert (weekly.datasets()[0].best, weekly.datasets(per="model")[0].best) == (None, "m")
    assert (weekly.best("d", as_of="2024-01-01").version, weekly.best("d", since=DAYS[28]).version) == ("1", "5")
    assert "they were scored on different samples" in weekly.report("d")
    assert not weekly.verify()


def test_a_fifth_of_the_samples_may_lie_apart(local):
    record(local, "old", slice(0, 80), 2)
    record(local, "new", slice(80, 100), 1)
    assert local.best("d").model == "old"
    record(local, "new", slice(100, 101), 1)
    with refused("With --per model there is no winner either"):
        local.best("d")
    with refused("No model"):
        local.best("d", per="model")


def test_a_group_without_a_winner_is_named(weekly):
    winners = weekly.best("d", by="month")
    assert (column(winners, "group"), "in 2023-01 can win" in winners.notes[0]) == (["2023-02"], True)


def test_a_model_that_never_changed_wins_only_if_it_is_better(weekly):
    record(weekly, "good", slice(0, 35), 1)
    assert weekly.best("d").model == "good"
    record(weekly, "flat", slice(0, 35), 3)
    weekly.archive("d", "good@1")
    with refused("the best model has no version", "m then wins"):
        weekly.best("d")
    assert column(weekly.timeline("d"), "model") == ["m", None, "good", None]
    assert not weekly.verify()


def test_a_poor_last_trial_does_not_cost_a_sweep_its_winner(local):
    record(local, "sweep", slice(None), 1)
    record(local, "sweep", slice(None), 9)
    record(local, "sensor", slice(50, None), 2)
    assert (local.best("d").label, local.best("d", per="model").label) == ("sweep@1", "sensor")


def test_every_question_per_model(weekly, gof):
    record(weekly, "m", slice(0, 7), 0, version="redone", params={"k": 1}, at="2024-02-01")
    record(weekly, "flat", slice(0, 35), 2, at="2024-03-01")
    best = weekly.best("d", per="model")
    assert (best.model, best.version, best.n_versions, best.n, best.mse) == ("m", None, 6, 35, pytest.approx(14 / 5))
    assert weekly.best("d", per="model", as_of="2024-01-31").mse == pytest.approx(6)
    assert "m (6 versions joined) has the lowest" in gof("best d --per model").out

    detail = weekly.show("d", "m", per="model")
    assert (detail.n, detail.params, len(detail.runs)) == (35, {}, 6)
    assert weekly.show("d", "m@2", per="model").rmse == 3
    assert weekly.show("d", "m").label == "m@redone"
    assert column(weekly.pairs("d", "@best", per="model"), "error")[::7] == [0, 3, 2, 1, 0]
    assert weekly.compare("d", "m", "flat", per="model").n == 35
    assert weekly.check("d", "m", against="flat", per="model")
    assert column(weekly.best("d", per="model", by="month"), "n") == [31, 4]
    board = weekly.leaderboard("d", per="model", ties=True, columns="k")
    assert list(board.tuples(["model", "n_versions", "k"])) == [("m", 6, None), ("flat", 1, None)]
    history = weekly.history("d", per="model", model="m")
    assert (column(history, "n"), history[-1].mse) == ([7, 14, 21, 28, 35, 35], pytest.approx(best.mse))
    assert "m (6 versions joined)" in weekly.report("d", per="model")
    for kind in ("history", "series", "groups"):
        assert "None" not in weekly.plot("d", kind, per="model")._repr_svg_()

    weekly.archive("d", "m@redone")
    assert list(weekly.timeline("d", per="model").tuples(["model", "version", "n_versions", "cause"])) == [
        ("m", None, 1, "run"),
        ("flat", None, 1, "archive"),
    ]
    with refused("'model'"):
        weekly.best("d", per="models")


def test_the_headline_says_how_the_field_and_the_basis_were_narrowed(local, gof):
    record(local, "full", slice(0, 10), 1)
    record(local, "part", slice(0, 5), 2)
    assert "among the versions of part" in gof("best d --model part").out
    assert "Among the versions of part" in gof("best d --model part --by year").out
    assert "Every model but part" in local.report("d", model="part")
    said = " ".join(gof("best d --common").out.split())
    assert said.startswith("full@1") and "leaves out 5 samples that a ranked version lacks" in said


@pytest.mark.parametrize("seed", range(30))
def test_the_option_in_a_note_ranks_the_version(local, gof, seed):
    random = np.random.default_rng(seed)
    keys = {"date": DAYS[:30]} if seed % 3 else {"id": [f"s{n}" for n in range(30)]}
    local.record("d", keys | {"observed": FLOW[:30], "predicted": FLOW[:30] + 3}, model="veteran")
    for model in "abc":
        first = random.integers(0, 25)
        covered = (np.arange(30) >= first) & (np.arange(30) < first + random.integers(4, 25))
        covered &= (random.random(30) < 0.9) | (np.arange(30) == first)
        local.record(
            "d", keys | {"predicted": np.where(covered, FLOW[:30] + random.uniform(0, 2), np.nan)}, model=model
        )
    challengers = [line for line in local.leaderboard("d") if line.rank is None]
    shared_by_all = bool(local.leaderboard("d", common=True)[0].rank)
    assert challengers
    for line in challengers:
        if found := re.search(r"; (--[^;]*) would rank it", line.note):
            rows = gof(f"leaderboard d {found[1]} --format json").json
            assert line.model in [row["model"] for row in rows if row["rank"]]
        else:
            assert not shared_by_all or "variation" in line.note


def test_verify_holds_when_only_the_wording_of_a_note_changes(tracker):
    record(tracker, "a", slice(0, 3), 1)
    record(tracker, "b", slice(2, 3), 0)
    assert "--since 2023-01-03 would" in tracker.best("d").note
    tracker.add_samples("d", {"time": ["2025-03-14 12:00"], "observed": [5]})
    assert "--since 2023-01-03T00:00:00 would" in tracker.best("d").note
    assert not tracker.verify()


@pytest.mark.parametrize("name", ["group", "tied", "n_versions", "rank"])
def test_a_param_does_not_overwrite_a_field(local, gof, name):
    local.record("d", by_id("predicted", a=1), observed=[1], model="m", params={name: "x"})
    asked = f"params.{name}" if name == "rank" else name
    (line,) = board = local.leaderboard("d", columns=asked)
    assert (getattr(line, name), board.columns[f"params.{name}"]) == (1 if name == "rank" else None, ["x"])
    assert f"params.{name}" in gof(f"leaderboard d --columns {shlex.quote(asked)}").out


def test_a_param_does_not_overwrite_the_equation(local):
    for version, form in enumerate(("linear", "power"), 1):
        local.record("d", {"observed": [1], "x": [1]}, model="m", equation=f"x*{version}", params={"equation": form})
    assert local.compare("d", "m@1", "m@2").params == {
        "equation": ["x*1", "x*2"],
        "params.equation": ["linear", "power"],
    }


def test_a_ranked_newcomer_can_let_an_unranked_model_come_first(local):
    for model, error in (("a", 3), ("b", 1)):
        record(local, model, slice(0, 10), np.where(np.arange(10) < 9, error, 0 if model == "a" else 30))
    record(local, "gappy", slice(0, 9), 2)
    assert local.best("d").model == "a"
    record(local, "b", slice(0, 10), 9)
    with refused("gappy then wins"):
        local.best("d")
    assert not local.verify()


def test_the_basis_does_not_shrink_for_a_version_whose_twin_in_coverage_is_better(local):
    record(local, "full", slice(0, 10), 3)
    record(local, "second", slice(0, 9), 2)
    record(local, "first", slice(0, 9), 1)
    assert directly("gof.db", "SELECT shared_by FROM gof_basis") == [("[1, 3]",)]


def test_no_option_is_advised_for_a_version_that_skips_the_flood(local):
    days = {"date": [f"2024-05-0{day}" for day in range(1, 6)], "observed": [10, 12, 11, 13, 40]}
    runs = {"complete": [12, 10, 13, 11, 46], "outage": [11, 11, 12, None, 41], "skipper": [10, 12, 11, 13, None]}
    local.record_many("d", days | runs)
    best = local.best("d")
    assert (best.label, best.challenger) == ("outage@1", "skipper@1")
    assert "of the observed variation" in best.note
    assert "would rank it" not in best.note
