"""How much of some samples a part of them keeps. The floods are few of the samples, and most of the variation."""

import numpy as np

from gof_tracker.evaluation.arrays import Floats, Mask
from gof_tracker.evaluation.statistics.statistic import Moments

_VARIATION_SLACK = 0.3
_ROUNDING = 1e-9


def reaches(share: float, least: float) -> bool:
    return share >= least - _ROUNDING


def least_variation(min_coverage: float) -> float:
    return max(0.0, min_coverage - _VARIATION_SLACK)


def variation_shares(observed: Floats, whole: Mask) -> Floats:
    """Each sample's share of the whole's sum of squares about its mean: 0 outside it, and equal if it is constant."""
    shares, values = np.zeros(len(observed)), observed[whole]
    if not len(values) or values.min() == values.max():
        shares[whole] = 1 / max(1, len(values))
        return shares
    values = values / np.abs(values).max()  # so that no square overflows
    squares = (values - values.mean()) ** 2
    shares[whole] = squares / squares.sum()
    return shares


def variation_from_sums(part: Moments, whole: Moments) -> float:
    """The sum of those shares over a part, where only the moments of the two are at hand."""
    if not part.n or not whole.observed_squares:
        return float(part.n / max(1, whole.n))
    step = (part.observed_origin - whole.observed_origin) + (part.observed_offset - whole.observed_offset)
    return float((part.observed_squares + part.n * step * step) / whole.observed_squares)
