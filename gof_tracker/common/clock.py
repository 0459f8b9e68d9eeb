"""Single times, durations and zones as users type them. Inside, a time is microseconds since 1970."""

import re
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from functools import cache
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from gof_tracker.common.errors import GofError, nearest

When = str | date | datetime

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
NO_TIME = -(2**63)  # NumPy's NaT
BEGINNING = -(2**62)
END = 2**62

_EPOCH = datetime(1970, 1, 1)
_EPOCH_UTC = _EPOCH.replace(tzinfo=UTC)
_TICK = timedelta(microseconds=1)
_UNITS = {"d": DAY, "h": HOUR, "min": MINUTE, "s": SECOND}
_UNIT_SPELLINGS = {"day": "d", "hr": "h", "hour": "h", "m": "min", "minute": "min", "sec": "s", "second": "s"}


def micros(moment: datetime) -> int:
    """A zoneless time counts as if it were UTC."""
    return (moment - (_EPOCH_UTC if moment.tzinfo else _EPOCH)) // _TICK


def now() -> int:
    return micros(datetime.now(UTC))


def instant(time: int) -> datetime:
    return _EPOCH_UTC + timedelta(0, 0, time)


def iso(moment: datetime) -> str:
    return moment.isoformat().replace("+00:00", "Z")


def fixed_offset(text: str) -> timedelta | None:
    found = re.fullmatch(r"(?:UTC|GMT)?\s*([+-])([01]?\d):?([0-5]\d)?", text, re.IGNORECASE)
    return int(found[1] + "1") * timedelta(hours=int(found[2]), minutes=int(found[3] or 0)) if found else None


@cache
def zone_name(text: str) -> str:
    """The proper spelling of a zone such as America/Chicago, or of an offset such as -06:00."""
    if (offset := fixed_offset(text.strip())) is not None:
        return str(timezone(offset))
    names = {name.casefold(): name for name in sorted(available_timezones() - {"localtime"})}
    if text.strip().casefold() not in names:
        by_place = {name.rpartition("/")[2]: name for name in names.values() if "/" in name}
        example = by_place.get(nearest(text.rpartition("/")[2], by_place) or "", "America/Chicago")
        raise GofError(f"--tz {text!r} is not a time zone. Give a name such as {example}, or an offset such as -06:00.")
    return names[text.strip().casefold()]


def zone(name: str | None) -> tzinfo:
    if name is None:
        return UTC
    offset = fixed_offset(name)
    return ZoneInfo(name) if offset is None else timezone(offset)


class Ends(NamedTuple):
    first: datetime
    last: datetime


def period(when: When, option: str) -> Ends:
    """The first and last moment of a year, a month, a day or a single time."""
    text = when.isoformat() if isinstance(when, date) else str(when).strip().replace("/", "-").upper()
    try:
        if found := re.fullmatch(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?|(\d{4})(\d\d)(\d\d)", text):
            parts = [int(part) for part in found.groups() if part]
            year, month, day = [*parts, 1, 1][:3]
            first = datetime(year, month, day)
            if len(parts) == 3:
                return Ends(first, first + (timedelta(days=1) - _TICK))
            month = month if len(parts) == 2 else 12
            return Ends(first, datetime(year + month // 12, month % 12 + 1, 1) - _TICK)
        moment = datetime.fromisoformat(text)
        return Ends(moment, moment)
    except ValueError:
        raise GofError(f"{option} {when!r} is not a time. Write it like 2024-03-31 or 2024-03-31T14:00:00Z.") from None


def as_of(when: When | None) -> int:
    """The moment that a query looks back from."""
    return END if when is None else micros(period(when, "--as-of").last)


def duration(length: str | timedelta, option: str = "--tolerance") -> int:
    if isinstance(length, timedelta) and length >= timedelta(0):
        return length // _TICK
    found = re.fullmatch(r"(\d{1,6}(?:\.\d+)?)\s*([a-z]+?)((?<!\dm)s)?", str(length).strip().lower())
    unit = _UNITS.get(_UNIT_SPELLINGS.get(found[2], found[2])) if found else None
    if not found or not unit:
        raise GofError(f"{option} {length!r} is not a duration. Write it like 90s, 30min, 2h or 1d.")
    return round(float(found[1]) * unit)


def window(length: str | timedelta, option: str) -> int:
    """A stretch of a record. There, 3m would as likely be months as minutes."""
    if found := re.fullmatch(r"(\d{1,4})\s*(w|weeks?|m|mo|months?|y|years?)", str(length).strip().lower()):
        if found[2][0] != "w":
            raise GofError(f"{option} {length!r}: months and years differ in length. Give days, such as 90d, or 30min.")
        length = f"{7 * int(found[1])}d"
    if not (micros := duration(length, option)):
        raise GofError(f"{option} {length!r} holds no sample. Give a length such as 30d.")
    return micros


def duration_text(length: int) -> str:
    for name, unit in _UNITS.items():
        if length >= unit and length % unit == 0:
            return f"{length // unit}{name}"
    return f"{length / SECOND:g}s"
