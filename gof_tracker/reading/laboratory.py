"""What a laboratory says beside a value: whether it is censored, its limit, its unit and its quantity."""

import re

import numpy as np
import pyarrow.compute as pc

from gof_tracker.errors import GofError
from gof_tracker.evaluation.arrays import ABOVE, BELOW, Floats, Ints, Mask
from gof_tracker.reading.cells.numbers import Numbers, looks_numeric
from gof_tracker.reading.names import bracketed, role_of, unit_in
from gof_tracker.reading.table import MISSING, Column, Table, distinct, is_text
from gof_tracker.words import listing

_CODE = "(?:[AaPp][:, ])?"  # the USGS puts its code for approved or provisional first
_BELOW = re.compile(
    rf"{_CODE}[<≤]=?(\s*(lo[dq]|[mp]?[drq]l))?|nd|u|bdl|left|less than|(not|non)[ -]?(detect|present).*"
    r"|.*below.*(limit|level)|detected not quantified"
)
_ABOVE = re.compile(rf"{_CODE}[>≥]=?|right|greater than|.*above.*(limit|level|range)")


def _columns(table: Table, role: str) -> list[str]:
    return [name for name in table.columns if role_of(name) == role]


def read_observed(numbers: Numbers, name: str, remark: str | None) -> tuple[Floats, Ints]:
    """The values, with the limit in place of a censored one, and the signs."""
    table = numbers.table
    values, signs = numbers.with_censoring(name)
    censored = np.zeros(len(values), np.int64) if signs is None else signs
    if remark is not None:
        remarks, which = distinct(table.columns[remark])
        flags = ("true", "yes", "1") if "cens" in remark.lower() else ()
        said = np.array([_sign(text.lower(), flags) for text in remarks])[which]
        censored = np.where(censored == 0, said, censored)
        for limit in _columns(table, "limit"):
            values = np.where((censored != 0) & np.isnan(values), numbers.plain(limit), values)
    return values, censored


def holds_signs(column: Column) -> bool:
    return is_text(column) and bool(pc.any(pc.match_substring_regex(column, rf"^\s*{_CODE}[<>]=?\s*$")).as_py())


def _sign(remark: str, flags: tuple[str, ...]) -> int:
    return BELOW if remark in flags or _BELOW.fullmatch(remark) else ABOVE if _ABOVE.fullmatch(remark) else 0


def same_unit(a: str, b: str) -> bool:
    def plain(unit: str) -> str:
        return unit.casefold().replace(" ", "").translate(str.maketrans("μ²³", "u23", "^"))

    return plain(a) == plain(b)


def stated_unit(table: Table, value_columns: list[str], used: Mask, censored: Ints | None) -> str | None:
    """The one unit that the used rows and their columns' names state."""
    stated = {unit: "" for name in value_columns if (unit := table.units.get(name) or unit_in(bracketed(name)))}
    sources = [(name, used) for name in _columns(table, "unit") if not looks_numeric(table.columns[name])]
    if censored is not None:
        sources += [(name, used & (censored != 0)) for name in _columns(table, "limit_unit")]
    for name, rows in sources:
        stated |= dict.fromkeys(_values(table, name, rows), name)
    unit = next(iter(stated), None)
    if unit and not all(same_unit(unit, other) for other in stated):
        column = next((name for name in stated.values() if name), "COLUMN")
        raise GofError(f"{table.name} mixes the units {listing(stated)}. Keep one with --where '{column}={unit}'.")
    return unit


def require_one_quantity(table: Table) -> None:
    """A portal download has a row for each result, whatever was measured."""
    for name in _columns(table, "quantity"):
        if len(found := _values(table, name, np.ones(len(table), bool))) > 1:
            raise GofError(
                f"{table.name} mixes quantities: {name} is {listing(found)}. Keep one with --where '{name}={found[0]}'."
            )


def _values(table: Table, name: str, rows: Mask) -> list[str]:
    values, which = distinct(table.columns[name])
    return [values[code] for code in np.unique(which[rows]) if values[code].lower() not in MISSING]
