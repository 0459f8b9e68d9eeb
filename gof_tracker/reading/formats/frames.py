"""Arrays, Series, and pandas, Polars and Arrow tables."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from gof_tracker.common.errors import GofError
from gof_tracker.reading.cells.columns import Column, column_of
from gof_tracker.reading.formats.arrow_types import plain_column
from gof_tracker.reading.formats.records import table_from_records
from gof_tracker.reading.table import UNNAMED, Table, column_names

IN_MEMORY = "the input"


def is_table(data: Any) -> bool:
    records = isinstance(data, list | tuple) and bool(data) and isinstance(data[0], dict)
    structured = isinstance(data, np.ndarray) and data.dtype.names is not None
    return records or structured or isinstance(data, Mapping) or hasattr(data, "columns") or hasattr(data, "read_all")


def read_frame(data: Any) -> Table:
    if isinstance(data, Table):
        return data
    if isinstance(data, list | tuple):
        return table_from_records(IN_MEMORY, data, first_row=0)
    if isinstance(data, Mapping):
        return read_arrays({str(name): values for name, values in data.items()})
    if isinstance(data, np.ndarray):
        return read_arrays({name: data[name] for name in data.dtype.names or ()})
    if isinstance(data, pd.DataFrame):
        columns = [as_column(values, str(name)) for name, values in data.items()]
        return with_index(Table(IN_MEMORY, dict(zip(column_names(list(data)), columns, strict=True))), data.index)
    try:
        return from_arrow(IN_MEMORY, data.read_all() if hasattr(data, "read_all") else pa.table(data), first_row=0)
    except (TypeError, ValueError) as error:
        raise GofError(f"A {type(data).__name__} cannot be read as a table: {error}") from None


def from_arrow(name: str, table: pa.Table, first_row: int, is_a_part: bool = False) -> Table:
    """An index 0, 1, 2, ... means nothing, unless other parts of the frame continue it."""
    columns = dict(zip(column_names(table.column_names), map(plain_column, table.columns, table.schema), strict=True))
    saved_index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    read = Table(name, columns, first_row, index=tuple(level for level in saved_index if level in list(columns)))
    for level in saved_index:  # pandas saves an evenly spaced index as a description
        if isinstance(level, dict) and len(labels := range(level["start"], level["stop"], level["step"])) == len(read):
            index = pd.RangeIndex.from_range(labels, level["name"])
            return read if _counts_rows(index) and not is_a_part else with_index(read, index)
    return read


def read_arrays(arrays: Mapping[str, Any], beside: Any = None) -> Table:
    """Arrays as the columns of one table, after those of the frame `beside`. Series line up by their labels."""
    table = Table(IN_MEMORY, {}) if beside is None else read_frame(beside)
    index = beside.index if isinstance(beside, pd.DataFrame) else None
    columns = dict(table.columns)
    for name, values in arrays.items():
        if isinstance(values, pd.Series | pd.DataFrame):
            if index is None and not columns.keys() - arrays.keys():
                index = values.index
            values = values if index is None else _aligned(values, index, name)
        columns[name] = as_column(values, name)
    if len({len(column) for column in columns.values()}) > 1:
        lengths = ", ".join(f"{name} has {len(column):,}" for name, column in columns.items())
        raise GofError(f"The arrays differ in length: {lengths}. Give one value for each row.")
    table = replace(table, columns=columns)
    return table if index is None or beside is not None else with_index(table, index)


def _counts_rows(index: "pd.Index[Any]") -> bool:
    return index.name is None and index.dtype.kind in "iu" and index.equals(pd.RangeIndex(len(index)))


def _aligned(values: Any, index: "pd.Index[Any]", name: str) -> Any:
    if values.index.equals(index):
        return values
    same_labels = len(values) == len(index) and index.is_unique and index.isin(values.index).all()
    if not same_labels or _counts_rows(values.index) or _counts_rows(index):
        raise GofError(
            f"The index of {name} differs from that of the other values, so pairing by label and by position"
            " would differ. Give them one index, or pass .to_numpy() to pair by position."
        )
    return values.reindex(index)


def with_index(table: Table, index: "pd.Index[Any]") -> Table:
    if _counts_rows(index):
        return replace(table, counts_rows=True)
    levels = {}
    for position, title in enumerate(index.names):
        name = str(title).strip() if title is not None else UNNAMED
        if name == UNNAMED and name in levels:
            name = f"(index {position})"
        if name not in table.columns:
            levels[name] = as_column(index.get_level_values(position), name)
    return replace(table, columns=levels | table.columns, index=(*levels, *table.index))


def as_column(values: Any, name: str) -> Column:
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return plain_column(values)
    if is_table(values):
        frame = read_frame(values)
        inner = [column for title, column in frame.columns.items() if title not in frame.index]
        if len(inner) != 1:
            raise GofError(f"{name} has {len(inner)} columns. Give one value for each row.")
        return inner[0]
    if isinstance(values, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        return _from_pandas(pd.Series(values, copy=False))
    if hasattr(values, "__arrow_c_stream__"):
        return plain_column(pa.chunked_array(values))
    try:
        array = np.asanyarray(values, dtype=object if isinstance(values, list | tuple) else None)
    except (TypeError, ValueError, RuntimeError) as error:
        raise GofError(f"{name} cannot be read as an array: {error}") from None
    if array.ndim == 0 or array.size != len(array):
        shape = f"the shape {array.shape}" if array.ndim else f"the type {type(values).__name__}"
        raise GofError(f"{name} has {shape}. Give one value for each row.")
    flat = np.asarray(array).reshape(-1)
    mask = np.ma.getmaskarray(array).reshape(-1) if np.ma.isMaskedArray(array) else None
    if flat.dtype.kind in "fiu":
        return pa.array(flat.astype(np.float64 if flat.dtype.kind == "f" else flat.dtype.name, copy=False), mask=mask)
    series = pd.Series(flat.astype(object) if flat.dtype.kind == "S" else flat)
    return _from_pandas(series if mask is None else series.mask(mask))


def _holds_spans(series: "pd.Series[Any]") -> bool:
    return pd.api.types.infer_dtype(series[:100]) in ("period", "interval")


def _from_pandas(series: "pd.Series[Any]") -> Column:
    series = series.infer_objects() if series.dtype == object and _holds_spans(series) else series
    if series.dtype != object:
        try:
            return plain_column(pa.array(series, from_pandas=True))
        except (pa.ArrowException, TypeError):
            pass  # such as complex numbers: as text, they fail only if the column is used
    return column_of(np.where(series.isna(), np.array(None), series.to_numpy(object)))
