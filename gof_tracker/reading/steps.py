"""From an input to its delivery: open it, choose the rows, find the roles, read the values."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gof_tracker.common.clock import NO_TIME
from gof_tracker.common.errors import GofError
from gof_tracker.common.memory import release_after
from gof_tracker.common.notices import logger, working
from gof_tracker.common.options import Predicting, Purpose, one_of
from gof_tracker.common.words import counted
from gof_tracker.reading.delivery import Delivery
from gof_tracker.reading.formats.in_memory import open_in_memory, require_no_arrays
from gof_tracker.reading.formats.paths import File, files_of, names_files, open_file
from gof_tracker.reading.formats.request import Request, request_for
from gof_tracker.reading.options import check_options
from gof_tracker.reading.roles.assign import assign_roles
from gof_tracker.reading.roles.numbered_steps import keyed_by_step
from gof_tracker.reading.rows.footers import ends_with_summary, sums_up, without_footnotes
from gof_tracker.reading.rows.hubs import scored_rows
from gof_tracker.reading.rows.laboratory import require_one_quantity, without_controls
from gof_tracker.reading.rows.supplied import with_issue_time, with_set_columns
from gof_tracker.reading.rows.where import matching
from gof_tracker.reading.several_files import joined_deliveries
from gof_tracker.reading.table import NoRows, Table, check_row_count
from gof_tracker.reading.values.equation import Equation
from gof_tracker.reading.values.equation_inputs import input_columns
from gof_tracker.reading.values.long_files import widened
from gof_tracker.reading.values.quantiles import note_crossings
from gof_tracker.reading.values.site_columns import read_site_columns
from gof_tracker.reading.values.value_columns import read_values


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
    check_options(options, purpose, model_given)
    inputs = equation.columns if equation else []
    if not names_files(data):
        table, options = open_in_memory(data, options, purpose, inputs)
        return _read_table(table, _Job(options, purpose, equation, model_given))
    require_no_arrays(options)
    files = files_of(data)
    request = replace(request_for(options, purpose, inputs), is_one_of_several=len(files) > 1)
    deliveries = _read_files(files, request, _Job(options, purpose, equation, model_given))
    return deliveries[0] if len(files) == 1 else joined_deliveries(deliveries)


def _read_files(files: list[File], request: Request, job: _Job) -> list[Delivery]:
    """Some of several files may have no row to give."""
    deliveries, empty, n_rows = [], [], 0
    for file in files:
        try:
            deliveries.append(_read_table(open_file(file, request), job))
        except NoRows as error:
            empty.append(error)
            continue
        n_rows += len(deliveries[-1])
        check_row_count(n_rows, "these files", "Deliver them in parts.")
    if not deliveries:
        raise empty[0]
    if empty:
        logger.info(f"Left out {counted(len(empty), 'file')} with no row to read: {empty[0]}")
    return deliveries


def _read_table(table: Table, job: _Job) -> Delivery:
    is_file = table.file_hash is not None
    if is_file:
        table = without_footnotes(table)
    if not len(table):
        raise NoRows(f"{table.name} has no rows. Give it at least one.")
    release_after(len(table))
    table, options = with_issue_time(table, job.options)
    job = replace(job, options=options)
    table = with_set_columns(table, options.get("set"))
    table = matching(table, options.get("where"))
    table = without_controls(table, options)
    require_one_quantity(table)
    table = scored_rows(table, options, job.purpose)
    if is_file and ends_with_summary(table) and not _ends_with_a_sample(table, job):
        logger.info(f"Left out row {table.row_number(len(table) - 1)} of {table.name}, which sums up the others.")
        table = table.take(np.arange(len(table) - 1))
    delivery = _delivery(table, job)
    if delivery.roles.is_long:
        return widened(delivery)
    note_crossings(delivery.name, delivery.quantiles)
    return delivery


def _ends_with_a_sample(table: Table, job: _Job) -> bool:
    """A last row called Total is one only if it has a time or, without times, is not the others' sum."""
    try:
        found = _delivery(table, job)
        if found.times:
            return bool(found.times.micros[-1] != NO_TIME)
    except GofError:
        return False
    return not any(sums_up(values) for values in (found.observed, *found.predicted.values()) if values is not None)


def _delivery(table: Table, job: _Job) -> Delivery:
    options, purpose, equation = job.options, job.purpose, job.equation
    inputs = input_columns(equation, table) if equation else {}
    roles = assign_roles(table, options, purpose, inputs.values(), job.model_given)
    if stepped := keyed_by_step(table, roles, options):
        table, options = stepped
        roles = assign_roles(table, options, purpose, inputs.values(), job.model_given)
    table.require_calculated([*roles.columns, *inputs.values()])
    if roles.site_columns:
        delivery = read_site_columns(table, roles, options, purpose)
    else:
        delivery = read_values(table, roles, options, inputs, equation)
    if (duplicates := options.get("duplicates")) is not None:
        delivery.duplicates = one_of(duplicates, ("mean", "keep"), "--duplicates")
    return delivery
