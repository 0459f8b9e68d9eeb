"""Columns of numbers as values that SQL can open: JSON for SQLite, arrays for PostgreSQL."""

import struct
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gof_tracker.common.arrow import joined

PAIRS_PER_ROW = 8_192
_POSTGRES_TYPES = {">i4": 23, ">i8": 20, ">f8": 701}


def json_numbers(values: NDArray[Any]) -> pa.Array:
    """With every digit. NaN is null."""
    items = pa.array(values, from_pandas=True).cast(pa.string())
    if not np.isfinite(values).all():  # a mean or a line between predictions can overflow
        items = pc.replace_substring(items, "inf", "9e999").fill_null("null")
    return items


def with_commas(items: pa.Array) -> str:
    return str(joined(items, ",").as_py())


def postgres_array(values: NDArray[Any], kind: str) -> bytes:
    """PostgreSQL's own form of an array, which the server need not parse."""
    items = np.empty(len(values), [("size", ">i4"), ("value", kind)])
    items["size"], items["value"] = np.dtype(kind).itemsize, values
    n_dimensions, has_nulls, first_index = 1, 0, 1
    header = struct.pack(">5i", n_dimensions, has_nulls, _POSTGRES_TYPES[kind], len(values), first_index)
    return header + items.tobytes()
