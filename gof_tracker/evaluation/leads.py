"""The axis: one more integer that tells a version's predictions for one sample apart.

It is a lead in millionths, an issue time in microseconds, or the number of a repeat.
"""

from dataclasses import dataclass

import numpy as np

from gof_tracker.common.clock import DAY, NO_TIME
from gof_tracker.evaluation.arrays import Floats, Ints, Samples
from gof_tracker.evaluation.calendar import at_month_edge, days, months
from gof_tracker.evaluation.settings import LeadRule

NO_AXIS = NO_TIME
AXIS_GROUPINGS = ("lead", "repeat")
LEAD_SCALE = 1_000_000


@dataclass(frozen=True)
class LeadSamples(Samples):
    """A sample once for each value of the axis at which some version pairs it; or, if none does, once at NO_AXIS."""

    axis: Ints
    lead: Floats  # NaN for a repeat, and at NO_AXIS


def leads_of(rule: LeadRule, axis: Ints, times: Ints) -> Floats:
    """The leads of pairs whose samples have these times. NaN where there is none."""
    leads, known = np.full(len(axis), np.nan), axis != NO_AXIS
    if rule.axis == "lead":
        leads[known] = axis[known] / LEAD_SCALE
    elif rule.axis == "issued":
        known &= times != NO_TIME
        if period_of := {"dates": days, "months": months}.get(rule.counted_in):
            leads[known] = period_of(times[known], rule.tz) - period_of(axis[known], rule.tz)
        else:
            leads[known] = ((times[known] - axis[known]) / DAY).round(6)
    return leads


def could_be_monthly(times: Ints, tz: str | None) -> bool:
    """Whether there is one time a month at most: all on the same day of it, or all on its last."""
    times = np.unique(times[times != NO_TIME])
    month = months(times, tz)
    if len(np.unique(month)) < len(times):
        return False
    day_of_month = days(times, tz) - month.view("M8[M]").astype("M8[D]").view(np.int64)
    return len(np.unique(day_of_month)) <= 1 or at_month_edge(times, tz)


def seem_monthly(times: Ints, tz: str | None) -> bool:
    """One time alone does so only on a month's first day or its last."""
    known = np.setdiff1d(times, [NO_TIME])
    return could_be_monthly(known, tz) and (len(known) > 1 or at_month_edge(known, tz))


def lead_numbers(samples: LeadSamples) -> Ints:
    """What the predictions of one lead, or else of one repeat, have in common. NO_AXIS without either."""
    return np.where(
        np.isnan(samples.lead), samples.axis, (np.nan_to_num(samples.lead) * LEAD_SCALE).round().astype(int)
    )
