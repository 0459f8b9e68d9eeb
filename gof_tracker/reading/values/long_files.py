"""A table with a row for each model or quantile level, turned into one with a row for each key and lead."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from gof_tracker.common import limits
from gof_tracker.common.errors import GofError
from gof_tracker.common.memory import release_after
from gof_tracker.evaluation.arrays import Floats, Ints, Mask
from gof_tracker.reading.cells.columns import MISSING, distinct, first, rows_where
from gof_tracker.reading.cells.forecast_numbers import read_levels
from gof_tracker.reading.cells.grouping import first_rows, numbered, row_groups
from gof_tracker.reading.cells.labels import read_labels
from gof_tracker.reading.delivery import Delivery
from gof_tracker.reading.repeat_advice import repeated_in_long_file
from gof_tracker.reading.roles.found import Guess
from gof_tracker.reading.rows.hubs import require_one_target, rows_of_type
from gof_tracker.reading.table import NoRows
from gof_tracker.reading.values.quantiles import OnDemand, Quantiles, first_given, note_crossings

_MEAN, _MEDIAN = -2.0, -1.0  # in place of a level, for a row that gives a point
_MOST_LEVELS = 1_000


@dataclass
class _Forecasts:
    """One model's values, for the rows of the wide table that it covers."""

    rows: Ints
    points: Floats
    quantiles: Quantiles

    def spread(self, values: Floats, n_rows: int) -> Floats:
        everywhere = np.full(n_rows, np.nan)
        everywhere[self.rows] = values
        return everywhere


def widened(long: Delivery) -> Delivery:
    release_after(len(long))
    require_one_target(long.table, long.options)
    groups, n_groups = _groups(long)
    has_key = _has_key(long)
    rows = _observed_rows(long, groups, n_groups, has_key)
    release_after(len(long))
    found = dict(_forecasts(long, groups, has_key)) if long.predicted else {}
    with_levels = {name: each.quantiles for name, each in found.items() if each.quantiles}
    note_crossings(long.name, with_levels)

    def quantiles_of(name: str) -> Quantiles:
        return {level: found[name].spread(values, n_groups) for level, values in with_levels[name].items()}

    roles = long.roles
    # A wide row has no one model or level, so no message may name one.
    emptied = {name: pa.nulls(n_groups, pa.string()) for name in roles.long_columns}
    return replace(
        long,
        table=long.table.take(rows).with_columns(emptied),
        roles=replace(roles, guesses=roles.guesses - {Guess.TIME}),  # the rows were joined by it
        observed=None if long.observed is None else long.observed[rows],
        censored=None if long.censored is None else long.censored[rows],
        predicted=OnDemand(found, lambda name: found[name].spread(found[name].points, n_groups)),
        quantiles=OnDemand(with_levels, quantiles_of),
    )


def _groups(long: Delivery) -> tuple[Ints, int]:
    """Each row's row in the wide table."""
    table, roles = long.table, long.roles
    if roles.key:
        names = [*roles.id, *roles.site, *roles.time, *roles.zone, *roles.axes.values(), *roles.keep]
        return row_groups([table.columns[name] for name in names], len(table))
    column = (roles.level or roles.model or roles.output_type)[0]
    if any(len(distinct(table.columns[name])[0]) > 1 for name in roles.long_columns):
        raise GofError(
            f"{table.name} has a row for each {column!r}, and no id or time that says which rows are about one sample."
            " Name the key with --id, or the time that each prediction is for with --time."
        )
    return np.arange(len(table)), len(table)


def _has_key(long: Delivery) -> Mask:
    """Rows without one are skipped later, and until then do not clash."""
    roles, has_key = long.roles, np.ones(len(long), bool)
    if not roles.key:
        return has_key
    for name in roles.id or roles.time[:1] + roles.site:
        has_key &= rows_where(long.table.columns[name], _is_a_time if name in roles.time else bool)
    return has_key


def _is_a_time(cell: str) -> bool:
    """NA is no time, though it may be an id or a site."""
    return cell.lower() not in MISSING


def _observed_rows(long: Delivery, groups: Ints, n_groups: int, has_key: Mask) -> Ints:
    """The row that stands for each group: its first with an observed value, else its first."""
    firsts = first_rows(groups, n_groups, np.arange(len(long)))
    if long.observed is None or long.censored is None:
        return firsts
    rows = np.flatnonzero(has_key & ~np.isnan(long.observed))
    observing = first_rows(groups, n_groups, rows)
    leaders = observing[groups[rows]]
    differs = (long.observed[rows] != long.observed[leaders]) | (long.censored[rows] != long.censored[leaders])
    if differs.any():
        raise repeated_in_long_file(long, leaders[differs], rows[differs])
    return np.where(observing < len(long), observing, firsts)


