"""Columns as the Parquet file of a chunk."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from numpy.typing import NDArray

_KEPT_BYTES = 32_768


def to_parquet(columns: Mapping[str, NDArray[Any]]) -> bytes:
    """Keys and events rise in even steps, which the delta encoding makes next to nothing. Values do not compress."""
    import pyarrow as pa
    import pyarrow.parquet

    table = pa.table(
        columns, pa.schema((name, pa.from_numpy_dtype(each.dtype), False) for name, each in columns.items())
    )
    deltas = {name: "DELTA_BINARY_PACKED" for name, column in columns.items() if column.dtype.kind == "i"}
    file = pa.BufferOutputStream()
    pyarrow.parquet.write_table(
        table,
        file,
        column_encoding=deltas,
        use_dictionary=False,
        compression="none",
        write_statistics=False,
        store_schema=False,
    )
    return bytes(file.getvalue())


def from_parquet(data: bytes) -> Mapping[str, NDArray[Any]]:
    return _decoded(data) if len(data) > _KEPT_BYTES else _decoded_lately(data)


def _decoded(data: bytes) -> dict[str, NDArray[Any]]:
    import pyarrow as pa
    import pyarrow.parquet

    table = pyarrow.parquet.ParquetFile(pa.BufferReader(data), pre_buffer=False).read(use_threads=False)
    return {name: column.chunk(0).to_numpy() for name, column in zip(table.column_names, table.columns, strict=True)}


# A write reads the same few small chunks several times, and opening one costs more than its values.
_decoded_lately = lru_cache(maxsize=128)(_decoded)
