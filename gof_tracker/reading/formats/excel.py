"""Excel workbooks, .xlsx and .xls."""

import io
import zipfile
from dataclasses import replace
from typing import Any
from xml.etree.ElementTree import ParseError

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from gof_tracker.common.errors import GofError, unknown
from gof_tracker.common.words import listing
from gof_tracker.reading.formats import xlsx
from gof_tracker.reading.formats.grid import table_from_rows
from gof_tracker.reading.formats.headers.head import HEAD
from gof_tracker.reading.formats.headers.header import Header, find_header, no_header
from gof_tracker.reading.formats.request import Request
from gof_tracker.reading.names import KEY_ROLES, any_role_of, time_part_of
from gof_tracker.reading.table import Table


def read_excel(name: str, data: bytes, request: Request) -> Table:
    try:
        if data.startswith(b"PK"):
            xlsx.check_size(name, data)
        has_merges = b"opendocument" not in data[:100]  # calamine cannot tell those of .ods
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [book.get_sheet_by_name(title, load_merged_cells=has_merges) for title in _titles(name, book, request)]
        sheet, header = _sheet_with_table(name, sheets, request)
        uncalculated = xlsx.uncalculated_cells(data, sheet.name)
    except (CalamineError, zipfile.BadZipFile, ParseError) as error:
        raise GofError(f"{name} cannot be read as a workbook: {error}. Save it again as .xlsx or CSV.") from None
    body = _Body(sheet, header, request)
    if has_merges:
        body.fill_merged_keys()
    formulas = body.mark(uncalculated)
    table = table_from_rows(name, body.rows, header, np.arange(len(body.rows)) + body.top + 1)
    return replace(table, uncalculated=formulas)


def _titles(name: str, book: CalamineWorkbook, request: Request) -> list[str]:
    if request.sheet is None:
        return [entry.name for entry in book.sheets_metadata if entry.visible == SheetVisibleEnum.Visible]
    titles = [title for title in book.sheet_names if title.casefold() == request.sheet.strip().casefold()]
    if not titles:
        raise unknown("sheet", request.sheet, book.sheet_names, name)
    return titles


def _skipped(sheet: CalamineSheet, request: Request) -> int:
    """--skip counts the sheet's rows, and calamine has dropped the empty ones at the top."""
    return max(0, request.skip - (sheet.start or (0, 0))[0])


def _sheet_with_table(name: str, sheets: list[CalamineSheet], request: Request) -> tuple[CalamineSheet, Header]:
    """A sheet of notes has neither known names nor numbers under a header."""
    tables = []
    for sheet in sheets:
        skipped = min(_skipped(sheet, request), sheet.height)
        header = find_header(sheet.to_python(nrows=skipped + HEAD)[skipped:], request)
        if header and (header.n_known or header.has_numbers):
            tables.append((sheet, header))
    known = [(sheet, header) for sheet, header in tables if header.n_known] or tables
    if len(known) > 1:
        titles = [sheet.name for sheet, _ in known]
        raise GofError(f"{name} has tables on the sheets {listing(titles)}. Choose one with --sheet.")
    if not known:
        raise no_header(name)
    return known[0]


class _Body:
    """The rows below the header, and where they lie on the sheet."""

    def __init__(self, sheet: CalamineSheet, header: Header, request: Request) -> None:
        self.sheet, self.names, self.as_text = sheet, header.names, request.as_text
        above = _skipped(sheet, request) + header.body
        top, self.left = sheet.start or (0, 0)
        self.top = top + above
        self.rows: list[list[Any]] = sheet.to_python()[above:]

    def _has(self, row: int, column: int) -> bool:
        return 0 <= row - self.top < len(self.rows) and 0 <= column - self.left < min(len(self.names), self.sheet.width)

    def fill_merged_keys(self) -> None:
        """A site or a date that spans rows holds for each. A measurement that does is still one measurement."""
        for (first, column), (last, _) in self.sheet.merged_cell_ranges:
            if self._has(first, column):
                position = column - self.left
                cell = self.rows[first - self.top][position]
                if self._is_key(self.names[position], cell):
                    for row in self.rows[first - self.top : last - self.top + 1]:
                        row[position] = cell

    def _is_key(self, name: str, cell: object) -> bool:
        role = any_role_of(name)
        if role in KEY_ROLES or time_part_of(name) or name.casefold() in self.as_text:
            return True
        return not isinstance(cell, int | float) and role not in ("observed", "predicted", "result")

    def mark(self, uncalculated: list[xlsx.Cell]) -> dict[str, list[int]]:
        """The row numbers by column. Each cell gets a number, so that its column is still taken for what it is."""
        found: dict[str, list[int]] = {}
        for row, column in uncalculated:
            if self._has(row, column):
                self.rows[row - self.top][column - self.left] = 0.0
            if row >= self.top and 0 <= column - self.left < len(self.names):
                found.setdefault(self.names[column - self.left], []).append(row + 1)
        return found