def _one_value_each(long: Delivery, entry: str, columns: Quantiles, cells: Ints, rows: Ints) -> Quantiles:
    """The columns, with one value in all the rows of a cell: a pair, a model and a level. Identical rows count once."""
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
            raise repeated_in_long_file(long, leaders[excess != 0], filled[excess != 0], entry)
        sums, counts = (np.bincount(cells[filled], weights, n_cells)[cells[filled]] for weights in (excess, None))
        settled[level] = np.full(len(values), np.nan)
        settled[level][filled] = values[leaders] + sums / counts
    return settled


def _forecasts(long: Delivery, groups: Ints, has_key: Mask) -> Iterator[tuple[str, _Forecasts]]:
    for entry, points in long.predicted.items():
        columns = {_MEAN: points, **long.quantiles.get(entry, {})}
        rows = np.flatnonzero(has_key & np.logical_or.reduce([~np.isnan(values) for values in columns.values()]))
        if not len(rows):
            raise NoRows(f"No row of {long.name} has both its key and a value for {entry!r}. Check the columns.")
        names, models = _models(long, rows) if long.roles.model else ([entry], np.zeros(len(long), np.int64))
        levels, level_codes = _levels(long, rows)
        cells = (groups * len(names) + models) * len(levels) + level_codes
        columns = _one_value_each(long, entry, columns, cells, rows)
        rows = rows[np.argsort(models[rows], kind="stable")]
        for own in np.split(rows, np.flatnonzero(np.diff(models[rows])) + 1):
            yield names[models[own[0]]], _gathered(own, groups, columns, levels, level_codes)


def _gathered(own: Ints, groups: Ints, columns: Quantiles, levels: Floats, level_codes: Ints) -> _Forecasts:
    """The values in one model's rows. Their levels are those of the rows, or those of the columns."""
    covered, places = np.unique(groups[own], return_inverse=True)
    found: Quantiles = {}
    for column_level, column in columns.items():
        values = column[own]
        filled = ~np.isnan(values)
        present, which = np.unique(level_codes[own][filled], return_inverse=True)
        matrix = np.full((len(present), len(covered)), np.nan)
        matrix[which, places[filled]] = values[filled]
        names = levels[present].tolist() if column_level == _MEAN else [column_level] * len(present)
        found.update(zip(names, matrix, strict=True))
    points = first_given(len(covered), found.pop(_MEAN, None), found.pop(_MEDIAN, None), found.get(0.5))
    return _Forecasts(covered, points, dict(sorted(found.items())))


def _models(long: Delivery, rows: Ints) -> tuple[list[str], Ints]:
    table, (column,) = long.table, long.roles.model
    cells, which = distinct(table.columns[column])
    if "" in cells and (nameless := which[rows] == cells.index("")).any():
        raise table.fault(rows[first(nameless)], column, "names no model, and the row has a prediction. Fill it in.")
    examples = first_rows(which, len(cells), np.arange(len(table)))
    names, alike = distinct(read_labels(table.only([column]).take(examples), column))
    return names, alike[which]


def _levels(long: Delivery, rows: Ints) -> tuple[Floats, Ints]:
    """The different levels, and each row's position among them. A row with none gives a point."""
    table, roles = long.table, long.roles
    levels = np.full(len(table), np.nan)
    are_quantiles = rows_of_type(table, roles.output_type[0], "quantile") if roles.output_type else None
    if roles.level:
        levels = read_levels(table, roles.level[0], are_quantiles)
    if are_quantiles is not None:
        if (lacking := (are_quantiles & np.isnan(levels))[rows]).any():
            problem = "has no level. Give one from 0 to 1 in output_type_id."
            raise table.fault(rows[first(lacking)], roles.output_type[0], problem)
        levels[rows_of_type(table, roles.output_type[0], "median")] = _MEDIAN
    encoded = pa.array(np.where(np.isnan(levels), _MEAN, levels)).dictionary_encode()
    remedy = "Give fewer or, if the column holds no levels, use --quantile none."
    limits.at_most(len(encoded.dictionary), _MOST_LEVELS, f"The number of quantile levels in {table.name}", remedy)
    return encoded.dictionary.to_numpy(), encoded.indices.to_numpy().astype(np.int64)
