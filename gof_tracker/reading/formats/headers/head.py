"""The first rows of a file, and what their cells look like."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from functools import cached_property
from statistics import median_low
from typing import Any

from gof_tracker.reading.agencies import NON_DETECT
from gof_tracker.reading.cells.columns import MISSING, cell_text
from gof_tracker.reading.formats.request import Request

HEAD = 200  # rows searched for the header
_SAMPLE = 20  # rows that show what the table's columns hold
_MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    rf"(\d{{1,4}}[-/.]\d\d?[-/.]\d|\d\d?:\d\d|\d\d?[ -]{_MONTH}[ -]\d|{_MONTH}\.? \d\d?,? \d{{4}}).*|\d{{4}}-\d\d"
)
_NUMBER = re.compile(r"[<>≤≥]?=?\s*[-+\u2212]?([.,]?\d[\d\s.,':/TZeE+-]*|(?i:inf(inity)?))")
_ELEMENTS = ("Na", "Nd")
_NO_VALUE = re.compile(f"{NON_DETECT}|--:--")


class Kind(Enum):
    BLANK = auto()
    GAP = auto()  # a word for a missing value or a non-detect
    WORD = auto()
    NUMBER = auto()
    DATE = auto()


VALUES = (Kind.NUMBER, Kind.DATE)


class Head:
    """Rows are given by their position. The table is what the lower half of the rows with values looks like."""

    def __init__(self, rows: Sequence[Sequence[Any]], request: Request) -> None:
        self.rows = [[cell_text(cell).strip() for cell in row] for row in rows]
        self.request = request
        self._gaps = {*MISSING, *request.missing}
        self._kinds: dict[int, list[Kind]] = {}
        self.with_values = [at for at, row in enumerate(self.rows) if any(map(_is_value, row))]
        self._sample = self.with_values[len(self.with_values) // 2 :][:_SAMPLE]

    def kinds(self, at: int) -> list[Kind]:
        if at not in self._kinds:
            self._kinds[at] = [self._kind(cell) for cell in self.rows[at]]
        return self._kinds[at]

    def _kind(self, cell: str) -> Kind:
        if not cell:
            return Kind.BLANK
        if _DATE.fullmatch(cell):
            return Kind.DATE
        if _NUMBER.fullmatch(cell):
            return Kind.NUMBER
        is_gap = cell.lower() in self._gaps or _NO_VALUE.fullmatch(cell.lower())
        return Kind.GAP if is_gap and cell not in _ELEMENTS else Kind.WORD

    def filled(self, at: int) -> int:
        return len(self.rows[at]) - self.rows[at].count("")

    def has_values(self, at: int) -> bool:
        return any(kind in VALUES for kind in self.kinds(at))

    @cached_property
    def usual_filling(self) -> int:
        return median_low([self.filled(at) for at in self._sample or range(len(self.rows))] or [0])

    @cached_property
    def width(self) -> int:
        return median_low([len(self.rows[at]) for at in self._sample] or [0])

    @cached_property
    def column_kinds(self) -> dict[int, Kind]:
        """What most filled cells of each of the table's columns are; on a tie, values."""
        above = self.with_values[: len(self.with_values) // 2][-_SAMPLE:]
        return self._commonest(above) | self._commonest(self._sample)

    def _commonest(self, rows: list[int]) -> dict[int, Kind]:
        counts = Counter((position, kind) for at in rows for position, kind in enumerate(self.kinds(at)))
        found: dict[int, Kind] = {}
        for position in range(self.width):
            kind = max((Kind.DATE, Kind.NUMBER, Kind.WORD), key=lambda kind: counts[position, kind])
            if counts[position, kind]:
                found[position] = kind
        return found

    def words_above(self, at: int, kinds: Sequence[Kind] = VALUES) -> dict[int, str]:
        """The row's words that stand in the table's columns of these kinds."""
        return {
            position: self.rows[at][position]
            for position, kind in enumerate(self.kinds(at))
            if kind is Kind.WORD and self.column_kinds.get(position) in kinds
        }

    def is_like_the_table(self, at: int) -> bool:
        full = self.filled(at) >= self.usual_filling and len(self.rows[at]) <= self.width
        return full and self.has_values(at) and not self.words_above(at) and Kind.NUMBER not in self.below_dates(at)

    def below_dates(self, at: int) -> list[Kind | None]:
        """What the table holds in the columns in which this row has a date."""
        return [self.column_kinds.get(position) for position, kind in enumerate(self.kinds(at)) if kind is Kind.DATE]

    def recurs(self, at: int, position: int) -> bool:
        """Whether a cell turns up again in a row of values, as a name would not."""
        cell = self.rows[at][position : position + 1]
        return any(self.rows[row][position : position + 1] == cell for row in self.with_values if row > at)

    def next_with_values(self, at: int) -> int | None:
        return next((row for row in self.with_values if row > at), None)


def _is_value(cell: str) -> bool:
    return bool(cell and (_NUMBER.fullmatch(cell) or _DATE.fullmatch(cell)))
