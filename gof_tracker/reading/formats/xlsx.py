"""What only the XML of a workbook tells: its true size, and which formulas were never calculated."""

import io
import re
import zipfile
from typing import NamedTuple
from xml.etree import ElementTree

from gof_tracker.common import limits

_FORMULA = re.compile(
    rb'<c r="(?P<column>[A-Z]+)(?P<row>\d+)"(?P<attributes>[^>]*)>'
    rb"<f(?:[^>]*/>|[^>]*>[^<]*</f>)(?:<v>(?P<result>[^<]*))?"
)


class Cell(NamedTuple):
    row: int
    column: int


def _column_number(letters: bytes) -> int:
    """From 1."""
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))


def check_size(name: str, data: bytes) -> None:
    """A sheet is unpacked to its whole used range, however few cells are filled."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        limits.at_most(size, limits.INPUT_BYTES, f"The unpacked size of {name}", "Save it as CSV or Parquet.")
        for member in archive.namelist():
            if "worksheets/" in member:
                with archive.open(member) as page:
                    found = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', page.read(2048))
                if found:
                    cells = _column_number(found[1]) * int(found[2])
                    remedy = "Clear the stray cells, or save it as CSV."
                    limits.at_most(cells, limits.SHEET_CELLS, f"A sheet's size in {name}", remedy)


def uncalculated_cells(data: bytes, title: str) -> list[Cell]:
    """A program that writes a formula leaves its result empty, or puts 0 and asks Excel to calculate on opening."""
    if not data.startswith(b"PK"):
        return []
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return []
        book = archive.read("xl/workbook.xml")
        awaits_calculation = re.search(rb'fullCalcOnLoad="(1|true)"', book)
        sheet = archive.read(_sheet_path(book, archive.read("xl/_rels/workbook.xml.rels"), title))
    formulas = list(_FORMULA.finditer(sheet)) if b"</f>" in sheet else []
    with_results = {found["column"] for found in formulas if found["result"] not in (None, b"", b"0")}

    def is_uncalculated(found: re.Match[bytes]) -> bool:
        if found["result"] == b"0":
            return bool(awaits_calculation) and found["column"] not in with_results
        return not found["result"] and b't="str"' not in found["attributes"]

    return [
        Cell(int(found["row"]) - 1, _column_number(found["column"]) - 1) for found in filter(is_uncalculated, formulas)
    ]


def _sheet_path(book: bytes, relations: bytes, title: str) -> str:
    sheet = next(entry for entry in ElementTree.fromstring(book).iterfind(".//{*}sheet") if entry.get("name") == title)
    relation = next(value for key, value in sheet.items() if key.endswith("}id"))
    target = next(entry.attrib["Target"] for entry in ElementTree.fromstring(relations) if entry.get("Id") == relation)
    return target[1:] if target.startswith("/") else f"xl/{target}"
