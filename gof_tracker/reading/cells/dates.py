"""One date or clock time, however it is spelled."""

import re
from collections.abc import Sequence
from datetime import date

from gof_tracker.common.clock import HOUR, MINUTE, SECOND
from gof_tracker.reading.cells.zones import offset_of

_EPOCH = date(1970, 1, 1).toordinal()
MONTHS = (
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
)
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+")
_NUMERIC = re.compile(r"(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_CLOCK = re.compile(r"(\d\d?)(?::(\d\d)(?::(\d\d)(?:[.,](\d+))?)?)?\s*(?:([ap])\.?m\.?)?\s*(.*)", re.IGNORECASE)
_YEARS_AHEAD = 5


def day_comes_first(dates: Sequence[str]) -> bool | None:
    """What a column's dates show about the order of day and month. None if both orders fit and differ."""
    open_question = False
    for text in dates:
        if found := _NUMERIC.fullmatch(_WEEKDAY.sub("", text.lower())):
            a, b = int(found[1]), int(found[3])
            if a > 12 or b > 12:
                return a > 12 or found[2] == "."
            open_question |= found[2] != "." and a != b
    return None if open_question else True


def day_number(text: str, day_first: bool) -> int:
    """Days since 1970. Raises ValueError."""
    text = _WEEKDAY.sub("", text.lower())
    if found := _NUMERIC.fullmatch(text):
        day, month = (found[1], found[3]) if day_first else (found[3], found[1])
        return _days(found[4], int(month), day)
    if found := re.fullmatch(r"(\d{4})(?:[./-](\d\d?)(?:[./-](\d\d?))?)?|(\d{4})(\d\d)(\d\d)", text):
        year, month, day = [*filter(None, found.groups()), "1", "1"][:3]
        if found[0].count(".") == 1 or (len(text) == 4 and not 1500 < int(year) < 2500):
            raise ValueError(text)  # a decimal year, or a step count
        return _days(year, int(month), day)
    return _days_with_named_month(text)


def _days_with_named_month(text: str) -> int:
    text = re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text)
    words, numbers = re.findall(r"[^\W\d]+", text), re.findall(r"\d+", text)
    months = [n for n, name in enumerate(MONTHS, 1) if len(words) == 1 and name.startswith(words[0])]
    if len(months) != 1 or len(words[0]) < 3 or [len(number) for number in numbers] in ([], [1], [2]):
        raise ValueError(text)
    if len(numbers) == 1:  # a month and its year
        return _days(numbers[0], months[0], "1")
    day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
    return _days(year, months[0], day)


def _days(year: str, month: int, day: str) -> int:
    if len(year) not in (2, 4) or len(day) > 2:
        raise ValueError(year)
    return date(int(year) if len(year) == 4 else full_year(int(year)), month, int(day)).toordinal() - _EPOCH


def full_year(two_digits: int) -> int:
    """The latest such year that is at most five years ahead."""
    latest = date.today().year + _YEARS_AHEAD
    return latest - (latest - two_digits) % 100


def clock_time(text: str) -> tuple[int, int | None]:
    """The time since midnight, and the offset if one is given. Raises ValueError."""
    text = re.sub(r"^0 days |(?i:\s*(uhr|hrs?|h)$)|[()]", "", re.sub(r"^(\d\d?)h(?=\d\d)", r"\1:", text))
    text = re.sub(r"^(\d\d?)(\d\d)(\d\d)?(?![\d:])", lambda found: ":".join(filter(None, found.groups())), text)
    found = _CLOCK.fullmatch(text)
    if not found:
        raise ValueError(text)
    hour, minute, second = (int(part or 0) for part in found.groups()[:3])
    if found[5]:
        if not 1 <= hour <= 12:
            raise ValueError(text)
        hour = hour % 12 + (12 if found[5].lower() == "p" else 0)
    since_midnight = hour * HOUR + minute * MINUTE + second * SECOND + int((found[4] or "").ljust(6, "0")[:6])
    offset = offset_of(found[6]) if found[6] else None
    if minute > 59 or second > 59 or since_midnight > 24 * HOUR or (found[6] and offset is None):
        raise ValueError(text)
    return since_midnight, offset
