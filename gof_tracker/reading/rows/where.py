"""`--where`: the rows that the user keeps or leaves out."""

import re
from typing import NamedTuple

import numpy as np

from gof_tracker.common.notices import logger
from gof_tracker.common.options import Assignments, assignments, several
from gof_tracker.common.words import listing
from gof_tracker.evaluation.arrays import Mask
from gof_tracker.reading.cells.columns import cell_text, distinct
from gof_tracker.reading.cells.labels import site_name
from gof_tracker.reading.table import NoRows, Table


class Condition(NamedTuple):
    column: str
    leaves_out: bool
    values: list[str]


def conditions(table: Table, given: Assignments | None) -> list[Condition]:
    """`COL=VALUE` and `COL!=VALUE`, with the values for one column together."""
    found: dict[tuple[str, bool], list[str]] = {}
    for name, value in assignments(given, "--where"):
        leaves_out = name.endswith("!") and name not in table.columns
        column = table.find(name[:-1] if leaves_out else name, "--where")
        found.setdefault((column, leaves_out), []).extend(map(cell_text, several(value)))
    return [Condition(column, leaves_out, values) for (column, leaves_out), values in found.items()]


def chosen_by(table: Table, given: Assignments | None) -> list[str]:
    """The columns whose wanted values the user has listed."""
    return [condition.column for condition in conditions(table, given) if not condition.leaves_out]


def matching(table: Table, given: Assignments | None) -> Table:
    """Conditions on different columns must all hold; the values for one column are alternatives."""
    for name, leaves_out, values in conditions(table, given):
        present, which = distinct(table.columns[name])
        found = np.logical_or.reduce([same_as(present, value) for value in values])
        if not found.any() and leaves_out:
            logger.info(f"No row of {table.name} has {name}={values[0]} to leave out. It has {listing(present)}.")
        elif not found.any():
            raise NoRows(f"--where: no row of {table.name} has {name}={values[0]}. It has {listing(present)}.")
        if leaves_out and found.all():
            raise NoRows(f"--where {name}!={values[0]} leaves no row of {table.name}. Leave out fewer.")
        table = table.filtered(~found[which] if leaves_out else found[which])
    return table


def same_as(present: list[str], value: str) -> Mask:
    """The same text; failing that, the same in another letter case, as a site, or as a number."""
    if value in present:
        return np.array([text == value for text in present], bool)
    wanted = _loosely(value)
    return np.array([_loosely(text) == wanted for text in present], bool)


def _loosely(text: str) -> float | str:
    text = site_name(text)
    return float(text) if re.fullmatch(r"-?\d{1,15}(\.\d*)?", text) else text.casefold()
