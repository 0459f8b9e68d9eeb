"""Named columns as a source holds them, and where each row came from."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from gof_tracker.common import limits
from gof_tracker.common.errors import GofError, unknown
from gof_tracker.evaluation.arrays import Ints, Mask
from gof_tracker.reading.cells.columns import PADDING, Column, blanks, cell_text, first, is_text, joined

UNNAMED = "(index)"


class NoRows(GofError):
    """Of several files, such a one is left out."""


@dataclass(frozen=True)
class Table:
    name: str
    columns: dict[str, Column]
    first_row: int = 0
    row_numbers: Ints | None = None  # where rows were left out
    index: tuple[str, ...] = ()  # columns that were a frame's index or had no name
    counts_rows: bool = False  # it has an index that is 0, 1, 2, ...
    is_rdb: bool = False
    is_xarray: bool = False
    units: dict[str, str] = field(default_factory=dict)  # from a row below the header
    described_units: dict[str, str] = field(default_factory=dict)  # from comments or attributes
    aliases: dict[str, str] = field(default_factory=dict)  # other names of columns
    unread: tuple[str, ...] = ()  # columns that no role could need
    uncalculated: dict[str, list[int]] = field(default_factory=dict)  # row numbers of formulas with no result
    file_starts: dict[int, str] = field(default_factory=dict)  # of several files, the one that starts at each row
    file_hash: str | None = None

    def __post_init__(self) -> None:
        check_row_count(len(self), self.name)

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def numbering(self) -> Ints:
        return np.arange(len(self)) + self.first_row if self.row_numbers is None else self.row_numbers

    def row_number(self, row: int) -> str:
        """As the user finds the row: `7`, or `7 of b.csv`."""
        number = self.first_row + row if self.row_numbers is None else self.row_numbers[row]
        if not self.file_starts:
            return str(number)
        return f"{number} of {self.file_starts[max(start for start in self.file_starts if start <= row)]}"

    def fault(self, row: int, column: str, problem: str) -> GofError:
        """An error about one cell; `problem` follows the cell's value."""
        cell = str(self.columns[column][int(row)].as_py()).strip()[:80]
        return GofError(f"{self.name}, row {self.row_number(row)}, column {column!r}: {cell!r} {problem}")

    def spellings_of(self, name: str) -> list[str]:
        """The columns with this name in any letter case."""
        return self._by_folded_name.get(name.casefold(), [])

    @cached_property
    def _by_folded_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name in self.columns:
            found.setdefault(name.casefold(), []).append(name)
        return found

    def find(self, name: str, option: str) -> str:
        """The column that a user means, whatever the letter case and the spaces around it."""
        if name in self.columns:
            return name
        found = self.spellings_of(name.strip())
        if not found and name.strip() in self.aliases:
            return self.aliases[name.strip()]
        if len(found) != 1:
            raise GofError(f"{option}: {unknown('column', name, [*self.columns, *self.unread], self.name)}")
        return found[0]

    def require_calculated(self, names: Iterable[str]) -> None:
        for name in names:
            if name in self.uncalculated and (rows := np.isin(self.numbering(), self.uncalculated[name])).any():
                raise GofError(
                    f"{self.name}, row {self.row_number(first(rows))}, column {name!r}: the formula was never"
                    " calculated. Open the workbook in a spreadsheet program, recalculate it, and save it."
                )

    def filtered(self, keep: Mask) -> "Table":
        return self if keep.all() else self.take(np.flatnonzero(keep))

    def take(self, rows: Ints) -> "Table":
        columns = {name: column.take(rows) for name, column in self.columns.items()}
        return replace(self, columns=columns, row_numbers=self.numbering()[rows])

    def only(self, names: Iterable[str]) -> "Table":
        return replace(self, columns={name: self.columns[name] for name in names})

    def with_columns(self, columns: dict[str, Column]) -> "Table":
        return replace(self, columns=self.columns | columns)

    def emptied(self, names: Iterable[str], rows: Mask) -> "Table":
        """With no value in these rows of these columns."""
        kept = pa.array(np.arange(len(self)), mask=rows)
        return self.with_columns({name: self.columns[name].take(kept) for name in names})

    def without_blanks(self) -> "Table":
        """Without a file's empty rows and unnamed empty columns. In a lone column, a blank is a missing value."""
        columns = {
            name: column
            for name, column in self.columns.items()
            if not re.fullmatch(r"\((index|column \d+)\)", name) or not blanks(column).all()
        }
        table = replace(self, columns=columns, index=tuple(name for name in self.index if name in columns))
        blank = np.ones(len(table), bool)
        for column in sorted(columns.values(), key=is_text):
            if blank.any():
                blank &= blanks(column)
        return table.filtered(~blank) if len(columns) > 1 else table


def check_row_count(n_rows: int, name: str, remedy: str = "Deliver it in parts.") -> None:
    limits.at_most(n_rows, limits.ROWS, f"The number of rows in {name}", remedy)


def stacked(tables: Sequence[Table]) -> Table:
    """The rows of all, under the names of all. A column is empty in the rows of a table that lacks it."""
    names = dict.fromkeys(name for table in tables for name in table.columns)
    columns = {
        name: joined([table.columns[name] if name in table.columns else pa.nulls(len(table)) for table in tables])
        for name in names
    }
    return replace(tables[0], columns=columns, row_numbers=np.concatenate([table.numbering() for table in tables]))


def column_names(header: Sequence[object]) -> list[str]:
    """Trimmed and distinct."""
    limits.at_most(len(header), limits.COLUMNS, "The number of columns", "Keep only those that you need.")
    names: dict[str, None] = {}
    for position, cell in enumerate(header, 1):
        name = " ".join(cell_text(cell).strip(PADDING).split())
        if not name or name == "Unnamed: 0":
            name = f"(column {position})" if any(not known.startswith("(column") for known in names) else UNNAMED
        names[f"{name} (column {position})" if name in names else name] = None
    return list(names)
