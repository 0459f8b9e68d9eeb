"""The statistics that are worked out when they are named: by hand, and beside libraries that have them."""

import math

import HydroErr
import hydroeval
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics
from utilsforecast import losses

from gof_tracker import score
from gof_tracker.evaluation.statistics.scores import GroupedPairs
from gof_tracker.evaluation.statistics.table import FURTHER, STATISTICS
from tests.helpers import refused

OF_PAIRS = [each for each in FURTHER.values() if not each.needs_history]


def flows(seed, n=400):
    random = np.random.default_rng(seed)
    observed = random.lognormal(1, 1, n)
    return observed, observed * random.lognormal(0.1, 0.4, n)


def test_values_worked_by_hand():
    # The errors are 1, -1, 0 and 4. The means are 3 and 4, the sums of squares 20 and 54, and that of products 30.
    found = score(observed=[0, 2, 4, 6], predicted=[1, 1, 4, 10], columns="all").further
    spearman = 4.5 / math.sqrt(5 * 4.5)
    shares = abs(1 / 16 - 0) + abs(1 / 16 - 2 / 12) + abs(4 / 16 - 4 / 12) + abs(10 / 16 - 6 / 12)
    expected = {
        "median_ae": 1,
        "ubrmse": math.sqrt(18 / 4 - 1),
        "nrmse_pct": 100 * math.sqrt(18 / 4) / 3,
        "smape_pct": 200 * (1 + 1 / 3 + 0 + 4 / 16) / 4,
        "spearman": spearman,
        "ccc": 2 * 30 / (20 + 54 + 4),
        "willmott_d": 1 - 18 / (5**2 + 3**2 + 2**2 + 10**2),
        "kge_alpha": math.sqrt(54 / 20),
        "kge_beta": 4 / 3,
        "kge_np": 1 - math.hypot(spearman - 1, shares / 2, 1 / 3),
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_flow_duration_biases_worked_by_hand():
    observed = np.arange(1.0, 101)
    found = score(observed=observed, predicted=(observed**2)[::-1], columns="fhv_pct,fms_pct,flv_pct")
    # Squaring doubles every difference of logarithms, and the curves ignore which pair a value is in.
    assert found.further == pytest.approx(
        {"fhv_pct": 100 * (100**2 + 99**2 - 199) / 199, "fms_pct": 100, "flv_pct": -100}, rel=1e-5
    )
    dry = score(observed=observed, predicted=np.where(observed <= 30, -1, observed), columns="fms_pct,flv_pct")
    slope, low = math.log(80 / 30), math.lgamma(31)
    assert dry.fms_pct == pytest.approx(100 * (math.log(80 / 1e-6) - slope) / (slope + 1e-6))
    assert dry.flv_pct == pytest.approx(100 * low / (low + 1e-6))


@pytest.mark.parametrize("seed", range(3))
def test_beside_other_libraries(seed):
    observed, predicted = flows(seed)
    _, alpha, beta, _ = HydroErr.kge_2009(predicted, observed, return_all=True)
    frame = pd.DataFrame({"unique_id": 0, "y": observed, "m": predicted})
    covariance = np.cov(observed, predicted, bias=True)
    expected = {
        "median_ae": metrics.median_absolute_error(observed, predicted),
        "ubrmse": stats.tstd(predicted - observed, ddof=0),
        "nrmse_pct": 100 * HydroErr.nrmse_mean(predicted, observed),
        "smape_pct": 200 * losses.smape(frame, ["m"])["m"].item(),
        "spearman": stats.spearmanr(observed, predicted).statistic,
        "ccc": 2 * covariance[0, 1] / (covariance.trace() + HydroErr.me(predicted, observed) ** 2),
        "willmott_d": HydroErr.d(predicted, observed),
        "kge_alpha": alpha,
        "kge_beta": beta,
        "kge_np": hydroeval.evaluator(hydroeval.kgenp, predicted, observed)[0, 0],
    }
    assert score(observed=observed, predicted=predicted, columns=list(expected)).further == pytest.approx(expected)
    rounded = score(observed=observed.round(), predicted=predicted.round(), columns="spearman")
    assert rounded.spearman == pytest.approx(stats.spearmanr(observed.round(), predicted.round()).statistic)


def test_weights_beside_scikit_learn():
    observed, predicted = flows(0)
    weights = np.random.default_rng(1).integers(0, 5, len(observed))
    found = score({"observed": observed, "predicted": predicted, "w": weights}, weight="w", columns="all")
    theirs = {
        "mse": metrics.mean_squared_error,
        "mae": metrics.mean_absolute_error,
        "nse": metrics.r2_score,
        "mare_pct": lambda *pairs, **given: 100 * metrics.mean_absolute_percentage_error(*pairs, **given),
    }
    for name, function in theirs.items():
        assert getattr(found, name) == pytest.approx(function(observed, predicted, sample_weight=weights)), name
    # A whole weight counts as that many copies.
    copies = score(observed=observed.repeat(weights), predicted=predicted.repeat(weights), columns="all")
    for name, entry in STATISTICS.items():
        if not entry.is_count and entry.levels is None:
            assert getattr(found, name) == (pytest.approx(getattr(copies, name)) if entry.takes_weights else None), name
    assert (found.n, found.missed_ranges()) == (400, [name for name in copies.missed_ranges() if "sign" not in name])


@pytest.mark.parametrize("season", [1, 7])
def test_mase_beside_utilsforecast(local, season):
    days, random = pd.date_range("2024-01-01", periods=40), np.random.default_rng(season)
    frame = pd.DataFrame([(site, day) for site in "abc" for day in days], columns=["unique_id", "ds"])
    frame["y"] = random.normal(size=120).cumsum() * np.repeat([1, 10, 100], 40)
    frame["m"] = frame["y"] + random.normal(size=120)
    train, test = frame[frame["ds"] < days[30]], frame[frame["ds"] >= days[30]]
    theirs = losses.mase(test, ["m"], season, train)["m"]
    local.record("d", frame.sample(frac=1, random_state=0), model="m", predicted="m", trained_until=days[29])
    assert [row.mase for row in local.show("d", "m", by="site", columns="mase", season=season)] == pytest.approx(theirs)
    assert local.best("d", metric="mase", season=season, across="site").mase == pytest.approx(theirs.median())
    late = local.best("d", metric="mase", season=season, since=days[30], site="c")
    assert late.mase == pytest.approx(theirs[2])
    alone = frame.assign(m=frame["m"].where(frame["ds"] >= days[30]))
    assert score(alone, predicted="m", columns="mase", season=season).mase == pytest.approx(theirs.mean())


@pytest.mark.parametrize(
    ("name", "observed", "predicted", "reason"),
    [
        ("nrmse_pct", [-1, -2], [1, 2], "negative mean"),
        ("nrmse_pct", [-1, 1], [1, 2], "sum to zero"),
        ("spearman", [1, 2], [3, 3], "predicted values are constant"),
        ("ccc", [1, 1], [1, 2], "observed values are constant"),
        ("willmott_d", [1], [2], "two pairs"),
        ("kge_alpha", [1, 1], [1, 2], "observed values are constant"),
        ("kge_beta", [-1, 1], [1, 2], "sum to zero"),
        ("kge_np", [1, 2], [-1, 1], "predicted values sum to zero"),
        ("fhv_pct", range(25), range(25), "more than 25"),
        ("fhv_pct", [0] * 30, range(30), "not positive"),
        ("fms_pct", [-1, 1, 2, 3], [1, 2, 3, 4], "negative"),
        ("fms_pct", [2] * 9, range(9), "flat"),
        ("flv_pct", [0] * 5 + [1, 2, 3, 4], range(9), "flat"),
    ],
)
def test_where_each_is_undefined(name, observed, predicted, reason):
    pairs = GroupedPairs(np.array(observed, float), np.array(predicted, float))
    assert pairs.values(FURTHER[name]) == [None]
    assert reason in pairs.reasons([FURTHER[name]])[0][name]


def test_mase_without_earlier_samples_says_so(local):
    local.record(
        "d",
        {"site": [*"aabb"], "year": [2020, 2021] * 2, "month": [1] * 4, "observed": [1, 2, 3, 4], "predicted": [1] * 4},
        model="m",
    )
    assert "before the first that any version pairs" in local.show("d", "m", columns="mase").undefined["mase"]
    with refused("has no mase"):
        local.best("d", metric="mase")


finite = st.floats(allow_nan=False, allow_infinity=False)


@given(st.lists(st.tuples(finite, finite), max_size=6))
def test_none_is_nan_or_infinite(pairs):
    (values,) = GroupedPairs(*np.array(pairs, float).reshape(-1, 2).T).statistics(OF_PAIRS)
    assert all(value is None or math.isfinite(value) for value in values.values())


small = st.tuples(st.integers(-1, 9), st.integers(-1, 9), st.integers(0, 3))


@given(st.lists(st.lists(small, max_size=40), min_size=2, max_size=5), st.booleans())
def test_groups_that_are_scored_together_get_what_each_gets_alone(groups, weighted):
    def scored(rows, sizes=None):
        observed, predicted, weights = np.array(rows, float).reshape(-1, 3).T
        return GroupedPairs(observed, predicted, sizes, weights if weighted else None).statistics(OF_PAIRS)

    together = scored([row for group in groups for row in group], np.array(list(map(len, groups))))
    assert together == [pytest.approx(scored(group)[0], abs=1e-9) for group in groups]


def test_other_names_and_a_function_as_the_metric(local):
    local.record_many("d", {"observed": [1, 2, 3, 4], "steady": [3, 4, 5, 6], "wild": [1, 2, 3, 9]})
    for other, name in {"MAPE": "mare_pct", "bias": "mean_error", "kge": "kge_2009", "r2_score": "nse"}.items():
        assert local.best("d", metric=other).metric == name

    def misses(observed, predicted):
        predicted -= observed  # it may do as it likes with them
        return np.count_nonzero(predicted)

    def rmse(observed, predicted):
        return -1.0

    found = local.leaderboard("d", metric=misses)
    assert list(found.tuples(["model", "misses", "rmse"])) == [("wild", 1, 2.5), ("steady", 4, 2)]
    assert local.best("d", metric=metrics.max_error).custom_max_error == 2
    assert (local.best("d", metric=rmse).rmse, local.best("d", metric=lambda o, p: 7).custom) == (2, 7)
    with refused("must return one number"):
        local.best("d", metric=np.subtract)
    with refused("no finite number"):
        local.best("d", metric=lambda o, p: np.nan)
