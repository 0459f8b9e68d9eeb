"""Small pieces of wording that messages and displays share."""

import math
import re
from collections.abc import Iterable

_URL_PASSWORD = re.compile(r"(:/{1,3}[^\s:/]*:)\S*@")
_QUERY_PASSWORD = re.compile(r"([?&]\w*(?:password|passwd|pwd)=)[^\s&]*", re.IGNORECASE)
# As libpq reads a value: in quotes or not, with a backslash to escape, and with spaces around the sign.
_NAMED_PASSWORD = re.compile(
    r"""((?:password|passwd|pwd)=|password += *)(?!\*\*\*&)('(?:\\.|[^'\\])*'|"[^"]*"|(?:\\.|\S)*)""", re.IGNORECASE
)
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def without_passwords(text: str) -> str:
    return _NAMED_PASSWORD.sub(r"\1***", _QUERY_PASSWORD.sub(r"\1***", _URL_PASSWORD.sub(r"\1***@", text)))


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def label_of(model: str, version: str | None) -> str:
    """A model's versions joined go by its name alone."""
    return model if version is None else f"{model}@{version}"


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def listing(names: Iterable[object], most: int = 8) -> str:
    shown = [repr(str(name)[:80]) for name in names]
    rest = len(shown) - most
    return ", ".join(shown[:most]) + (f" and {rest:,} more" if rest > 0 else "")


def rounded(value: float | None, digits: int = 4) -> str:
    """A number as a person reads it: a few significant digits, and an exponent only at the extremes."""
    if value is None:
        return "-"
    if isinstance(value, int):
        return f"{value:,}"
    if value == 0:
        return "0"
    if not 1e-4 <= abs(value) < 1e9:
        return f"{value:.{digits - 1}g}"
    magnitude = math.floor(math.log10(abs(float(f"{value:.{digits}g}"))))  # 0.99999 is shown as 1.000
    return f"{value:,.{max(0, digits - 1 - magnitude)}f}"


def with_unit(value: float | None, unit: str | None) -> str:
    return f"{rounded(value)} {unit}" if unit and value is not None else rounded(value)
