"""How delivered predictions differ from those that a version holds."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gof_tracker.evaluation.arrays import Predictions, find, identities
from gof_tracker.evaluation.quantile_table import QuantileTable, all_levels


class PredictionDifference(NamedTuple):
    news: Predictions  # what the run adds, changes or withdraws
    n_contradicted: int


def prediction_difference(delivered: Predictions, held: Predictions, corrects: bool) -> PredictionDifference:
    """A prediction that contradicts the stored one takes its place as a whole. One that agrees keeps the stored
    quantiles that it does not mention, and may fill in others. With `corrects`, an empty quantile contradicts."""
    known, at = find(*identities(delivered, held))
    contradicts, fills_in = np.zeros(len(delivered), bool), np.zeros(len(delivered), bool)
    contradicts[known] = delivered.value[known] != held.value[at]
    if delivered.table.levels and len(at):
        levels = all_levels([delivered.table, held.table])
        merged, old = delivered.table.at(levels, len(delivered)).copy(), held.table[at].at(levels, len(at))
        new = merged[known]
        mentioned = np.isin(levels, delivered.table.levels) if corrects else ~np.isnan(new)
        contradicts[known] |= (mentioned & ~np.isnan(old) & (new != old)).any(axis=1)
        fills_in[known] = (np.isnan(old) & ~np.isnan(new)).any(axis=1)
        merged[known] = np.where(np.isnan(new) & ~contradicts[known, None], old, new)
        delivered = replace(delivered, table=QuantileTable(levels, merged))
    news = delivered[contradicts | fills_in | (~known & ~np.isnan(delivered.value))]
    return PredictionDifference(news, int(np.count_nonzero(contradicts)))
