"""What a file may have below its data: footnotes, and a row of totals."""

import re

import numpy as np

from gof_tracker.evaluation.arrays import Floats
from gof_tracker.reading.cells.columns import cell_text, is_text
from gof_tracker.reading.cells.numbers import is_number_like
from gof_tracker.reading.table import Table

_MOST_FOOTNOTES = 20
_PROSE = re.compile(r"[#*]|[^\W\d]\S*: |(\(?[^\W\d]+\)? ){3}")
_SUMMARY = re.compile(r"(grand )?totals?|sum|summe|gesamt|mean|average", re.IGNORECASE)


def without_footnotes(table: Table) -> Table:
    """Without the rows at the end that hold only a remark, such as "Source: the lab"."""
    n = len(table)
    while n > max(1, len(table) - _MOST_FOOTNOTES) and _is_footnote(table, n - 1):
        n -= 1
    return table if n == len(table) else table.filtered(np.arange(len(table)) < n)


def _is_footnote(table: Table, row: int) -> bool:
    """A comma in a remark spreads it over several cells, which is safe to tell only below an empty line."""
    leftmost, *others = table.columns.values()
    if not others or not is_text(leftmost) or not _PROSE.match(leftmost[row].as_py() or ""):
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
