"""Columns that an option supplies, with one value for all rows: `--set`, and `--issued` with a time."""

import numpy as np
import pyarrow as pa

from gof_tracker.common.errors import GofError
from gof_tracker.common.options import Assignments, Predicting, assignments
from gof_tracker.reading.cells.columns import cell_text
from gof_tracker.reading.cells.time_spellings import holds_dates
from gof_tracker.reading.options import is_off
from gof_tracker.reading.roles.found import ISSUED
from gof_tracker.reading.table import Table


def with_set_columns(table: Table, given: Assignments | None) -> Table:
    for name, value in assignments(given, "--set"):
        if table.spellings_of(name):
            raise GofError(f"--set {name}: {table.name} already has that column. Select its rows with --where.")
        table = table.with_columns({name: pa.repeat(cell_text(value), len(table))})
    return table


def with_issue_time(table: Table, options: Predicting) -> tuple[Table, Predicting]:
    """Where --issued is a time and no column, it becomes one."""
    given = options.get("issued")
    if is_off(given):
        return table, options
    text = cell_text(given.astype("M8[us]").item() if isinstance(given, np.datetime64) else given).strip()
    if table.spellings_of(text):
        return table, options
    if holds_dates(pa.array([text]), in_digits_too=True):
        return table.with_columns({ISSUED: pa.repeat(text, len(table))}), options | {"issued": ISSUED}
    if text[:1].isdigit():
        raise GofError(f"--issued {text!r} is neither a column nor a time. Write a time like 2024-03-31 14:00.")
    return table, options  # a mistyped column, which is reported with the others
