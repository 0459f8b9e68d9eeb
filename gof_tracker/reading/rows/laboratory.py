"""A laboratory's rows: controls are no samples, and all that is left must be of one quantity."""

import re

import numpy as np

from gof_tracker.common.errors import GofError
from gof_tracker.common.notices import logger
from gof_tracker.common.options import Reading
from gof_tracker.common.words import counted, listing
from gof_tracker.evaluation.arrays import Mask
from gof_tracker.reading.agencies import NO_SAMPLES
from gof_tracker.reading.cells.columns import MISSING, blanks, distinct, rows_where, values_in
from gof_tracker.reading.names import KEY_ROLES, plain, role_of, usual_columns
from gof_tracker.reading.options import named_by
from gof_tracker.reading.rows.where import chosen_by
from gof_tracker.reading.table import Table


def without_controls(table: Table, options: Reading) -> Table:
    """With only the keys left in the rows of blanks, spikes and rejected results. They then count as skipped."""
    chosen = chosen_by(table, options.get("where"))
    found: dict[str, Mask] = {}
    for name, column in table.columns.items():
        if (rule := NO_SAMPLES.get(plain(name))) and name not in chosen:
            rows = rows_where(column, re.compile(rule.code, re.IGNORECASE).fullmatch)
            if rows.any():
                found[f"{rows.sum():,} that {name!r} marks as {rule.what}"] = rows
    if not found:
        return table
    left_out = np.logical_or.reduce(list(found.values()))
    if left_out.all():
        raise GofError(f"{table.name} has no samples among its rows: {'; '.join(found)}. Give other results.")
    logger.info(f"Left out {counted(int(left_out.sum()), 'row')} of {table.name}: {'; '.join(found)}.")
    named, key_roles = named_by(options, *KEY_ROLES), (*KEY_ROLES, "zone")
    values = [name for name in table.columns if name.casefold() not in named and role_of(name) not in key_roles]
    return table.emptied(values, left_out)


def require_one_quantity(table: Table) -> None:
    """A portal download has a row for each result, whatever was measured."""
    for name in usual_columns("quantity", table.columns):
        _require_one(table, name, "quantities", values_in(table.columns[name], np.ones(len(table), bool)))


def require_one_kind(table: Table, value_column: str, options: Reading) -> None:
    """Water is not sediment, and a daily maximum is not a single reading, unless the user has chosen both."""
    chosen = chosen_by(table, options.get("where"))
    for role, plural in (("medium", "media"), ("statistic", "statistics")):
        for name in (name for name in usual_columns(role, table.columns) if name not in chosen):
            values, which = distinct(table.columns[name])
            present = [values[code] for code in np.unique(which[_results(table, value_column)])]
            # A single reading has no statistic, so there an empty cell is a kind too.
            kinds = {text.casefold(): text for text in present if role == "statistic" or text.lower() not in MISSING}
            _require_one(table, name, plural, list(kinds.values()))


def _results(table: Table, value_column: str) -> Mask:
    """The rows with a value, or with a limit in its place."""
    names = [value_column, *usual_columns("limit", table.columns)]
    rows: Mask = np.logical_or.reduce([~blanks(table.columns[name]) for name in names])
    return rows


def _require_one(table: Table, name: str, plural: str, found: list[str]) -> None:
    if len(found) > 1:
        raise GofError(
            f"{table.name} mixes {plural}: {name} is {listing(found)}. Keep one with --where '{name}={found[0]}'."
        )
