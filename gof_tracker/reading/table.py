"""Named columns as a source holds them, and where each row came from."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, time
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gof_tracker import limits
from gof_tracker.errors import GofError, unknown
from gof_tracker.evaluation.arrays import Ints, Mask

Column = Any  # an Arrow array, chunked or not

UNNAMED = "(index)"
MISSING = ("", "na", "n/a", "nan", "-nan", "#n/a", "#na", "null", "none", "<na>", "nat")
_PADDING = " \t\r\n\x00\xa0\u2007\u202f\u200b\u3000\ufeff"


@dataclass(frozen=True)
class Table:
    name: str
    columns: dict[str, Column]
    first_row: int = 0
    row_numbers: Ints | None = None  # where rows were left out
    index: tuple[str, ...] = ()  # columns that were a frame's index or had no name
    counts_rows: bool = False  # it has an index that is 0, 1, 2, ...
    is_rdb: bool = False
    units: dict[str, str] = field(default_factory=dict)  # from a row below the header
    file_hash: str | None = None

    def __post_init__(self) -> None:
        limits.at_most(len(self), limits.ROWS, f"The number of rows in {self.name}", "Deliver it in parts.")

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def row_number(self, row: int) -> int:
        return int(self.first_row + row if self.row_numbers is None else self.row_numbers[row])

    def fault(self, row: int, column: str, problem: str) -> GofError:
        """An error about one cell; `problem` follows the cell's value."""
        cell = str(self.columns[column][int(row)].as_py()).strip()[:80]
        return GofError(f"{self.name}, row {self.row_number(row)}, column {column!r}: {cell!r} {problem}")

    def find(self, name: str, option: str) -> str:
        """The column that a user means, whatever the letter case and the spaces around it."""
        if name in self.columns:
            return name
        found = [column for column in self.columns if column.casefold() == name.strip().casefold()]
        if len(found) != 1:
            raise GofError(f"{option}: {unknown('column', name, self.columns, self.name)}")
        return found[0]

    def filtered(self, keep: Mask) -> "Table":
        if keep.all():
            return self
        rows = np.flatnonzero(keep)
        numbers = rows + self.first_row if self.row_numbers is None else self.row_numbers[rows]
        return replace(self, columns={n: c.take(rows) for n, c in self.columns.items()}, row_numbers=numbers)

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


def column_names(header: Sequence[object]) -> list[str]:
    """Trimmed and distinct."""
    limits.at_most(len(header), limits.COLUMNS, "The number of columns", "Keep only those that you need.")
    names: dict[str, None] = {}
    for position, cell in enumerate(header, 1):
        name = " ".join(cell_text(cell).strip(_PADDING).split())
        if not name or name == "Unnamed: 0":
            name = f"(column {position})" if any(not known.startswith("(column") for known in names) else UNNAMED
        names[f"{name} (column {position})" if name in names else name] = None
    return list(names)


def cell_text(cell: object) -> str:
    if cell is None or (isinstance(cell, float) and cell != cell):
        return ""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e16:
        return str(int(cell))
    return cell.isoformat() if isinstance(cell, date | time) else str(cell)


def column_of(cells: Iterable[Any]) -> Column:
    """Python values as a column: numbers if all are, else text."""
    values = [None if isinstance(cell, str) and not cell else cell for cell in cells]
    kinds = set(map(type, values)) - {type(None)}
    if kinds and kinds <= {float, np.float64}:
        return pa.array(values, pa.float64())
    if kinds <= {str}:
        return pa.array(values, pa.string())
    has_commas = str in kinds and any(isinstance(cell, str) and "," in cell for cell in values)
    values = [_unmistakable(cell, has_commas) if isinstance(cell, float) else cell for cell in values]
    return pa.array(map(cell_text, values), pa.string())


def _unmistakable(number: float, beside_commas: bool) -> object:
    """A typed number must neither suggest a decimal mark to the text beside it nor pass for thousands."""
    sign, digits, exponent = Decimal(repr(float(number))).as_tuple()
    if number.is_integer() or not isinstance(exponent, int) or not (beside_commas or exponent == -3):
        return number
    return f"{'-' * sign}{''.join(map(str, digits))}e{exponent}"


def is_text(column: Column) -> bool:
    return bool(pa.types.is_string(column.type))


def mask_of(flags: Column) -> Mask:
    mask: Mask = flags.fill_null(False).to_numpy(zero_copy_only=False)
    return mask


def first(flags: Column | Mask) -> int:
    return int(np.argmax(flags if isinstance(flags, np.ndarray) else mask_of(flags)))


def whole(column: Column) -> pa.Array:
    return column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column


def texts(column: Column) -> Column:
    """Any column as trimmed text, with null for an empty cell."""
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column.cast(pa.float64()))
        if pc.all(pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**53))).as_py():
            column = column.cast(pa.int64())
    if pa.types.is_nested(column.type) or pa.types.is_binary(column.type):
        column = pa.array([None if cell is None else str(cell) for cell in column.to_pylist()], pa.string())
    if not is_text(column):
        return column.cast(pa.string())
    trimmed = pc.utf8_trim(column, _PADDING)
    if pc.sum(pc.binary_length(trimmed)) == pc.sum(pc.binary_length(column)):
        trimmed = column  # so that a clean column is not held twice
    empty = pc.equal(pc.binary_length(trimmed), 0)
    return pc.if_else(empty, None, trimmed) if pc.any(empty).as_py() else trimmed


def blanks(column: Column) -> Mask:
    if not is_text(column) and not column.null_count:
        return np.zeros(len(column), bool)
    return mask_of((texts(column) if is_text(column) else column).is_null())


def without(text: Column, words: Sequence[str]) -> Column:
    """Null in place of these lower-case words, in any letter case."""
    return pc.if_else(pc.is_in(pc.utf8_lower(text), pa.array(words, pa.string())), None, text)


def distinct(column: Column) -> tuple[list[str], Ints]:
    """The column's different texts, and each row's position among them. An empty cell is ""."""
    coded = whole(texts(column)).fill_null("").dictionary_encode()
    return coded.dictionary.to_pylist(), coded.indices.to_numpy().astype(np.int64)
