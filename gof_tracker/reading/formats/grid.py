"""Find the table in rows of cells: below titles and comments, under its header."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import numpy as np

from gof_tracker.errors import GofError
from gof_tracker.reading.names import role_of, unit_in
from gof_tracker.reading.table import MISSING, UNNAMED, Table, cell_text, column_names, column_of

HEAD = 200  # rows searched for the header
_DATA = re.compile(r"[<>]?\s*[-+\u2212]?[.,]?\d[\d\s.,:/TZeE+-]*")
_NUMBER = re.compile(r"[<>]?\s*[-+\u2212]?[\d\s.,]+([eE][+-]?\d+)?")
_NO_UNIT = re.compile(r"-|\[.*\]|\(.*\)")
_RDB_FORMAT = re.compile(r"\d*[sdn]")


@dataclass(frozen=True)
class Header:
    names: list[str]
    body: int  # the first row of data
    merit: tuple[int, bool, bool]
    is_rdb: bool
    units: dict[str, str]

    def table(self, name: str, columns: Sequence[Any], first_row: int, row_numbers: Any = None) -> Table:
        index = (UNNAMED,) if UNNAMED in self.names else ()
        by_name = dict(zip(self.names, columns, strict=True))
        table = Table(name, by_name, first_row, row_numbers, index, is_rdb=self.is_rdb, units=self.units)
        return table.without_blanks()


def is_data(cell: str) -> bool:
    return bool(cell and (_DATA.fullmatch(cell) or cell.casefold() in MISSING))


def find_header(head: Sequence[Sequence[Any]], expected: Collection[str]) -> Header | None:
    """Of the rows about as full as the table, the first with most known names, no numbers and data below."""
    rows = [[cell_text(cell).strip() for cell in row] for row in head]
    filled = [sum(map(bool, row)) for row in rows]
    has_data = [any(map(is_data, row)) for row in rows]
    widths = sorted(n for n, data in zip(filled, has_data, strict=True) if data) or filled
    least = max(1, widths[(len(widths) - 1) // 2] - 1) if widths else 1

    def merit(at: int) -> tuple[int, bool, bool]:
        known = sum(bool(role_of(cell)) or cell.casefold() in expected for cell in rows[at])
        below = range(at + 1, min(at + 4, len(rows)))
        next_data = next((row for row in below if has_data[row] or not filled[row]), None)
        leads = next_data is not None and has_data[next_data] and len(rows[next_data]) <= len(rows[at])
        return known, not has_data[at], leads and (filled[at] >= filled[next_data or 0] or not rows[at][0])

    merits = {
        at: merit(at) for at in range(len(rows)) if filled[at] >= least or (not has_data[at] and merit(at)[0] > 1)
    }
    if not merits:
        return None
    at = max(merits, key=merits.__getitem__)
    # Text far down a table is a bad row, not a header that would drop the rows above it.
    if not merits[at][0] and any(has_data[row] and filled[row] >= filled[at] for row in range(at + 1)):
        if rows[0][:1] != [""] or not filled[0]:
            return None
        at = 0  # an index, and columns named by numbers
    names = column_names(rows[at])
    below = rows[at + 1] if at + 1 < len(rows) else []
    is_rdb = bool(below) and all(map(_RDB_FORMAT.fullmatch, below))
    units = _units(names, below, rows[at + 2] if at + 2 < len(rows) else [])
    return Header(names, at + 1 + (is_rdb or units is not None), merit(at), is_rdb, units or {})


def _units(names: list[str], row: list[str], first_data: list[str]) -> dict[str, str] | None:
    """The units by column, if the row has no value, and above each number a unit, a dash or nothing."""
    above = [cell for cell, value in zip(row, first_data, strict=False) if cell and _NUMBER.fullmatch(value)]
    if any(map(is_data, row)) or not above or not all(unit_in(cell) or _NO_UNIT.fullmatch(cell) for cell in above):
        return None
    return {name: unit for name, cell in zip(names, row, strict=False) if (unit := unit_in(cell))}


def no_header(name: str) -> GofError:
    return GofError(f"{name} has no header. Put a row of column names above the values, such as id,observed.")


def table_from_rows(name: str, rows: Sequence[Sequence[Any]], header: Header, first_row: int) -> Table:
    """`rows` are those below the header. Short ones are padded, as spreadsheets trim empty cells."""
    numbers = np.arange(first_row, first_row + len(rows))
    if header.is_rdb:  # each site of a download repeats the comments and the header
        kept = [at for at, row in enumerate(rows) if row and not _is_rdb_furniture(row, header.names)]
        rows, numbers = [rows[at] for at in kept], numbers[kept]
    width = len(header.names)
    for number, row in zip(numbers, rows, strict=True):
        if len(row) > width and any(cell_text(cell).strip() for cell in row[width:]):
            raise GofError(
                f"{name}, row {number} has {len(row)} fields, and the header has {width}."
                " Name every column, and put quotes around a value that holds the separator."
            )
    columns = list(zip_longest(range(width), *rows))[:width]
    return header.table(name, [column_of(column[1:]) for column in columns], first_row, numbers)


def _is_rdb_furniture(row: Sequence[str], names: list[str]) -> bool:
    return row[0].startswith("#") or list(row) == names or all(map(_RDB_FORMAT.fullmatch, row))
