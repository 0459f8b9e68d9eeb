import math
from dataclasses import fields
from fractions import Fraction

import hydroeval
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from gof_tracker import Score, score
from gof_tracker.evaluation.ranking.digests import digest_of, digests_by_group
from gof_tracker.evaluation.statistics.moments import merged, moments_of
from gof_tracker.evaluation.statistics.scores import GroupedPairs
from gof_tracker.evaluation.statistics.table import STATISTICS, STORED

COUNTS = {name for name, entry in STATISTICS.items() if entry.is_count}


def test_the_record_has_a_field_for_each_statistic():
    assert [field.name for field in fields(Score)] == ["further", "scoring", *STORED, "sign_p_serial"]


def test_values_worked_by_hand():
    # The errors are 1, -1, 0 and 4. The observed mean is 3 and the predicted mean 4.
    found = score(observed=[0, 2, 4, 6], predicted=[1, 1, 4, 10]).to_dict()
    r, spread = 30 / math.sqrt(20 * 54), math.sqrt(54 / 20)
    assert found == pytest.approx(
        {
            "n": 4,
            "mean_error": 1,
            "mse": 4.5,
            "rmse": math.sqrt(4.5),
            "mae": 1.5,
            "max_error": 4,
            "mare_pct": 100 * (1 / 2 + 0 + 4 / 6) / 3,
            "n_zero_observed": 1,
            "pbias_pct": 100 / 3,
            "n_negative": 1,
            "n_positive": 2,
            "n_zero": 1,
            "sign_p": 1,
            "sign_z": 0,
            "r": r,
            "r2": r * r,
            "nse": 1 - 18 / 20,
            "rsr": math.sqrt(18 / 20),
            "kge_2009": 1 - math.hypot(r - 1, spread - 1, 1 / 3),
            "kge_2012": 1 - math.hypot(r - 1, spread * 3 / 4 - 1, 1 / 3),
        }
    )


@pytest.mark.parametrize("n", [7, 300, 45_000])
def test_agrees_with_scikit_learn_scipy_and_hydroeval(n):
    random = np.random.default_rng(n)
    observed = random.lognormal(2, 1, n)
    predicted = observed * random.lognormal(0.01, 0.3, n)
    above, r = int((predicted > observed).sum()), stats.pearsonr(observed, predicted).statistic
    expected = {
        "mean_error": np.mean(predicted - observed),
        "mse": metrics.mean_squared_error(observed, predicted),
        "rmse": metrics.root_mean_squared_error(observed, predicted),
        "mae": metrics.mean_absolute_error(observed, predicted),
        "max_error": metrics.max_error(observed, predicted),
        "mare_pct": 100 * metrics.mean_absolute_percentage_error(observed, predicted),
        "nse": metrics.r2_score(observed, predicted),
        "rsr": math.sqrt(1 - hydroeval.nse(predicted, observed)),
        "pbias_pct": -hydroeval.pbias(predicted, observed),
        "kge_2009": hydroeval.evaluator(hydroeval.kge, predicted, observed)[0, 0],
        "kge_2012": hydroeval.evaluator(hydroeval.kgeprime, predicted, observed)[0, 0],
        "sign_p": stats.binomtest(above, n).pvalue,
        "sign_z": max(0, abs(above - n / 2) - 0.5) / math.sqrt(n / 4),
        "r": r,
        "r2": r * r,
        "n": n,
        "n_positive": above,
        "n_negative": n - above,
        "n_zero": 0,
        "n_zero_observed": 0,
    }
    assert score(observed=observed, predicted=predicted).to_dict() == pytest.approx(expected, rel=1e-9)


CORRELATIONS = {"r", "r2", "kge_2009", "kge_2012"}


@pytest.mark.parametrize(
    ("observed", "predicted", "undefined", "reason"),
    [
        ([], [], set(STORED) - COUNTS, "no pairs"),
        ([1], [2], CORRELATIONS | {"nse", "rsr"}, "two pairs"),
        ([0.1] * 3, [1, 2, 3], CORRELATIONS | {"nse", "rsr"}, "observed values are constant"),
        ([1, 2, 3], [0.1] * 3, CORRELATIONS, "predicted values are constant"),
        ([0.1, 0.2, -0.3], [1, 2, 4], {"pbias_pct", "kge_2009", "kge_2012"}, "sum to zero"),
        ([1, 2, 4], [-1, 0, 1], {"kge_2012"}, "sum to zero"),
        ([0, 0], [1, 2], CORRELATIONS | {"nse", "rsr", "mare_pct", "pbias_pct"}, "is zero"),
        ([1, 2], [1e200, -1e200], CORRELATIONS | {"mse", "rmse", "nse", "rsr"}, "overflow"),
    ],
)
def test_an_undefined_statistic_is_none_with_a_reason(observed, predicted, undefined, reason):
    pairs = GroupedPairs(np.array(observed, float), np.array(predicted, float))
    (values,), (reasons,) = pairs.statistics(), pairs.reasons()
    assert {name for name, value in values.items() if value is None} == undefined == set(reasons)
    assert any(reason in why for why in reasons.values())


