"""`compare` and `--ties`: the tests beside SciPy and arch, and their error rates on simulated data."""

import numpy as np
import pytest
from arch.bootstrap import MCS
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks import accuracy
from gof_tracker.common.clock import NO_TIME
from gof_tracker.evaluation.judging.confidence_set import membership_p_values
from gof_tracker.evaluation.judging.significance import design_of, paired_test
from tests.helpers import column, refused


def untimed(n):
    return design_of(np.zeros(n, int), np.full(n, NO_TIME))


@pytest.mark.parametrize("scale", [1e-120, 1, 1e120])
def test_without_times_it_is_the_paired_t_test_at_any_scale(local, scale):
    a, b = np.random.default_rng(1).normal(size=(2, 25)) * [[1], [1.4]]
    local.record_many("d", {"observed": np.zeros(25), "a": a * scale, "b": b * scale})
    found, expected = local.compare("d", "a", "b"), stats.ttest_rel(a**2, b**2)
    assert (found.statistic, found.p_value) == pytest.approx((expected.statistic, expected.pvalue))
    interval = np.array(expected.confidence_interval()) / (np.sqrt(np.mean(a**2)) + np.sqrt(np.mean(b**2)))
    assert (found.ci_low / scale, found.ci_high / scale) == pytest.approx(interval)


def test_with_equal_sites_it_is_the_t_test_of_their_means():
    a, b = np.random.default_rng(2).normal(size=(2, 6, 5))
    found = paired_test(a.ravel(), b.ravel(), design_of(np.repeat(np.arange(6), 5), np.full(30, NO_TIME)))
    assert found.p_value == pytest.approx(stats.ttest_1samp((a**2 - b**2).mean(axis=1), 0).pvalue)


def test_with_times_it_uses_the_cosine_estimate():
    a, b = np.random.default_rng(3).normal(size=(2, 125))
    difference, times = a**2 - b**2, np.arange(125)
    terms = [np.sqrt(2 / 125) * np.cos(np.pi * j * (times + 0.5) / 125) @ difference for j in range(1, 11)]
    statistic = difference.mean() / np.sqrt(np.mean(np.square(terms)) / 125)
    order = np.random.default_rng(4).permutation(125)
    found = paired_test(a[order], b[order], design_of(np.zeros(125, int), times[order]))
    assert (found.statistic, found.p_value) == pytest.approx((statistic, 2 * stats.t.sf(abs(statistic), 10)))


@given(
    st.lists(st.tuples(st.integers(-3, 3), st.integers(-3, 3)), min_size=1, max_size=40),
    st.booleans(),
    st.integers(1, 3),
    st.sampled_from([1e-300, 0.1, 1e300]),
)
def test_the_interval_leaves_out_zero_exactly_when_p_is_small(errors, timed, sites, scale):
    a, b = np.array(errors, float).T * scale
    found = paired_test(
        a, b, design_of(np.arange(len(a)) % sites, np.arange(len(a)) if timed else np.full(len(a), NO_TIME))
    )
    if found.p_value is None:
        assert found.reason
        assert found.ci_low is found.ci_high is None
    else:
        assert np.isfinite([found.p_value, found.ci_low, found.ci_high, found.statistic or 0]).all()
        assert (
            (found.p_value < 0.05)
            == (not found.ci_low <= 0 <= found.ci_high)
            == (found.verdict != "no_clear_difference")
        )


@pytest.mark.parametrize(
    "case", ["AR(1) 0.95, n = 200", "shared across 10 sites, 100 times", "site effects, no times, 12 sites of 20"]
)
def test_equal_versions_are_seldom_called_different(case):
    by_compare, _, by_ties, by_plain_t = accuracy.shares(*accuracy.CASES[case], trials=400)
    assert max(by_compare, by_ties) <= 0.08 < 0.25 < by_plain_t


def test_a_worse_version_is_usually_found():
    assert accuracy.shares(*accuracy.CASES["1.5 times the error, AR(1) 0.8, n = 300"], trials=400)[0] >= 0.8


def test_the_sign_rows_seldom_fail_an_unbiased_series_and_catch_a_biased_one():
    scenario = accuracy.SIGN_CASES["AR(1) 0.95, n = 1,500"]
    (unbiased, plain), (biased, _) = (accuracy.sign_failures(scenario, bias, trials=600) for bias in (0, 1))
    assert unbiased <= 0.08 < 0.6 < plain < 0.9 <= biased


