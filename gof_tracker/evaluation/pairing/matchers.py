"""The ways in which a key finds its prediction, never across sites, leads, issue times or repeats."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from gof_tracker.common.clock import END
from gof_tracker.evaluation.arrays import (
    Floats,
    Ints,
    Keys,
    Mask,
    Matched,
    Predictions,
    ascending,
    comparable,
    find,
    run_starts,
)
from gof_tracker.evaluation.calendar import days, months
from gof_tracker.evaluation.settings import Settings

PERIOD_OF = {"daily": days, "monthly": months}


class _Match(NamedTuple):
    rows: Ints  # of the keys that have a prediction
    values_of: Callable[[Floats], Floats]  # theirs, from the predictions' points or from their rows of quantiles


def matched(keys: Keys, predictions: Predictions, settings: Settings, reach: int) -> Matched:
    if predictions.axis is None:
        rows, values_of = _MATCHERS[settings.match or "exact"](keys, predictions, settings)
        return Matched(rows, values_of(predictions.value), predictions.table.mapped(values_of))
    if settings.exact:
        return _all_at_each_key(keys, predictions)
    return _within_each_series(keys, predictions, predictions.axis, settings, reach)


def neighbours(keys: Keys, predictions: Keys) -> tuple[Ints, Ints, Ints, Ints]:
    """The site's last prediction up to each key and its first one after, and the gaps (END without one)."""
    wanted, offered = comparable(keys, predictions)
    following = np.searchsorted(offered, wanted, side="right")
    before, after = (following - 1).clip(min=0), following.clip(max=len(offered) - 1)
    has_before = (following > 0) & (predictions.key_site[before] == keys.key_site)
    has_after = (following < len(offered)) & (predictions.key_site[after] == keys.key_site)
    gap_before = np.where(has_before, keys.time_or_id - predictions.time_or_id[before], END)
    gap_after = np.where(has_after, predictions.time_or_id[after] - keys.time_or_id, END)
    return before, after, gap_before, gap_after


def in_periods(keys: Keys, match: str | None, tz: str | None) -> Keys:
    return Keys(keys.key_site, PERIOD_OF[str(match)](keys.time_or_id, tz))


def _taking(rows: Ints, at: Any) -> _Match:
    return _Match(rows, lambda values: values[at])


def _exact(keys: Keys, predictions: Keys, _: Settings) -> _Match:
    if keys.equals(Keys(predictions.key_site, predictions.time_or_id)):
        return _taking(np.arange(len(keys)), slice(None))
    found, at = find(*comparable(keys, predictions))
    return _taking(np.flatnonzero(found), at)


def _nearest(keys: Keys, predictions: Keys, settings: Settings) -> _Match:
    before, after, gap_before, gap_after = neighbours(keys, predictions)
    found = np.minimum(gap_before, gap_after) <= (settings.tolerance or 0)
    return _taking(np.flatnonzero(found), np.where(gap_before <= gap_after, before, after)[found])


def _linear(keys: Keys, predictions: Keys, settings: Settings) -> _Match:
    before, after, gap_before, gap_after = neighbours(keys, predictions)
    rows = np.flatnonzero((gap_before == 0) | (np.maximum(gap_before, gap_after) <= (settings.tolerance or 0)))
    weight = gap_before[rows] / (gap_before[rows] + gap_after[rows])
    before, after = before[rows], np.where(weight == 0, before[rows], after[rows])

    @np.errstate(over="ignore")  # the statistics say so
    def between(values: Floats) -> Floats:
        first, second = values[before].T, values[after].T
        return (first + (weight * second - weight * first)).T

    return _Match(rows, between)


def _period_mean(keys: Keys, predictions: Keys, settings: Settings) -> _Match:
    wanted, offered = comparable(*(in_periods(each, settings.match, settings.tz) for each in (keys, predictions)))
    order = np.argsort(offered, kind="stable")  # a clock change at midnight can step back a day
    starts = np.flatnonzero(run_starts(offered[order]))
    found, at = find(wanted, offered[order[starts]])

    @np.errstate(over="ignore")
    def means(values: Floats) -> Floats:
        every: Floats = (np.add.reduceat(values[order], starts).T / np.diff(starts, append=len(order))).T
        return every[at]

    return _Match(np.flatnonzero(found), means)


_MATCHERS = {"exact": _exact, "nearest": _nearest, "linear": _linear, "daily": _period_mean, "monthly": _period_mean}


def _all_at_each_key(keys: Keys, predictions: Predictions) -> Matched:
    wanted, offered = comparable(keys, predictions)
    rows, at = _within_ranges(offered.searchsorted(wanted), offered.searchsorted(wanted, side="right"))
    taken = predictions if len(at) == len(predictions) and ascending(at) else predictions[at]
    return Matched(rows, taken.value, taken.table, taken.axis)


def _within_each_series(keys: Keys, predictions: Predictions, axis: Ints, settings: Settings, reach: int) -> Matched:
    """A series is a site's predictions at one value of the axis. Each is matched as if it were a site."""
    order = np.lexsort((axis, predictions.key_site))
    predictions, axis = replace(predictions, axis=None)[order], axis[order]
    starts = run_starts(predictions.key_site) | run_starts(axis)
    series = np.cumsum(starts, dtype=np.int64)
    near, rows = _keys_within_reach(keys, predictions, starts, reach)
    found = matched(Keys(series[near], keys.time_or_id[rows]), replace(predictions, key_site=series), settings, reach)
    rows, axis = rows[found.row], axis[near[found.row]]
    return replace(found, row=rows, axis=axis)[np.lexsort((axis, rows))]


def _keys_within_reach(keys: Keys, predictions: Keys, series_starts: Mask, distance: int) -> tuple[Ints, Ints]:
    """Each key once for every series that comes near it: one of that series' predictions, and the key's row."""
    bounds = (Keys(predictions.key_site, predictions.time_or_id + step) for step in (-distance, distance))
    wanted, earliest, latest = comparable(keys, *bounds)
    order = np.argsort(wanted, kind="stable")
    first, stop = wanted[order].searchsorted(earliest), wanted[order].searchsorted(latest, side="right")
    near, at = _within_ranges(np.where(series_starts, first, np.maximum(first, np.roll(stop, 1))), stop)
    return near, order[at]


def _within_ranges(first: Ints, stop: Ints) -> tuple[Ints, Ints]:
    """Every position within these ranges: which range it is of, and the position."""
    sizes = stop - first
    which = np.repeat(np.arange(len(sizes)), sizes)
    return which, np.arange(len(which)) + np.repeat(stop - np.cumsum(sizes), sizes)
