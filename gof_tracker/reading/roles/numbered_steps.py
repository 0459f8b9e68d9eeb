"""Nixtla's series may count their steps, as those of the M4 competition do, and have no dates."""

from dataclasses import replace

import pyarrow as pa

from gof_tracker.common.options import Predicting
from gof_tracker.reading.cells.columns import whole_numbers
from gof_tracker.reading.names import forecast_columns, plain
from gof_tracker.reading.roles.found import Roles
from gof_tracker.reading.table import Table

_EARLIEST_YEAR = 1000


def keyed_by_step(table: Table, roles: Roles, options: Predicting) -> tuple[Table, Predicting] | None:
    """Where `ds` can be no time: the series and the step are the id, and the lead is the steps since `cutoff`."""
    if roles.id or options.get("time") or list(map(plain, roles.time)) != ["ds"]:
        return None
    if (steps := whole_numbers(table.columns[roles.time[0]])) is None or steps.min() >= _EARLIEST_YEAR:
        return None
    columns = dict(table.columns)
    for name in [name for name in columns if plain(name) == "cutoff"]:
        if (cutoffs := whole_numbers(columns[name])) is not None and not forecast_columns("lead", columns):
            del columns[name]
            columns["lead"] = pa.array(steps - cutoffs)
    key: Predicting = {"id": roles.site + roles.time, "site": next(iter(roles.site), None), "time": "none"}
    return replace(table, columns=columns), options | key
