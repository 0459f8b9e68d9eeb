"""The values behind an equation's names: columns, else `pi` and `day_of_year`."""

import numpy as np

from gof_tracker.common.clock import NO_TIME, zone_name
from gof_tracker.common.errors import GofError
from gof_tracker.evaluation.arrays import Floats
from gof_tracker.evaluation.calendar import clock_readings
from gof_tracker.reading.cells.numbers import Numbers
from gof_tracker.reading.cells.times import read_dates
from gof_tracker.reading.delivery import Delivery
from gof_tracker.reading.table import Table
from gof_tracker.reading.values.equation import Equation

_BUILT_IN = ("pi", "day_of_year")


def input_columns(equation: Equation, table: Table) -> dict[str, str]:
    """The column for each name. A column goes before a built-in name."""
    built_in = [name for name in _BUILT_IN if not table.spellings_of(name)]
    return {name: table.find(name, "--equation") for name in equation.columns if name.casefold() not in built_in}


def input_values(equation: Equation, columns: dict[str, str], numbers: Numbers, keys: Delivery) -> dict[str, Floats]:
    def values_of(name: str) -> Floats:
        if name in columns:
            return numbers.plain(columns[name])
        return np.broadcast_to(np.pi, len(keys)) if name.casefold() == "pi" else _days_of_year(keys)

    return {name: values_of(name) for name in equation.columns}


def _days_of_year(keys: Delivery) -> Floats:
    """Of the date as it is written. An instant has its date in --tz, where that is given."""
    if (times := keys.times) is None:
        raise GofError(
            f"--equation uses day_of_year, and {keys.name} has neither that column nor a time."
            " Name the time's column with --time."
        )
    readings = times.micros
    if times.zoned.any():
        tz = keys.options.get("tz")
        if tz is None:
            local = read_dates(keys.table, keys.roles.time, keys.options.get("day_first")).micros
        else:
            local = clock_readings(readings, zone_name(tz))
        readings = np.where(times.zoned, local, readings)
    dates = readings.view("M8[us]").astype("M8[D]")
    return np.where(times.micros == NO_TIME, np.nan, (dates - dates.astype("M8[Y]")).astype(np.int64) + 1.0)
