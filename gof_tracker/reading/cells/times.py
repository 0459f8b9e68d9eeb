"""Columns of times: typed, ISO 8601 or any usual spelling, in one column or with clock and zone apart."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gof_tracker.common.clock import DAY, HOUR, NO_TIME, SECOND, zone_name
from gof_tracker.common.errors import GofError
from gof_tracker.evaluation.arrays import Ints, Mask
from gof_tracker.evaluation.calendar import instants
from gof_tracker.reading.cells import dates, time_parts
from gof_tracker.reading.cells.columns import (
    Column,
    any_match,
    distinct,
    filled_texts,
    first,
    is_text,
    mask_of,
)
from gof_tracker.reading.cells.time_spellings import DATE_AND_CLOCK, holds_unix_times, interval_starts, is_typed_time
from gof_tracker.reading.cells.zones import SEASONAL, offset_of
from gof_tracker.reading.table import Table

T = TypeVar("T")

_COMPACT = r"^(\d{8})[T :_]?(\d\d)(\d\d)?(\d\d)?(Z?)$"
_YEARS = (-62_100_000_000 * SECOND, 253_370_000_000 * SECOND)  # the years 2 to 9998


@dataclass(frozen=True)
class Times:
    """Instants where `zoned`, else clock readings. A missing time is NO_TIME."""

    micros: Ints
    zoned: Mask
    whole_days: bool
    table: Table
    column: str

    @property
    def unzoned(self) -> Mask:
        mask: Mask = ~self.zoned & (self.micros != NO_TIME)
        return mask

    def read_in(self, tz: str, rows: Mask) -> Ints:
        """With the clock readings of these rows turned to instants."""
        micros = self.micros.copy()
        micros[rows] = instants(micros[rows], tz, self.whole_days)
        if (lost := rows & (micros == NO_TIME)).any():
            problem = f"is repeated or skipped by a clock change in {tz}. Give its offset, or a fixed --tz like -05:00."
            raise self.table.fault(first(lost), self.column, problem)
        return micros


def read_times(
    table: Table,
    names: Sequence[str],
    zone: str | None,
    day_first: bool | None,
    stated_zone: str | None = None,
    option: str = "--time",
) -> Times:
    """`names` are one column or the parts of a time, `zone` is a column, and `stated_zone` holds for all rows."""
    parts = time_parts.parts_of(table, names)
    times = _dates(table, names[0], time_parts.date_column(table, parts), day_first, option)
    if "hour" in parts:
        times = _with_clock(times, parts["hour"], time_parts.clock_column(table, parts))
    present = times.micros != NO_TIME
    if (wild := present & ((times.micros < _YEARS[0]) | (times.micros > _YEARS[1]))).any():
        raise table.fault(first(wild), names[0], "lies outside the years 2 to 9998. Correct it.")
    if zone is not None:
        return _with_zones(times, zone, *distinct(filled_texts(table.columns[zone])))
    if stated_zone in SEASONAL:
        return _with_seasons(times, SEASONAL[stated_zone])
    if stated_zone is not None:
        return _with_zones(times, names[-1], [stated_zone], np.zeros(len(table), np.int64))
    return times


def read_dates(table: Table, names: Sequence[str], day_first: bool | None) -> Times:
    """Readings on the dates that the cells show, whatever their offsets."""
    column = time_parts.date_column(table, time_parts.parts_of(table, names))
    if is_text(column):
        column = pc.replace_substring_regex(column, r"[T\s]\d\d?:\d\d.*", "")
    elif pa.types.is_timestamp(column.type):
        column = pc.local_timestamp(column)
    return _dates(table, names[0], column, day_first, "--time")


def _dates(table: Table, name: str, column: Column, day_first: bool | None, option: str) -> Times:
    """The `column` takes the place of the named one, so that a message shows the whole date that its parts make."""
    return _typed(table, name, column) or _spelled(table.with_columns({name: column}), name, day_first, option)


def _typed(table: Table, name: str, column: Column) -> Times | None:
    """The quick way, for timestamps and for text that is all ISO 8601."""
    whole_days = None
    if is_text(column):
        lengths = pc.binary_length(column)
        whole_days = (pc.max(lengths).as_py() or 0) <= 10
        text = pc.if_else(pc.equal(lengths, 0), None, column) if pc.min(lengths).as_py() == 0 else column
        for kind in (pa.timestamp("us"), pa.timestamp("us", "UTC")):
            try:
                text[:50].cast(kind)  # a cast goes on after its first failure
                column = text.cast(kind)
                break
            except pa.ArrowInvalid:
                continue
    if not is_typed_time(column):
        return None
    zoned = getattr(column.type, "tz", None) is not None
    stamps = column.cast(pa.timestamp("us", "UTC" if zoned else None), safe=False)
    micros = stamps.cast(pa.int64()).fill_null(NO_TIME).to_numpy(zero_copy_only=False)
    if whole_days is None:
        whole_days = not zoned and not (micros[micros != NO_TIME] % DAY).any()
    return Times(micros, np.full(len(micros), zoned), whole_days, table, name)


def _spelled(table: Table, name: str, day_first: bool | None, option: str) -> Times:
    text = interval_starts(filled_texts(table.columns[name]))
    present = mask_of(text.is_valid())
    if holds_unix_times(text):
        count = text.cast(pa.float64()).fill_null(0).to_numpy(zero_copy_only=False)
        micros = np.round(count * np.where(count < 1e11, SECOND, 1000)).astype(np.int64)
        return Times(np.where(present, micros, NO_TIME), present, False, table, name)
    parts = pc.extract_regex(_with_colons(text).fill_null(""), DATE_AND_CLOCK)
    days = _day_numbers(table, name, pc.struct_field(parts, "date"), day_first, option)
    midnight = Times(np.where(present, days * DAY, NO_TIME), np.zeros(len(table), bool), True, table, name)
    return _plus_clock(midnight, pc.struct_field(parts, "clock"), name, required=False)


def _with_colons(text: Column) -> Column:
    """202401311430 becomes 20240131 14:30."""
    if not any_match(text, _COMPACT):
        return text
    text = pc.replace_substring_regex(text, _COMPACT, r"\1 \2:\3:\4\5")
    text = pc.replace_substring_regex(text, r":(Z?)$", r"\1")
    return pc.replace_substring_regex(text, r":(Z?)$", r":00\1")  # it had only the hour


def _day_numbers(table: Table, name: str, written: Column, day_first: bool | None, option: str) -> Ints:
    spellings, which = distinct(written)
    if day_first is None and (day_first := dates.day_comes_first(spellings)) is None:
        row = first(which == next(n for n, text in enumerate(spellings) if dates.day_comes_first([text]) is None))
        raise table.fault(row, name, "can be read in two ways. Say which with --day-first or --month-first.")
    order = "day first" if day_first else "month first"

    def not_a_date(spelling: str) -> str:
        if spelling.replace(".", "", 1).isdigit():
            return (
                "is a number, not a date. Format a spreadsheet's serial numbers as dates;"
                f" for step counts use --id {name!r}; or leave the column out with {option} none."
            )
        return (
            f"is not a date{f' with the {order}' if spelling[0].isdigit() else ''}."
            f" Write it like 2024-01-31 14:00, or leave the column out with {option} none."
        )

    days = _each(spellings, which, lambda text: dates.day_number(text, bool(day_first)), 0, table, name, not_a_date)
    return np.take(days, which)


def _with_clock(days: Times, name: str, clock: Column) -> Times:
    if (timed := (days.micros != NO_TIME) & (days.micros % DAY != 0)).any():
        raise days.table.fault(
            first(timed), days.column, f"has a clock time, and so has {name!r}. Name one with --time."
        )
    return _plus_clock(days, interval_starts(clock), name, required=True)


def _plus_clock(days: Times, clock: Column, name: str, required: bool) -> Times:
    spellings, which = distinct(clock)
    if not any(spellings):
        return days
    problem = "has no clock time that can be read. Write it like 14:30, 2:30 PM or 14:30:00-05:00."
    midnight: tuple[int, int | None] = (0, None)
    parsed = _each(spellings, which, dates.clock_time, midnight, days.table, name, lambda _: problem)
    shift = np.array([time - (offset or 0) for time, offset in parsed])[which]
    zoned = np.array([offset is not None for _, offset in parsed])[which]
    # In a column of its own, an empty clock time is unknown. In one with the date, it is midnight.
    known = (days.micros != NO_TIME) & (np.array([bool(text) or not required for text in spellings])[which])
    return Times(np.where(known, days.micros + shift, NO_TIME), zoned | days.zoned, False, days.table, days.column)


def _each(
    spellings: list[str],
    which: Ints,
    parse: Callable[[str], T],
    empty: T,
    table: Table,
    name: str,
    problem: Callable[[str], str],
) -> list[T]:
    """Parse each different spelling once."""
    parsed = []
    for position, text in enumerate(spellings):
        try:
            parsed.append(parse(text) if text else empty)
        except ValueError:
            raise table.fault(first(which == position), name, problem(text)) from None
    return parsed


def _with_zones(times: Times, column: str, zones: list[str], which: Ints) -> Times:
    if times.whole_days:  # a date is the same date in any zone
        return times
    for position, zone in enumerate(zones):
        rows = times.unzoned & (which == position)
        if not zone or not rows.any():
            continue
        if (offset := offset_of(zone)) is not None:
            micros = times.micros - offset * rows
        else:
            try:
                name = zone_name(zone)
            except GofError:
                problem = "is not a zone that is known. Write it like CST, -06:00 or America/Chicago."
                raise times.table.fault(first(rows), column, problem) from None
            micros = times.read_in(name, rows)
        times = Times(micros, times.zoned | rows, False, times.table, times.column)
    return times


def _with_seasons(times: Times, zone: str) -> Times:
    """A table of every hour lists the repeated hour twice, in order, and may list the skipped one."""
    if times.whole_days:
        return times
    rows = np.flatnonzero(times.unzoned)
    readings, micros = times.micros[rows], times.micros.copy()
    micros[rows] = instants(readings, zone)
    for reading in np.unique(readings[micros[rows] == NO_TIME]):
        hour_before, hour_after = instants(np.array([reading - HOUR, reading + HOUR]), zone)
        same = rows[readings == reading]
        if hour_after - hour_before > 2 * HOUR:
            if len(same) != 2:
                problem = "is repeated by a clock change. Give its offset, as in 02:00+01:00."
                raise times.table.fault(same[0], times.column, problem)
            micros[same] = hour_before + HOUR, hour_after - HOUR
    return replace(times, micros=micros, zoned=micros != NO_TIME)
