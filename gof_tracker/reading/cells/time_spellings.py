"""Which kind of time a column holds, told by how its cells are spelled."""

import pyarrow as pa
import pyarrow.compute as pc

from gof_tracker.reading.cells import dates, time_parts
from gof_tracker.reading.cells.columns import (
    Column,
    all_match,
    any_match,
    filled_texts,
    glance,
    is_text,
    mask_of,
)

DATE_AND_CLOCK = r"(?s)^(?P<date>.*?)(?:(?:[Tt_]|,?\s+(?:at\s+)?)(?P<clock>\d\d?(?::\d\d.*|\s*[AaPp][Mm])))?$"
_DIGITS = r"(1[89]|2[01])\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])([T :_]?([01]\d|2[0-4])([0-5]\d){0,2}Z?)?"
_UNIX = r"(1\d|2[01])\d{8}(\.\d+)?|(1\d|2[01])\d{11}"
_UNTIL = r"(?:\s+(?:-|\x{2013}|to)\s+)"
# After a bare date, only another date ends an interval: `14.06.2021 - 10:00` is one time.
_INTERVAL = (
    rf"^(.*?\d:\d\d.*?){_UNTIL}\d.*$|^(.*?\d){_UNTIL}\d+[-./]\d+[-./]\d.*$"
    r"|^(\d{4}-\d\d-\d\d[^/]*)/(?:\d{4}-|P).*$"
)
_WRITTEN_CLOCK = r"(0 days )?\d\d?([:h]\d\d([^\d].*)?|\s*[AaPp]\.?[Mm]\.?)"


def holds_written_clocks(column: Column) -> bool:
    """Clock times that could be nothing else, such as 14:30."""
    return all_match(time_parts.clock_cells(glance(column)), _WRITTEN_CLOCK)


def holds_clock_times(column: Column) -> bool:
    """Written clock times, numbers such as 1430, or nothing at all."""
    if is_typed_time(column):
        return bool(column.null_count == len(column))
    cells = time_parts.clock_cells(glance(column)[:1]).drop_null()
    return not len(cells) or all_match(cells, rf"\d{{1,4}}|{_WRITTEN_CLOCK}")


def is_all_midnight(column: Column) -> bool:
    """Whether a column of dates leaves the clock time to another."""
    clocks = pc.extract_regex(glance(column), r"(?P<clock>\d\d?:[\d:.]+)").drop_null()
    return not any_match(pc.struct_field(clocks, "clock"), "[1-9]")


def is_typed_time(column: Column) -> bool:
    return bool(pa.types.is_timestamp(column.type) or pa.types.is_date(column.type))


def holds_dates(column: Column, in_digits_too: bool = False) -> bool:
    """Dates that could be nothing else. Bare digits, such as 20240131 or 202401311430, count only on request."""
    if is_typed_time(column) or (is_text(column) and _holds_written_dates(column)):
        return True
    return in_digits_too and all_match(glance(column), _DIGITS)


def _holds_written_dates(column: Column) -> bool:
    cells = filled_texts(column[:20]).drop_null()
    if not all_match(cells, r".*\d\d.*"):
        return False
    parts = pc.extract_regex(interval_starts(cells), DATE_AND_CLOCK).to_pylist()
    return all(_is_written_date(each["date"]) for each in parts)


def _is_written_date(text: str) -> bool:
    try:
        dates.day_number(text, day_first=dates.day_comes_first([text]) is not False)
    except ValueError:
        return False
    return not text.isdigit()


def holds_unix_times(text: Column) -> bool:
    """Ten digits can also be a year, a month, a day and an hour, as in 2024013114."""
    if not all_match(text, _UNIX):
        return False
    cells = glance(text)
    are_dates = 2 * mask_of(pc.match_substring_regex(cells, f"^{_DIGITS}$")).sum() > len(cells)
    return not are_dates or (len(cells) < 10 and cells[0].as_py() < "19")


def interval_starts(text: Column) -> Column:
    """With the start of each interval in its place."""
    if not any_match(glance(text), _INTERVAL):
        return text
    return pc.replace_substring_regex(text, _INTERVAL, r"\1\2\3")