def test_degenerate_comparisons(tracker):
    observed = np.arange(8.0)
    tracker.record_many(
        "d", {"observed": observed, "a": observed + 1, "same": observed + 1, "worse": observed + 2}, params={"k": 1}
    )
    tracker.record("d", [5.0], ids=[0], model="one", params={"k": 2})
    tracker.record("d", [5.0], ids=[1], model="other")
    assert (tracker.compare("d", "a", "same").p_value, list(tracker.compare("d", "a", "same").moved_most)) == (1, [])
    constant = tracker.compare("d", "worse", "a")
    assert (constant.verdict, constant.ci_low, constant.statistic) == ("b_better", pytest.approx(1), None)
    one = tracker.compare("d", "a", "one")
    assert (one.n, one.p_value, one.verdict, one.params) == (1, None, "no_clear_difference", {"k": ["1", "2"]})
    assert (one.moved_most[0].sample_id, one.moved_most[0].predicted_b) == ("0", 5)
    with refused("share no samples"):
        tracker.compare("d", "one", "other")
    assert column(tracker.leaderboard("d", ties=True), "tied") == [True, True, False, None, None]


@pytest.mark.parametrize(("timed", "n", "block"), [(False, 400, 1), (True, 6_000, 45)])
def test_the_confidence_set_agrees_with_arch(timed, n, block):
    random = np.random.default_rng(5)
    errors = accuracy.autoregressive(random, n, 0.5 * timed, series=6)
    losses = errors**2 / np.mean(errors**2, axis=1, keepdims=True) + np.array([[0, 1, 2, 3, 4.5, 9]]).T / np.sqrt(n) * (
        1 + timed / 3
    )
    design = design_of(np.zeros(n, int), np.arange(n)) if timed else untimed(n)
    ours = membership_p_values(losses.__getitem__, 6, design, resamples=4_000)
    theirs = MCS(losses.T, size=0.05, reps=2_000, block_size=block, method="R", bootstrap="circular", seed=0)
    theirs.compute()
    expected = theirs.pvalues.sort_index()["Pvalue"].to_numpy()
    assert ours == pytest.approx(expected, abs=0.05)
    assert expected.min() < 0.05 < 0.3 < np.sort(expected)[-2]


def test_the_confidence_set_is_repeatable():
    losses = np.random.default_rng(8).normal(size=(4, 50)) ** 2
    first, second = (list(membership_p_values(losses.__getitem__, 4, untimed(50))) for _ in range(2))
    assert first == second
    assert 0 < min(first) < 1  # so that other resamples would give another value


def test_an_absurd_version_hides_no_other_and_ties_need_a_loss(local):
    random = np.random.default_rng(6)
    spreads = {"a": 1, "b": 1.02, "far": 2, "absurd": 1e140}
    local.record_many(
        "d", {"observed": np.zeros(200)} | {name: random.normal(0, spread, 200) for name, spread in spreads.items()}
    )
    assert column(local.leaderboard("d", ties=True), "tied") == [True, True, False, False]
    with refused("--metric"):
        local.leaderboard("d", ties=True, metric="r2")


def test_ties_weigh_the_loss_of_the_metric(local):
    spiky = np.where(np.arange(400) % 100, 0, 20) + np.random.default_rng(7).normal(0, 0.01, 400)
    local.record_many("d", {"observed": np.arange(400.0), "spiky": np.arange(400) + spiky, "even": np.arange(400) + 2})
    for metric, tied in {"mae": False, "rmse": True, "mse": True, "nse": True, "rsr": True}.items():
        assert column(local.leaderboard("d", ties=True, metric=metric), "tied") == [True, tied]


def test_where_no_test_can_run_nothing_is_tied(local, gof):
    days = {"date": [f"2024-01-1{day}" for day in range(4)], "observed": [0, 1, 0, 1]}
    local.record_many("d", days | {"good": [1, 2, 1.5, 0], "awful": [500, 520, 510, 530]})
    board = local.leaderboard("d", ties=True)
    assert (column(board, "tied"), "5 or more different times" in board.notes[0]) == ([None, None], True)
    assert "only good@1 is ranked" in local.leaderboard("d", ties=True, model="good").notes[0]
    for line in ("leaderboard d --ties", "leaderboard d --ties --format json", "compare d good awful"):
        ran = gof(line)
        assert "could not be tested" in " ".join((ran.out + ran.err).split())
        assert "confidence set" not in ran.out and "No clear" not in ran.out
    assert "not tested" in gof("compare d good awful --by month").out
    for metric, reason in (("rmse", "5 or more different times"), ("max_error", "no test for max_error")):
        page = local.report("d", metric=metric)
        assert (reason in page, "statistically tied" in page) == (True, False)


def test_past_the_limit_ties_are_tested_among_the_top(local, monkeypatch):
    monkeypatch.setattr("gof_tracker.common.limits.TIE_VERSIONS", 2)
    local.record_many("d", {"observed": np.zeros(9)} | {name: np.full(9, n + 1.0) for n, name in enumerate("abc")})
    with refused("--ties", "--top"):
        local.leaderboard("d", ties=True)
    assert column(local.leaderboard("d", ties=True, top=2), "tied") == [True, False]