def test_tiny_errors_are_not_called_zero():
    assert score(observed=[1e-200, 2e-200], predicted=[2e-200, 4e-200]).rmse is None


def test_equal_pairs_pass_the_sign_test():
    found = score(observed=[1, 2], predicted=[1, 2])
    assert (found.sign_p, found.sign_z, found.n_zero, found.rmse, found.kge_2012) == (1, 0, 2, 0, pytest.approx(1))


@given(
    st.lists(
        st.tuples(st.floats(allow_nan=False, allow_infinity=False), st.floats(allow_nan=False, allow_infinity=False)),
        max_size=6,
    )
)
def test_no_statistic_is_nan_or_infinite(pairs):
    observed, predicted = np.array(pairs, float).reshape(-1, 2).T
    (values,) = GroupedPairs(observed, predicted).statistics()
    assert all(value is None or math.isfinite(value) for value in values.values())


@given(st.lists(st.tuples(st.integers(0, 50), st.integers(0, 50)), min_size=3, max_size=30), st.integers(0, 30))
def test_merged_moments_are_exact_near_a_billion(steps, cut):
    observed, predicted = (1e9 + 1e-3 * np.array([*steps, (60, 0)], float)).T
    moments = merged(moments_of(observed[:cut], predicted[:cut]), moments_of(observed[cut:], predicted[cut:]))
    exact = list(map(Fraction, observed))
    squares = sum((value - sum(exact) / len(exact)) ** 2 for value in exact)
    errors = sum((Fraction(p) - o) ** 2 for p, o in zip(predicted, exact, strict=True))
    assert GroupedPairs.summed([moments]).values(STATISTICS["nse"])[0] == pytest.approx(
        float(1 - errors / squares), rel=1e-11, abs=1e-12
    )


def test_a_digest_ignores_order_and_tells_sets_apart():
    assert digest_of(np.array([3, 0]), digest_of(np.array([7]))) == digest_of(np.array([0, 7, 3]))
    assert len({digest_of(np.array(each)) for each in ([1, 4], [2, 3], [5], [0, 5])}) == 4


@given(st.lists(st.lists(st.tuples(st.integers(-2, 9), st.integers(-2, 9)), max_size=6), min_size=2, max_size=6))
def test_groups_that_are_scored_together_get_what_each_gets_alone(groups):
    def scored(pairs, sizes=None):
        return GroupedPairs(*(np.array(pairs, float).reshape(-1, 2).T / 10), sizes)

    sizes = np.array([len(group) for group in groups])
    together, alone = scored([pair for group in groups for pair in group], sizes), list(map(scored, groups))
    assert together.statistics() == [pytest.approx(each.statistics()[0], abs=1e-9) for each in alone]
    assert together.reasons() == [each.reasons()[0] for each in alone]
    numbers = np.arange(sizes.sum()) * 3
    assert digests_by_group(numbers, sizes) == list(map(digest_of, np.split(numbers, np.cumsum(sizes)[:-1])))


def test_what_is_best_and_in_which_unit():
    orders = {name: sorted([-3, 1, 2], key=STATISTICS[name].sort_key) for name in ("mae", "nse", "mean_error")}
    assert orders == {"mae": [-3, 1, 2], "nse": [2, 1, -3], "mean_error": [1, 2, -3]}
    units = [STATISTICS[name].unit_in(unit) for unit in ("m", None) for name in ("rmse", "pbias_pct", "nse")]
    assert units == ["m", "%", "", "", "%", ""]


def test_counts_stay_whole_numbers_in_groups():
    found = GroupedPairs(np.zeros(3), np.ones(3), np.array([1, 2])).statistics()
    assert {type(group[name]) for group in found for name in COUNTS} == {int}


def test_edges_that_rounding_and_merging_could_move():
    lines = [score(observed=np.arange(7) / 10, predicted=np.arange(7) * slope / 7) for slope in range(-40, 41) if slope]
    assert max(abs(found.r) for found in lines) == 1
    assert score(observed=[0, 0], predicted=[1, 1]).sign_p == 0.5
    assert score(observed=np.arange(25_000) % 2, predicted=np.ones(25_000)).n_zero_observed == 12_500
    assert score(observed=[-345678, 345678.0001] * 500, predicted=[0] * 1000).pbias_pct == pytest.approx(-100, rel=1e-2)
    tiny = GroupedPairs(np.array([1e-200]), np.array([2e-200]))
    assert "underflow" in tiny.reasons()[0]["rmse"]
