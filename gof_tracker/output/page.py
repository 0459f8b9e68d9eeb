"""A page for a person is paragraphs and tables. `terminal` and `markdown` lay it out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, NamedTuple

from gof_tracker.common.words import printable
from gof_tracker.results.rows import cell_text

_MEASURED = 2_000  # rows that decide the column widths; the rest stream


@dataclass
class Grid:
    header: Sequence[str]
    rows: Iterable[Sequence[Any]]
    spellings: Sequence[Callable[[Any], str]] = ()  # one for each column, in place of `cell_text`

    def as_text(self) -> "GridText":
        rest = iter(self.rows)
        first = list(islice(rest, _MEASURED))
        numeric = [any(type(row[at]) in (int, float) for row in first) for at in range(len(self.header))]
        header = list(map(printable, self.header))
        return GridText(header, list(map(self._spelled, first)), map(self._spelled, rest), numeric)

    def _spelled(self, row: Sequence[Any]) -> list[str]:
        if self.spellings:
            return [spell(cell) for spell, cell in zip(self.spellings, row, strict=True)]
        return list(map(cell_text, row))


class GridText(NamedTuple):
    header: list[str]
    first_rows: list[list[str]]
    other_rows: Iterator[list[str]]
    numeric: list[bool]  # by column

    def rows(self) -> Iterator[list[str]]:
        return chain(self.first_rows, self.other_rows)


class Heading(str):
    """Starts a page that is a comment on a pull request."""


Page = Iterable[str | Grid]
