"""Rows with the same key: identical ones count once, and differing ones need a decision."""

import numpy as np
import pyarrow as pa

from gof_tracker.common.clock import NO_TIME
from gof_tracker.common.errors import GofError
from gof_tracker.evaluation.arrays import Floats, Ints, Keys, Mask, ascending, comparable, run_starts
from gof_tracker.evaluation.ordering import as_one
from gof_tracker.ingest.keying.axis import axis_values
from gof_tracker.ingest.keying.zones import placed
from gof_tracker.reading.cells.columns import first, mask_of
from gof_tracker.reading.delivery import Delivery
from gof_tracker.reading.repeat_advice import repeated_key
from gof_tracker.storage.state import Revision

RowIndex = Ints | slice


def usable_rows(delivery: Delivery, column: str, has_key: Mask, values: Floats) -> Mask:
    usable: Mask = has_key & ~np.isnan(values)
    if not usable.any():
        raise GofError(f"No row of {delivery.name} has both its key and a value for {column!r}. Check the columns.")
    return usable


def one_per_key(
    delivery: Delivery, keys: Keys, usable: Mask, values: Floats, censored: Ints | None = None, axis: Ints | None = None
) -> tuple[RowIndex, Floats]:
    """The rows that count, in key order, and their values. With `censored` they are samples, and may be replicates.

    An `axis` is part of the key. `values` may have a row for each: a prediction's point and quantiles.
    """
    rows: RowIndex = slice(None) if usable.all() else np.flatnonzero(usable)
    key = _as_one_integer(keys, axis, rows)
    if ascending(key):
        return rows, values[rows]
    rows = np.flatnonzero(usable)
    order = np.argsort(key)
    starts = run_starts(key[order])
    if starts.all():
        return rows[order], values[rows[order]]
    rows = rows[np.argsort(key, kind="stable")]
    values, leader = values[rows], np.flatnonzero(starts)[np.cumsum(starts) - 1]
    _refuse_ids_that_are_sites(delivery, rows, leader)
    other_sign = np.zeros(len(rows), bool) if censored is None else censored[rows] != censored[rows[leader]]
    unequal = (values != values[leader]) & ~(np.isnan(values) & np.isnan(values[leader]))
    differs = other_sign | unequal.reshape(len(rows), -1).any(axis=1)
    if delivery.duplicates == "keep" and censored is not None:
        return rows, values
    if not differs.any():
        return rows[starts], values[starts]
    if delivery.duplicates != "mean" or other_sign.any():
        clash = first(other_sign if delivery.duplicates == "mean" else differs)
        example = (int(rows[leader[clash]]), int(rows[clash]))
        raise repeated_key(delivery, rows[leader[differs]], rows[differs], example, are_samples=censored is not None)
    edges = np.flatnonzero(starts)
    excess = np.add.reduceat(values - values[leader], edges)
    return rows[starts], values[starts] + (excess.T / np.diff(edges, append=len(rows))).T


def times_repeat(delivery: Delivery) -> bool:
    """Whether two rows have the same site, time and value of the axis."""
    assert delivery.times is not None
    times = delivery.times.micros
    key = _as_one_integer(Keys(_own_site_codes(delivery), times), axis_values(delivery), times != NO_TIME)
    return not ascending(key) and len(np.unique(key)) < len(key)


def _as_one_integer(keys: Keys, axis: Ints | None, rows: RowIndex | Mask) -> Ints:
    (key,) = comparable(keys[rows])
    return key if axis is None else as_one([key], [axis[rows]])[0]


def _refuse_ids_that_are_sites(delivery: Delivery, rows: Ints, leader: Ints) -> None:
    if delivery.roles.id_was_guessed and delivery.times:
        times = delivery.times.micros[rows]
        if (moved := times != times[leader]).any():
            raise id_is_a_site(delivery, int(rows[first(moved)]))


def id_is_a_site(delivery: Delivery, row: int) -> GofError:
    column = delivery.roles.id[0]
    return delivery.table.fault(
        row,
        column,
        f"repeats at different times. If it names a place or a series, use --site {column!r};"
        f" if it is the sample's id, confirm that with --id {column!r}.",
    )


def own_keys(delivery: Delivery, tz: str | None) -> tuple[Keys, Mask]:
    """Keys that hold within this delivery alone, where there is no dataset. It has ids or times."""
    if (ids := delivery.ids) is not None:
        time_or_id = _codes(ids) if pa.types.is_string(ids.type) else ids.fill_null(0).to_numpy()
        return Keys(np.zeros(len(delivery), np.int64), time_or_id), mask_of(ids.is_valid())
    keys = time_keys(delivery, tz)
    has_time = keys.time_or_id != NO_TIME
    return keys, has_time if delivery.sites is None else has_time & mask_of(delivery.sites.is_valid())


def time_keys(delivery: Delivery, tz: str | None) -> Keys:
    assert delivery.times is not None
    return Keys(_own_site_codes(delivery), placed(delivery.times, Revision(), "", tz)[0])


def _own_site_codes(delivery: Delivery) -> Ints:
    return np.zeros(len(delivery), np.int64) if delivery.sites is None else _codes(delivery.sites)


def _codes(labels: pa.Array) -> Ints:
    codes: Ints = labels.dictionary_encode().indices.fill_null(-1).to_numpy().astype(np.int64)
    return codes
