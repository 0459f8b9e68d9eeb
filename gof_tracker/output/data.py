"""Results at full precision, for programs."""

import csv
import json
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from gof_tracker.common.clock import iso
from gof_tracker.results.rows import Record, Rows

Tuples = Iterable[Sequence[Any]]

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_AS_THEY_ARE = {int, float, type(None)}


def _plain(value: Any) -> Any:
    if isinstance(value, Rows):
        return [dict(zip(value.names, row, strict=True)) for row in value.tuples()]
    if isinstance(value, Record):
        return value.to_dict()
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, datetime):
        return iso(value)
    return value.isoformat() if isinstance(value, date) else str(value)


_json = json.JSONEncoder(default=_plain, allow_nan=False).encode


def _batches(rows: Tuples) -> Iterator[list[Sequence[Any]]]:
    remaining = iter(rows)
    return iter(lambda: list(islice(remaining, 10_000)), [])


def write_object(record: Record, stream: TextIO) -> None:
    print(json.dumps(record.to_dict(), default=_plain, allow_nan=False, indent=2), file=stream)


def write_json(names: Sequence[str], rows: Tuples, stream: TextIO) -> None:
    opening = "[\n"
    for batch in _batches(rows):
        stream.write(opening + ",\n".join(_json(dict(zip(names, row, strict=True))) for row in batch))
        opening = ",\n"
    stream.write("[]\n" if opening == "[\n" else "\n]\n")


def flat(value: Any) -> Any:
    """A value for one cell: nested ones as JSON, times as ISO 8601."""
    if value is None or isinstance(value, str | int | float):
        return value
    return _json(value) if isinstance(value, Rows | Record | dict | list) else _plain(value)


def _csv_cell(value: Any) -> Any:
    if isinstance(value, bool):
        return "true" if value else "false"
    cell = flat(value)
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell


def _csv_column(cells: Sequence[Any]) -> tuple[Iterable[Any], bool]:
    """The cells to write, and whether one holds a CR. Each different text is looked at once."""
    kinds = set(map(type, cells)) - _AS_THEY_ARE
    if kinds == {datetime}:
        return [cell and iso(cell) for cell in cells], False
    texts = [cell for cell in set(cells) if isinstance(cell, str)] if kinds == {str} else []
    if kinds <= {str} and not any(text.startswith(FORMULA_STARTS) or "\r" in text for text in texts):
        return cells, False
    spelled = list(map(_csv_cell, cells))
    return spelled, any("\r" in cell for cell in spelled if isinstance(cell, str))


def write_csv(names: Sequence[str], rows: Tuples, stream: TextIO) -> None:
    write_csv_rows([names], stream)
    write_csv_rows(rows, stream)


def write_csv_rows(rows: Tuples, stream: TextIO) -> None:
    for batch in _batches(rows):
        columns, have_returns = zip(*map(_csv_column, zip(*batch, strict=True)), strict=True)
        # Only the writer's own line end is quoted unasked, and a bare CR would start a row in a spreadsheet.
        quoting: Any = csv.QUOTE_NONNUMERIC if any(have_returns) else csv.QUOTE_MINIMAL
        csv.writer(stream, lineterminator="\n", quoting=quoting).writerows(zip(*columns, strict=True))


def write_parquet(columns: dict[str, Any], path: Path) -> None:
    import pyarrow as pa
    import pyarrow.parquet

    def typed(cells: Any) -> Any:
        if isinstance(cells, pa.Array):
            return cells
        try:
            return pa.array([cell if isinstance(cell, date) else flat(cell) for cell in cells])
        except (pa.ArrowException, OverflowError):  # SQLite lets one column mix text and numbers
            return pa.array([None if cell is None else str(flat(cell)) for cell in cells])

    pyarrow.parquet.write_table(pa.table({name: typed(cells) for name, cells in columns.items()}), path)
