"""How a text file is laid out: its comments, its separator, its header, and where its data lies."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from gof_tracker.common.errors import GofError
from gof_tracker.reading.cells.units import is_unit_like
from gof_tracker.reading.formats.headers.head import HEAD
from gof_tracker.reading.formats.headers.header import Header, find_header, no_header
from gof_tracker.reading.formats.headers.header_rules import best
from gof_tracker.reading.formats.request import Request

SPACES = " "
_ONE_COLUMN = "\x1f"
_SEPARATORS = ("\t", ";", "|", ",")
_HEAD_BYTES = 1 << 20
_BOM = b"\xef\xbb\xbf"
_LINE = re.compile(rb"[^\r\n]*(?:\r\n|\r|\n|\Z)")
_COMMENTS = re.compile(rb'(?:(?:"?#|```|"?sep=)[^\r\n]*(?:\r\n|\r|\n)|\r\n|\r|\n)*+')
_WORDY_COMMENT = re.compile(rb'"?#[^\r\n]*\w')


@dataclass(frozen=True)
class Layout:
    separator: str
    header: Header
    rows: list[list[str]]  # the first of the data
    start: int  # of the data, in bytes

    def known_names(self) -> int:
        return self.header.n_known

    def has_several_columns(self) -> bool:
        return len(self.header.names) > 1 and self.fitting_rows() > 0

    def has_numbers(self) -> bool:
        return self.header.has_numbers

    def fitting_rows(self) -> int:
        return sum(1 for row in self.rows if len(row) == len(self.header.names))


_PREFERENCES = (Layout.known_names, Layout.has_numbers, Layout.has_several_columns, Layout.fitting_rows)


def find_layout(name: str, data: bytes, request: Request) -> Layout:
    top = len(_BOM) if data.startswith(_BOM) else 0
    for line in islice(_LINE.finditer(data, top), min(request.skip, len(data))):
        top = line.end()
    start = next(_COMMENTS.finditer(data, top)).end()
    if end_of_text(data) <= start:
        below = " below the lines that --skip drops" if request.skip else ""
        raise GofError(f"{name} is empty{below}. It needs a header and at least one row.")
    lines = _lines(data, start)
    found = _best_layout(lines, request)
    if request.names:
        return _require_fit(name, found, lines, request)
    if found is None and (comments := _header_in_comments(data, top, start)):
        found = _best_layout(comments + lines, request)
    if found is None:
        raise no_header(name)
    return found


def end_of_text(data: bytes) -> int:
    end = len(data)
    while end and data[end - 1] in b"\r\n `":
        end -= 1
    return end


def split(lines: Iterable[str], separator: str, strict: bool = False) -> Any:
    """A `csv` reader."""
    if separator == SPACES:
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


@dataclass(frozen=True)
class _Line:
    text: str
    start: int
    end: int


def _lines(data: bytes, start: int) -> list[_Line]:
    found = [line for line in islice(_LINE.finditer(data, start, start + _HEAD_BYTES), HEAD) if line[0]]
    if found[-1].end() == start + _HEAD_BYTES:  # cut short
        found.pop()
    return [_Line(line[0].decode(), line.start(), line.end()) for line in found]


def _header_in_comments(data: bytes, top: int, start: int) -> list[_Line]:
    """NumPy and some agencies write the header as the last comment, or as the one above a comment with units."""
    comments = [line for line in _LINE.finditer(data, top, start) if _WORDY_COMMENT.match(line[0])]
    found = [_Line(line[0].decode().replace("#", "", 1), line.start(), line.end()) for line in comments[-2:]]
    units = [word for line in found[1:] for word in re.split(r"[\s,;]+", line.text) if is_unit_like(word)]
    return found if any(len(unit) > 1 for unit in units) else found[-1:]


def _best_layout(lines: list[_Line], request: Request) -> Layout | None:
    text = "".join(line.text for line in lines)
    found = best(_layouts(lines, [mark for mark in _SEPARATORS if mark in text], request), _PREFERENCES)
    mixes_tabs_and_spaces = found and found.separator == "\t" and " " in text
    if found and found.has_several_columns() and found.known_names() and not mixes_tabs_and_spaces:
        return found
    # Names and values have spaces and decimal commas in them, so these two are tried last.
    last_tried = _layouts(lines, [_ONE_COLUMN, SPACES], request)
    others = [layout for layout in last_tried if _is_plausible(layout, found, request)]
    return best([found, *others] if found else others, _PREFERENCES)


def _is_plausible(layout: Layout, rival: Layout | None, request: Request) -> bool:
    if rival and rival.has_several_columns() and layout.separator == SPACES:
        lost = {name.casefold() for name in rival.header.names if name not in layout.header.names}
        knows_more = layout.known_names() > rival.known_names() + 1 and not lost & request.named
        return rival.separator == "\t" and knows_more and layout.fitting_rows() >= rival.fitting_rows()
    if rival and rival.has_several_columns() and rival.has_numbers() and rival.separator != ",":
        return False
    is_a_row_of_values = layout.separator == _ONE_COLUMN and re.match(r"[\d.-]+\s+\d", layout.header.names[0])
    return bool(layout.known_names() or layout.has_numbers()) and not is_a_row_of_values


def _layouts(lines: list[_Line], separators: list[str], request: Request) -> Iterator[Layout]:
    for separator in separators:
        reader, rows, ends = split((line.text for line in lines), separator), [], []
        try:
            for row in reader:
                rows.append(row)
                ends.append(lines[reader.line_num - 1].end)
        except csv.Error:
            continue
        header = find_header(rows, request) if rows else None
        if header and (len(header.names) == 1) == (separator == _ONE_COLUMN):
            start = ends[header.body - 1] if header.body else lines[0].start
            yield Layout(separator, header, rows[header.body :], start)


def _require_fit(name: str, layout: Layout | None, lines: list[_Line], request: Request) -> Layout:
    """Too many names would leave columns empty, and hide that the others are not where the user thinks."""
    if layout is None or not any(len(row) >= len(request.names) for row in layout.rows):
        example = next((line.text.strip() for line in lines), "")
        raise GofError(
            f"--names gives {len(request.names)} names, and the rows of {name} have another number of fields,"
            f" as in {example[:80]!r}. Give one name for each."
        )
    return layout
