"""Numbers that stand for a missing value: those that the user declares, and those that look it."""

from collections.abc import Iterable

import numpy as np

from gof_tracker.evaluation.arrays import Floats


def with_float32(codes: Iterable[float]) -> Floats:
    """A code changes a little when it is stored as float32."""
    exact = np.array(list(codes), np.float64)
    with np.errstate(over="ignore", under="ignore"):
        rounded = exact.astype(np.float32).astype(np.float64)
    return np.concatenate([exact, rounded[np.isfinite(rounded) & (rounded != 0)]])


_ALWAYS = np.array([-999.0, -9999.0, -99999.0, -999999.0])
_USUAL = with_float32(
    [
        *(-float("9" * digits) for digits in range(2, 10)),
        # With more than seven nines, float32 would make a code of an ordinary -10000.
        *(-float(f"{'9' * digits}.{'9' * places}") for digits in range(2, 7) for places in range(1, 8 - digits)),
        *(-77, -777, -7777, -77777, -88, -888, -8888, -88888, -6999, -7999, -32767, -32768),
        *(-9.99, -9.999, -1.2345),
    ]
)
# The fill values of netCDF, climate models and GIS rasters, and the ends of the number types.
_FILLS = np.array([9.96921e36, 1e20, 1e30, 1e31, 1e32, 1e35, 1e36, 1e37, 1e38, 3.4e38, 3.4028235e38, 1.7976931e308])
_INTEGER_FILLS = np.array([-2147483647.0, -2147483648.0, -(2.0**63)])
_FAR = 100  # times the size of every other value
_APART = 10  # times the size of every other negative value


def probable_code(values: Floats, low: float, high: float, are_observed: bool) -> float | None:
    """`low` and `high` are the extremes of the values and 0. They spare most columns a second look."""
    if low <= _ALWAYS[0] and len(found := values[np.isin(values, _ALWAYS)]):
        return float(found[0])
    for extreme in (low, high):
        if _is_fill(extreme):
            return extreme
    if low < 0 and (_is_usual_and_alone(values, low) or (are_observed and _dwarfs_the_rest(values, low, high))):
        return low
    return None


def _is_fill(value: float) -> bool:
    return value in _INTEGER_FILLS or (abs(value) > 1e19 and bool((abs(abs(value) / _FILLS - 1) < 2e-6).any()))


def _is_usual_and_alone(values: Floats, low: float) -> bool:
    """A long code is one among other negative values too, such as temperatures, if it lies far below them."""
    if low not in _USUAL and float(f"{low:.7g}") not in _USUAL:
        return False
    others = values[(values < 0) & (values != low) & ~np.isin(values, _USUAL)]
    return not len(others) or (low <= _ALWAYS[0] and low < _APART * others.min())


def _dwarfs_the_rest(values: Floats, low: float, high: float) -> bool:
    return 0 < _FAR * high < -low and not ((values < 0) & (values != low)).any()


def as_typed(code: float) -> str:
    """The shortest text that `--missing` would match to this value."""
    short = f"{code:.7g}"
    return short if code in with_float32([float(short)]) else repr(code).removesuffix(".0")
