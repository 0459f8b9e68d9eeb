"""Leads, repeats and quantile levels. No code for a missing value applies to them."""

import re
from collections.abc import Callable

import numpy as np

from gof_tracker.evaluation.arrays import Floats, Mask
from gof_tracker.evaluation.statistics.quantile_scores import rounded_level
from gof_tracker.reading.cells.columns import MISSING, distinct, first
from gof_tracker.reading.table import Table

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d\d?)?")
_LARGEST_REPEAT = 2**53  # a float holds it exactly


def read_leads(table: Table, name: str) -> Floats:
    problem = "is not a lead. Give the steps ahead as a number, or leave the column out with --lead none."
    return _read(table, name, number_in, problem)


def read_repeats(table: Table, name: str) -> Floats:
    problem = "is not a repeat. Give a whole number, or leave the column out with --repeat none."
    return _read(table, name, _repeat_in, problem)


def read_levels(table: Table, name: str, rows: Mask | None) -> Floats:
    """Cells outside these rows may hold anything."""
    problem = (
        "is not a quantile's level. Give one from 0 to 1, such as 0.9, or leave the column out with --quantile none."
    )
    return _read(table, name, level_in, problem, rows)


def number_in(text: str) -> float | None:
    text = text.replace("\u2212", "-")
    return float(text.replace(",", ".")) + 0.0 if _NUMBER.fullmatch(text) else None


def level_in(text: str) -> float | None:
    number = number_in(text)
    return rounded_level(number) if number is not None and 0 <= number <= 1 else None


def _repeat_in(text: str) -> float | None:
    """R's resampling packages write Repeat01."""
    number = number_in(re.sub(r"(?i)^(rep(eat|etition)?|seed)[ _]?", "", text))
    return number if number is not None and number.is_integer() and abs(number) < _LARGEST_REPEAT else None


def _read(
    table: Table, name: str, parse: Callable[[str], float | None], problem: str, rows: Mask | None = None
) -> Floats:
    spellings, which = distinct(table.columns[name])
    numbers = [np.nan if text.lower() in MISSING else parse(text) for text in spellings]
    faulty = np.array([number is None for number in numbers])[which]
    if rows is not None:
        faulty &= rows
    if faulty.any():
        raise table.fault(first(faulty), name, problem)
    values: Floats = np.array(numbers, np.float64)[which]
    return values if rows is None else np.where(rows, values, np.nan)
