"""Results as a worksheet: real dates, every digit, and text that stays text."""

import math
from collections.abc import Sequence
from datetime import date, datetime
from functools import cache
from pathlib import Path
from typing import Any

from gof_tracker.common.clock import iso
from gof_tracker.common.errors import GofError
from gof_tracker.common.notices import logger
from gof_tracker.common.words import counted, listing
from gof_tracker.output.data import Tuples, flat

_ROWS = 1_048_575  # below the header
_COLUMNS = 16_384
_CELL_LENGTH = 32_767  # in UTF-16, where an emoji counts twice
_DIGITS = 15  # Excel rounds a longer integer, such as an id
_FIRST_DAY = date(1900, 3, 1).toordinal()  # programs disagree on earlier ones, or have none
_WIDTH = 14


def write_excel(names: Sequence[str], rows: Tuples, path: Path) -> None:
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    if len(names) > _COLUMNS:
        raise GofError(f"A worksheet holds {_COLUMNS:,} columns, and there are more. Write .csv or .parquet.")
    options = {"constant_memory": True, "use_zip64": True}
    try:
        with xlsxwriter.Workbook(path, options) as book:
            sheet = _Sheet(book, names)
            for number, row in enumerate(rows, 1):
                if number > _ROWS:
                    raise GofError(f"A worksheet holds {_ROWS:,} rows, and there are more. Write .csv or .parquet.")
                for column, value in enumerate(row):
                    sheet.write(number, column, value)
    except FileCreateError as error:
        raise error.args[0] from None  # the OSError
    if sheet.cut:
        logger.warning(
            f"Excel holds {_CELL_LENGTH:,} characters in a cell, so {counted(len(sheet.cut), 'text')} had to be cut"
            f" short, at {listing(sheet.cut)}. A .csv, .json or .parquet file keeps all."
        )


class _EveryDigit(float):
    """XlsxWriter asks for 16 digits, and a float can need 17."""

    def __format__(self, _: str) -> str:
        return repr(self)


class _Sheet:
    def __init__(self, book: Any, names: Sequence[str]) -> None:
        self.cut: list[str] = []
        self._page = book.add_worksheet()
        self._style = cache(lambda pattern: book.add_format({"num_format": pattern}))
        self._widths = [_WIDTH] * len(names)
        self._page.set_column(0, len(names) - 1, _WIDTH)
        self._page.freeze_panes(1, 0)
        self._page.set_row(0, None, book.add_format({"bold": True}))
        for column, name in enumerate(names):
            self.write(0, column, name)

    def write(self, row: int, column: int, value: Any) -> None:
        if isinstance(value, bool):
            self._page.write_boolean(row, column, value)
        elif isinstance(value, float) and math.isfinite(value):
            self._page.write_number(row, column, _EveryDigit(value))
        elif isinstance(value, int) and abs(value) < 10**_DIGITS:
            self._page.write_number(row, column, value)
        elif isinstance(value, date) and value.toordinal() >= _FIRST_DAY:
            self._write_date(row, column, value)
        elif value is not None:
            self._write_text(row, column, str(flat(value)))

    def _write_date(self, row: int, column: int, value: date) -> None:
        """Excel has no zones. The cell holds the clock's reading, and its format shows the offset."""
        pattern = "yyyy-mm-dd"
        if isinstance(value, datetime):
            offset = iso(value.replace(microsecond=0))[len("2024-01-31T14:05:00") :]
            pattern += f' hh:mm:ss"{offset}"' if offset else " hh:mm:ss"
            value = value.replace(tzinfo=None)
        if len(pattern) > self._widths[column]:  # else it shows as ####
            self._widths[column] = len(pattern)
            self._page.set_column(column, column, len(pattern))
        self._page.write_datetime(row, column, value, self._style(pattern))

    def _write_text(self, row: int, column: int, text: str) -> None:
        if len(units := text.encode("utf-16-le", "replace")) > 2 * _CELL_LENGTH:
            from xlsxwriter.utility import xl_rowcol_to_cell

            text = units[: 2 * (_CELL_LENGTH - 1)].decode("utf-16-le", "ignore") + "…"
            self.cut.append(xl_rowcol_to_cell(row, column))
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own XML
            self._page.write_rich_string(row, column, text[0], text[1], text[2:])
        else:
            self._page.write_string(row, column, text)
