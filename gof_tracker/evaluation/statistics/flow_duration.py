"""The biases of the flow-duration curve (Yilmaz and others, 2008), with NeuralHydrology's cuts and floor."""

from typing import TYPE_CHECKING

from gof_tracker.evaluation.statistics.formulas import PerGroup

if TYPE_CHECKING:
    from gof_tracker.evaluation.arrays import Floats, Ints
    from gof_tracker.evaluation.statistics.scores import GroupedPairs

_FLOOR = 1e-6  # stands for no flow under a logarithm, and is added to the divisors


def high_flow_bias(pairs: "GroupedPairs") -> PerGroup:
    groups, n_high = pairs.groups, _share(pairs, 0.02)
    pairs.require(n_high > 0, "it needs more than 25 pairs", of="observed")
    is_high = groups.positions < groups.for_each(n_high)
    observed, predicted = (groups.sum(curve * is_high) for curve in _curves(pairs))
    pairs.require(observed > 0, "the highest observed values are not positive", of="observed")
    return 100 * (predicted - observed) / observed


def mid_slope_bias(pairs: "GroupedPairs") -> PerGroup:
    groups, last = pairs.groups, pairs.sizes - 1
    upper, lower = _share(pairs, 0.2), _share(pairs, 0.7).clip(max=last)
    observed, predicted = (groups.at(curve, upper) - groups.at(curve, lower) for curve in _log_curves(pairs))
    pairs.require(observed > 0, "the middle of the observed curve is flat", of="observed")
    return 100 * (predicted - observed) / (observed + _FLOOR)


def low_flow_bias(pairs: "GroupedPairs") -> PerGroup:
    groups = pairs.groups
    is_low = groups.positions >= groups.for_each(pairs.sizes - _share(pairs, 0.3))
    observed, predicted = (
        groups.sum((curve - groups.for_each(groups.at(curve, pairs.sizes - 1))) * is_low)
        for curve in _log_curves(pairs)
    )
    pairs.require(observed > 0, "the low end of the observed curve is flat", of="observed")
    return -100 * (predicted - observed) / (observed + _FLOOR)


def _share(pairs: "GroupedPairs", share: float) -> "Ints":
    return (share * pairs.sizes).round().astype(int)


def _curves(pairs: "GroupedPairs") -> list["Floats"]:
    """The observed and the predicted values, each from the highest down."""
    return [-pairs.groups.sorted(-values) for values in (pairs.observed, pairs.predicted)]


def _log_curves(pairs: "GroupedPairs") -> list["Floats"]:
    import numpy as np

    pairs.require(pairs.groups.count(pairs.observed < 0) == 0, "some observed values are negative", of="observed")
    return [np.log(np.where(curve > 0, curve, _FLOOR)) for curve in _curves(pairs)]
