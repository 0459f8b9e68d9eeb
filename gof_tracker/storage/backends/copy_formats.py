"""Columns as the bytes of PostgreSQL's COPY. Binary spares the server the parsing, and needs rows of one length."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv
from sqlalchemy import BigInteger, Double, Integer

from gof_tracker.storage.backends.backend import batch_starts
from gof_tracker.storage.schema import metadata

_ROWS_PER_BATCH = 50_000
_BINARY_TYPES: dict[type, str] = {Integer: ">i4", BigInteger: ">i8", Double: ">f8"}


def encoded(table: str, columns: Mapping[str, Any]) -> tuple[str, Iterator[bytes]]:
    """The format's name, and the data in batches."""
    arrays = [column for column in columns.values() if not isinstance(column, int)]
    batches = (
        {
            name: each if isinstance(each, int) else each[start : start + _ROWS_PER_BATCH]
            for name, each in columns.items()
        }
        for start in batch_starts(len(arrays[0]), _ROWS_PER_BATCH)
    )
    if all(type(array) is np.ndarray and not np.isnan(array).any() for array in arrays):
        return "binary", _binary(table, batches)
    return "csv", map(_csv, batches)


def _length(batch: Mapping[str, Any]) -> int:
    return next(len(column) for column in batch.values() if not isinstance(column, int))


def _binary(table: str, batches: Iterator[Mapping[str, Any]]) -> Iterator[bytes]:
    yield b"PGCOPY\n\xff\r\n\x00" + bytes(8)
    for batch in batches:
        types = {name: _BINARY_TYPES[type(metadata.tables[table].c[name].type)] for name in batch}
        cells = [(name, [("size", ">i4"), ("value", kind)]) for name, kind in types.items()]
        rows = np.empty(_length(batch), [("n cells", ">i2"), *cells])
        rows["n cells"] = len(batch)
        for name, column in batch.items():
            rows[name]["size"], rows[name]["value"] = np.dtype(types[name]).itemsize, column
        yield rows.tobytes()
    yield b"\xff\xff"


def _csv(batch: Mapping[str, Any]) -> bytes:
    arrays = {
        name: pa.repeat(column, _length(batch))
        if isinstance(column, int)
        else pa.array(column, from_pandas=not hasattr(column, "mask"))
        for name, column in batch.items()
    }
    text = pa.BufferOutputStream()
    pa.csv.write_csv(pa.table(arrays), text, pa.csv.WriteOptions(include_header=False))
    return bytes(text.getvalue())
