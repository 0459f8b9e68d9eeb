"""Columns of times in a zone: clock readings, calendar days and periods."""

from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from gof_tracker.common.clock import DAY, zone
from gof_tracker.evaluation.arrays import Ints

_FIRST_DAY = date(1970, 1, 1)
_SEASONS = ("DJF", "MAM", "JJA", "SON")


class Period(NamedTuple):
    number_of: Callable[[Ints], Ints]  # from days since 1970
    name_of: Callable[[int], str]


def _months(days: Ints) -> Ints:
    return days.view("M8[D]").astype("M8[M]").view(np.int64)


def _week_name(week: int) -> str:
    year, number, _ = (_FIRST_DAY + timedelta(weeks=week)).isocalendar()
    return f"{year:04}-W{number:02}"


PERIODS = {
    "day": Period(lambda days: days, lambda day: str(_FIRST_DAY + timedelta(day))),
    "week": Period(lambda days: (days + 3) // 7, _week_name),  # 1970 began on a Thursday
    "month": Period(_months, lambda month: f"{1970 + month // 12:04}-{month % 12 + 1:02}"),
    "quarter": Period(lambda days: _months(days) // 3, lambda quarter: f"{1970 + quarter // 4:04}-Q{quarter % 4 + 1}"),
    "year": Period(lambda days: 1970 + _months(days) // 12, str),
    "water-year": Period(lambda days: 1970 + (_months(days) + 3) // 12, str),
    "season": Period(lambda days: (_months(days) + 1) % 12 // 3, _SEASONS.__getitem__),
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
    return _months(days(times, tz))


def period_numbers(times: Ints, period: str, tz: str | None) -> Ints:
    return PERIODS[period].number_of(days(times, tz))


def at_month_edge(times: Ints, tz: str | None) -> bool:
    """Whether all fall on a month's first day, or all on its last."""

    def holds_for(some: Ints) -> bool:
        dates = days(some, tz).view("M8[D]")
        return any(bool((day.astype("M8[M]") == day).all()) for day in (dates, dates + np.timedelta64(1, "D")))

    return holds_for(times[:: len(times) // 100 + 1]) and holds_for(times)  # a few settle it for most data
