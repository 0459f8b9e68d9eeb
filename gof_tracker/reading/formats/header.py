"""Find the header among a file's first rows, and where the data starts below it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from gof_tracker.errors import GofError
from gof_tracker.reading.cells.units import unit_in
from gof_tracker.reading.formats.head import VALUES, Head, Kind
from gof_tracker.reading.formats.request import Request
from gof_tracker.reading.names import role_of, time_part_of
from gof_tracker.reading.table import column_names

T = TypeVar("T")

_MOST_LINES_ABOVE = 20
_NO_UNIT = re.compile(r"-+|\[.*\]|\(.*\)")
_RDB_FORMAT = re.compile(r"\d*[sdn]", re.IGNORECASE)
# What may lie below a column of each role.
_SUITS = {
    "id": {Kind.WORD, Kind.NUMBER, Kind.DATE},
    "site": {Kind.WORD, Kind.NUMBER},
    "time": {Kind.DATE, Kind.NUMBER},
    "observed": {Kind.NUMBER, Kind.GAP},
    "predicted": {Kind.NUMBER, Kind.GAP},
    "result": {Kind.NUMBER, Kind.GAP},
}


@dataclass(frozen=True)
class Header:
    names: list[str]
    body: int  # the first row of data
    n_known: int  # of the names
    has_numbers: bool  # in the rows below
    n_words: int = 0  # rows between the header and the data
    is_rdb: bool = False
    units: dict[str, str] | None = None


def best(candidates: Iterable[T], preferences: Iterable[Callable[[T], int]]) -> T | None:
    """Each preference in turn keeps the candidates that meet it best. The first of the rest wins."""
    left = list(candidates)
    for preference in preferences:
        if len(left) > 1:
            scores = list(map(preference, left))
            top = max(scores)
            left = [candidate for candidate, score in zip(left, scores, strict=True) if score == top]
    return next(iter(left), None)


def find_header(rows: Sequence[Sequence[Any]], request: Request) -> Header | None:
    head = Head(rows, request)
    if request.names:
        return _header(head, column_names(request.names), start=0, n_known=0)
    row = best(filter(_Row.could_be_header, _above_the_table(head)), _PREFERENCES)
    return None if row is None else _header(head, column_names(row.cells), row.at + 1, row.known_names())


def no_header(name: str) -> GofError:
    return GofError(
        f"{name} has no header. Name its columns with --names, such as --names date,observed,"
        " and drop any lines above the values with --skip."
    )


def _above_the_table(head: Head) -> Iterator["_Row"]:
    """Text far down a table is a bad row, not a header that would drop the rows above it.

    But a few lines such as `Latitude,43.2` look like a table too, and may lie above its header.
    """
    n_above = 0
    for at in range(len(head.rows)):
        row = _Row(head, at)
        if not n_above or row.starts_another_table():
            yield row
        if head.is_like_the_table(at):
            n_above += 1
        if n_above > _MOST_LINES_ABOVE:
            return


@dataclass
class _Row:
    head: Head
    at: int

    @property
    def cells(self) -> list[str]:
        return self.head.rows[self.at]

    def starts_another_table(self) -> bool:
        head = self.head
        if self.at in head.with_values or not head.next_with_values(self.at) or not head.words_above(self.at):
            return False
        return bool(self.known_names() or head.words_above(self.at, [Kind.DATE]))

    def could_be_header(self) -> bool:
        head = self.head
        is_title = len(self.cells) == 1 < head.width
        is_full = head.filled(self.at) >= max(1, head.usual_filling - 1) and not is_title
        if head.has_values(self.at):
            return is_full and self._names_columns_by_numbers()
        if not is_full:
            return self.known_names() > 1
        if not head.with_values:
            return True
        return bool(self.known_names() or head.words_above(self.at)) and not self._is_metadata()

    def _is_metadata(self) -> bool:
        """A label, or one of several lines such as `station,id,11111` above a column of dates."""
        if self.known_names() > 1 or (self.known_names() and self._is_known(0)):
            return False
        below = [at for at in self.head.with_values if at > self.at][:2]
        goes_on = len(below) == 2 and all(self.head.words_above(at, [Kind.DATE]) for at in below)
        return goes_on or not self.is_no_label()

    def _names_columns_by_numbers(self) -> bool:
        """As `date,101,202` does, or an unnamed index beside numbers."""
        head, below = self.head, self.head.next_with_values(self.at)
        if below is None:
            return self.known_names() > 1
        if len(self.cells) > head.width or self._is_metadata():
            return False
        if Kind.DATE in head.below_dates(self.at):
            return False
        has_index = self.at == 0 and not self.cells[0] and bool(head.rows[below][0])
        is_called_for = any(cell.casefold() in head.request.named for cell in self.cells) and self.known_names()
        if has_index or is_called_for or self._is_known(0):
            return True
        leads_with_a_name = head.kinds(self.at)[0] is Kind.WORD and head.is_like_the_table(below)
        return bool(head.words_above(self.at) and (leads_with_a_name or self.known_names()))

    def known_names(self) -> int:
        """Names that an option gives, or usual ones that suit what lies below them."""
        return sum(1 for position in range(len(self.cells)) if self._is_known(position))

    def _is_known(self, position: int) -> bool:
        cell = self.cells[position]
        if cell.casefold() in self.head.request.named:
            return self.head.kinds(self.at)[position] in VALUES or not self.head.recurs(self.at, position)
        if (role := role_of(cell)) in _SUITS:
            is_suited = not self.head.with_values or self._suits(position, _SUITS[role])
            return is_suited and not self.head.recurs(self.at, position)
        is_calendar = len(cell) > 1 and time_part_of(cell) in ("year", "month", "day")
        return is_calendar and self.has_only_words() and self._suits(position, {Kind.NUMBER})

    def _suits(self, position: int, kinds: set[Kind]) -> bool:
        """In a short file, the lines above the header may outnumber the data, so the next row counts too."""
        in_table = self.head.column_kinds.get(position)
        below = self.head.next_with_values(self.at)
        in_next_row = [] if below is None else self.head.kinds(below)[position : position + 1]
        return in_table in kinds or (in_table is not Kind.DATE and bool(kinds.intersection(in_next_row)))

    def has_only_words(self) -> bool:
        return not self.head.has_values(self.at)

    def is_not_units(self) -> bool:
        words = self.head.words_above(self.at, [Kind.NUMBER]).values()
        return not words or not all(map(is_unit_like, words))

    def names_every_column(self) -> bool:
        unnamed = self.head.column_kinds.keys() - {position for position, cell in enumerate(self.cells) if cell}
        return unnamed <= {0} and len(self.cells) >= self.head.width

    def is_no_label(self) -> bool:
        """As in `Station,Mill Creek` above a column of dates, or `Units:,cfs`."""
        names_a_place = role_of(self.cells[0]) == "site" and self.head.column_kinds.get(0) is Kind.DATE
        return not self.cells[0].endswith(":") and not names_a_place

    def is_no_wider_than_the_table(self) -> bool:
        return self.head.filled(self.at) <= self.head.width

    def touches_the_table(self) -> bool:
        below = self.head.next_with_values(self.at)
        if below is None:
            return False
        return self.head.is_like_the_table(below) and all(map(self.head.filled, range(self.at, below)))

    def has_distinct_names(self) -> bool:
        return len(set(self.cells) - {""}) == self.head.filled(self.at)


_PREFERENCES = (
    _Row.known_names,
    _Row.names_every_column,
    _Row.has_only_words,
    _Row.is_not_units,
    _Row.is_no_label,
    _Row.is_no_wider_than_the_table,
    _Row.touches_the_table,
    _Row.has_distinct_names,
)


def is_unit_like(cell: str) -> bool:
    return bool(unit_in(cell) or _NO_UNIT.fullmatch(cell))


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
