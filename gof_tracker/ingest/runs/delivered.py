"""One model's predictions in a delivery, as they are stored: one for each key and value of the axis."""

from dataclasses import dataclass, replace

import numpy as np

from gof_tracker.evaluation.arrays import Floats, Mask, Predictions, current_predictions
from gof_tracker.evaluation.leads import NO_AXIS
from gof_tracker.evaluation.quantile_table import NO_QUANTILES, QuantileTable
from gof_tracker.evaluation.statistics.statistic import Levels
from gof_tracker.ingest.keying.axis import require_axis_values
from gof_tracker.ingest.keying.keyed_rows import KeyedRows
from gof_tracker.ingest.keying.repeats import one_per_key, usable_rows
from gof_tracker.reading.delivery import Delivery


@dataclass(frozen=True)
class Delivered:
    predictions: Predictions  # NaN withdraws a stored one
    predicting: Mask  # the delivery's rows that have a key and a prediction
    n_without_point: int  # those that took theirs from their quantiles


def delivered(delivery: Delivery, keyed: KeyedRows, column: str, withdraws: bool) -> Delivered:
    """With `withdraws`, a row that has a key and no prediction takes the stored one back."""
    keys, points, axis = keyed.keys, delivery.predicted[column], keyed.axis
    quantiles, n_without_point = delivery.quantiles.get(column, {}), 0
    levels, values = tuple(quantiles), points
    if levels:
        values = np.column_stack([points, *quantiles.values()])
        lacking = keyed.has_key & np.isnan(points) & ~np.isnan(values).all(axis=1)
        values[lacking, 0] = _medians(levels, values[lacking, 1:])
        points, n_without_point = values[:, 0], int(np.count_nonzero(lacking))
    usable = keyed.has_key & ~np.isnan(points) if withdraws else usable_rows(delivery, column, keyed.has_key, points)
    if axis is not None:
        require_axis_values(delivery, axis, usable)
    rows, settled = one_per_key(delivery, keys, usable, values, axis=axis)
    predictions = Predictions(
        keys.key_site[rows],
        keys.time_or_id[rows],
        settled[:, 0].copy() if levels else settled,
        QuantileTable(levels, settled[:, 1:]) if levels else NO_QUANTILES,
        None if axis is None else axis[rows],
    )
    if withdraws and not usable.all():
        predictions = _with_withdrawals(predictions, keyed, ~usable)
    return Delivered(predictions, usable, n_without_point)


def _with_withdrawals(predictions: Predictions, keyed: KeyedRows, is_empty: Mask) -> Predictions:
    keys, axis = keyed.keys, keyed.axis
    # Infinity marks the empty rows while they are merged in key order behind the filled ones.
    marks = Predictions(keys.key_site, keys.time_or_id, np.full(len(keys), np.inf), axis=axis)
    both = current_predictions([marks[keyed.has_key & is_empty & (axis is None or axis != NO_AXIS)], predictions])
    return replace(both, value=np.where(np.isinf(both.value), np.nan, both.value))


def _medians(levels: Levels, quantiles: Floats) -> Floats:
    """On the line between each row's nearest levels on either side of 0.5; with one side only, its nearest."""
    offset, rows = np.array(levels) - 0.5, np.arange(len(quantiles))
    has_below, has_above = (~np.isnan(quantiles) & side for side in (offset < 0, offset > 0))
    below, above = len(levels) - 1 - has_below[:, ::-1].argmax(axis=1), has_above.argmax(axis=1)
    below, above = np.where(has_below.any(axis=1), below, above), np.where(has_above.any(axis=1), above, below)
    weight = np.divide(-offset[below], offset[above] - offset[below], np.zeros(len(rows)), where=above != below)
    medians: Floats = (1 - weight) * quantiles[rows, below] + weight * quantiles[rows, above]
    return medians
