"""Samples and predictions in chunks: Parquet files in a table's rows, in the order in which they were written.

A driver hands over rows about as slowly as it inserts them, and a chunk at the speed of the disk.
"""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from functools import lru_cache
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Row, Table, bindparam, select

from gof_tracker.common.errors import GofError
from gof_tracker.evaluation.arrays import Keys
from gof_tracker.evaluation.span import EVERYTHING, Span
from gof_tracker.storage.pipeline import ahead
from gof_tracker.storage.session import Session
from gof_tracker.storage.state import State

K = TypeVar("K", bound=Keys)
Events = NDArray[np.int32]

_FULL = 32_768  # rows
_SMALL = 2_048
_MOST_SMALL = 3  # at the end; one more, and they are merged
_KEPT_BYTES = 32_768


@dataclass(frozen=True)
class Written(Generic[K]):
    """Rows, with the event that wrote each. The events ascend."""

    rows: K
    events: Events

    def until(self, state: State, span: Span = EVERYTHING) -> K:
        """Those that count at that state, if no later one of them has the same key."""
        first, last = self.events.searchsorted(np.array([state.revision.first_event, state.event + 1], np.int32))
        rows = self.rows[first:last]
        return rows if span == EVERYTHING else rows[span.holds(rows.time_or_id)]

    def equals(self, other: "Written[K]") -> bool:
        return np.array_equal(self.events, other.events) and self.rows.equals(other.rows)


class Chunks(Generic[K]):
    def __init__(self, kind: type[K], table: Table, owner: str, if_damaged: str) -> None:
        self.kind, self.table, self.owner, self.if_damaged = kind, table, owner, if_damaged
        self._types = dict(zip((field.name for field in fields(kind)), kind.types(), strict=True)) | {"event": np.int32}
        chunks, owned = table.c, table.c[owner] == bindparam("owner")
        every = select(table).where(owned).execution_options(binary=True)
        self._within = every.where(
            chunks.last_key >= bindparam("first"),
            chunks.first_key <= bindparam("last"),
            chunks.first_event <= bindparam("event"),
        )
        self._since = every.where(chunks.part >= bindparam("part"))
        self._last_few = select(chunks.part, chunks.n_rows).where(owned).order_by(chunks.part.desc()).limit(_MOST_SMALL)
        self._remove = table.delete().where(owned, chunks.part >= bindparam("part"))

    def add(self, session: Session, owner: int, event: int, rows: K) -> None:
        if not len(rows):
            return
        written = Written(rows, np.full(len(rows), event, np.int32))
        last_few = session.rows(self._last_few, owner=owner)
        part = last_few[0].part + 1 if last_few else 0
        if len(last_few) == _MOST_SMALL and max(len(rows), *(chunk.n_rows for chunk in last_few)) < _SMALL:
            part = last_few[-1].part
            earlier = self._unpacked(session.rows(self._since, owner=owner, part=part))
            written = Written(self.kind.joined([earlier.rows, rows]), np.concatenate([earlier.events, written.events]))
            session.run(self._remove, owner=owner, part=part)
        self._insert(session, owner, part, written)

    def replace(self, session: Session, owner: int, written: Written[K]) -> None:
        session.run(self._remove, owner=owner, part=0)
        self._insert(session, owner, 0, written)

    def read(self, session: Session, owner: int, state: State, span: Span = EVERYTHING) -> Written[K]:
        """At least the rows within the span, up to that state."""
        chunks = session.rows(self._within, owner=owner, event=state.event, first=span.first, last=span.last)
        return self._unpacked(chunks)

    def newest(self, session: Session, owner: int) -> Written[K]:
        last_few = session.rows(self._last_few, owner=owner)
        return self._unpacked(session.rows(self._since, owner=owner, part=last_few[0].part) if last_few else [])

    def damaged_parts(self, session: Session, owner: int) -> Iterator[int]:
        """Those whose content does not match its checksum, or what its row says of it."""
        for chunk in session.rows(self._since, owner=owner, part=0):
            try:
                summary = _summary(self._unpacked([chunk]))
            except GofError:
                summary = None
            if summary is None or any(getattr(chunk, name) != value for name, value in summary.items()):
                yield chunk.part

    def _insert(self, session: Session, owner: int, first_part: int, written: Written[K]) -> None:
        cuts = [slice(start, start + _FULL) for start in range(0, len(written.rows), _FULL)]
        pieces = [Written(written.rows[cut], written.events[cut]) for cut in cuts]
        for part, (some, data) in enumerate(zip(pieces, ahead(_parquet, pieces), strict=True), first_part):
            row = {self.owner: owner, "part": part, **_summary(some), "checksum": zlib.crc32(data), "data": data}
            session.insert(self.table, [row])

    def _unpacked(self, chunks: Sequence[Row[Any]]) -> Written[K]:
        columns = dict(self._checked(chunks[0])) if len(chunks) == 1 else self._joined(chunks)
        events = columns.pop("event")
        return Written(self.kind(**columns), events)

    def _joined(self, chunks: Sequence[Row[Any]]) -> dict[str, NDArray[Any]]:
        n, start = sum(chunk.n_rows for chunk in chunks), 0
        columns = {name: np.zeros(n, kind) for name, kind in self._types.items()}
        for chunk in sorted(chunks, key=lambda chunk: chunk.part):
            for name, values in self._checked(chunk).items():
                if n < _FULL or values.dtype.kind == "f" or values.any():  # untouched zeros take no memory
                    columns[name][start : start + len(values)] = values
            start += chunk.n_rows
        return columns

    def _checked(self, chunk: Row[Any]) -> dict[str, NDArray[Any]]:
        if zlib.crc32(chunk.data) == chunk.checksum:
            columns = _decoded(chunk.data) if len(chunk.data) > _KEPT_BYTES else _decoded_lately(chunk.data)
            if len(columns["event"]) == chunk.n_rows:
                return columns
        raise GofError(self.if_damaged)


def _summary(written: Written[Any]) -> dict[str, int]:
    span = written.rows.span()
    return {
        "first_event": int(written.events[0]),
        "first_key": span.first,
        "last_key": span.last,
        "n_rows": len(written.rows),
    }


def _parquet(written: Written[Any]) -> bytes:
    """Keys and events rise in even steps, which the delta encoding makes next to nothing. Values do not compress."""
    import pyarrow as pa
    import pyarrow.parquet

    columns = {**vars(written.rows), "event": written.events}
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


def _decoded(data: bytes) -> dict[str, NDArray[Any]]:
    import pyarrow as pa
    import pyarrow.parquet

    table = pyarrow.parquet.ParquetFile(pa.BufferReader(data), pre_buffer=False).read(use_threads=False)
    return {name: column.chunk(0).to_numpy() for name, column in zip(table.column_names, table.columns, strict=True)}


# A write reads the same few small chunks several times, and opening one costs more than its values.
_decoded_lately = lru_cache(maxsize=128)(_decoded)
