"""USGS RDB: a block for each site, each with its own comments and header."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from gof_tracker.reading.cells.units import unit_described
from gof_tracker.reading.formats.delimited import read_delimited
from gof_tracker.reading.formats.headers.layout import Layout, find_layout
from gof_tracker.reading.formats.request import Request
from gof_tracker.reading.table import Table, stacked

# A series' own number, then the codes of its parameter and statistic.
_SERIES = re.compile(r"\d+_(\d{5}(?:_\d{5})?)(_cd)?")
_PARAMETER = re.compile(r"(?:\d+_|[pP])(\d{5})(?:_\d{5})?")
_DESCRIPTION = re.compile(rb"#\s+(?:\d+\s+)?[Pp]?(\d{5})\s+(?:\d{5}\s+|-\s+)?([^\d\s][^\r\n]*)")


def read_rdb(name: str, data: bytes, layout: Layout, request: Request) -> Table:
    blocks = list(_blocks(name, data, layout, request))
    table = blocks[0] if len(blocks) == 1 else _by_quantity(blocks)
    units = {
        found[1].decode(): unit
        for found in _DESCRIPTION.finditer(data)
        if (unit := unit_described(found[2].decode(errors="replace")))
    }
    codes = {column: found[1] for column in table.columns if (found := _PARAMETER.fullmatch(column))}
    return replace(
        table, described_units=units | {column: units[code] for column, code in codes.items() if code in units}
    )


def _blocks(name: str, data: bytes, layout: Layout, request: Request) -> Iterator[Table]:
    starts = list(_later_headers(data, layout))
    lines_above = 0
    for start, end in pairwise([0, *starts, len(data)]):
        block = _without_last_comments(data[start:end])
        own = find_layout(name, block, replace(request, skip=0, names=[])) if start else layout
        yield read_delimited(name, block, own, request.as_text, lines_above)
        lines_above += data.count(b"\n", start, end) if starts else 0


def _later_headers(data: bytes, layout: Layout) -> Iterator[int]:
    """Where lines start with the first header's first name."""
    name = re.compile(re.escape(layout.header.names[0].encode()) + b'"?' + re.escape(layout.separator.encode()))
    for found in name.finditer(data, layout.start):
        start = data.rfind(b"\n", 0, found.start()) + 1
        if data[start : found.start()] in (b"", b'"'):
            yield start


def _without_last_comments(block: bytes) -> bytes:
    """They introduce the next block."""
    end = len(block)
    while (start := block.rfind(b"\n", 0, end - 1) + 1) and block[start:end].strip()[:1] in (b"#", b""):
        end = start
    return block[:end]


def _by_quantity(blocks: list[Table]) -> Table:
    """Each site numbers its series in its own way, so a quantity's column takes the name that it first had.

    Two series of one quantity at one site keep their own names.
    """
    first_names: dict[str, str] = {}
    aliases: dict[str, str] = {}
    renamed = []
    for block in blocks:
        series = {name: found for name in block.columns if (found := _SERIES.fullmatch(name))}
        counts = Counter(found[1] for found in series.values() if not found[2])
        names = {
            name: first_names.setdefault(found[1], name.removesuffix("_cd")) + (found[2] or "")
            for name, found in series.items()
            if counts[found[1]] == 1
        }
        renamed.append(replace(block, columns={names.get(name, name): block.columns[name] for name in block.columns}))
        aliases |= names
    return replace(stacked(renamed), aliases=aliases)
