"""Today's pairs as arrays that plain SQL can open, for the `pairs` view. gof itself never reads them."""

import json
import struct
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy import bindparam, select

from gof_tracker.evaluation.arrays import Floats, Ints, NumberedPairs
from gof_tracker.storage import schema
from gof_tracker.storage.pipeline import ahead
from gof_tracker.storage.session import Session

_PAIRS_PER_ROW = 8_192
_POSTGRES_TYPES = {">i4": 23, ">f8": 701}
_arrays = schema.pair_array.c
_REMOVE = schema.pair_array.delete().where(_arrays.version_id == bindparam("version"))


class PairArray(NamedTuple):
    version_id: int
    first_sample: int
    offsets: Ints
    predicted: Floats


def remove_pairs(session: Session, version: int) -> None:
    session.run(_REMOVE, version=version)


def add_pairs(session: Session, of_versions: Iterable[tuple[int, NumberedPairs]]) -> None:
    arrays = [array for version, pairs in of_versions for array in _arrays_of(version, pairs)]
    if arrays:
        encode = _as_json if session.connection.dialect.name == "sqlite" else _as_binary
        is_large = len(arrays[0].offsets) == _PAIRS_PER_ROW
        encoded = zip(arrays, ahead(encode, arrays) if is_large else map(encode, arrays), strict=True)
        rows = ((array.version_id, array.first_sample, *columns) for array, columns in encoded)
        session.backend.load_encoded(session.connection, schema.pair_array, rows)


def stored_pairs(session: Session, version: int) -> tuple[Ints, Floats]:
    """The samples' numbers in order, and their predictions."""
    numbers, predicted = [np.empty(0, np.int64)], [np.empty(0)]
    for row in session.rows(select(schema.pair_array).where(_arrays.version_id == version)):
        if isinstance(row.predicted, str):
            offsets, values = _from_json(row.predicted)
        else:
            offsets, values = row.offsets or list(range(len(row.predicted))), row.predicted
        numbers.append(np.array(offsets, np.int64) + row.first_sample)
        predicted.append(np.array(values, np.float64))
    order = np.argsort(every := np.concatenate(numbers))
    return every[order], np.concatenate(predicted)[order]


def _arrays_of(version: int, pairs: NumberedPairs) -> Iterator[PairArray]:
    for start in range(0, len(pairs), _PAIRS_PER_ROW):
        some = pairs[start : start + _PAIRS_PER_ROW]
        yield PairArray(version, int(some.number[0]), some.number - some.number[0], some.predicted)


def _as_json(array: PairArray) -> tuple[None, str]:
    """An array with null in the gaps or, where that would be longer, an object whose keys are the offsets."""
    items, length = pa.array(array.predicted, from_pandas=True).cast(pa.string()), int(array.offsets[-1]) + 1
    if not np.isfinite(array.predicted).all():  # a mean or a line between predictions can overflow
        items = pc.replace_substring(items, "inf", "9e999").fill_null("null")
    if length > 2 * len(items):
        keys = pa.array(array.offsets).cast(pa.string())
        return None, "{" + _with_commas(pc.binary_join_element_wise('"', keys, '":', items, "")) + "}"
    if length > len(items):
        position = np.full(length, -1)
        position[array.offsets] = np.arange(len(items))
        items = items.take(pa.array(position, mask=position < 0)).fill_null("null")
    return None, f"[{_with_commas(items)}]"


def _with_commas(items: pa.Array) -> str:
    return str(pc.binary_join(pa.ListArray.from_arrays(np.array([0, len(items)], np.int32), items), ",")[0].as_py())


def _from_json(text: str) -> tuple[list[int], list[Any]]:
    values = json.loads(text)
    items = [
        (int(offset), value)
        for offset, value in (values.items() if isinstance(values, dict) else enumerate(values))
        if value is not None
    ]
    return [offset for offset, _ in items], [value for _, value in items]


def _as_binary(array: PairArray) -> tuple[bytes | None, bytes]:
    """PostgreSQL's own form of an array, which the server need not parse. Without gaps, there are no offsets."""

    def encoded(values: Any, kind: str) -> bytes:
        items = np.empty(len(values), [("size", ">i4"), ("value", kind)])
        items["size"], items["value"] = np.dtype(kind).itemsize, values
        n_dimensions, has_nulls, first_index = 1, 0, 1
        header = struct.pack(">5i", n_dimensions, has_nulls, _POSTGRES_TYPES[kind], len(values), first_index)
        return header + items.tobytes()

    has_gaps = array.offsets[-1] >= len(array.offsets)
    return encoded(array.offsets, ">i4") if has_gaps else None, encoded(array.predicted, ">f8")
