"""Which row is the header: the rules that a row must meet, and the preferences among those that do."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from gof_tracker.reading.cells.units import is_unit_like
from gof_tracker.reading.formats.headers.head import VALUES, Head, Kind
from gof_tracker.reading.names import role_of, time_part_of

T = TypeVar("T")

_MOST_LINES_ABOVE = 20
# What may lie below a column of each role.
_SUITS = {
    "id": {Kind.WORD, Kind.NUMBER, Kind.DATE},
    "site": {Kind.WORD, Kind.NUMBER},
    "time": {Kind.DATE, Kind.NUMBER},
    "observed": {Kind.NUMBER, Kind.GAP},
    "predicted": {Kind.NUMBER, Kind.GAP},
    "result": {Kind.NUMBER, Kind.GAP},
}


def best(candidates: Iterable[T], preferences: Iterable[Callable[[T], int]]) -> T | None:
    """Each preference in turn keeps the candidates that meet it best. The first of the rest wins."""
    left = list(candidates)
    for preference in preferences:
        if len(left) > 1:
            scores = list(map(preference, left))
            top = max(scores)
            left = [candidate for candidate, score in zip(left, scores, strict=True) if score == top]
    return next(iter(left), None)


def header_row(head: Head) -> "Candidate | None":
    return best(filter(Candidate.could_be_header, _above_the_table(head)), _PREFERENCES)


def _above_the_table(head: Head) -> Iterator["Candidate"]:
    """Text far down a table is a bad row, not a header that would drop the rows above it.

    But a few lines such as `Latitude,43.2` look like a table too, and may lie above its header.
    """
    n_above = 0
    for at in range(len(head.rows)):
        row = Candidate(head, at)
        if not n_above or row.starts_another_table():
            yield row
        if head.is_like_the_table(at):
            n_above += 1
        if n_above > _MOST_LINES_ABOVE:
            return


@dataclass
class Candidate:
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
    Candidate.known_names,
    Candidate.names_every_column,
    Candidate.has_only_words,
    Candidate.is_not_units,
    Candidate.is_no_label,
    Candidate.is_no_wider_than_the_table,
    Candidate.touches_the_table,
    Candidate.has_distinct_names,
)
