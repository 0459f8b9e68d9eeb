"""JSON records, JSON Lines, and the tables that MLflow logs."""

import json
from typing import Any

from gof_tracker.common.errors import GofError
from gof_tracker.reading.cells.columns import column_of
from gof_tracker.reading.table import UNNAMED, Table, column_names


def read_json(name: str, data: bytes) -> Table:
    text = data.decode("utf-8-sig").strip()
    try:
        try:
            found = json.loads(text)
        except json.JSONDecodeError as error:
            if error.msg != "Extra data":
                raise
            found = json.loads("[" + ",\n".join(line for line in text.split("\n") if line.strip()) + "]")
    except (ValueError, RecursionError) as error:
        raise GofError(f"{name} is not valid JSON: {error}. Give a list of records, or one on each line.") from None
    if _is_split(found):
        return _table_from_split(name, found)
    if not isinstance(found, dict):
        return table_from_records(name, found, first_row=1)
    lists = [value for value in found.values() if isinstance(value, list)]
    are_columns = len(lists) == len(found) and len(set(map(len, lists))) == 1
    if are_columns and not isinstance(next(iter(lists[0]), None), dict):
        return Table(name, dict(zip(column_names(list(found)), map(column_of, lists), strict=True)), first_row=1)
    is_a_wrapper = len(lists) == 1  # around the list of records; else it is one record
    return table_from_records(name, lists[0] if is_a_wrapper else [found], first_row=1)


def _is_split(found: Any) -> bool:
    """MLflow's `log_table` writes the names and the rows apart, as pandas does with orient="split"."""
    if not isinstance(found, dict) or not all(isinstance(found.get(part), list) for part in ("columns", "data")):
        return False
    return all(isinstance(row, list) for row in found["data"])


def _table_from_split(name: str, found: dict[str, Any]) -> Table:
    names, rows = column_names(found["columns"]), found["data"]
    for number, row in enumerate(rows, 1):
        if len(row) != len(names):
            raise GofError(f"{name}, row {number} has {len(row)} values for {len(names)} columns. Give one for each.")
    columns = {title: column_of(row[position] for row in rows) for position, title in enumerate(names)}
    if isinstance(index := found.get("index"), list) and len(index) == len(rows):
        return Table(name, {UNNAMED: column_of(index)} | columns, first_row=1, index=(UNNAMED,))
    return Table(name, columns, first_row=1)


def table_from_records(name: str, records: Any, first_row: int) -> Table:
    if not isinstance(records, list | tuple) or not all(isinstance(record, dict) for record in records):
        raise GofError(f'{name} is not a list of records. Write it like [{{"id": "a", "observed": 1.5}}].')
    keys = list({key: None for record in records for key in record})
    names = column_names(keys)
    columns = [column_of([record.get(key) for record in records]) for key in keys]
    return Table(name, dict(zip(names, columns, strict=True)), first_row)
