"""CSV of Arrow's columns, which may have millions of rows. It is the text that `data.write_csv` gives, only sooner."""

from typing import Any, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gof_tracker.common.arrow import joined
from gof_tracker.output.data import FORMULA_STARTS, flat, write_csv_rows
from gof_tracker.results.rows import Rows, listed

_BATCH = 65_536
_NEEDS_CARE = "|".join([*(f"^[{start}]" for start in FORMULA_STARTS), '[",\r\n]'])


def write_csv_columns(rows: Rows[Any], stream: TextIO) -> None:
    write_csv_rows([rows.names], stream)
    for start in range(0, len(rows), _BATCH):
        batch = rows[start : start + _BATCH]
        columns = [batch.columns[name] for name in rows.names]
        if any(pa.types.is_string(each.type) and _needs_care(each) for each in columns):
            write_csv_rows(batch.tuples(), stream)
        else:
            lines = pc.binary_join_element_wise(*map(_texts, columns), ",", null_handling="replace")
            print(joined(lines, "\n").as_py(), file=stream)


def _needs_care(texts: pa.Array) -> bool:
    """Whether one must be quoted, or kept from being a formula."""
    return bool(pc.match_substring_regex(texts.unique(), _NEEDS_CARE).true_count)


def _texts(column: pa.Array) -> pa.Array:
    if pa.types.is_floating(column.type):
        return _number_texts(column)
    if pa.types.is_timestamp(column.type):
        times = column.dictionary_encode()
        return _time_texts(times.dictionary).take(times.indices)
    return column.cast(pa.string())


def _number_texts(numbers: pa.Array) -> pa.Array:
    texts, size = numbers.cast(pa.string()), np.abs(numbers.to_numpy(zero_copy_only=False))
    if (is_whole := size == np.floor(size)).any():
        texts = pc.if_else(is_whole, pc.binary_join_element_wise(texts, ".0", ""), texts)
    return _spelled_by_python(texts, numbers, pa.array((size >= 1e10) | ((size > 0) & (size < 1e-4))))


def _time_texts(times: pa.Array) -> pa.Array:
    if times.type.tz not in (None, "UTC"):
        return pa.array(map(flat, listed(times)), pa.string())
    seconds = times.cast(pa.timestamp("s", times.type.tz), safe=False)
    texts = pc.binary_replace_slice(seconds.cast(pa.string()), 10, 11, "T")
    return _spelled_by_python(texts, times, pc.not_equal(seconds.cast(times.type), times))


def _spelled_by_python(texts: pa.Array, values: pa.Array, odd: pa.Array) -> pa.Array:
    """Arrow has other exponents, and always writes a second's fraction."""
    spelled = [str(flat(value)) for value in listed(values.filter(odd))]
    return pc.replace_with_mask(texts, odd, pa.array(spelled)) if spelled else texts
