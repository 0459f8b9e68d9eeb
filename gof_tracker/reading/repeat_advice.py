"""What to tell a user whose rows share a key and differ: a mean is right only for replicates."""

import re
import shlex
from typing import NamedTuple

from gof_tracker.common.errors import GofError
from gof_tracker.evaluation.arrays import Ints
from gof_tracker.reading.cells.columns import cell_text, distinct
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
    roles = delivery.roles
    # Rows that repeat a sample for each lead must agree, and are no replicates.
    axes = [delivery.table.columns[name] for name in roles.axis_column]
    if are_samples and any(axis[example[0]] != axis[example[1]] for axis in axes):
        return _two_observations(delivery, example)
    differences = _differences(delivery, these, those, example[0])
    choice = _choice_of_rows(differences)
    time = next((each for each in differences if each.is_time), None)
    remedies = [choice] if choice else []
    if time and not (are_samples or roles.axis or time.is_clock):
        remedies.append(f"If {time.column!r} says when each was forecast, use --issued {shlex.quote(time.column)}.")
    if time:
        remedies.append(_with_the_time(delivery, time))
    elif are_samples:
        remedies.append(
            "If they are replicates, use --duplicates keep, or --duplicates mean unless only some are censored."
        )
    elif not choice:
        remedies.append("If they are repeats of one prediction, use --duplicates mean.")
    where = _same_key(delivery, example, roles.key + [name for name in roles.axis_column if name != ISSUED])
    return GofError(f"{where} has different values ({len(these):,} in all). {' '.join(remedies)}")


def repeated_in_long_file(long: Delivery, these: Ints, those: Ints, predicted: str | None = None) -> GofError:
    """The rows differ in this prediction or, with none, in the observed value."""
    roles, example = long.roles, (int(these[0]), int(those[0]))
    if predicted is None:
        what, key, remedy = "observed values", roles.key, "Correct one."
    else:
        what, key = f"values of {predicted!r}", [*roles.key, *roles.axes.values(), *roles.long_columns]
        remedy = "Remove one or, if they are repeats of one prediction, use --duplicates mean."
    # It may take several columns to tell all the rows apart, such as scenario and age group, so one is enough here.
    choice = _choice_of_rows(_differences(long, these[:1], those[:1], example[0]))
    return GofError(f"{_same_key(long, example, key)} has different {what} ({len(these):,} in all). {choice or remedy}")


def _same_key(delivery: Delivery, example: tuple[int, int], columns: list[str]) -> str:
    table = delivery.table
    rows = " and ".join(map(table.row_number, example))
    cells = {name: cell_text(table.columns[name][example[0]].as_py()).strip()[:80] for name in columns}
    key = ", ".join(f"{name} {cell}" for name, cell in cells.items() if cell)
    return f"{table.name}, rows {rows}: the same key ({key or 'position'})"


def _choice_of_rows(differences: list[_Difference]) -> str | None:
    labels = [each for each in differences if each.always and not each.is_measured]
    if not labels:
        return None
    label = min(labels, key=lambda each: each.n_values)
    condition = shlex.quote(f"{label.column}={label.example}")
    return f"Column {label.column!r} tells them apart: choose with --where {condition}."


def _two_observations(delivery: Delivery, example: tuple[int, int]) -> GofError:
    skip = ", or skip the column with --ignore-observed" if delivery.predicted else ""
    return GofError(
        f"{_same_key(delivery, example, delivery.roles.key)} has different observed values, and a sample has one for"
        f" all its predictions. Correct them, choose rows with --where{skip}."
    )


def _differences(delivery: Delivery, these: Ints, those: Ints, example: int) -> list[_Difference]:
    table, roles, found = delivery.table, delivery.roles, []
    with_a_role = {*roles.key, *roles.beside_the_key, *table.index}
    for name, column in table.columns.items():
        if name in with_a_role:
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
