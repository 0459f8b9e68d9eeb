"""From an input to its delivery: open it, choose the rows, find the roles, read the values."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gof_tracker.common import limits
from gof_tracker.common.clock import NO_TIME
from gof_tracker.common.errors import GofError
from gof_tracker.common.memory import release_after
from gof_tracker.common.notices import logger, working
from gof_tracker.common.options import Predicting, Purpose, one_of
from gof_tracker.common.words import counted
from gof_tracker.reading import forecast_options, hubs, laboratory, rows, site_columns
from gof_tracker.reading.cells.columns import first
from gof_tracker.reading.cells.numbers import Numbers
from gof_tracker.reading.delivery import Delivery
from gof_tracker.reading.equation import Equation
from gof_tracker.reading.equation_inputs import input_columns, input_values
from gof_tracker.reading.formats.request import request_for
from gof_tracker.reading.long_files import widened
from gof_tracker.reading.numbered_steps import keyed_by_step
from gof_tracker.reading.opening import File, files_of, open_file, open_in_memory
from gof_tracker.reading.quantiles import first_given, note_crossings
from gof_tracker.reading.roles.assign import assign_roles
from gof_tracker.reading.roles.found import Roles
from gof_tracker.reading.several_files import joined_deliveries
from gof_tracker.reading.table import Table


@dataclass(frozen=True)
class _Job:
    options: Predicting
    purpose: Purpose
    equation: Equation | None
    model_given: bool


@working("Reading")
def read(data: Any, options: Predicting, purpose: Purpose, model_given: bool = False) -> Delivery:
    """With `model_given`, a run has its model's name already, so no column is recognised as giving it."""
    equation = Equation(text) if (text := options.get("equation")) is not None else None
    if equation and (options.get("wide") or options.get("predicted") is not None):
        raise GofError("--equation makes the predictions, so it cannot go with --predicted or --wide.")
    if options.get("site_columns"):
        site_columns.check_options(options, purpose)
    forecast_options.check(options, model_given)
    inputs = equation.columns if equation else []
    files = files_of(data, options)
    if files is None:
        table, options = open_in_memory(data, options, purpose, inputs)
        return _read_table(table, _Job(options, purpose, equation, model_given))
    request = replace(request_for(options, purpose, inputs), is_one_of_several=len(files) > 1)
    job = _Job(options, purpose, equation, model_given)
    deliveries = _read_each(files, lambda file: _read_table(open_file(file, request), job))
    return deliveries[0] if len(files) == 1 else joined_deliveries(deliveries)


def _read_each(files: list[File], read_one: Callable[[File], Delivery]) -> list[Delivery]:
    """Some of several files may have no row to give."""
    deliveries, empty, n_rows = [], [], 0
    for file in files:
        try:
            deliveries.append(read_one(file))
        except rows.NoRows as error:
            empty.append(error)
            continue
        n_rows += len(deliveries[-1])
        limits.at_most(n_rows, limits.ROWS, "The number of rows in these files", "Deliver them in parts.")
    if not deliveries:
        raise empty[0]
    if empty:
        logger.info(f"Left out {counted(len(empty), 'file')} with no row to read: {empty[0]}")
    return deliveries


def _read_table(table: Table, job: _Job) -> Delivery:
    table = rows.without_footnotes(table) if table.file_hash and len(table) else table
    if not len(table):
        raise rows.NoRows(f"{table.name} has no rows. Give it at least one.")
    release_after(len(table))
    table, options = forecast_options.with_issue_time(table, job.options)
    job = replace(job, options=options)
    table = rows.matching(rows.supplied(table, options.get("set")), options.get("where"))
    table = laboratory.without_controls(table, options)
    laboratory.require_one_quantity(table)
    table = hubs.scored_rows(table, options, job.purpose)
    if table.file_hash and rows.ends_with_summary(table):
        table = _without_summary(table, job)
    delivery = _delivery(table, job)
    if delivery.roles.is_long:
        return widened(delivery)
    note_crossings(delivery.name, delivery.quantiles)
    return delivery


def _without_summary(table: Table, job: _Job) -> Table:
    """A last row called Total stays only if it has a time or, without times, is not the others' sum."""
    try:
        found = _delivery(table, job)
        values = [*found.predicted.values(), *([] if found.observed is None else [found.observed])]
        if found.times.micros[-1] != NO_TIME if found.times else not any(map(rows.sums_up, values)):
            return table
    except GofError:
        pass
    logger.info(f"Left out row {table.row_number(len(table) - 1)} of {table.name}, which sums up the others.")
    return table.filtered(np.arange(len(table)) < len(table) - 1)


def _delivery(table: Table, job: _Job) -> Delivery:
    options, purpose, equation = job.options, job.purpose, job.equation
    inputs = input_columns(equation, table) if equation else {}
    roles = assign_roles(table, options, purpose, inputs.values(), job.model_given)
    if stepped := keyed_by_step(table, roles, options):
        table, options = stepped
        roles = assign_roles(table, options, purpose, inputs.values(), job.model_given)
    _require_calculated(table, roles, list(inputs.values()))
    if roles.site_columns:
        delivery = site_columns.one_row_each(table, roles, options, purpose)
    else:
        delivery = _with_values(table, roles, options, inputs, equation)
    if (duplicates := options.get("duplicates")) is not None:
        delivery.duplicates = one_of(duplicates, ("mean", "keep"), "--duplicates")
    return delivery


def _with_values(
    table: Table, roles: Roles, options: Predicting, inputs: dict[str, str], equation: Equation | None
) -> Delivery:
    values = roles.observed + roles.predicted + roles.bounds
    if values:
        laboratory.require_one_kind(table, values[0], options)
    numbers = Numbers(table, options, [*values, *inputs.values()])
    observed = censored = None
    if roles.observed:
        limit_columns = laboratory.limit_columns(table, values)
        observed, censored = laboratory.read_observed(numbers, roles.observed[0], roles.remark, limit_columns)
    predicted = {name: numbers.plain(name) for name in roles.predicted}
    quantiles = {
        entry: {level: numbers.plain(name) for level, name in sorted(columns.items())}
        for entry, columns in roles.quantiles.items()
    }
    for entry, levels in quantiles.items():
        predicted[entry] = first_given(len(table), predicted.get(entry), levels.get(0.5))
    text = equation.text if equation else None
    delivery = Delivery(table, roles, options, observed, censored, predicted, text, quantiles=quantiles)
    if equation:
        predicted["equation"] = equation.evaluate(input_values(equation, inputs, numbers, delivery), len(table))
    if not values:  # an equation's inputs have units of their own
        return delivery
    used = ~np.isnan(next(iter(predicted.values())) if observed is None else observed)
    unit, is_described = laboratory.unit_of(table, values, used, censored)
    return replace(delivery, unit=unit, unit_is_described=is_described)


def _require_calculated(table: Table, roles: Roles, inputs: list[str]) -> None:
    keys = [*roles.id, *roles.site, *roles.time, *roles.keep, *roles.axes.values()]
    for name in keys + roles.beside_the_key + roles.site_columns + inputs:
        if name in table.uncalculated and (rows := np.isin(table.numbering(), table.uncalculated[name])).any():
            raise GofError(
                f"{table.name}, row {table.row_number(first(rows))}, column {name!r}: the formula was never calculated."
                " Open the workbook in a spreadsheet program, recalculate it, and save it."
            )
