"""The pinball loss of quantiles: for each pair, and as sums that merge."""

import numpy as np

from gof_tracker.evaluation.arrays import Floats
from gof_tracker.evaluation.quantile_table import QuantileTable
from gof_tracker.evaluation.ranking.entrant import LevelSum, PinballSums


@np.errstate(over="ignore")
def pinball_losses(observed: Floats, table: QuantileTable) -> Floats:
    """For each pair and level. NaN where the pair lacks the level."""
    excess = table.values - observed[:, None]
    excess *= (excess >= 0) - np.array(table.levels)
    return excess


@np.errstate(over="ignore", invalid="ignore")
def interval_scores(observed: Floats, table: QuantileTable) -> Floats:
    """Each pair's weighted interval score over its own levels. NaN where it has none."""
    losses = pinball_losses(observed, table)
    scores: Floats = 2 * np.nansum(losses, axis=1) / np.count_nonzero(~np.isnan(losses), axis=1)
    return scores


@np.errstate(over="ignore")
def pinball_sums(observed: Floats, table: QuantileTable, earlier: PinballSums = ()) -> PinballSums:
    """With `earlier`, of those pairs and these together."""
    if not table.levels or not len(observed):
        return earlier
    losses, sums = pinball_losses(observed, table), {each.level: each for each in earlier}
    counts, totals = np.count_nonzero(~np.isnan(losses), axis=0), np.nansum(losses, axis=0)
    for level, n, total in zip(table.levels, counts.tolist(), totals.tolist(), strict=True):
        before = sums.get(level, LevelSum(level, 0, 0.0))
        sums[level] = LevelSum(level, before.n + n, before.loss + total)
    return tuple(sorted(each for each in sums.values() if each.n))
