"""Parquet. A small file can unpack to a vast table, so columns are measured, and only those of use are read."""

from dataclasses import replace
from itertools import product

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from gof_tracker.common import limits
from gof_tracker.common.errors import GofError
from gof_tracker.common.memory import lent
from gof_tracker.reading.formats.frames import from_arrow
from gof_tracker.reading.formats.request import Request
from gof_tracker.reading.names import any_role_of, forecast_role_of, plain, role_of, time_part_of
from gof_tracker.reading.roles.bound_names import could_be_bound
from gof_tracker.reading.table import UNNAMED, Table, check_row_count, column_names

_LONGEST_VALUE = 64  # bytes; cells that are longer on average hold neither numbers nor times
_BYTES_PER_CELL = 8


def read_parquet(name: str, data: bytes, request: Request) -> Table:
    try:
        with lent(data) as view:
            table, unread = _read(name, view, request)
        return replace(from_arrow(name, table, first_row=1, is_a_part=request.is_one_of_several), unread=unread)
    except (pa.ArrowException, OSError) as error:
        raise GofError(f"{name} cannot be read as Parquet: {error} Write it again.") from None


def _read(name: str, view: memoryview, request: Request) -> tuple[pa.Table, tuple[str, ...]]:
    file = pq.ParquetFile(pa.BufferReader(view))
    schema, n_rows = file.schema_arrow, file.metadata.num_rows
    check_row_count(n_rows, name)
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    titles = dict(zip(schema.names, column_names(schema.names), strict=True))
    seeks_numbers = request.takes_all_numbers or not all(_has_usual(schema, role) for role in request.unnamed_values)
    leaves = {column.path: position for position, column in enumerate(file.schema)}
    sizes, total = {}, 0
    for field in schema:
        is_needed = field.name in index or _is_called_for(titles[field.name], request)
        if is_needed or _could_be_of_use(field.type, seeks_numbers):
            size = _unpacked_size(view, file.metadata, field, leaves)
            if is_needed or size <= _LONGEST_VALUE * max(n_rows, 1000):
                sizes[field.name], total = size, total + size
                limits.check_input_size(total, name)
    table = file.read(list(sizes) if len(sizes) < len(titles) else None)
    return table, tuple(title for stored, title in titles.items() if stored not in sizes)


def _has_usual(schema: pa.Schema, role: str) -> bool:
    """`y` may turn out to be a coordinate."""
    return any(
        role_of(field.name) == role and plain(field.name) != "y" and pa.types.is_floating(field.type)
        for field in schema
    )


def _is_called_for(name: str, request: Request) -> bool:
    has_meaning = any_role_of(name) or time_part_of(name) or plain(name) in ("x", "")
    is_of_a_forecast = forecast_role_of(name) or could_be_bound(name)
    return bool(has_meaning or is_of_a_forecast) or name.casefold() in request.named or name == UNNAMED


def _could_be_of_use(kind: pa.DataType, seeks_numbers: bool) -> bool:
    return not pa.types.is_nested(kind) and (seeks_numbers or not pa.types.is_floating(kind))


def _unpacked_size(view: memoryview, about: pq.FileMetaData, field: pa.Field, leaves: dict[str, int]) -> int:
    """Near enough. The file states the size of its pages, in which a repeated text stands only once."""
    if field.name in leaves:
        positions = [leaves[field.name]]
    else:
        positions = [position for path, position in leaves.items() if path.startswith(f"{field.name}.")]
    width = field.type.byte_width if pa.types.is_fixed_size_binary(field.type) else _BYTES_PER_CELL
    size = 0
    for group, position in product(range(about.num_row_groups), positions):
        chunk = about.row_group(group).column(position)
        is_coded = chunk.physical_type == "BYTE_ARRAY" and chunk.has_dictionary_page
        repeated = _repeated_text(view, about, group, chunk) if is_coded else 0
        size += max(chunk.total_uncompressed_size, width * chunk.num_values, repeated)
        if size > max(limits.INPUT_BYTES, _LONGEST_VALUE * about.num_rows):
            break
    return size


def _repeated_text(view: memoryview, about: pq.FileMetaData, group: int, chunk: pq.ColumnChunkMetaData) -> int:
    """The bytes that a chunk's dictionary unpacks to. Where all its entries are short, an estimate will do."""
    path = chunk.path_in_schema
    file = pq.ParquetFile(pa.BufferReader(view), metadata=about, read_dictionary=[path])
    first = next(file.iter_batches(batch_size=1, row_groups=[group], columns=[path]), None)
    if first is None or not pa.types.is_dictionary(first.column(0).type):
        return 0
    lengths = pc.binary_length(first.column(0).dictionary)
    if (pc.max(lengths).as_py() or 0) <= _LONGEST_VALUE:
        return int((pc.mean(lengths).as_py() or 0) * chunk.num_values)
    coded = file.read_row_group(group, columns=[path]).column(0)
    return sum(pc.sum(pc.binary_length(part.dictionary).take(part.indices)).as_py() or 0 for part in coded.chunks)
