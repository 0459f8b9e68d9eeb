"""Each statistic as a function of pairs. It gives a value for each group, and says what it takes to be defined."""

import math
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

from gof_tracker.common.errors import GofError

if TYPE_CHECKING:  # `gof best` needs the statistics' names, and must not wait for NumPy
    from gof_tracker.evaluation.arrays import Floats
    from gof_tracker.evaluation.statistics.scores import GroupedPairs

PerGroup = Any  # an array with a value for each group, or one group's number
PerPair = Any  # an array with a value for each pair

# Below this, a sum of squares has lost digits to underflow.
_TINY = 1e-290
OVERFLOW = "the values are so large that the sums overflow"


def _shared(formula: Callable[..., PerGroup]) -> Callable[..., PerGroup]:
    """Many statistics build on it, so it is worked out once."""
    return wraps(formula)(lambda pairs, *arguments: pairs.once(formula, *arguments))


def _finite(pairs: "GroupedPairs", value: PerGroup) -> PerGroup:
    pairs.require(abs(value) < math.inf, OVERFLOW)
    return value


@_shared
def mse(pairs: "GroupedPairs") -> PerGroup:
    m = pairs.moments
    underflows = (m.squared_errors < _TINY) & (m.max_error > 0)
    pairs.require(~underflows, "the errors are so small that their squares underflow")
    return m.squared_errors / m.n


def rmse(pairs: "GroupedPairs") -> PerGroup:
    return mse(pairs) ** 0.5


@_shared
def deviation(pairs: "GroupedPairs", side: str) -> PerGroup:
    m = pairs.moments
    pairs.require(m.n >= 2, "it needs at least two pairs", of="observed")
    squares = _finite(pairs, getattr(m, f"{side}_squares"))
    pairs.require(squares >= _TINY, f"the {side} values are constant", of=side)
    return (squares / m.n) ** 0.5


def _mean(pairs: "GroupedPairs", side: str) -> PerGroup:
    return getattr(pairs.moments, f"{side}_origin") + getattr(pairs.moments, f"{side}_offset")


@_shared
def nonzero_mean(pairs: "GroupedPairs", side: str) -> PerGroup:
    m = pairs.moments
    mean = _mean(pairs, side)
    # 0.1 + 0.2 - 0.3 is not 0 in binary, so compare with the rounding error.
    rounding = 1e-14 * (_finite(pairs, getattr(m, f"{side}_squares")) / m.n) ** 0.5
    pairs.require(abs(mean) > rounding, f"the {side} values sum to zero", of=side)
    return mean


def mare(pairs: "GroupedPairs") -> PerGroup:
    m = pairs.moments
    pairs.require(m.n > m.n_zero_observed, "every observed value is zero", of="observed")
    return 100 * m.relative_errors / (m.n - m.n_zero_observed)


@_shared
def correlation(pairs: "GroupedPairs") -> PerGroup:
    spread = deviation(pairs, "observed") * deviation(pairs, "predicted")
    return _finite(pairs, pairs.moments.products / pairs.moments.n / spread).clip(-1.0, 1.0)


def rsr(pairs: "GroupedPairs") -> PerGroup:
    return rmse(pairs) / deviation(pairs, "observed")


def nse(pairs: "GroupedPairs") -> PerGroup:
    deviation(pairs, "observed")
    return 1 - mse(pairs) * pairs.moments.n / pairs.moments.observed_squares


def relative_bias(pairs: "GroupedPairs") -> PerGroup:
    return pairs.moments.errors / pairs.moments.n / nonzero_mean(pairs, "observed")


def _efficiency(r: PerGroup, alpha: PerGroup, bias: PerGroup) -> PerGroup:
    return 1 - ((r - 1) ** 2 + (alpha - 1) ** 2 + bias**2) ** 0.5


def kling_gupta(pairs: "GroupedPairs", by_variation: bool) -> PerGroup:
    r, bias = correlation(pairs), relative_bias(pairs)
    ratio = deviation(pairs, "predicted") / deviation(pairs, "observed")
    if by_variation:
        ratio *= nonzero_mean(pairs, "observed") / nonzero_mean(pairs, "predicted")
    return _efficiency(r, ratio, bias)


def sign_p(pairs: "GroupedPairs") -> PerGroup:
    import numpy as np

    m = pairs.moments
    fewer, more = np.minimum(m.n_negative, m.n_positive), np.maximum(m.n_negative, m.n_positive)
    p, uneven = np.ones(len(more)), more - fewer > 1
    if uneven.any():
        from scipy.special import betainc

        counts, which = more[uneven] << 32 | fewer[uneven], np.zeros(1, np.intp)
        if len(counts) > 1:  # thousands of sites have only a few different counts
            counts, which = np.unique(counts, return_inverse=True)
        p[uneven] = np.minimum(1.0, 2 * betainc(counts >> 32, counts % 2**32 + 1, 0.5))[which]
    return p


