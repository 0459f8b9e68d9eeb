"""From pairs to the sums behind every statistic."""

from functools import reduce

import numpy as np

from gof_tracker.evaluation.arrays import Floats, Ints
from gof_tracker.evaluation.statistics import Moments

# Small enough to stay in the processor's cache, and for BLAS to stay on one thread.
_BLOCK = 10_000


def moments_of(observed: Floats, predicted: Floats) -> Moments:
    starts = range(0, len(observed), _BLOCK)
    with np.errstate(all="ignore"):
        blocks = [_block(observed[at : at + _BLOCK], predicted[at : at + _BLOCK]) for at in starts]
    return reduce(merged, blocks, Moments())


def _block(observed: Floats, predicted: Floats) -> Moments:
    n = len(observed)
    error = predicted - observed
    size = np.abs(error)
    observed_offset, observed_spread = _centred(observed)
    predicted_offset, predicted_spread = _centred(predicted)
    zeros = int(np.count_nonzero(observed == 0))
    relative = size / np.abs(observed)
    return Moments(
        n=n,
        n_negative=int(np.count_nonzero(error < 0)),
        n_positive=int(np.count_nonzero(error > 0)),
        n_zero_observed=zeros,
        observed_origin=float(observed[0]),
        observed_offset=observed_offset,
        observed_squares=float(observed_spread.dot(observed_spread)),
        predicted_origin=float(predicted[0]),
        predicted_offset=predicted_offset,
        predicted_squares=float(predicted_spread.dot(predicted_spread)),
        products=float(observed_spread.dot(predicted_spread)),
        errors=float(error.sum()),
        squared_errors=float(error.dot(error)),
        absolute_errors=float(size.sum()),
        relative_errors=float((relative[observed != 0] if zeros else relative).sum()),
        max_error=float(size.max()),
    )


def _centred(values: Floats) -> tuple[float, Floats]:
    spread = values - values[0]
    offset = float(spread.sum()) / len(values)
    spread -= offset
    return offset, spread


def merged(a: Moments, b: Moments) -> Moments:
    """The moments of two disjoint sets of pairs together."""
    if not a.n or not b.n:
        return a if a.n else b
    n = a.n + b.n
    observed_step = (b.observed_origin - a.observed_origin) + (b.observed_offset - a.observed_offset)
    predicted_step = (b.predicted_origin - a.predicted_origin) + (b.predicted_offset - a.predicted_offset)
    weight = a.n * b.n / n
    return Moments(
        n=n,
        n_negative=a.n_negative + b.n_negative,
        n_positive=a.n_positive + b.n_positive,
        n_zero_observed=a.n_zero_observed + b.n_zero_observed,
        observed_origin=a.observed_origin,
        observed_offset=a.observed_offset + observed_step * b.n / n,
        observed_squares=a.observed_squares + b.observed_squares + weight * observed_step * observed_step,
        predicted_origin=a.predicted_origin,
        predicted_offset=a.predicted_offset + predicted_step * b.n / n,
        predicted_squares=a.predicted_squares + b.predicted_squares + weight * predicted_step * predicted_step,
        products=a.products + b.products + weight * observed_step * predicted_step,
        errors=a.errors + b.errors,
        squared_errors=a.squared_errors + b.squared_errors,
        absolute_errors=a.absolute_errors + b.absolute_errors,
        relative_errors=a.relative_errors + b.relative_errors,
        max_error=max(a.max_error, b.max_error),
    )


def digest_of(sample_numbers: Ints, start: int = 0) -> int:
    """A fingerprint of a set of samples, in any order. With `start`, of that set and these together."""
    total = start
    for at in range(0, len(sample_numbers), 4 * _BLOCK):
        mixed = sample_numbers[at : at + 4 * _BLOCK].astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):  # SplitMix64
            mixed ^= mixed >> np.uint64(shift)
            mixed *= np.uint64(factor)
        total += int((mixed ^ (mixed >> np.uint64(31))).sum())
    return total % 2**63
