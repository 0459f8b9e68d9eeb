"""What a laboratory says beside a value: whether it is a sample, is censored, and in which unit."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gof_tracker.common.errors import GofError
from gof_tracker.common.notices import logger
from gof_tracker.common.options import Reading, several
from gof_tracker.common.words import counted, listing
from gof_tracker.evaluation.arrays import BELOW, Floats, Ints, Mask
from gof_tracker.reading.agencies import NO_SAMPLES, NON_DETECT, sign_of
from gof_tracker.reading.cells.columns import MISSING, Column, blanks, distinct, is_text, mask_of
from gof_tracker.reading.cells.numbers import Numbers, declared_missing, looks_numeric
from gof_tracker.reading.cells.units import same_unit, unit_in
from gof_tracker.reading.names import bracketed, plain, role_of, second_choices
from gof_tracker.reading.rows import chosen_by
from gof_tracker.reading.table import Table

_SIGN_AMONG_CODES = r"^\W*([A-Za-z]{1,3}[:;, ]+)*([<>]=?|LESSTHAN|GREATERTHAN)([:;, ]+[A-Za-z]{1,3})*['\"\] ]*$"


def _columns(table: Table, role: str) -> list[str]:
    return [name for name in table.columns if role_of(name) == role]


def without_controls(table: Table, options: Reading) -> Table:
    """With only the keys left in the rows of blanks, spikes and rejected results. They then count as skipped."""
    chosen = chosen_by(table, options.get("where"))
    found: dict[str, Mask] = {}
    for name, column in table.columns.items():
        if (rule := NO_SAMPLES.get(plain(name))) and name not in chosen:
            codes, which = distinct(column)
            rows = np.array([bool(re.fullmatch(rule.code, code.lower())) for code in codes])[which]
            if rows.any():
                found[f"{rows.sum():,} that {name!r} marks as {rule.what}"] = rows
    if not found:
        return table
    left_out = np.logical_or.reduce(list(found.values()))
    if left_out.all():
        raise GofError(f"{table.name} has no samples among its rows: {'; '.join(found)}. Give other results.")
    logger.info(f"Left out {counted(int(left_out.sum()), 'row')} of {table.name}: {'; '.join(found)}.")
    named = {str(name).casefold() for role in ("id", "site", "time") for name in several(options.get(role))}
    keys = {
        name for name in table.columns if name.casefold() in named or role_of(name) in ("id", "site", "time", "zone")
    }
    values = [name for name in table.columns if name not in keys]
    return _emptied(table, values, left_out)


def _emptied(table: Table, names: list[str], rows: Mask) -> Table:
    kept = pa.array(np.arange(len(table)), mask=rows)
    return replace(table, columns=table.columns | {name: table.columns[name].take(kept) for name in names})


def limit_columns(table: Table, value_columns: Collection[str]) -> list[str]:
    found = _columns(table, "limit") + second_choices("limit", list(table.columns))
    return [name for name in found if name not in value_columns]


def read_observed(numbers: Numbers, name: str, remarks: list[str], limits: list[str]) -> tuple[Floats, Ints]:
    """The values, with the limit in place of a censored one, and the signs."""
    table = numbers.table
    in_words = np.zeros(len(table), bool)
    if limits and is_text(table.columns[name]):
        in_words = _non_detects_in_words(table.columns[name], declared_missing(numbers.options))
        numbers = replace(numbers, table=_emptied(table, [name], in_words))
    values, signs = numbers.with_censoring(name)
    censored = np.zeros(len(values), np.int64) if signs is None else signs
    censored[in_words] = BELOW
    for remark in remarks:
        said, which = distinct(table.columns[remark])
        censored = np.where(censored == 0, np.array([sign_of(text, remark) for text in said])[which], censored)
    for limit in limits:
        # Some laboratories write 0 for a non-detect.
        lacking = (censored != 0) & (np.isnan(values) | (values == 0))
        if lacking.any() and looks_numeric(table.columns[limit]):
            stated = replace(numbers, table=_emptied(table, [limit], ~lacking)).plain(limit)
            values = np.where(np.isnan(stated), values, stated)
    if unknown := int(np.isnan(values[censored != 0]).sum()):
        logger.info(f"Left out {counted(unknown, 'censored result')} of {table.name} with no limit.")
    return values, censored


def _non_detects_in_words(column: Column, missing: list[str]) -> Mask:
    cells, which = distinct(column)
    found = [bool(re.fullmatch(NON_DETECT, cell.lower())) and cell.lower() not in missing for cell in cells]
    rows: Mask = np.array(found)[which]
    return rows


def holds_signs(column: Column) -> bool:
    return is_text(column) and bool(mask_of(pc.match_substring_regex(column, _SIGN_AMONG_CODES)).any())


def unit_of(table: Table, value_columns: list[str], used: Mask, censored: Ints | None) -> tuple[str | None, bool]:
    """The unit of the used rows, and whether only comments or attributes give it."""
    if stated := _stated_unit(table, value_columns, used, censored):
        return stated, False
    described = _described_unit(table, value_columns, used)
    return described, described is not None


def _stated_unit(table: Table, value_columns: list[str], used: Mask, censored: Ints | None) -> str | None:
    """The one unit that the used rows and their columns' names state."""
    stated = {unit: "" for name in value_columns if (unit := table.units.get(name) or unit_in(bracketed(name)))}
    sources = [(name, used) for name in _columns(table, "unit") if not looks_numeric(table.columns[name])]
    if censored is not None:
        sources += [(name, used & (censored != 0)) for name in _columns(table, "limit_unit")]
    for name, rows in sources:
        stated |= dict.fromkeys(_values(table, name, rows), name)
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
    codes = [code for name in _columns(table, "quantity") for code in _values(table, name, used)]
    units = {table.described_units[name] for name in value_columns + codes if name in table.described_units}
    if len(units) > 1:
        raise GofError(f"{table.name} mixes the units {listing(sorted(units))}. Convert the values to one.")
    return next(iter(units), None)


def require_one_quantity(table: Table) -> None:
    """A portal download has a row for each result, whatever was measured."""
    for name in _columns(table, "quantity"):
        _require_one(table, name, "quantities", _values(table, name, np.ones(len(table), bool)))


def require_one_kind(table: Table, value_column: str, options: Reading) -> None:
    """Water is not sediment, and a daily maximum is not a single reading, unless the user has chosen both."""
    chosen = chosen_by(table, options.get("where"))
    for role, plural in (("medium", "media"), ("statistic", "statistics")):
        for name in (name for name in _columns(table, role) if name not in chosen):
            values, which = distinct(table.columns[name])
            present = [values[code] for code in np.unique(which[_results(table, value_column)])]
            # A single reading has no statistic, so there an empty cell is a kind too.
            kinds = {text.casefold(): text for text in present if role == "statistic" or text.lower() not in MISSING}
            _require_one(table, name, plural, list(kinds.values()))


def _results(table: Table, value_column: str) -> Mask:
    """The rows with a value, or with a limit in its place."""
    rows: Mask = ~np.logical_and.reduce([blanks(table.columns[n]) for n in [value_column, *_columns(table, "limit")]])
    return rows


def _require_one(table: Table, name: str, plural: str, found: list[str]) -> None:
    if len(found) > 1:
        raise GofError(
            f"{table.name} mixes {plural}: {name} is {listing(found)}. Keep one with --where '{name}={found[0]}'."
        )


def _values(table: Table, name: str, rows: Mask) -> list[str]:
    values, which = distinct(table.columns[name])
    return [values[code] for code in np.unique(which[rows]) if values[code].lower() not in MISSING]
