"""Choose the rows to read, and supply the columns that a file lacks."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from gof_tracker.common.errors import GofError
from gof_tracker.common.notices import logger
from gof_tracker.common.options import Assignments, assignments, several
from gof_tracker.common.words import listing
from gof_tracker.evaluation.arrays import Floats, Mask
from gof_tracker.reading.cells.columns import cell_text, distinct, is_text
from gof_tracker.reading.cells.labels import site_names
from gof_tracker.reading.cells.numbers import is_number_like
from gof_tracker.reading.table import Table

_MOST_FOOTNOTES = 20
_PROSE = re.compile(r"[#*]|[^\W\d]\S*: |(\(?[^\W\d]+\)? ){3}")
_SUMMARY = re.compile(r"(grand )?totals?|sum|summe|gesamt|mean|average", re.IGNORECASE)


class NoRows(GofError):
    """Of several files, such a one is left out."""


class Condition(NamedTuple):
    column: str
    leaves_out: bool
    values: list[str]


def supplied(table: Table, given: Assignments | None) -> Table:
    columns = dict(table.columns)
    for name, value in assignments(given, "--set"):
        if any(name.casefold() == column.casefold() for column in columns):
            raise GofError(f"--set {name}: {table.name} already has that column. Select its rows with --where.")
        columns[name] = pa.repeat(cell_text(value), len(table))
    return replace(table, columns=columns) if given else table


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

    def loosely(text: str) -> object:
        text = site_names(pa.array([text]))[0].as_py() if text.startswith("USGS") else text
        return float(text) if re.fullmatch(r"-?\d{1,15}(\.\d*)?", text) else text.casefold()

    if value in present:
        return np.array([text == value for text in present], bool)
    return np.array([loosely(text) == loosely(value) for text in present], bool)


def without_footnotes(table: Table) -> Table:
    """Without the rows at the end that hold only a remark, such as "Source: the lab"."""
    n = len(table)
    while n > max(1, len(table) - _MOST_FOOTNOTES) and _is_footnote(table, n - 1):
        n -= 1
    return table if n == len(table) else table.filtered(np.arange(len(table)) < n)


def _is_footnote(table: Table, row: int) -> bool:
    """A comma in a remark spreads it over several cells, which is safe to tell only below an empty line."""
    lead, *others = table.columns.values()
    if not others or not is_text(lead) or not _PROSE.match(lead[row].as_py() or ""):
        return False
    rest = [cell_text(column[row].as_py()).strip() for column in others]
    stands_apart = table.row_numbers is not None and table.row_numbers[row] > table.row_numbers[row - 1] + 1
    return not any(rest) or bool(stands_apart and not any(map(is_number_like, rest)))


def ends_with_summary(table: Table) -> bool:
    """Whether the last row is labelled as a total or a mean, and no other row is."""
    for column in table.columns.values():
        if is_text(column) and len(table) > 2 and _SUMMARY.fullmatch((column[-1].as_py() or "").strip(" :")):
            return bool(column.index(column[-1]).as_py() == len(table) - 1)
    return False


def sums_up(values: Floats) -> bool:
    """Whether the last value is the total or the mean of the others."""
    above = values[:-1][~np.isnan(values[:-1])]
    return bool(len(above) and np.isclose(values[-1], [above.sum(), above.mean()], rtol=1e-2, atol=0).any())
