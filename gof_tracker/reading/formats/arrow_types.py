"""Arrow's many types as the few that the rest reads: text, numbers, dates and timestamps."""

import json
from uuid import UUID

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gof_tracker.reading.cells.columns import Column, cell_text, chunks_of, whole

_TEXT = (pa.types.is_large_string, pa.types.is_string_view, pa.types.is_null)
_BYTES = (pa.types.is_binary, pa.types.is_large_binary, pa.types.is_binary_view, pa.types.is_fixed_size_binary)


def plain_column(column: Column, field: pa.Field | None = None) -> Column:
    """Until pandas has registered its types with Arrow, only the `field` tells them."""
    kind, notes = column.type, (field and field.metadata) or {}
    if isinstance(kind, pa.BaseExtensionType):
        stored = pa.chunked_array([chunk.storage for chunk in chunks_of(column)], kind.storage_type)
        details = kind.__arrow_ext_serialize__() if isinstance(kind, pa.ExtensionType) else b""
        return _from_extension(stored, kind.extension_name, details)
    if name := notes.get(b"ARROW:extension:name"):
        return _from_extension(column, name.decode(), notes.get(b"ARROW:extension:metadata", b""))
    if pa.types.is_dictionary(kind):
        chunks = [plain_column(chunk.dictionary).take(chunk.indices) for chunk in chunks_of(column)]
        return pa.chunked_array(chunks or [pa.array([], pa.string())])
    if any(test(kind) for test in _TEXT):
        return column.cast(pa.string())
    if any(test(kind) for test in _BYTES):
        return _spelled_out(column.cast(pa.binary()))
    if pa.types.is_duration(kind):
        return _spelled_out(column.cast(pa.duration("us"), safe=False))
    return column


def _spelled_out(column: Column) -> Column:
    values = pc.unique(column).drop_null()
    return pa.array(map(cell_text, values.to_pylist()), pa.string()).take(pc.index_in(whole(column), values))


def _from_extension(stored: Column, name: str, details: bytes) -> Column:
    """A period or an interval of time is its start."""
    if name == "pandas.period":
        ordinals = stored.fill_null(pd.NaT.value).to_numpy()
        periods = pd.PeriodIndex.from_ordinals(ordinals, freq=json.loads(details)["freq"])
        return pa.array(periods.to_timestamp(), from_pandas=True)
    if name == "pandas.interval":
        if pa.types.is_temporal(stored.type.field("left").type):
            return plain_column(pc.struct_field(stored, "left"))
        closed = json.loads(details)["closed"]
        return pa.array([ends and str(pd.Interval(**ends, closed=closed)) for ends in stored.to_pylist()], pa.string())
    if name == "arrow.uuid":
        return pa.array([cell and str(UUID(bytes=cell)) for cell in stored.to_pylist()], pa.string())
    return plain_column(stored)
