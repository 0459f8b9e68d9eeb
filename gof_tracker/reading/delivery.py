"""The canonical form of any input, and the steps that lead to it."""

import os
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from gof_tracker.clock import NO_TIME
from gof_tracker.errors import GofError
from gof_tracker.evaluation.arrays import Floats, Ints
from gof_tracker.notices import log, working
from gof_tracker.options import Predicting, assignments, one_of, several
from gof_tracker.reading import frames, laboratory, rows
from gof_tracker.reading.cells.labels import read_attributes, read_ids, read_labels, site_names
from gof_tracker.reading.cells.numbers import Numbers
from gof_tracker.reading.cells.times import Times, read_times
from gof_tracker.reading.equation import Equation
from gof_tracker.reading.formats.files import read_file
from gof_tracker.reading.roles.assign import Purpose, Roles, assign_roles
from gof_tracker.reading.table import Table, whole

_KEY_ARRAYS = {"ids": "id", "sites": "site", "times": "time"}


@dataclass
class Delivery:
    """One value per row of `table`, NaN where it is missing. Keys are read when a dataset needs them."""

    table: Table
    roles: Roles
    observed: Floats | None
    censored: Ints | None
    predicted: dict[str, Floats]  # by column
    equation: str | None
    unit: str | None
    duplicates: str | None
    day_first: bool | None

    def __len__(self) -> int:
        return len(self.table)

    @property
    def name(self) -> str:
        return self.table.name

    @cached_property
    def ids(self) -> pa.Array | None:
        return read_ids(self.table, self.roles.id) if self.roles.id else None

    @cached_property
    def sites(self) -> pa.Array | None:
        return whole(site_names(read_labels(self.table, self.roles.site[0]))) if self.roles.site else None

    @cached_property
    def times(self) -> Times | None:
        zone = next(iter(self.roles.zone), None)
        return read_times(self.table, self.roles.time, zone, self.day_first) if self.roles.time else None

    @cached_property
    def attributes(self) -> pa.Array | None:
        return read_attributes(self.table, self.roles.keep) if self.roles.keep else None


@working("Reading")
def read(data: Any, options: Predicting, purpose: Purpose) -> Delivery:
    equation = Equation(text) if (text := options.get("equation")) is not None else None
    if equation and (options.get("wide") or options.get("predicted") is not None):
        raise GofError("--equation makes the predictions, so it cannot go with --predicted or --wide.")
    table, options = _open(data, options, purpose, equation)
    table = rows.without_footnotes(table) if table.file_hash and len(table) else table
    table = rows.matching(rows.supplied(table, options.get("set")), options.get("where"))
    if not len(table):
        raise GofError(f"{table.name} has no rows. Give it at least one.")
    laboratory.require_one_quantity(table)
    if table.file_hash and rows.ends_with_summary(table):
        table = _without_summary(table, options, purpose, equation)
    return _delivery(table, options, purpose, equation)


def _open(data: Any, options: Predicting, purpose: Purpose, equation: Equation | None) -> tuple[Table, Predicting]:
    """The table, and the options with a column's name in place of each array."""
    given: dict[str, Any] = dict(options)
    arrays = {role: given.pop(role) for role in ("observed", "predicted") if not _is_names(given.get(role))}
    arrays |= {role: given.pop(plural) for plural, role in _KEY_ARRAYS.items() if given.get(plural) is not None}
    if isinstance(data, str | os.PathLike):
        if arrays:
            raise GofError(f"With a file, {next(iter(arrays))} is the name of one of its columns, not an array.")
        as_text = [name for role in ("id", "site", "time", "keep", "remark") for name in several(given.get(role))]
        as_text += [name for name, _ in assignments(options.get("where"), "--where")]
        values = (
            several(given.get("observed")) + several(given.get("predicted")) + (equation.columns if equation else [])
        )
        return read_file(data, options, _folded(as_text + values), _folded(as_text)), options
    if data is not None and not frames.is_table(data):
        role = "observed" if purpose == "samples" else "predicted"
        if role in arrays:
            raise GofError(f"The {role} values are given twice. Give them once.")
        arrays, data = {role: data} | arrays, None
    if data is None and not arrays:
        raise GofError("There is no input. Give a path, a table, or observed= and predicted= arrays.")
    for role in arrays:
        given[role] = role
    return frames.read_arrays(arrays, beside=data), given  # type: ignore[return-value]


def _is_names(given: Any) -> bool:
    names = given if isinstance(given, list | tuple) and given else [given]
    return (
        given is None
        or all(isinstance(name, str) and not name.lstrip("<>-+ .")[:1].isdigit() for name in names)
        or isinstance(given, str)
    )


def _folded(names: list[Any]) -> set[str]:
    return {str(name).strip().casefold() for name in names}


def _without_summary(table: Table, options: Predicting, purpose: Purpose, equation: Equation | None) -> Table:
    """A last row called Total stays only if it has a time or, without times, is not the others' sum."""
    try:
        found = _delivery(table, options, purpose, equation)
        values = [*found.predicted.values(), *([] if found.observed is None else [found.observed])]
        if found.times.micros[-1] != NO_TIME if found.times else not any(map(rows.sums_up, values)):
            return table
    except GofError:
        pass
    log.info(f"Left out row {table.row_number(len(table) - 1)} of {table.name}, which sums up the others.")
    return table.filtered(np.arange(len(table)) < len(table) - 1)


def _delivery(table: Table, options: Predicting, purpose: Purpose, equation: Equation | None) -> Delivery:
    inputs = {name: table.find(name, "--equation") for name in equation.columns} if equation else {}
    roles = assign_roles(table, options, purpose, list(inputs.values()))
    numbers = Numbers(table, options, [*roles.observed, *roles.predicted, *inputs.values()])
    observed = censored = None
    if roles.observed:
        observed, censored = laboratory.read_observed(numbers, roles.observed[0], next(iter(roles.remark), None))
    predicted = {name: numbers.plain(name) for name in roles.predicted}
    if equation:
        columns = {name: numbers.plain(column) for name, column in inputs.items()}
        predicted = {"equation": equation.evaluate(columns, len(table))}
    unit = None
    if observed is not None or not equation:  # an equation's inputs have units of their own
        used = ~np.isnan(next(iter(predicted.values())) if observed is None else observed)
        unit = laboratory.stated_unit(table, roles.observed + roles.predicted, used, censored)
    duplicates = options.get("duplicates")
    return Delivery(
        table,
        roles,
        observed,
        censored,
        predicted,
        equation=equation.text if equation else None,
        unit=unit,
        duplicates=None if duplicates is None else one_of(duplicates, ("mean", "keep"), "--duplicates"),
        day_first=options.get("day_first"),
    )
