"""Zones as files state them: in a column of their own, or in the name of the time's column."""

import re

from gof_tracker.common.clock import HOUR, SECOND, fixed_offset
from gof_tracker.reading.names import bracketed, plain

# The codes of the USGS and the Water Quality Portal, and those of western Europe.
_HOURS_AHEAD = {
    **dict.fromkeys(("Z", "UTC", "GMT", "WET"), 0),
    "NST": -3.5,
    "NDT": -2.5,
    "AST": -4,
    "ADT": -3,
    "EST": -5,
    "EDT": -4,
    "CST": -6,
    "CDT": -5,
    "MST": -7,
    "MDT": -6,
    "PST": -8,
    "PDT": -7,
    "AKST": -9,
    "AKDT": -8,
    "HST": -10,
    "HAST": -10,
    "HADT": -9,
    "AHST": -10,
    "YST": -9,
    "SST": -11,
    "CHST": 10,
    "KST": 9,
    "WEST": 1,
    "CET": 1,
    "CEST": 2,
    "EET": 2,
    "EEST": 3,
}
# Clocks that change with the seasons, and a zone that keeps their rules.
SEASONAL = {"WET/WEST": "Europe/Lisbon", "CET/CEST": "Europe/Brussels", "EET/EEST": "Europe/Athens"}
_IN_WORDS = re.compile(r"(?<![a-z])(?:UTC|GMT)(?:\s*[+-]\d\d?(?::?\d\d)?)?(?![a-z/])", re.IGNORECASE)


def offset_of(zone: str) -> int | None:
    """How far a zone's clock is ahead of UTC, if the zone is an abbreviation or an offset."""
    if zone.upper() in _HOURS_AHEAD:
        return int(_HOURS_AHEAD[zone.upper()] * HOUR)
    offset = fixed_offset(zone)
    return None if offset is None else int(offset.total_seconds()) * SECOND


def zone_in_brackets(name: str) -> str | None:
    """As in `time (CST)`, or as the name's ending in `time_utc`."""
    stated = "UTC" if plain(name).endswith("utc") else bracketed(name)
    return None if offset_of(stated) is None else stated


def zone_in_words(name: str) -> str | None:
    """As in `Date Time, GMT-05:00` or `Time (CET/CEST)`."""
    if bracketed(name).upper() in SEASONAL:
        return bracketed(name).upper()
    found = _IN_WORDS.search(name.replace("\u2212", "-"))
    return found[0] if found and offset_of(found[0]) is not None else None
