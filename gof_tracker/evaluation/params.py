"""When two versions have the same params."""

import hashlib
import math
import re
from collections.abc import Mapping

Params = Mapping[str, str]

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)


def number_in(value: str) -> float | None:
    return float(value) if _NUMBER.fullmatch(value) and math.isfinite(float(value)) else None


def same_value(a: str | None, b: str | None) -> bool:
    """1 and 1.0 are one value, but long integers such as seeds are compared digit by digit."""
    if a == b or a is None or b is None or (a.isdigit() and b.isdigit()):
        return a == b
    return number_in(a) is not None and number_in(a) == number_in(b)


def differing_params(a: Params, b: Params) -> list[str]:
    return [name for name in sorted({*a, *b}) if not same_value(a.get(name), b.get(name))]


def same_params(a: Params, b: Params) -> bool:
    return not differing_params(a, b)


def params_digest(params: Params) -> int:
    """The same for the same params, and seldom for others."""
    values = [(name, text if (number := number_in(text)) is None else number + 0.0) for name, text in params.items()]
    return int.from_bytes(hashlib.blake2b(ascii(sorted(values)).encode(), digest_size=7).digest())
