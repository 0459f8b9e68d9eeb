"""From the rows or columns below a header to a table."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Any

from gof_tracker.common.errors import GofError
from gof_tracker.common.notices import logger
from gof_tracker.common.words import counted
from gof_tracker.evaluation.arrays import Ints
from gof_tracker.reading.cells.columns import Column, cell_text, column_of
from gof_tracker.reading.formats.headers.header import Header
from gof_tracker.reading.table import UNNAMED, Table


def table_from_columns(name: str, columns: Sequence[Column], header: Header, numbering: int | Ints) -> Table:
    """`numbering` is the number of the first row, or that of each."""
    if header.n_words:
        logger.info(f"Left out {counted(header.n_words, 'row')} of units or other words above the data of {name}.")
    table = Table(
        name,
        dict(zip(header.names, columns, strict=True)),
        first_row=numbering if isinstance(numbering, int) else 0,
        row_numbers=None if isinstance(numbering, int) else numbering,
        index=(UNNAMED,) if UNNAMED in header.names else (),
        is_rdb=header.is_rdb,
        units=header.units,
    )
    return table.without_blanks()


def table_from_rows(name: str, rows: Sequence[Sequence[Any]], header: Header, numbering: Ints) -> Table:
    """Short rows are padded, as spreadsheets trim empty cells."""
    width = len(header.names)
    lengths = set(map(len, rows))
    if max(lengths, default=0) > width:
        _require_no_more_fields(name, rows, width, numbering)
    if min(lengths, default=width) < width:
        rows = [[*row, *[None] * (width - len(row))] for row in rows]
    columns = [column_of(map(itemgetter(position), rows)) for position in range(width)]
    return table_from_columns(name, columns, header, numbering)


def _require_no_more_fields(name: str, rows: Sequence[Sequence[Any]], width: int, numbering: Ints) -> None:
    for number, row in zip(numbering, rows, strict=True):
        if any(cell_text(cell).strip() for cell in row[width:]):
            raise GofError(
                f"{name}, row {number} has {len(row)} fields, and the header has {width}."
                " Name every column, and put quotes around a value that holds the separator."
            )
