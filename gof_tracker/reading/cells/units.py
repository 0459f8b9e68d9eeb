"""Units: which texts are one, and which spellings mean the same. Nothing is converted."""

import re

_UNIT = re.compile(
    r"%|°[CF]|[a-zµμ°]{1,5}[23²³]?/(100 ?)?[a-z]{1,4}[23²³]?( as \w+)?|ntu|fnu|cfs|ppm|ppb|[mck]?m|ft|[mk]?g|[kmg]?wh?",
    re.IGNORECASE,
)
_NO_UNIT = re.compile(r"-+|\[.*\]|\(.*\)")
# Each unit's symbol, with the words of the USGS and the other usual spellings.
_SPELLINGS = {
    "ft3/s": "cubic feet per second, cfs, ft3/sec, ft3 s-1",
    "m3/s": "cubic meters per second, cms, cumecs, m3/sec, m3 s-1",
    "mm/day": "mm/d, mm day-1, mm d-1",
    "ft": "feet",
    "in": "inches",
    "m": "meters, metres",
    "mm": "millimeters",
    "ft/s": "feet per second, ft/sec",
    "m/s": "meters per second, m/sec, m s-1",
    "°C": "degrees Celsius, deg C, degree_Celsius, degrees_C, Celsius, C",
    "°F": "degrees Fahrenheit, deg F, F",
    "K": "kelvin",
    "mg/L": "milligrams per liter, mg L-1",
    "µg/L": "micrograms per liter",
    "ng/L": "nanograms per liter",
    "µS/cm": "microsiemens per centimeter, uS/cm @25C, umho/cm",
    "FNU": "formazin nephelometric units",
    "NTU": "nephelometric turbidity units",
    "tons/day": "short tons per day, tons per day",
    "%": "percent",
}


def _plain(unit: str) -> str:
    return unit.casefold().replace(" ", "").translate(str.maketrans("μ²³", "u23", "^"))


_SYMBOLS = {_plain(text): symbol for symbol, others in _SPELLINGS.items() for text in [symbol, *others.split(", ")]}


def symbol_of(unit: str) -> str | None:
    return _SYMBOLS.get(_plain(unit))


def same_unit(a: str, b: str) -> bool:
    return _plain(symbol_of(a) or a) == _plain(symbol_of(b) or b)


def unit_in(text: str) -> str | None:
    """The unit that a text such as `mg/L` or `[mg/L]` is."""
    unit = text.strip().strip("()[]").strip()
    return unit if _UNIT.fullmatch(unit) and unit.casefold() != "n/a" else None


def is_unit_like(cell: str) -> bool:
    return bool(unit_in(cell) or _NO_UNIT.fullmatch(cell))


def unit_described(description: str) -> str | None:
    """The unit in words such as `Discharge, cubic feet per second (Mean)`."""
    for phrase in reversed(description.split(",")[1:]):
        if symbol := symbol_of(re.split(r" (?:as|at|above|below|of) |[(\[]", phrase)[0]):
            return symbol
    return None
