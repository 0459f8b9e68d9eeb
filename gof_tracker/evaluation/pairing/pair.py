"""Give each sample its predictions."""

from dataclasses import replace

import numpy as np

from gof_tracker.common.clock import DAY
from gof_tracker.evaluation.arrays import (
    ABOVE,
    BELOW,
    Floats,
    Ints,
    Keys,
    Mask,
    Matched,
    NumberedPairs,
    Predictions,
    Samples,
    comparable,
    run_starts,
)
from gof_tracker.evaluation.calendar import at_month_edge
from gof_tracker.evaluation.pairing.matchers import PERIOD_OF, in_periods, matched
from gof_tracker.evaluation.settings import Settings

_LONGEST: dict[str | None, int] = {"daily": 2 * DAY, "monthly": 32 * DAY}  # with room for a clock change


def censoring_applied(observed: Floats, censored: Ints, censoring: str) -> Floats:
    """The observed values as the statistics see them: NaN for a censored sample that is left out."""
    if censoring == "limit" or not censored.any():
        return observed
    below = observed / 2 if censoring == "half" else np.nan
    return np.select([censored == BELOW, censored == ABOVE], [below, np.nan], observed)


def scored_values(samples: Samples, settings: Settings) -> Floats:
    return censoring_applied(samples.observed, samples.censored, settings.censored)


def reach(settings: Settings) -> int:
    """How far in time a prediction can lie from a sample that it counts for."""
    return _LONGEST.get(settings.match) or settings.tolerance or 0


def held_out(samples: Samples, settings: Settings, trained_until: int) -> Mask:
    """The samples that are known to lie after a training period, with all of the day or month that they stand for."""
    times, end = samples.time, np.array([trained_until])
    if period_of := PERIOD_OF.get(str(settings.match)):
        times, end = period_of(times, settings.tz), period_of(end, settings.tz)
    return times > end


def pair(samples: Samples, predictions: Predictions, settings: Settings, trained_until: int | None = None) -> Matched:
    """The pairs that count. Neither side of one lies in the training period."""
    if trained_until is not None and not settings.exact:
        predictions = predictions[predictions.time_or_id > trained_until]
    if not len(samples) or not len(predictions):
        return Matched.joined([])
    within = predictions.span().widened(reach(settings)).holds(samples.time_or_id)
    within &= ~np.isnan(scored_values(samples, settings))
    if trained_until is not None:
        within &= held_out(samples, settings, trained_until)
    keys = Keys(samples.key_site, samples.time_or_id)[within]
    pairs = matched(keys, predictions, settings, reach(settings))
    return pairs if len(keys) == len(samples) else replace(pairs, row=np.flatnonzero(within)[pairs.row])


def numbered_pairs(
    samples: Samples, predictions: Predictions, settings: Settings, trained_until: int | None
) -> NumberedPairs:
    pairs = pair(samples, predictions, settings, trained_until)
    rows = slice(None) if pairs.axis is None and len(pairs) == len(samples) else pairs.row
    observed, time = scored_values(samples, settings)[rows], None if pairs.axis is None else samples.time[rows]
    return NumberedPairs(samples.number[rows], observed, pairs.predicted, pairs.table, pairs.axis, time)


def several_in_a_period(samples: Keys, predictions: Keys, match: str, tz: str | None) -> bool:
    """Whether some sample's day or month has predictions at several times for its site. Those are in key order."""
    wanted, offered = comparable(in_periods(samples, match, tz), in_periods(predictions, match, tz))
    return bool(np.isin(offered[~run_starts(offered) & run_starts(predictions.time_or_id)], wanted).any())


def look_monthly(samples: Keys, tz: str | None, whole_days: bool) -> bool:
    """Whether several samples fall on a month's first day, or all on its last, with one time a month at a site."""
    if len(samples) < 2 or not at_month_edge(samples.time_or_id, tz):
        return False
    by_month = in_periods(samples, "monthly", tz)
    n_times, n_months = (len(np.unique(comparable(keys)[0])) for keys in (samples, by_month))
    # To several sites, at a time of day.
    one_visit = not whole_days and by_month.time_or_id.min() == by_month.time_or_id.max()
    return n_times == n_months and not one_visit
