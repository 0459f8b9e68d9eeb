"""The model confidence set of Hansen, Lunde and Nason (2011), with their range statistic."""

from collections.abc import Callable

import numpy as np
from scipy.spatial.distance import pdist, squareform

from gof_tracker.evaluation.arrays import Floats, Ints
from gof_tracker.evaluation.judging.significance import Design, degrees_of_freedom

RESAMPLES = 2_000
_SEED = 5008
_MOST_BLOCKS = 500  # more would change the p-values by less than the resampling does
_PROBES = 5


def membership_p_values(
    loss_of: Callable[[int], Floats], k: int, design: Design, resamples: int = RESAMPLES
) -> Floats | None:
    """A version is in the 95% set if its p-value is at least 0.05.

    `loss_of` gives the losses of each of the k versions, best first; only their block sums are held.
    None where there is too little independent information to rule any version out.
    """
    random = np.random.default_rng(_SEED)
    lead = loss_of(0)
    n_blocks = _block_count(lambda version: loss_of(version) - lead, k, design)
    if n_blocks < 2:
        return None
    order = np.arange(design.n_units) if design.serial else random.permutation(design.n_units)
    block = (order * n_blocks // design.n_units)[design.unit]
    sizes = np.bincount(block)
    sums = np.array([np.bincount(block, loss_of(version) - lead) for version in range(k)])
    means = sums.sum(axis=1) / len(block)
    # A block's pull on the mean, as the jackknife of the paired test measures it.
    pulls = (sums - np.outer(means, sizes)) / (len(block) - sizes) * np.sqrt((n_blocks - 1) / n_blocks)
    draws = random.integers(n_blocks, size=(resamples, n_blocks)) + n_blocks * np.arange(resamples)[:, None]
    counts = np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape)
    # The variance is itself estimated from the blocks, so the resamples are widened as t widens the normal.
    widening = np.sqrt((n_blocks - 1) / random.chisquare(n_blocks - 1, resamples))
    swings = pulls @ (counts - 1.0).T
    deviations = squareform(pdist(pulls))
    return _eliminate(means, np.maximum(deviations, 1e-12 * max(float(lead.mean()), 1e-100)), swings * widening)


def _block_count(difference_of: Callable[[int], Floats], k: int, design: Design) -> int:
    """One more than the fewest degrees of freedom of the leader's paired tests with its nearest rivals."""
    differences = map(difference_of, range(1, min(k, 1 + _PROBES if design.serial else 2)))
    freedoms = [degrees_of_freedom(design.sums(each - each.mean()), design) for each in differences]
    return min(min(filter(None, freedoms), default=0) + 1, _MOST_BLOCKS)


def _eliminate(means: Floats, deviations: Floats, swings: Floats) -> Floats:
    """The order of elimination does not depend on the resamples, so the sets are built up from the best."""
    excess = (means[:, None] - means) / deviations
    order, statistics = _worst_first(excess)
    p_values, widest = np.ones(len(means)), np.zeros(swings.shape[1])
    swings, deviations = swings[order], deviations[np.ix_(order, order)]
    for step in reversed(range(len(order) - 1)):
        gaps = np.abs(swings[step + 1 :] - swings[step]) / deviations[step, step + 1 :, None]
        widest = np.maximum(widest, gaps.max(axis=0))
        p_values[step] = np.mean(widest >= statistics[step] - 0.01)  # versions equal but for rounding stay together
    by_version = np.empty(len(means))
    by_version[order] = np.maximum.accumulate(p_values)
    return by_version


def _worst_first(excess: Floats) -> tuple[Ints, Floats]:
    """A version's strongest accuser has a lower mean loss, but may itself be eliminated first."""
    left, order, statistics = excess.copy(), [], []
    accuser = left.argmax(axis=1)
    worst = left.max(axis=1)
    for _ in range(len(left)):
        version = int(worst.argmax())
        order.append(version)
        statistics.append(worst[version])
        left[:, version] = worst[version] = -np.inf
        again = np.flatnonzero((accuser == version) & np.isfinite(worst))
        accuser[again], worst[again] = left[again].argmax(axis=1), left[again].max(axis=1, initial=-np.inf)
    return np.array(order), np.array(statistics)
