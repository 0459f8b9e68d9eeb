"""Rows of a long file that give one value twice: identical ones count once, and differing ones are refused."""

import shlex

import numpy as np

from gof_tracker.common.errors import GofError
from gof_tracker.evaluation.arrays import Ints, Mask
from gof_tracker.reading.cells.columns import cell_text, distinct, first
from gof_tracker.reading.cells.grouping import first_rows, numbered
from gof_tracker.reading.delivery import Delivery
from gof_tracker.reading.values.quantiles import Quantiles


def observed_rows(long: Delivery, groups: Ints, n_groups: int, has_key: Mask) -> Ints:
    """The row that stands for each group: its first with an observed value, else its first."""
    firsts = first_rows(groups, n_groups, np.arange(len(long)))
    if long.observed is None or long.censored is None:
        return firsts
    rows = np.flatnonzero(has_key & ~np.isnan(long.observed))
    observing = first_rows(groups, n_groups, rows)
    leaders = observing[groups[rows]]
    if (
        differs := (long.observed[rows] != long.observed[leaders]) | (long.censored[rows] != long.censored[leaders])
    ).any():
        example = int(leaders[first(differs)]), int(rows[first(differs)])
        raise _clash(long, example, int(differs.sum()), "observed values", long.roles.key, "Correct one.")
    return np.where(observing < len(long), observing, firsts)


def one_value_each(long: Delivery, entry: str, columns: Quantiles, cells: Ints, rows: Ints) -> Quantiles:
    """The columns, with the same value in all the rows of a cell: a pair, a model and a level."""
    ordered = np.sort(cells[rows])
    if (ordered[1:] != ordered[:-1]).all():
        return columns
    cells, n_cells = numbered(cells)
    settled = {}
    for level, values in columns.items():
        filled = rows[~np.isnan(values[rows])]
        leaders = first_rows(cells, n_cells, filled)[cells[filled]]
        excess = values[filled] - values[leaders]
        if excess.any() and long.duplicates != "mean":
            roles, at = long.roles, first(excess != 0)
            key = [*roles.key, *roles.axes.values(), *roles.model, *roles.output_type, *roles.level]
            remedy = "Remove one or, if they are repeats of one prediction, use --duplicates mean."
            example = int(leaders[at]), int(filled[at])
            raise _clash(long, example, int(np.count_nonzero(excess)), f"values of {entry!r}", key, remedy)
        sums, counts = (np.bincount(cells[filled], weights, n_cells)[cells[filled]] for weights in (excess, None))
        settled[level] = np.full(len(values), np.nan)
        settled[level][filled] = values[leaders] + sums / counts
    return settled


def _clash(long: Delivery, rows: tuple[int, int], n: int, what: str, key: list[str], remedy: str) -> GofError:
    table, roles = long.table, long.roles

    def cell(name: str, row: int) -> str:
        return cell_text(table.columns[name][row].as_py()).strip()[:80]

    others = [name for name in table.columns if name not in (*key, *roles.beside_the_key, *table.index)]
    if labels := [name for name in others if cell(name, rows[0]) != cell(name, rows[1])]:
        label = min(labels, key=lambda name: len(distinct(table.columns[name])[0]))
        choice = shlex.quote(f"{label}={cell(label, rows[0])}")
        remedy = f"Column {label!r} tells them apart: choose with --where {choice}."
    shown = ", ".join(f"{name} {cell(name, rows[0])}" for name in key if cell(name, rows[0]))
    return GofError(
        f"{table.name}, rows {table.row_number(rows[0])} and {table.row_number(rows[1])}: the same key ({shown})"
        f" has different {what} ({n:,} in all). {remedy}"
    )
