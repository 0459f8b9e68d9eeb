"""The table of statistics. It feeds the computation, the rankings, the checks, the help and the docs.

Error is predicted minus observed. The first eleven follow Table 8 of USGS Scientific Investigations
Report 2010-5008.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from gof_tracker.common.errors import unknown

if TYPE_CHECKING:  # `gof best` needs the names here, and must not wait for NumPy
    from gof_tracker.evaluation.scorer import GroupedPairs

PerGroup = Any  # an array with a value for each group, or one group's number
Statistics = dict[str, Any]  # the stored statistics of some pairs, by name; None where undefined

# Below this, a sum of squares has lost digits to underflow.
_TINY = 1e-290
OVERFLOW = "the values are so large that the sums overflow"


class Moments(NamedTuple):
    """Sums over a set of pairs, from which every stored statistic follows. Those of disjoint sets merge.

    A mean is held as an origin and an offset from it, so that values near 1e9 keep their small
    differences and constant values have a spread of exactly 0.
    """

    n: PerGroup = 0
    n_negative: PerGroup = 0
    n_positive: PerGroup = 0
    n_zero_observed: PerGroup = 0
    observed_origin: PerGroup = 0.0
    observed_offset: PerGroup = 0.0
    observed_squares: PerGroup = 0.0
    predicted_origin: PerGroup = 0.0
    predicted_offset: PerGroup = 0.0
    predicted_squares: PerGroup = 0.0
    products: PerGroup = 0.0
    errors: PerGroup = 0.0
    squared_errors: PerGroup = 0.0
    absolute_errors: PerGroup = 0.0
    relative_errors: PerGroup = 0.0
    max_error: PerGroup = 0.0


def _finite(pairs: "GroupedPairs", value: PerGroup) -> PerGroup:
    pairs.require(abs(value) < math.inf, OVERFLOW)
    return value


def _mse(pairs: "GroupedPairs") -> PerGroup:
    m = pairs.moments
    underflows = (m.squared_errors < _TINY) & (m.max_error > 0)
    pairs.require(~underflows, "the errors are so small that their squares underflow")
    return m.squared_errors / m.n


def _deviation(pairs: "GroupedPairs", side: str) -> PerGroup:
    m = pairs.moments
    pairs.require(m.n >= 2, "it needs at least two pairs")
    squares = _finite(pairs, getattr(m, f"{side}_squares"))
    pairs.require(squares >= _TINY, f"the {side} values are constant")
    return (squares / m.n) ** 0.5


def _nonzero_mean(pairs: "GroupedPairs", side: str) -> PerGroup:
    m = pairs.moments
    mean = getattr(m, f"{side}_origin") + getattr(m, f"{side}_offset")
    # 0.1 + 0.2 - 0.3 is not 0 in binary, so compare with the rounding error.
    rounding = 1e-14 * (_finite(pairs, getattr(m, f"{side}_squares")) / m.n) ** 0.5
    pairs.require(abs(mean) > rounding, f"the {side} values sum to zero")
    return mean


def _mare(pairs: "GroupedPairs") -> PerGroup:
    m = pairs.moments
    pairs.require(m.n > m.n_zero_observed, "every observed value is zero")
    return 100 * m.relative_errors / (m.n - m.n_zero_observed)


def _correlation(pairs: "GroupedPairs") -> PerGroup:
    spread = _deviation(pairs, "observed") * _deviation(pairs, "predicted")
    return _finite(pairs, pairs.moments.products / pairs.moments.n / spread).clip(-1.0, 1.0)


def _rsr(pairs: "GroupedPairs") -> PerGroup:
    return _mse(pairs) ** 0.5 / _deviation(pairs, "observed")


def _nse(pairs: "GroupedPairs") -> PerGroup:
    _deviation(pairs, "observed")
    return 1 - _mse(pairs) * pairs.moments.n / pairs.moments.observed_squares


def _relative_bias(pairs: "GroupedPairs") -> PerGroup:
    return pairs.moments.errors / pairs.moments.n / _nonzero_mean(pairs, "observed")


def _kling_gupta(pairs: "GroupedPairs", by_variation: bool) -> PerGroup:
    from numpy import hypot

    correlation, bias = _correlation(pairs), _relative_bias(pairs)
    ratio = _deviation(pairs, "predicted") / _deviation(pairs, "observed")
    if by_variation:
        ratio *= _nonzero_mean(pairs, "observed") / _nonzero_mean(pairs, "predicted")
    return 1 - hypot(hypot(correlation - 1, ratio - 1), bias)


def _sign_p(pairs: "GroupedPairs") -> PerGroup:
    import numpy as np

    m = pairs.moments
    fewer, more = np.minimum(m.n_negative, m.n_positive), np.maximum(m.n_negative, m.n_positive)
    p, uneven = np.ones(len(more)), more - fewer > 1
    if uneven.any():
        from scipy.special import betainc

        p[uneven] = np.minimum(1.0, 2 * betainc(more[uneven], fewer[uneven] + 1, 0.5))
    return p


def _sign_z(pairs: "GroupedPairs") -> PerGroup:
    m = pairs.moments
    return (abs(m.n_positive - m.n_negative) - 1).clip(0) / (m.n_negative + m.n_positive).clip(1) ** 0.5


@dataclass(frozen=True)
class Statistic:
    """The formula gives a value for each group, and tells `pairs.require` what it takes to be defined."""

    name: str
    title: str
    definition: str
    best: Literal["lowest", "highest", "nearest to zero"]
    formula: Callable[["GroupedPairs"], PerGroup]
    unit: str = ""  # "{}" stands for the dataset's unit
    acceptable: str = ""  # starts with < or > where a check can test it
    from_moments: bool = True  # else it reads the pairs themselves, and no snapshot can spare them

    @property
    def is_count(self) -> bool:
        return self.name == "n" or self.name.startswith("n_")

    def sort_key(self, value: float) -> float:
        """Lower is better, and scores that agree to 12 significant digits are equal."""
        value = {"lowest": value, "highest": -value, "nearest to zero": abs(value)}[self.best]
        return float(f"{value:.11e}")

    def unit_in(self, dataset_unit: str | None) -> str:
        return self.unit.format(dataset_unit) if dataset_unit or "{}" not in self.unit else ""


# fmt: off
_STORED = [
    Statistic("n", "Pairs", "number of pairs", "highest", lambda p: p.moments.n),
    Statistic("mean_error", "Mean error", "Σ error / n", "nearest to zero",
              lambda p: p.moments.errors / p.moments.n, "{}", "near 0"),
    Statistic("mare_pct", "Mean absolute relative error",
              "100 × mean(abs(error) / abs(observed)), without the pairs whose observed value is 0",
              "lowest", _mare, "%", "<= 50"),
    Statistic("mse", "Mean squared error", "Σ error² / n", "lowest", _mse, "({})²"),
    Statistic("rmse", "Root mean squared error", "√mse", "lowest", lambda p: _mse(p) ** 0.5, "{}"),
    Statistic("r2", "Squared correlation", "r²", "highest", lambda p: _correlation(p) ** 2, "", ">= 0.6"),
    Statistic("nse", "Nash-Sutcliffe (sklearn r2_score)", "1 − Σ error² / Σ (observed − its mean)²",
              "highest", _nse, "", ">= 0.6"),
    Statistic("n_negative", "Predictions too low", "pairs with error < 0", "lowest",
              lambda p: p.moments.n_negative, "", "similar"),
    Statistic("n_positive", "Predictions too high", "pairs with error > 0", "lowest",
              lambda p: p.moments.n_positive, "", "similar"),
    Statistic("sign_p", "Sign test, p", "exact two-sided binomial probability of those counts; 1 if both are 0",
              "highest", _sign_p, "", "> 0.05"),
    Statistic("sign_z", "Sign test, z",
              "max(0, abs(n_positive − n_negative) − 1) / √(n_positive + n_negative); 0 if both are 0",
              "lowest", _sign_z, "", "< 1.96"),
    Statistic("n_zero", "Predictions exact", "pairs with error = 0", "highest",
              lambda p: p.moments.n - p.moments.n_negative - p.moments.n_positive),
    Statistic("n_zero_observed", "Observed zeros", "pairs left out of mare_pct", "lowest",
              lambda p: p.moments.n_zero_observed),
    Statistic("mae", "Mean absolute error", "Σ abs(error) / n", "lowest",
              lambda p: p.moments.absolute_errors / p.moments.n, "{}"),
    Statistic("max_error", "Largest error", "max(abs(error))", "lowest",
              lambda p: p.moments.max_error, "{}"),
    Statistic("pbias_pct", "Percent bias", "100 × Σ error / Σ observed", "nearest to zero",
              lambda p: 100 * _relative_bias(p), "%"),
    Statistic("r", "Correlation", "Pearson correlation of predicted and observed", "highest", _correlation),
    Statistic("kge_2009", "Kling-Gupta (2009)",
              "1 − √((r − 1)² + (α − 1)² + (β − 1)²), with α the ratio of standard deviations and β of means",
              "highest", lambda p: _kling_gupta(p, by_variation=False)),
    Statistic("kge_2012", "Kling-Gupta (2012)", "as kge_2009, with α the ratio of coefficients of variation",
              "highest", lambda p: _kling_gupta(p, by_variation=True)),
    Statistic("rsr", "RMSE / standard deviation", "rmse / population standard deviation of observed",
              "lowest", _rsr),
]
# fmt: on

# These have columns in the database. A further statistic is an entry in STATISTICS alone.
STORED = {entry.name: entry for entry in _STORED}
STATISTICS = {**STORED}
OTHER_NAMES = {"pearson_r2": "r2", "r2_score": "nse"}
RMSE = STATISTICS["rmse"]


def statistic(name: str) -> Statistic:
    spelled = name.strip().lower()
    if (known := OTHER_NAMES.get(spelled, spelled)) not in STATISTICS:
        raise unknown("statistic", name, [*STATISTICS, *OTHER_NAMES])
    return STATISTICS[known]
