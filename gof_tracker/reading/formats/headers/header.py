"""A file's header, the rows of units or other words below it, and where the data starts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from gof_tracker.common.errors import GofError
from gof_tracker.reading.cells.units import is_unit_like, unit_in
from gof_tracker.reading.formats.headers.head import Head, Kind
from gof_tracker.reading.formats.headers.header_rules import header_row
from gof_tracker.reading.formats.request import Request
from gof_tracker.reading.table import column_names

_RDB_FORMAT = re.compile(r"\d*[sdn]", re.IGNORECASE)


@dataclass(frozen=True)
class Header:
    names: list[str]
    body: int  # the first row of data
    n_known: int  # of the names
    has_numbers: bool  # in the rows below
    n_words: int = 0  # rows between the header and the data
    is_rdb: bool = False
    units: dict[str, str] = field(default_factory=dict)


def find_header(rows: Sequence[Sequence[Any]], request: Request) -> Header | None:
    head = Head(rows, request)
    if request.names:
        return _header(head, column_names(request.names), start=0, n_known=0)
    row = header_row(head)
    return None if row is None else _header(head, column_names(row.cells), row.at + 1, row.known_names())


def no_header(name: str) -> GofError:
    return GofError(
        f"{name} has no header. Name its columns with --names, such as --names date,observed,"
        " and drop any lines above the values with --skip."
    )


def _header(head: Head, names: list[str], start: int, n_known: int) -> Header:
    has_numbers = Kind.NUMBER in head.column_kinds.values()
    has_formats = start < len(head.rows) and _is_rdb_formats(head.rows[start])
    if has_formats or names[0] == "agency_cd":
        return Header(names, start + 1 if has_formats else start, n_known, has_numbers, is_rdb=True)
    words = _rows_of_words(head, start)
    units: dict[str, str] = {}
    for at in reversed(words):
        units |= {name: unit for name, cell in zip(names, head.rows[at], strict=False) if (unit := unit_in(cell))}
    return Header(names, words[-1] + 1 if words else start, n_known, has_numbers, len(words), units=units)


def _is_rdb_formats(row: list[str]) -> bool:
    """Most cells are like `15s` or `20d`. Some files lack a few, or have a slip in one."""
    formats = [cell for cell in row if _RDB_FORMAT.fullmatch(cell)]
    if len(formats) == len(row):
        return bool(row)
    return 2 * len(formats) > len(row) - row.count("") and sum(1 for cell in formats if len(cell) > 1) > 1


def _rows_of_words(head: Head, start: int) -> list[int]:
    """The rows of units or other words between the header and the data."""
    found: list[int] = []
    for at in filter(head.filled, range(start, len(head.rows))):
        if head.next_with_values(at) is None or not _is_words(head, at, follows_words=bool(found)):
            break
        found.append(at)
    return found


def _is_words(head: Head, at: int, follows_words: bool) -> bool:
    """One odd word in the first row of data is a fault to report, and no reason to drop that row."""
    first_cell, kinds = head.rows[at][0], head.kinds(at)
    words, heads_dates = head.words_above(at), bool(head.words_above(at, [Kind.DATE]))
    if head.has_values(at):  # such as the unit 1
        return heads_dates and Kind.DATE not in kinds and len(words) > kinds.count(Kind.NUMBER)
    if first_cell.startswith("#") and head.filled(at) == 1:
        return True
    if not words or any(head.recurs(at, position) for position in words):
        return False
    is_labelled = first_cell.casefold().strip("#: ") in ("", "unit", "units")
    return follows_words or heads_dates or is_labelled or len(words) > 1 or any(map(is_unit_like, words.values()))
