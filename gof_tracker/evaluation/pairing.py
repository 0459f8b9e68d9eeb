"""Give each sample its prediction."""

import numpy as np

from gof_tracker.common.clock import DAY, END
from gof_tracker.evaluation.arrays import (
    ABOVE,
    BELOW,
    Floats,
    Ints,
    Keys,
    Mask,
    NumberedPairs,
    Pairs,
    Predictions,
    Samples,
    comparable,
    find,
    run_starts,
)
from gof_tracker.evaluation.calendar import at_month_edge, days, months
from gof_tracker.evaluation.settings import Settings

_PERIOD_OF = {"daily": days, "monthly": months}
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
    if period_of := _PERIOD_OF.get(str(settings.match)):
        times, end = period_of(times, settings.tz), period_of(end, settings.tz)
    return times > end


@np.errstate(over="ignore")  # the statistics say so
def pair(samples: Samples, predictions: Predictions, settings: Settings, trained_until: int | None = None) -> Pairs:
    """The pairs that count, never across sites. Neither side of one lies in the training period."""
    if trained_until is not None and not settings.exact:
        predictions = predictions[predictions.time_or_id > trained_until]
    if not len(samples) or not len(predictions):
        return Pairs.joined([])
    within = predictions.span().widened(reach(settings)).holds(samples.time_or_id)
    within &= ~np.isnan(scored_values(samples, settings))
    if trained_until is not None:
        within &= held_out(samples, settings, trained_until)
    keys = Keys(samples.key_site, samples.time_or_id)[within]
    pairs = _MATCHERS[settings.match or "exact"](keys, predictions, settings)
    return pairs if len(keys) == len(samples) else Pairs(np.flatnonzero(within)[pairs.row], pairs.predicted)


def numbered_pairs(
    samples: Samples, predictions: Predictions, settings: Settings, trained_until: int | None
) -> NumberedPairs:
    pairs = pair(samples, predictions, settings, trained_until)
    rows = slice(None) if len(pairs) == len(samples) else pairs.row
    return NumberedPairs(samples.number[rows], scored_values(samples, settings)[rows], pairs.predicted)


def neighbours(keys: Keys, predictions: Predictions) -> tuple[Ints, Ints, Ints, Ints]:
    """The site's last prediction up to each key and its first one after, and the gaps (END without one)."""
    wanted, offered = comparable(keys, predictions)
    following = np.searchsorted(offered, wanted, side="right")
    before, after = (following - 1).clip(min=0), following.clip(max=len(offered) - 1)
    has_before = (following > 0) & (predictions.key_site[before] == keys.key_site)
    has_after = (following < len(offered)) & (predictions.key_site[after] == keys.key_site)
    gap_before = np.where(has_before, keys.time_or_id - predictions.time_or_id[before], END)
    gap_after = np.where(has_after, predictions.time_or_id[after] - keys.time_or_id, END)
    return before, after, gap_before, gap_after


def _exact(keys: Keys, predictions: Predictions, _: Settings) -> Pairs:
    if keys.equals(Keys(predictions.key_site, predictions.time_or_id)):
        return Pairs(np.arange(len(keys)), predictions.value)
    found, at = find(*comparable(keys, predictions))
    return Pairs(np.flatnonzero(found), predictions.value[at])


def _nearest(keys: Keys, predictions: Predictions, settings: Settings) -> Pairs:
    before, after, gap_before, gap_after = neighbours(keys, predictions)
    found = np.minimum(gap_before, gap_after) <= reach(settings)
    nearest = np.where(gap_before <= gap_after, before, after)
    return Pairs(np.flatnonzero(found), predictions.value[nearest[found]])


def _linear(keys: Keys, predictions: Predictions, settings: Settings) -> Pairs:
    before, after, gap_before, gap_after = neighbours(keys, predictions)
    rows = np.flatnonzero((gap_before == 0) | (np.maximum(gap_before, gap_after) <= reach(settings)))
    weight = gap_before[rows] / (gap_before[rows] + gap_after[rows])
    first, second = predictions.value[before[rows]], predictions.value[after[rows]]
    return Pairs(rows, first + (weight * second - weight * first))


def _in_periods(keys: Keys, match: str | None, tz: str | None) -> Keys:
    return Keys(keys.key_site, _PERIOD_OF[str(match)](keys.time_or_id, tz))


def _period_mean(keys: Keys, predictions: Predictions, settings: Settings) -> Pairs:
    wanted, offered = comparable(*(_in_periods(each, settings.match, settings.tz) for each in (keys, predictions)))
    order = np.argsort(offered, kind="stable")  # a clock change at midnight can step back a day
    starts = np.flatnonzero(run_starts(offered[order]))
    means = np.add.reduceat(predictions.value[order], starts) / np.diff(starts, append=len(order))
    found, at = find(wanted, offered[order[starts]])
    return Pairs(np.flatnonzero(found), means[at])


_MATCHERS = {"exact": _exact, "nearest": _nearest, "linear": _linear, "daily": _period_mean, "monthly": _period_mean}


def several_in_a_period(samples: Keys, predictions: Keys, match: str, tz: str | None) -> bool:
    """Whether some sample's day or month holds more than one prediction for its site. Those are in key order."""
    wanted, offered = comparable(_in_periods(samples, match, tz), _in_periods(predictions, match, tz))
    return bool(np.isin(offered[~run_starts(offered)], wanted).any())


def look_monthly(samples: Keys, tz: str | None, whole_days: bool) -> bool:
    """Whether several samples fall on a month's first day, or all on its last, with one time a month at a site."""
    if len(samples) < 2 or not at_month_edge(samples.time_or_id, tz):
        return False
    by_month = _in_periods(samples, "monthly", tz)
    n_times, n_months = (len(np.unique(comparable(keys)[0])) for keys in (samples, by_month))
    one_visit = (
        not whole_days and by_month.time_or_id.min() == by_month.time_or_id.max()
    )  # to several sites, at a time of day
    return n_times == n_months and not one_visit
