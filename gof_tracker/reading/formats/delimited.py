"""CSV, TSV and USGS RDB."""

import csv
import io
import re
from collections.abc import Collection
from contextlib import suppress
from itertools import islice

import pyarrow as pa
import pyarrow.csv

from gof_tracker import limits
from gof_tracker.errors import GofError
from gof_tracker.memory import lent
from gof_tracker.reading.formats.grid import HEAD, Header, find_header, no_header, table_from_rows
from gof_tracker.reading.names import role_of
from gof_tracker.reading.table import Table

_SEPARATORS = ("\t", ";", "|", ",")
_HEAD_BYTES = 1 << 20
_LINE = re.compile(rb"[^\r\n]*(?:\r\n|\r|\n|\Z)")
_PREAMBLE = re.compile(rb'(?:\xef\xbb\xbf)?(?:(?:"?#|```|"?sep=)[^\r\n]*(?:\r\n|\r|\n)|\r\n|\r|\n)*+')
_PLAIN_NUMBER = re.compile(r"-?\d*\.?\d*([eE][+-]?\d+)?|NA|NaN|nan")


def read_delimited(name: str, data: bytes, named: Collection[str], as_text: Collection[str]) -> Table:
    """`named` are the columns that the options name, of which `as_text` must keep their spelling."""
    start = len(next(_PREAMBLE.finditer(data))[0])
    end = len(data)
    while end > start and data[end - 1] in b"\r\n `":
        end -= 1
    if end <= start:
        raise GofError(f"{name} is empty. It needs a header and at least one row.")
    if end - start > 2 * limits.ROWS:
        limits.at_most(data.count(b"\n"), limits.ROWS + HEAD, f"The number of rows in {name}", "Deliver it in parts.")
    found = _layout(data, start, named)
    if found is None and (comment := data.rfind(b"#", 0, start)) >= 0:  # NumPy writes its header as a comment
        start, found = comment + 1, _layout(data, comment + 1, named)
    if found is None:
        raise no_header(name)
    separator, header, head, body_start = found
    first_row = len(data[:body_start].splitlines()) + 1
    body = memoryview(data)[body_start : max(body_start, end)]
    quotes = data.count(b'"', body_start) if b'"' in data else 0
    unclosed = quotes % 2 == 1  # it could swallow the rows after it, which only a strict reader tells
    if separator != " " and not unclosed and not (quotes and f'{separator} "'.encode() in data):
        numbers = _plain_numbers(header, head[header.body :], as_text)
        if columns := _read_quickly(body, separator, header, numbers, quoted=quotes > 0):
            return header.table(name, columns, first_row)
    reader = csv.reader(
        io.StringIO(str(body, "utf-8"), newline=""), delimiter=separator, skipinitialspace=True, strict=unclosed
    )
    try:
        return table_from_rows(name, list(reader), header, first_row)
    except csv.Error as error:
        raise GofError(f"{name}, row {first_row + reader.line_num - 1}: {error}. Check its quotes.") from None


def _layout(data: bytes, start: int, named: Collection[str]) -> tuple[str, Header, list[list[str]], int] | None:
    """The separator that best splits the first lines, with the header, those rows and where the body starts."""
    raw = [line[0] for line in islice(_LINE.finditer(data, start, start + _HEAD_BYTES), HEAD) if line[0]]
    lines = [line.decode() for line in (raw[:-1] if sum(map(len, raw)) == _HEAD_BYTES else raw)]
    text = "".join(lines)
    best, best_merit = None, ()
    for separator in (*(mark for mark in _SEPARATORS if mark in text), "\x1f", " "):
        if separator == " " and best and (len(best[1].names) > 1 or best[1].merit[0]):
            break
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        try:
            head, ends = zip(*((row, reader.line_num) for row in reader), strict=True)
        except (csv.Error, ValueError):
            continue
        header = find_header(head, named)
        if header is None or (len(header.names) == 1 and separator != "\x1f"):
            continue
        fitting = sum(len(row) == len(header.names) for row in head[header.body :])
        merit: tuple[object, ...] = (header.merit[0], len(header.names) > 1 and fitting > 0, fitting)
        if merit > best_merit:
            body_start = start + sum(map(len, raw[: ends[header.body - 1]]))
            best, best_merit = (separator, header, list(head), body_start), merit  # type: ignore[assignment]
    return best


def _plain_numbers(header: Header, rows: list[list[str]], as_text: Collection[str]) -> set[str]:
    """The columns that Arrow may parse as it reads: plain numbers, in a file with no sign of decimal commas."""
    if any(re.search(r"\d,\d", cell) for row in rows for cell in row if "," in cell):
        return set()
    return {
        name
        for position, name in enumerate(header.names)
        if name.casefold() not in as_text
        and not name.startswith("(")
        and role_of(name) in (None, "observed", "predicted")
        and all(_PLAIN_NUMBER.fullmatch(row[position]) for row in rows if position < len(row))
        and any(row[position] for row in rows if position < len(row))
    }


def _read_quickly(
    body: memoryview, separator: str, header: Header, numbers: set[str], quoted: bool
) -> list[pa.Array] | None:
    """None where the rows are too irregular for Arrow."""
    parsing = pa.csv.ParseOptions(delimiter=separator, newlines_in_values=quoted, ignore_empty_lines=False)
    for typed in [numbers, set()] if numbers else [numbers]:
        types = {name: pa.float64() if name in typed else pa.string() for name in header.names}
        converting = pa.csv.ConvertOptions(column_types=types, null_values=["", "NA"])
        with lent(body) as view, suppress(pa.ArrowInvalid):
            reading = pa.csv.ReadOptions(column_names=header.names)
            return list(pa.csv.read_csv(pa.BufferReader(view), reading, parsing, converting).columns)
    return None
