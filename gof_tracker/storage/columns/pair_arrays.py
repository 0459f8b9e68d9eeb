"""Today's pairs as arrays that plain SQL can open, for the `pairs` view. Only `verify` reads them back."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy import bindparam, select

from gof_tracker.evaluation.arrays import Floats, Ints
from gof_tracker.storage import schema
from gof_tracker.storage.columns.array_formats import PAIRS_PER_ROW, json_numbers, postgres_array, with_commas
from gof_tracker.storage.columns.forecast_arrays import ViewedPairs, add_forecasts, remove_forecasts, stored_forecasts
from gof_tracker.storage.columns.pipeline import ahead
from gof_tracker.storage.session import Session

_arrays = schema.pair_array.c
_REMOVE = schema.pair_array.delete().where(_arrays.version_id == bindparam("version"))


class PairArray(NamedTuple):
    version_id: int
    first_sample: int
    offsets: Ints
    predicted: Floats


def remove_pairs(session: Session, version: int) -> None:
    session.run(_REMOVE, version=version)
    remove_forecasts(session, version)


def add_pairs(session: Session, of_versions: Sequence[tuple[int, ViewedPairs]]) -> None:
    add_forecasts(session, [(version, pairs) for version, pairs in of_versions if not pairs.are_plain])
    arrays = [array for version, pairs in of_versions if pairs.are_plain for array in _arrays_of(version, pairs)]
    if arrays:
        encode = _as_json if session.connection.dialect.name == "sqlite" else _as_binary
        is_large = len(arrays[0].offsets) == PAIRS_PER_ROW
        encoded = zip(arrays, ahead(encode, arrays) if is_large else map(encode, arrays), strict=True)
        rows = ((array.version_id, array.first_sample, *columns) for array, columns in encoded)
        session.backend.load_encoded(session.connection, schema.pair_array, rows)


def holds_pairs(session: Session, version: int, pairs: ViewedPairs) -> bool:
    """Whether the arrays hold just these. A mean may differ in its last digits from one machine to the next."""
    found = [np.empty((0, len(pairs.arrays()))), *stored_forecasts(session, version)]
    for row in session.rows(select(schema.pair_array).where(_arrays.version_id == version)):
        if isinstance(row.predicted, str):
            offsets, values = _from_json(row.predicted)
        else:
            offsets, values = np.array(row.offsets or range(len(row.predicted))), np.array(row.predicted, float)
        found.append(ViewedPairs(offsets + row.first_sample, values).as_rows())
    stored, expected = np.concatenate(found), pairs.as_rows()
    sample, _, lead, axis, _ = stored.T
    stored = stored[np.lexsort((lead, axis, sample))]
    return np.array_equal(stored[:, :-1], expected[:, :-1], equal_nan=True) and np.allclose(
        stored[:, -1], expected[:, -1], rtol=1e-12, atol=0, equal_nan=True
    )


def _arrays_of(version: int, pairs: ViewedPairs) -> Iterator[PairArray]:
    for start in range(0, len(pairs), PAIRS_PER_ROW):
        some = pairs[start : start + PAIRS_PER_ROW]
        yield PairArray(version, int(some.sample[0]), some.sample - some.sample[0], some.predicted)


def _as_json(array: PairArray) -> tuple[None, str]:
    """An array with null in the gaps or, where that would be longer, an object whose keys are the offsets."""
    items, length = json_numbers(array.predicted), int(array.offsets[-1]) + 1
    if length > 2 * len(items):
        keys = pa.array(array.offsets).cast(pa.string())
        return None, "{" + with_commas(pc.binary_join_element_wise('"', keys, '":', items, "")) + "}"
    if length > len(items):
        position = np.full(length, -1)
        position[array.offsets] = np.arange(len(items))
        items = items.take(pa.array(position, mask=position < 0)).fill_null("null")
    return None, f"[{with_commas(items)}]"


def _from_json(text: str) -> tuple[Ints, Floats]:
    items = json.loads(text)
    if isinstance(items, dict):
        offsets, values = np.array(list(items), np.int64), np.array(list(items.values()), np.float64)
    else:
        offsets, values = np.arange(len(items)), np.array(items, np.float64)
    given = ~np.isnan(values)
    return offsets[given], values[given]


def _as_binary(array: PairArray) -> tuple[bytes | None, bytes]:
    """Without gaps, there are no offsets."""
    has_gaps = array.offsets[-1] >= len(array.offsets)
    return postgres_array(array.offsets, ">i4") if has_gaps else None, postgres_array(array.predicted, ">f8")
