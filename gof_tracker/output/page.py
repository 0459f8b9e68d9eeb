"""A page for a person is paragraphs and tables, laid out for a terminal or as Markdown."""

import re
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from typing import Any

from gof_tracker.common.words import printable
from gof_tracker.results.rows import cell_text

_MEASURED = 2_000  # rows that decide the column widths; the rest stream
_NARROWEST = 12
_GAP = "  "
_MARKUP = re.compile(r"[\\`*\[\]|~$&#]|<(?![= ])|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_START = re.compile(r"^\d*(?=[.)] )|^(?=[-+>])")  # of a list or a quotation
# A forge makes a mention, a link or an emoji of such a word whatever is escaped, unless it is set as code.
_LIVE = re.compile(r"@|[#!]\d|://|www\.|\bgh-\d|:[a-z+_-][\w+-]*:", re.IGNORECASE)
_WORD = re.compile(r"""([^\s`|\\,;()'"]*[^\s`|\\,;()'".])""")  # a backtick or a bar would end the code


@dataclass
class Grid:
    header: Sequence[str]
    rows: Iterable[Sequence[Any]]
    spell: Callable[[Any], str] = cell_text

    def head_and_rest(self) -> tuple[list[list[str]], Iterator[list[str]], list[bool]]:
        """The header and first rows as text, the other rows, and which columns hold numbers."""
        remaining = iter(self.rows)
        head = list(islice(remaining, _MEASURED))
        numeric = [any(type(row[at]) in (int, float) for row in head) for at in range(len(self.header))]
        spelled = [[printable(name) for name in self.header], *(list(map(self.spell, row)) for row in head)]
        return spelled, (list(map(self.spell, row)) for row in remaining), numeric


class Heading(str):
    """Starts a page that is a comment on a pull request."""


Page = Iterable[str | Grid]


def wrapped(text: str, width: int) -> str:
    return textwrap.fill(printable(text), width, break_long_words=False, break_on_hyphens=False)


def terminal_lines(page: Page, width: int, is_screen: bool) -> Iterator[str]:
    """Only a screen has an edge. In a pipe or a file, each row of a table is one line, however long."""
    for position, block in enumerate(page):
        if position:
            yield ""
        yield from (
            [wrapped(block, width)]
            if isinstance(block, str)
            else _table_lines(block, width if is_screen else sys.maxsize)
        )


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _table_lines(grid: Grid, width: int) -> Iterator[str]:
    head, rest, numeric = grid.head_and_rest()
    widths = [max(map(_width, column)) for column in zip(*head, strict=True)]
    natural = list(widths)
    while sum(widths) + len(_GAP) * (len(widths) - 1) > width:
        widest = max(range(len(widths)), key=lambda at: 0 if numeric[at] else widths[at])
        if numeric[widest] or widths[widest] <= _NARROWEST:
            yield from _record_lines(head[0], chain(head[1:], rest), width)
            return
        widths[widest] -= 1
    rule = [["-" * size for size in widths]]
    for row in chain(head[:1], rule, head[1:], rest) if any(grid.header) else chain(head[1:], rest):
        folded = [
            textwrap.wrap(cell, size) if size < full else [cell]
            for cell, size, full in zip(row, widths, natural, strict=True)
        ]
        for line in zip_longest(*folded, fillvalue=""):
            pads = [" " * (size - _width(cell)) for cell, size in zip(line, widths, strict=True)]
            yield _GAP.join(
                pad + cell if right else cell + pad for cell, pad, right in zip(line, pads, numeric, strict=True)
            ).rstrip()


def _record_lines(header: list[str], rows: Iterable[list[str]], width: int) -> Iterator[str]:
    """Too many columns to stand side by side: each row becomes a block."""
    indent = max(map(len, header)) + len(_GAP)
    for position, row in enumerate(rows):
        if position:
            yield ""
        for name, cell in zip(header, row, strict=True):
            yield textwrap.fill(
                f"{name:<{indent}}{cell}", max(width, indent + _NARROWEST), subsequent_indent=" " * indent
            )


def markdown_lines(page: Page) -> Iterator[str]:
    spell = _escaped
    for position, block in enumerate(page):
        if position:
            yield ""
        if isinstance(block, Heading):
            spell = _fit_for_a_comment
            yield f"### {spell(printable(block))}"
            continue
        if isinstance(block, str):
            yield _BLOCK_START.sub(r"\g<0>\\", spell(printable(block)))
            continue
        head, rest, numeric = block.head_and_rest()
        rule = ["---:" if right else "---" for right in numeric]
        for row in chain(head[:1], [rule], head[1:], rest):
            yield f"| {' | '.join(map(spell, row))} |"


def _fit_for_a_comment(text: str) -> str:
    marked, plain = "", ""
    for position, part in enumerate(_WORD.split(text)):
        if position % 2 and _LIVE.search(part):
            marked, plain = f"{marked}{_escaped(plain)}`{part}`", ""
        else:
            plain += part
    return marked + _escaped(plain)


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)
