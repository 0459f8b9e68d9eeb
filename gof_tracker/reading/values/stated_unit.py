"""The unit of an input's values: from a column of units, the header, or the comments."""

from gof_tracker.common.errors import GofError
from gof_tracker.common.words import listing
from gof_tracker.evaluation.arrays import Ints, Mask
from gof_tracker.reading.cells.columns import values_in
from gof_tracker.reading.cells.numbers import looks_numeric
from gof_tracker.reading.cells.units import same_unit, unit_in
from gof_tracker.reading.names import bracketed, usual_columns
from gof_tracker.reading.table import Table


def unit_of(table: Table, value_columns: list[str], used: Mask, censored: Ints | None) -> tuple[str | None, bool]:
    """The unit of the used rows, and whether only comments or attributes give it."""
    if stated := _stated_unit(table, value_columns, used, censored):
        return stated, False
    described = _described_unit(table, value_columns, used)
    return described, described is not None


def _stated_unit(table: Table, value_columns: list[str], used: Mask, censored: Ints | None) -> str | None:
    """The one unit that the used rows and their columns' names state."""
    stated = {unit: "" for name in value_columns if (unit := table.units.get(name) or unit_in(bracketed(name)))}
    sources = [(name, used) for name in usual_columns("unit", table.columns) if not looks_numeric(table.columns[name])]
    if censored is not None:
        sources += [(name, used & (censored != 0)) for name in usual_columns("limit_unit", table.columns)]
    for name, rows in sources:
        stated |= dict.fromkeys(values_in(table.columns[name], rows), name)
    unit = next(iter(stated), None)
    if unit and not all(same_unit(unit, other) for other in stated):
        column = next((name for name in stated.values() if name), None)
        remedy = f"Keep one with --where '{column}={unit}'." if column else "Convert the values to one."
        raise GofError(f"{table.name} mixes the units {listing(stated)}. {remedy}")
    return unit


def _described_unit(table: Table, value_columns: list[str], used: Mask) -> str | None:
    """The unit that comments or attributes give for the values, or for the code of their quantity."""
    if not table.described_units:
        return None
    codes = [code for name in usual_columns("quantity", table.columns) for code in values_in(table.columns[name], used)]
    units = {table.described_units[name] for name in value_columns + codes if name in table.described_units}
    if len(units) > 1:
        raise GofError(f"{table.name} mixes the units {listing(sorted(units))}. Convert the values to one.")
    return next(iter(units), None)
