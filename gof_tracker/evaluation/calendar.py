"""Columns of times in a zone: clock readings, calendar days and periods."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gof_tracker.common.clock import DAY, zone
from gof_tracker.evaluation.arrays import Ints

_SEASONS = ("DJF", "MAM", "JJA", "SON")


class Period(NamedTuple):
    number_of: Callable[[Ints], Ints]  # from months since January 1970
    name_of: Callable[[int], str]


PERIODS = {
    "month": Period(lambda months: months, lambda month: f"{1970 + month // 12:04}-{month % 12 + 1:02}"),
    "year": Period(lambda months: 1970 + months // 12, str),
    "water-year": Period(lambda months: 1970 + (months + 3) // 12, str),
    "season": Period(lambda months: (months + 1) % 12 // 3, _SEASONS.__getitem__),
}


def clock_readings(times: Ints, tz: str | None) -> Ints:
    """What a clock in the zone shows at these instants."""
    if tz is None:
        return times
    import pandas as pd

    local = pd.DatetimeIndex(times.view("M8[us]"), tz="UTC").tz_convert(zone(tz))
    return local.tz_localize(None).to_numpy("M8[us]").view(np.int64)


def instants(readings: Ints, tz: str, whole_days: bool = False) -> Ints:
    """When a clock in the zone shows these readings: NO_TIME where a clock change repeats or skips one.

    A whole day starts at its first moment, whatever happens to its midnight.
    """
    import pandas as pd

    local = pd.DatetimeIndex(readings.view("M8[us]")).tz_localize(
        zone(tz),
        ambiguous=np.ones(len(readings), bool) if whole_days else "NaT",
        nonexistent="shift_forward" if whole_days else "NaT",
    )
    return local.tz_convert(None).to_numpy("M8[us]").view(np.int64)


def days(times: Ints, tz: str | None) -> Ints:
    return clock_readings(times, tz) // DAY


def months(times: Ints, tz: str | None) -> Ints:
    return clock_readings(times, tz).view("M8[us]").astype("M8[M]").view(np.int64)


def period_numbers(times: Ints, period: str, tz: str | None) -> Ints:
    return PERIODS[period].number_of(months(times, tz))


def at_month_edge(times: Ints, tz: str | None) -> bool:
    """Whether all fall on a month's first day, or all on its last."""

    def holds_for(some: Ints) -> bool:
        dates = days(some, tz).view("M8[D]")
        return any(bool((day.astype("M8[M]") == day).all()) for day in (dates, dates + np.timedelta64(1, "D")))

    return holds_for(times[:: len(times) // 100 + 1]) and holds_for(times)  # a few settle it for most data
