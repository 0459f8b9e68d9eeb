"""The data of a CSV, TSV or space-separated file."""

import csv
import io
import re
from collections.abc import Collection
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.csv

from gof_tracker.common.errors import GofError
from gof_tracker.common.memory import lent
from gof_tracker.reading.formats.grid import table_from_columns, table_from_rows
from gof_tracker.reading.formats.headers.layout import SPACES, Layout, end_of_text, split
from gof_tracker.reading.names import forecast_role_of, plain, role_of, second_role_of
from gof_tracker.reading.table import Table

_PLAIN_NUMBER = re.compile(r"-?\d*\.?\d*([eE][+-]?\d+)?|NA|NaN|nan")


def read_delimited(name: str, data: bytes, layout: Layout, as_text: Collection[str], lines_above: int = 0) -> Table:
    """The columns `as_text` keep their spelling. `lines_above` is for a block from the middle of a file."""
    separator, header, start = layout.separator, layout.header, layout.start
    first_row = lines_above + len(data[:start].splitlines()) + 1
    body = memoryview(data)[start : max(start, end_of_text(data))]
    quotes = data.count(b'"', start) if b'"' in data else 0
    unclosed = quotes % 2 == 1  # it could swallow the rows after it, which only a strict reader tells
    has_comments = header.is_rdb and data.find(b"#", start) >= 0
    is_irregular = separator == SPACES or unclosed or has_comments or (quotes and f'{separator} "'.encode() in data)
    if not is_irregular and (columns := _read_quickly(body, layout, _plain_numbers(layout, as_text), quotes > 0)):
        return table_from_columns(name, columns, header, first_row)
    reader = split(io.StringIO(str(body, "utf-8"), newline=""), separator, strict=unclosed)
    try:
        rows = list(reader)
    except csv.Error as error:
        raise GofError(f"{name}, row {first_row + reader.line_num - 1}: {error}. Check its quotes.") from None
    if header.is_rdb:
        rows = [[] if row and row[0].startswith("#") else row for row in rows]
    return table_from_rows(name, rows, header, np.arange(len(rows)) + first_row)


def _plain_numbers(layout: Layout, as_text: Collection[str]) -> set[str]:
    """The columns that Arrow may parse as it reads: plain numbers, in a file with no sign of decimal commas."""
    rows = layout.rows
    if any(re.search(r"\d,\d", cell) for row in rows for cell in row if "," in cell):
        return set()
    return {
        name
        for position, name in enumerate(layout.header.names)
        if name.casefold() not in as_text
        and not name.startswith("(")
        and role_of(name) in (None, "observed", "predicted")
        and second_role_of(name) != "site"
        and plain(name) != "modelid"
        and forecast_role_of(name) not in ("issued", "output")
        and all(_PLAIN_NUMBER.fullmatch(row[position]) for row in rows if position < len(row))
        and any(row[position] for row in rows if position < len(row))
    }


def _read_quickly(body: memoryview, layout: Layout, numbers: set[str], quoted: bool) -> list[pa.Array] | None:
    """None where the rows are too irregular for Arrow."""
    names = layout.header.names
    parsing = pa.csv.ParseOptions(delimiter=layout.separator, newlines_in_values=quoted, ignore_empty_lines=False)
    for typed in [numbers, set()] if numbers else [numbers]:
        types = {name: pa.float64() if name in typed else pa.string() for name in names}
        converting = pa.csv.ConvertOptions(column_types=types, null_values=["", "NA"])
        with lent(body) as view, suppress(pa.ArrowInvalid):
            reading = pa.csv.ReadOptions(column_names=names)
            return list(pa.csv.read_csv(pa.BufferReader(view), reading, parsing, converting).columns)
    return None
