"""What a column's name says about a quantile or an interval: `ets-lo-80`, `q10`, `0.1` or `yhat_lower`."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from gof_tracker.evaluation.statistics.quantile_scores import interval_levels, rounded_level
from gof_tracker.reading.cells.forecast_numbers import number_in
from gof_tracker.reading.names import without_brackets

_OWNER = r"(?:(?P<owner>.+?)[-_. ])?"
_INTERVAL = re.compile(rf"{_OWNER}(?P<side>lo|hi|lower|upper)[-_. ]?(?P<percent>\d\d(\.\d+)?)%?", re.IGNORECASE)
_FRACTION = re.compile(
    rf"(?:{_OWNER}(?:q|ql|quantile)[-_ ]?)?(?P<number>0?[.,]\d+|\d(?:[.,]\d+)?e-0?[1-6])", re.IGNORECASE
)
_PERCENT = re.compile(rf"{_OWNER}(?:q|quantile)[-_ ]?(?P<number>[1-9]\.\d+|\d\d\.\d+|\d{{1,3}})", re.IGNORECASE)
_END = re.compile(rf"{_OWNER}(?P<side>lower|upper|lwr|upr|lo|hi)([-_. ]?bound)?", re.IGNORECASE)


class Interval(NamedTuple):
    """Its columns. Their names do not give its level."""

    lower: str
    upper: str


def could_be_bound(name: str) -> bool:
    return any(pattern.fullmatch(without_brackets(name)) for pattern in (_INTERVAL, _FRACTION, _PERCENT, _END))


def named_levels(names: list[str]) -> dict[str, dict[str, float]]:
    """The level of each column, by the name of the prediction that it belongs to: "" where it names none."""
    found: dict[str, dict[str, float]] = {}
    # Beside 1 and 10, 0.1 is a setting or a depth.
    has_other_numbers = any(number_in(name) is not None and not _FRACTION.fullmatch(name) for name in names)
    for name, owner, match in _matches(_FRACTION, names):
        if not (has_other_numbers and name == match["number"]):
            found.setdefault(owner, {})[name] = rounded_level(float(match["number"].replace(",", ".")))
    for name, owner, match in _matches(_INTERVAL, names):
        lower, upper = interval_levels(float(match["percent"]))
        found.setdefault(owner, {})[name] = lower if _is_lower(match) else upper
    percents: dict[str, dict[str, str]] = {}
    for name, owner, match in _matches(_PERCENT, names):
        percents.setdefault(owner, {})[name] = match["number"]
    for owner, numbers in percents.items():
        if _are_percents(list(numbers.values())):
            found.setdefault(owner, {}).update({name: _level_of(number) for name, number in numbers.items()})
    return found


def named_intervals(names: list[str]) -> dict[str, Interval]:
    """By the name of the prediction that each belongs to."""
    ends = {(owner, _is_lower(match)): name for name, owner, match in _matches(_END, names)}
    return {
        owner: Interval(name, ends[owner, False])
        for (owner, is_lower), name in ends.items()
        if is_lower and (owner, False) in ends
    }


def _matches(pattern: re.Pattern[str], names: list[str]) -> Iterable[tuple[str, str, re.Match[str]]]:
    for name in names:
        if match := pattern.fullmatch(without_brackets(name)):
            yield name, match["owner"] or "", match


def _is_lower(match: re.Match[str]) -> bool:
    return match["side"].lower().startswith("l")


def _are_percents(numbers: list[str]) -> bool:
    """q1 to q4 are quarters or questions, and a lone q10 is a feature. q5 is a level beside q95."""
    return len(numbers) > 1 and all(len(number) > 1 or str(100 - int(number)) in numbers for number in numbers)


def _level_of(number: str) -> float:
    """q025 and q975 are in thousandths."""
    in_thousandths = len(number) == 3 and number.isdigit() and number != "100"
    return rounded_level(float(number) / (1000 if in_thousandths else 100))