def sign_z(pairs: "GroupedPairs") -> PerGroup:
    m = pairs.moments
    return (abs(m.n_positive - m.n_negative) - 1).clip(0) / (m.n_negative + m.n_positive).clip(1) ** 0.5


def ubrmse(pairs: "GroupedPairs") -> PerGroup:
    """From the pairs, as the moments would lose it where the bias is far larger."""
    spread = pairs.error - pairs.groups.for_each(pairs.groups.mean(pairs.error))
    return pairs.groups.mean(spread**2) ** 0.5


def positive_mean(pairs: "GroupedPairs") -> PerGroup:
    mean = nonzero_mean(pairs, "observed")
    pairs.require(mean > 0, "the observed values have a negative mean", of="observed")
    return mean


def errors(pairs: "GroupedPairs") -> PerPair:
    return pairs.error


def standard_errors(pairs: "GroupedPairs") -> PerPair:
    return pairs.error / pairs.groups.for_each(deviation(pairs, "observed"))


def errors_over_mean(pairs: "GroupedPairs") -> PerPair:
    return 100 * pairs.error / pairs.groups.for_each(positive_mean(pairs))


def percentage_errors(pairs: "GroupedPairs") -> PerPair:
    """Scaled so that their mean is that of the pairs whose observed value is not 0."""
    m = pairs.moments
    return 100 * pairs.relative_errors() / pairs.groups.for_each((m.n - m.n_zero_observed) / m.n)


def symmetric_errors(pairs: "GroupedPairs") -> PerPair:
    size = abs(pairs.observed) + abs(pairs.predicted)
    size[size == 0] = 1
    return 200 * (abs(pairs.error) / size)


def scaled_errors(pairs: "GroupedPairs") -> PerPair:
    scales = pairs.scales()
    no_history = "a site has too few samples before the first that any version pairs there"
    pairs.require(pairs.groups.count(scales != scales) == 0, no_history, of="observed")
    pairs.require(pairs.groups.count(scales == 0) == 0, "a site's earlier samples never change", of="observed")
    return abs(pairs.error) / scales


def spearman(pairs: "GroupedPairs") -> PerGroup:
    return correlation(pairs.as_ranks())


def concordance(pairs: "GroupedPairs") -> PerGroup:
    m = pairs.moments
    deviation(pairs, "observed")
    return 2 * m.products / _finite(pairs, m.observed_squares + m.predicted_squares + m.errors**2 / m.n)


def agreement(pairs: "GroupedPairs") -> PerGroup:
    deviation(pairs, "observed")
    mean = pairs.groups.for_each(_mean(pairs, "observed"))
    potential = pairs.groups.mean((abs(pairs.predicted - mean) + abs(pairs.observed - mean)) ** 2)
    return 1 - mse(pairs) / _finite(pairs, potential)


def deviation_ratio(pairs: "GroupedPairs") -> PerGroup:
    return (pairs.moments.predicted_squares / pairs.moments.n) ** 0.5 / deviation(pairs, "observed")


def nonparametric_kling_gupta(pairs: "GroupedPairs") -> PerGroup:
    groups = pairs.groups
    observed, predicted = (
        groups.sorted(values / groups.for_each(nonzero_mean(pairs, side)))
        for side, values in (("observed", pairs.observed), ("predicted", pairs.predicted))
    )
    return _efficiency(spearman(pairs), 1 - groups.mean(abs(predicted - observed)) / 2, relative_bias(pairs))


def applied(function: Callable[..., Any], name: str, pairs: "GroupedPairs") -> PerGroup:
    """A user's function. It gets copies, and where it fails perfect predictions too, the observations are to blame."""
    import numpy as np

    def value(observed: "Floats", predicted: "Floats") -> float:
        result = function(observed.copy(), predicted.copy())
        if np.ndim(result) or np.asarray(result).dtype.kind not in "fiu":
            raise GofError(f"The metric {name} must return one number, and returned {result!r:.60}.")
        return float(result)

    values, could_be = np.full(len(pairs.sizes), np.nan), np.ones(len(pairs.sizes), bool)
    for group in np.flatnonzero(pairs.sizes):
        rows = slice(start := pairs.groups.starts[group], start + pairs.sizes[group])
        values[group] = value(pairs.observed[rows], pairs.predicted[rows])
        could_be[group] = math.isfinite(values[group]) or math.isfinite(value(*[pairs.observed[rows]] * 2))
    pairs.require(could_be, "the function gives no finite number for these observations", of="observed")
    pairs.require(np.isfinite(values), "the function gives no finite number")
    return values
