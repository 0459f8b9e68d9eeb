"""A time that is spread over columns: which part each holds, and the date and the clock time that they make."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from gof_tracker.common.errors import GofError
from gof_tracker.common.words import listing
from gof_tracker.reading.cells import dates
from gof_tracker.reading.cells.columns import MISSING, Column, all_match, filled_texts, first, glance, mask_of
from gof_tracker.reading.names import plain, time_part_of
from gof_tracker.reading.table import Table

Parts = dict[str, str]  # the column of each part

CLOCK_PARTS = ("hour", "minute", "second")
_DATES = (("date",), ("year", "month", "day"), ("year", "day_of_year"), ("year", "month"))
_NO_CLOCK = (*MISSING, "--:--", "--:--:--")
_SPELLINGS = {
    "year": r"(1[5-9]|2[0-4])?\d\d|\d",
    "month": rf"0?[1-9]|1[0-2]|(?i:({'|'.join(month[:3] for month in dates.MONTHS)})[a-z]*\.?)",
    "day": r"0?[1-9]|[12]\d|3[01]",
    "day_of_year": r"0{0,2}[1-9]|0?[1-9]\d|[12]\d\d|3[0-5]\d|36[0-6]",
    "hour": r"([01]?\d|2[0-4])(\.(0*|250*|50*|750*))?|([01]?\d|2[0-4])?[0-5]\d|\d\d?:\d\d.*",
    "minute": r"[0-5]?\d(\.0*)?",
    "second": r"[0-5]?\d(\.\d*)?",
}
_FROM_TO = r"\d\d:\d\d[-\x{2013}]\d\d:\d\d"
_WITH_OFFSET = r".*[^\d]0\d:\d\d|.*1[0-2]:\d\d"
_QUARTERS = {r"\.0*$": "", r"\.250*$": ":15", r"\.50*$": ":30", r"\.750*$": ":45"}


def holds_part(column: Column, part: str) -> bool:
    return all_match(pc.replace_substring_regex(glance(column), r"\.0*$", ""), _SPELLINGS[part])


def parts_by_name(names: Sequence[str]) -> Parts:
    """`mm` is the month the first time, and the minute the second."""
    parts: Parts = {}
    for name in names:
        part = time_part_of(name)
        if part == "month" and plain(name) in ("m", "mm") and "hour" in parts:
            part = "minute"
        if part:
            parts.setdefault(part, name)
    return parts


def parts_of(table: Table, names: Sequence[str]) -> Parts:
    """By their names where those tell; else in the order given, from the largest part to the smallest."""
    if len(names) == 1:
        return {"date": names[0]}
    named = parts_by_name(names)
    if "year" in named and "day" in named and "month" not in named and len(named) == len(names):
        named["day_of_year"] = named.pop("day")
    if len(named) == len(names) and _is_whole(named):
        return named
    order = _order_of_parts(table, names, has_month="month" in named)
    if len(names) > len(order):
        raise GofError(
            f"--time: {listing(names)} do not make a time. Give a date, or columns named year and month, year and doy,"
            " or year, month and day; then a clock time, or the hour, minute and second."
        )
    return dict(zip(order, names, strict=False))


def _order_of_parts(table: Table, names: Sequence[str], has_month: bool) -> tuple[str, ...]:
    cells = glance(table.columns[names[0]])
    if not all_match(cells, r"\d{1,4}(\.0*)?") and len(names) <= 4 and not holds_part(cells, "month"):
        return ("date", *CLOCK_PARTS)
    first_part, second_part = map(time_part_of, names[:2])
    if second_part in ("day_of_year", "month") and len(names) == 2:
        return ("year", str(second_part))
    if first_part == "year" and second_part in ("day_of_year", "day") and not has_month:
        return ("year", "day_of_year", *CLOCK_PARTS)
    return ("year", "month", "day", *CLOCK_PARTS) if len(names) > 2 else ()


def _is_whole(parts: Parts) -> bool:
    """Whether no larger part is lacking."""
    clock = [part for part in CLOCK_PARTS if part in parts]
    calendar = parts.keys() - set(clock)
    has_day = bool(calendar & {"day", "day_of_year"})
    return calendar in map(set, _DATES) and tuple(clock) == CLOCK_PARTS[: len(clock)] and (has_day or not clock)


def date_column(table: Table, parts: Parts) -> Column:
    if "date" in parts:
        return table.columns[parts["date"]]
    year = _digits(table, parts["year"])
    if time_part_of(parts["year"]) == "year":
        year = _with_century(year)
    if "day_of_year" in parts:
        return _from_day_of_year(table, parts, year)
    day = _digits(table, parts["day"]) if "day" in parts else "01"
    return pc.binary_join_element_wise(year, _digits(table, parts["month"]), day, "-")


def _digits(table: Table, name: str) -> Column:
    """Whole numbers as text, though a gap in the column has made them `4.0`."""
    text = filled_texts(table.columns[name])
    return pc.replace_substring_regex(text, r"\.0*$", "") if pc.any(pc.match_substring(text, ".")).as_py() else text


def _with_century(years: Column) -> Column:
    short = [year for year in pc.unique(years).drop_null().to_pylist() if year.isdecimal() and len(year) <= 2]
    full = pa.array([str(dates.full_year(int(year))) for year in short], pa.string())
    return pc.coalesce(full.take(pc.index_in(years, pa.array(short, pa.string()))), years) if short else years


def _from_day_of_year(table: Table, parts: Parts, year: Column) -> Column:
    day = _digits(table, parts["day_of_year"])
    for part, text in (("year", year), ("day_of_year", day)):
        _require_spelling(table, parts[part], part, text)
    years, days = (text.cast(pa.int64()).fill_null(1).to_numpy() for text in (year, day))
    new_year = (years - 1970).astype("M8[Y]")
    found = new_year.astype("M8[D]") + (days - 1)
    missing = mask_of(pc.or_(year.is_null(), day.is_null()))
    if (beyond := (found.astype("M8[Y]") != new_year) & ~missing).any():
        raise table.fault(first(beyond), parts["day_of_year"], "is past the last day of its year. Correct it.")
    return pa.array(found, mask=missing)


def _require_spelling(table: Table, name: str, part: str, text: Column) -> None:
    wrong = mask_of(pc.invert(pc.match_substring_regex(text, f"^({_SPELLINGS[part]})$")))
    if wrong.any():
        raise table.fault(first(wrong), name, f"is not a {part.replace('_', ' ')}. Correct it, or check --time.")


def clock_cells(column: Column) -> Column:
    return filled_texts(column, _NO_CLOCK)


def clock_column(table: Table, parts: Parts) -> Column:
    """As text that `dates.clock_time` reads."""
    if "minute" not in parts:
        return _whole_clock(clock_cells(table.columns[parts["hour"]]), time_part_of(parts["hour"]) == "hour")
    pieces = [_digits(table, parts["hour"])]
    for part in (part for part in CLOCK_PARTS[1:] if part in parts):
        text = _digits(table, parts[part])
        _require_spelling(table, parts[part], part, text)
        pieces.append(pc.replace_substring_regex(text, r"^(\d)(\.|$)", r"0\1\2"))
    return pc.binary_join_element_wise(*pieces, ":")


def _whole_clock(text: Column, counts_hours: bool) -> Column:
    spellings = pc.unique(text).drop_null()
    if counts_hours and all_match(spellings, r"\d\d?(\.(0*|250*|50*|750*))?"):
        for fraction, minutes in _QUARTERS.items():
            text = pc.replace_substring_regex(text, fraction, minutes)
    elif all_match(spellings, r"\d{1,6}(\.0)?") and not all_match(spellings, r"\d\d?"):
        # Beside 100 and 2345, 15 is a quarter past midnight that has lost its zeros.
        text = pc.replace_substring(text, ".0", "")
        if (width := pc.max(pc.binary_length(text)).as_py()) > 2:
            text = pc.utf8_lpad(text, 4 if width <= 4 else 6, "0")
    elif all_match(spellings, _FROM_TO) and not all_match(spellings, _WITH_OFFSET):
        text = pc.utf8_slice_codeunits(text, 0, 5)  # intervals, as no offset is so large
    return text
