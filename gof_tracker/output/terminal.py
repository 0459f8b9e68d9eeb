"""A page as plain text, for a terminal, a pipe or a file."""

import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest

from gof_tracker.common.words import printable
from gof_tracker.output.page import GridText, Page

_NARROWEST = 12
_GAP = "  "


def wrapped(text: str, width: int) -> str:
    return textwrap.fill(printable(text), width, break_long_words=False, break_on_hyphens=False)


def terminal_lines(page: Page, width: int, is_screen: bool) -> Iterator[str]:
    """Only a screen has an edge. In a pipe or a file, each row of a table is one line, however long."""
    for position, block in enumerate(page):
        if position:
            yield ""
        if isinstance(block, str):
            yield wrapped(block, width)
        else:
            yield from _table_lines(block.as_text(), width if is_screen else sys.maxsize)


def _table_lines(table: GridText, width: int) -> Iterator[str]:
    natural = [max(map(_width, column)) for column in zip(table.header, *table.first_rows, strict=True)]
    widths = _narrowed(natural, table.numeric, width)
    if widths is None:
        yield from _record_lines(table, width)
        return
    head = [table.header, ["-" * size for size in widths]] if any(table.header) else []
    lines: Iterable[Sequence[str]] = chain(head, table.rows())
    if widths != natural:
        lines = (line for row in lines for line in _folded(row, widths, natural))
    for line in lines:
        yield _GAP.join(map(_padded, line, widths, table.numeric)).rstrip()


def _narrowed(natural: list[int], numeric: list[bool], width: int) -> list[int] | None:
    """The widest columns of text give way until the table fits. None if it cannot."""
    widths = list(natural)
    while sum(widths) + len(_GAP) * (len(widths) - 1) > width:
        widest = max(range(len(widths)), key=lambda at: 0 if numeric[at] else widths[at])
        if numeric[widest] or widths[widest] <= _NARROWEST:
            return None
        widths[widest] -= 1
    return widths


def _folded(row: Sequence[str], widths: list[int], natural: list[int]) -> Iterator[Sequence[str]]:
    cells = zip(row, widths, natural, strict=True)
    lines = [textwrap.wrap(cell, size) if size < full else [cell] for cell, size, full in cells]
    return zip_longest(*lines, fillvalue="")


def _padded(cell: str, size: int, is_number: bool) -> str:
    padding = " " * (size - _width(cell))
    return padding + cell if is_number else cell + padding


def _record_lines(table: GridText, width: int) -> Iterator[str]:
    """Too many columns to stand side by side: each row becomes a block."""
    indent = max(map(len, table.header)) + len(_GAP)
    for position, row in enumerate(table.rows()):
        if position:
            yield ""
        for name, cell in zip(table.header, row, strict=True):
            yield textwrap.fill(
                f"{name:<{indent}}{cell}", max(width, indent + _NARROWEST), subsequent_indent=" " * indent
            )


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)
