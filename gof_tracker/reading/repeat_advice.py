"""What to tell a user whose rows share a key and differ: a mean is right only for replicates."""

import re
import shlex
from typing import NamedTuple

from gof_tracker.common.errors import GofError
from gof_tracker.evaluation.arrays import Ints
from gof_tracker.reading.cells.columns import distinct
from gof_tracker.reading.cells.time_spellings import holds_dates
from gof_tracker.reading.delivery import Delivery
from gof_tracker.reading.roles.found import ISSUED

_CLOCK = re.compile(r"\d\d?:\d\d")
_FRACTION = re.compile(r"[+-]?\d*[.,]\d+([eE][+-]?\d+)?")


class _Difference(NamedTuple):
    """A column in which rows with one key differ."""

    column: str
    n_values: int
    example: str
    always: bool
    is_clock: bool
    is_time: bool
    is_measured: bool  # a number of its own in nearly every row, which no one would choose rows by


def repeated_key(delivery: Delivery, these: Ints, those: Ints, example: tuple[int, int], are_samples: bool) -> GofError:
    """`these` and `those` are rows that clash, one with one."""
    table, roles = delivery.table, delivery.roles
    axis = [roles.axes[roles.axis]] if roles.axis else []
    key_columns = roles.id or roles.site + roles.time
    # Rows that repeat a sample for each lead must agree, and are no replicates.
    if axis and are_samples and table.columns[axis[0]][example[0]] != table.columns[axis[0]][example[1]]:
        return _two_observations(delivery, example, key_columns)
    differences = _differences(delivery, these, those, example[0])
    labels = [each for each in differences if each.always and not each.is_measured]
    times = [each for each in differences if each.is_time]
    remedies = []
    if labels:
        label = min(labels, key=lambda each: each.n_values)
        choice = shlex.quote(f"{label.column}={label.example}")
        remedies.append(f"Column {label.column!r} tells them apart: choose with --where {choice}.")
    if times and not (are_samples or roles.axis or times[0].is_clock):
        remedies.append(
            f"If {times[0].column!r} says when each was forecast, use --issued {shlex.quote(times[0].column)}."
        )
    if times:
        remedies.append(_with_the_time(delivery, times[0]))
    elif are_samples:
        remedies.append(
            "If they are replicates, use --duplicates keep, or --duplicates mean unless only some are censored."
        )
    elif not labels:
        remedies.append("If they are repeats of one prediction, use --duplicates mean.")
    where = _same_key(delivery, example, key_columns + [name for name in axis if name != ISSUED])
    return GofError(f"{where} has different values ({len(these):,} in all). {' '.join(remedies)}")


def _same_key(delivery: Delivery, example: tuple[int, int], columns: list[str]) -> str:
    table = delivery.table
    rows = " and ".join(str(table.row_number(row)) for row in example)
    key = ", ".join(f"{name} {table.columns[name][example[0]]}" for name in columns)
    return f"{table.name}, rows {rows}: the same key ({key or 'position'})"


def _two_observations(delivery: Delivery, example: tuple[int, int], key: list[str]) -> GofError:
    skip = ", or skip the column with --ignore-observed" if delivery.predicted else ""
    return GofError(
        f"{_same_key(delivery, example, key)} has different observed values, and a sample has one for all its"
        f" predictions. Correct them, choose rows with --where{skip}."
    )


def _differences(delivery: Delivery, these: Ints, those: Ints, example: int) -> list[_Difference]:
    table, roles, found = delivery.table, delivery.roles, []
    key = roles.id or roles.site + roles.time
    for name, column in table.columns.items():
        if name in (*key, *roles.beside_the_key, *table.index):
            continue
        values, which = distinct(column)
        if (differs := which[these] != which[those]).any():
            cell = values[which[example]]
            is_clock = bool(_CLOCK.match(cell))
            is_measured = len(values) > len(table) / 2 and any(map(_FRACTION.fullmatch, values[:100]))
            is_time = is_clock or holds_dates(column)
            found.append(_Difference(name, len(values), cell, bool(differs.all()), is_clock, is_time, is_measured))
    return found


def _with_the_time(delivery: Delivery, time: _Difference) -> str:
    def naming(option: str, key: list[str]) -> str:
        return " ".join(f"--{option} {shlex.quote(name)}" for name in (*key, time.column))

    roles = delivery.roles
    if roles.id:
        return (
            f"They are for different times: to keep them all, make that part of the key with {naming('id', roles.id)}."
        )
    if time.is_clock and len(roles.time) == 1 and delivery.times and delivery.times.whole_days:
        return f"They are for different times of day: to keep them all, use {naming('time', roles.time)}."
    return f"They have different times in {time.column!r}, so they are no repeats of one value."
