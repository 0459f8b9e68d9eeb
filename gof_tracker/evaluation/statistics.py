"""The table of statistics. It feeds the computation, the rankings, the checks, the help and the docs.

Error is predicted minus observed. The first eleven follow Table 8 of USGS Scientific Investigations
Report 2010-5008.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from gof_tracker.errors import unknown

# Below this, a sum of squares has lost digits to underflow.
_TINY = 1e-290


class Moments(NamedTuple):
    """Sums over a set of pairs, from which every statistic follows. Those of disjoint sets merge.

    A mean is held as an origin and an offset from it, so that values near 1e9 keep their small
    differences and constant values have a spread of exactly 0.
    """

    n: int = 0
    n_negative: int = 0
    n_positive: int = 0
    n_zero_observed: int = 0
    observed_origin: float = 0.0
    observed_offset: float = 0.0
    observed_squares: float = 0.0
    predicted_origin: float = 0.0
    predicted_offset: float = 0.0
    predicted_squares: float = 0.0
    products: float = 0.0
    errors: float = 0.0
    squared_errors: float = 0.0
    absolute_errors: float = 0.0
    relative_errors: float = 0.0
    max_error: float = 0.0


class Undefined(Exception):
    """A statistic has no value, for the reason given."""


def _finite(value: float) -> float:
    if not math.isfinite(value):
        raise Undefined("the values are so large that the sums overflow")
    return value


def _mse(m: Moments) -> float:
    if m.squared_errors < _TINY and m.max_error > 0:
        raise Undefined("the errors are so small that their squares underflow")
    return m.squared_errors / m.n


def _deviation(m: Moments, side: str) -> float:
    if m.n < 2:
        raise Undefined("it needs at least two pairs")
    squares = _finite(m.observed_squares if side == "observed" else m.predicted_squares)
    if squares < _TINY:
        raise Undefined(f"the {side} values are constant")
    return math.sqrt(squares / m.n)


def _nonzero_mean(m: Moments, side: str) -> float:
    origin, offset, squares = m[4:7] if side == "observed" else m[7:10]
    # 0.1 + 0.2 - 0.3 is not 0 in binary, so compare with the rounding error.
    if abs(origin + offset) <= 1e-14 * math.sqrt(_finite(squares) / m.n):
        raise Undefined(f"the {side} values sum to zero")
    return origin + offset


def _mare(m: Moments) -> float:
    if m.n == m.n_zero_observed:
        raise Undefined("every observed value is zero")
    return 100 * m.relative_errors / (m.n - m.n_zero_observed)


def _correlation(m: Moments) -> float:
    spread = _deviation(m, "observed") * _deviation(m, "predicted")
    return max(-1.0, min(1.0, _finite(m.products / m.n / spread)))


def _rsr(m: Moments) -> float:
    return math.sqrt(_mse(m)) / _deviation(m, "observed")


def _nse(m: Moments) -> float:
    _deviation(m, "observed")
    return 1 - _mse(m) * m.n / m.observed_squares


def _relative_bias(m: Moments) -> float:
    return m.errors / m.n / _nonzero_mean(m, "observed")


def _kling_gupta(m: Moments, by_variation: bool) -> float:
    correlation, bias = _correlation(m), _relative_bias(m)
    ratio = _deviation(m, "predicted") / _deviation(m, "observed")
    if by_variation:
        ratio *= _nonzero_mean(m, "observed") / _nonzero_mean(m, "predicted")
    return 1 - math.hypot(correlation - 1, ratio - 1, bias)


def _sign_p(m: Moments) -> float:
    fewer, more = sorted((m.n_negative, m.n_positive))
    if more - fewer <= 1:
        return 1.0
    from scipy.special import betainc

    return min(1.0, 2 * float(betainc(more, fewer + 1, 0.5)))


def _sign_z(m: Moments) -> float:
    unequal = m.n_negative + m.n_positive
    return max(0, abs(m.n_positive - m.n_negative) - 1) / math.sqrt(unequal) if unequal else 0.0


@dataclass(frozen=True)
class Statistic:
    name: str
    title: str
    definition: str
    best: Literal["lowest", "highest", "nearest to zero"]
    formula: Callable[[Moments], float]
    unit: str = ""  # "{}" stands for the dataset's unit
    acceptable: str = ""  # starts with < or > where a check can test it

    @property
    def is_count(self) -> bool:
        return self.name == "n" or self.name.startswith("n_")

    def compute(self, moments: Moments) -> float:
        if not moments.n and not self.is_count:
            raise Undefined("there are no pairs")
        return _finite(self.formula(moments))

    def of(self, moments: Moments) -> float | None:
        try:
            return self.compute(moments)
        except Undefined:
            return None

    def sort_key(self, value: float) -> float:
        """Lower is better, and scores that agree to 12 significant digits are equal."""
        value = {"lowest": value, "highest": -value, "nearest to zero": abs(value)}[self.best]
        return float(f"{value:.11e}")

    def unit_in(self, dataset_unit: str | None) -> str:
        return self.unit.format(dataset_unit) if dataset_unit or "{}" not in self.unit else ""


# fmt: off
_TABLE = [
    Statistic("n", "Pairs", "number of pairs", "highest", lambda m: m.n),
    Statistic("mean_error", "Mean error", "Σ error / n", "nearest to zero",
              lambda m: m.errors / m.n, "{}", "near 0"),
    Statistic("mare_pct", "Mean absolute relative error",
              "100 × mean(abs(error) / abs(observed)), without the pairs whose observed value is 0",
              "lowest", _mare, "%", "<= 50"),
    Statistic("mse", "Mean squared error", "Σ error² / n", "lowest", _mse, "({})²"),
    Statistic("rmse", "Root mean squared error", "√mse", "lowest", lambda m: math.sqrt(_mse(m)), "{}"),
    Statistic("r2", "Squared correlation", "r²", "highest", lambda m: _correlation(m) ** 2, "", ">= 0.6"),
    Statistic("nse", "Nash-Sutcliffe (sklearn r2_score)", "1 − Σ error² / Σ (observed − its mean)²",
              "highest", _nse, "", ">= 0.6"),
    Statistic("n_negative", "Predictions too low", "pairs with error < 0", "lowest",
              lambda m: m.n_negative, "", "similar"),
    Statistic("n_positive", "Predictions too high", "pairs with error > 0", "lowest",
              lambda m: m.n_positive, "", "similar"),
    Statistic("sign_p", "Sign test, p", "exact two-sided binomial probability of those counts; 1 if both are 0",
              "highest", _sign_p, "", "> 0.05"),
    Statistic("sign_z", "Sign test, z",
              "max(0, abs(n_positive − n_negative) − 1) / √(n_positive + n_negative); 0 if both are 0",
              "lowest", _sign_z, "", "< 1.96"),
    Statistic("n_zero", "Predictions exact", "pairs with error = 0", "highest",
              lambda m: m.n - m.n_negative - m.n_positive),
    Statistic("n_zero_observed", "Observed zeros", "pairs left out of mare_pct", "lowest",
              lambda m: m.n_zero_observed),
    Statistic("mae", "Mean absolute error", "Σ abs(error) / n", "lowest",
              lambda m: m.absolute_errors / m.n, "{}"),
    Statistic("max_error", "Largest error", "max(abs(error))", "lowest", lambda m: m.max_error, "{}"),
    Statistic("pbias_pct", "Percent bias", "100 × Σ error / Σ observed", "nearest to zero",
              lambda m: 100 * _relative_bias(m), "%"),
    Statistic("r", "Correlation", "Pearson correlation of predicted and observed", "highest", _correlation),
    Statistic("kge_2009", "Kling-Gupta (2009)",
              "1 − √((r − 1)² + (α − 1)² + (β − 1)²), with α the ratio of standard deviations and β of means",
              "highest", lambda m: _kling_gupta(m, by_variation=False)),
    Statistic("kge_2012", "Kling-Gupta (2012)", "as kge_2009, with α the ratio of coefficients of variation",
              "highest", lambda m: _kling_gupta(m, by_variation=True)),
    Statistic("rsr", "RMSE / standard deviation", "rmse / population standard deviation of observed",
              "lowest", _rsr),
]
# fmt: on

STATISTICS = {entry.name: entry for entry in _TABLE}
OTHER_NAMES = {"pearson_r2": "r2", "r2_score": "nse"}
RMSE = STATISTICS["rmse"]


def statistic(name: str) -> Statistic:
    spelled = name.strip().lower()
    if (known := OTHER_NAMES.get(spelled, spelled)) not in STATISTICS:
        raise unknown("statistic", name, [*STATISTICS, *OTHER_NAMES])
    return STATISTICS[known]


def all_statistics(moments: Moments) -> tuple[Any, ...]:
    return tuple(entry.of(moments) for entry in _TABLE)


def reasons_undefined(moments: Moments) -> dict[str, str]:
    reasons = {}
    for entry in _TABLE:
        try:
            entry.compute(moments)
        except Undefined as reason:
            reasons[entry.name] = str(reason)
    return reasons
