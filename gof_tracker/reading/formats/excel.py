"""Excel workbooks, .xlsx and .xls."""

import io
import re
import zipfile
from collections.abc import Collection

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from gof_tracker import limits
from gof_tracker.errors import GofError, unknown
from gof_tracker.reading.formats.grid import HEAD, find_header, no_header, table_from_rows
from gof_tracker.reading.table import Table
from gof_tracker.words import listing


def read_excel(name: str, data: bytes, sheet: str | None, named: Collection[str]) -> Table:
    try:
        if data.startswith(b"PK"):
            _check_size(name, data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        titles = [entry.name for entry in book.sheets_metadata if entry.visible == SheetVisibleEnum.Visible]
        if sheet is not None:
            titles = [title for title in book.sheet_names if title.casefold() == sheet.strip().casefold()]
            if not titles:
                raise unknown("sheet", sheet, book.sheet_names, name)
        sheets = {title: book.get_sheet_by_name(title) for title in titles}
    except (CalamineError, zipfile.BadZipFile) as error:
        raise GofError(f"{name} cannot be read as a workbook: {error}. Save it again as .xlsx or CSV.") from None
    headers = {title: find_header(page.to_python(nrows=HEAD), named) for title, page in sheets.items()}
    # A sheet of notes has neither known names nor numbers under a header.
    tables = {title: header for title, header in headers.items() if header and (header.merit[0] or header.merit[2])}
    known = {title: header for title, header in tables.items() if header.merit[0]} or tables
    if len(known) > 1:
        raise GofError(f"{name} has tables on the sheets {listing(known)}. Choose one with --sheet.")
    if not known:
        raise no_header(name)
    ((title, header),) = known.items()
    top = (sheets[title].start or (0, 0))[0]
    return table_from_rows(name, sheets[title].to_python()[header.body :], header, top + header.body + 1)


def _check_size(name: str, data: bytes) -> None:
    """A sheet is unpacked to its whole used range, however few cells are filled."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        limits.at_most(size, limits.INPUT_BYTES, f"The unpacked size of {name}", "Save it as CSV or Parquet.")
        for member in archive.namelist():
            if "worksheets/" in member:
                with archive.open(member) as page:
                    found = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', page.read(2048))
                if found:
                    width = sum((letter - 64) * 26**place for place, letter in enumerate(found[1][::-1]))
                    remedy = "Clear the stray cells, or save it as CSV."
                    limits.at_most(width * int(found[2]), limits.SHEET_CELLS, f"A sheet's size in {name}", remedy)
