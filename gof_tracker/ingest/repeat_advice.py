"""What to tell a user whose rows share a key and differ: a mean is right only for replicates."""

import re
import shlex
from typing import NamedTuple

from gof_tracker.common.errors import GofError
from gof_tracker.evaluation.arrays import Ints
from gof_tracker.reading.cells.columns import distinct
from gof_tracker.reading.cells.time_spellings import holds_dates
from gof_tracker.reading.delivery import Delivery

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
    differences = _differences(delivery, these, those, example[0])
    labels = [each for each in differences if each.always and not each.is_measured]
    times = [each for each in differences if each.is_time]
    remedies = []
    if labels:
        label = min(labels, key=lambda each: each.n_values)
        choice = shlex.quote(f"{label.column}={label.example}")
        remedies.append(f"Column {label.column!r} tells them apart: choose with --where {choice}.")
    if times:
        remedies.append(_with_the_time(delivery, times[0]))
    elif are_samples:
        remedies.append(
            "If they are replicates, use --duplicates keep, or --duplicates mean unless only some are censored."
        )
    elif not labels:
        remedies.append("If they are repeats of one prediction, use --duplicates mean.")
    rows = " and ".join(str(table.row_number(row)) for row in example)
    key = ", ".join(f"{name} {table.columns[name][example[0]]}" for name in roles.id or roles.site + roles.time)
    return GofError(
        f"{table.name}, rows {rows}: the same key ({key or 'position'}) has different values ({len(these):,} in all)."
        f" {' '.join(remedies)}"
    )


def _differences(delivery: Delivery, these: Ints, those: Ints, example: int) -> list[_Difference]:
    table, roles, found = delivery.table, delivery.roles, []
    key = roles.id or roles.site + roles.time
    for name, column in table.columns.items():
        if name in (*key, *roles.observed, *roles.predicted, *roles.remark, *table.index):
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
