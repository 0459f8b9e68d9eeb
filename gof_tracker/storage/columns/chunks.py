"""Samples and predictions in chunks: Parquet files in a table's rows, in the order in which they were written.

A driver hands over rows about as slowly as it inserts them, and a chunk at the speed of the disk.
"""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Row, Table, bindparam, select

from gof_tracker.common.clock import BEGINNING
from gof_tracker.common.errors import GofError
from gof_tracker.evaluation.arrays import Ints, Keys
from gof_tracker.evaluation.span import EVERYTHING, Span
from gof_tracker.storage.columns.parquet import from_parquet, to_parquet
from gof_tracker.storage.columns.pipeline import ahead
from gof_tracker.storage.session import Session
from gof_tracker.storage.state import State

K = TypeVar("K", bound=Keys)
Events = NDArray[np.int32]

_FULL = 32_768  # rows
_SMALL = 2_048
_MOST_SMALL = 3  # at the end; one more, and they are merged


@dataclass(frozen=True)
class Written(Generic[K]):
    """Rows, with the event that wrote each. The events ascend."""

    rows: K
    events: Events
    highest_keys: Ints | None = None  # up to each row

    def indexed(self) -> "Written[K]":
        """For many looks at short spans. Keys mostly rise with the events, so the earlier rows can be skipped."""
        return replace(self, highest_keys=np.maximum.accumulate(self.rows.time_or_id))

    def of_events(self, first: int, last: int) -> K:
        return self.rows[self._rows_of(first, last)]

    def until(self, state: State, span: Span = EVERYTHING) -> K:
        """Those that count at that state, if no later one of them has the same key."""
        counting = self._rows_of(state.revision.first_event, state.event)
        if span == EVERYTHING:
            return self.rows[counting]
        skipped = 0 if self.highest_keys is None else self.highest_keys.searchsorted(max(span.first, BEGINNING))
        rows = self.rows[max(counting.start, skipped) : counting.stop]
        return rows[span.holds(rows.time_or_id)]

    def _rows_of(self, first: int, last: int) -> slice:
        return slice(*self.events.searchsorted(np.array([first, last + 1], np.int32)))

    def equals(self, other: "Written[K]") -> bool:
        return np.array_equal(self.events, other.events) and self.rows.equals(other.rows)


class Chunks(Generic[K]):
    def __init__(self, kind: type[K], table: Table, owner: str, if_damaged: str) -> None:
        self.kind, self.table, self.owner, self.if_damaged = kind, table, owner, if_damaged
        chunks, owned = table.c, table.c[owner] == bindparam("owner")
        at_once = (column for column in chunks if column.name != "quantiles")
        every = select(*at_once).where(owned).execution_options(binary=True)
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
        rows = self._loaded(rows)
        written = Written(rows, np.full(len(rows), event, np.int32))
        last_few = session.rows(self._last_few, owner=owner)
        part = last_few[0].part + 1 if last_few else 0
        if len(last_few) == _MOST_SMALL and max(len(rows), *(chunk.n_rows for chunk in last_few)) < _SMALL:
            part = last_few[-1].part
            earlier = self._unpacked(session, session.rows(self._since, owner=owner, part=part))
            merged = self._loaded(self.kind.joined([earlier.rows, rows]))
            written = Written(merged, np.concatenate([earlier.events, written.events]))
            session.run(self._remove, owner=owner, part=part)
        self._insert(session, owner, part, written)

    def replace(self, session: Session, owner: int, written: Written[K]) -> None:
        session.run(self._remove, owner=owner, part=0)
        self._insert(session, owner, 0, written)

    def read(self, session: Session, owner: int, state: State, span: Span = EVERYTHING) -> Written[K]:
        """At least the rows within the span, up to that state."""
        chunks = session.rows(self._within, owner=owner, event=state.event, first=span.first, last=span.last)
        return self._unpacked(session, chunks)

    def newest(self, session: Session, owner: int) -> Written[K]:
        last_few = session.rows(self._last_few, owner=owner)
        chunks = session.rows(self._since, owner=owner, part=last_few[0].part) if last_few else []
        return self._unpacked(session, chunks)

    def damaged_parts(self, session: Session, owner: int) -> Iterator[int]:
        """Those whose content does not match its checksum, or what its row says of it."""
        for chunk in session.rows(self._since, owner=owner, part=0):
            try:
                written = self._unpacked(session, [chunk])
                summary = _summary(Written(self._loaded(written.rows), written.events))
            except GofError:
                summary = None
            if summary is None or any(getattr(chunk, name) != value for name, value in summary.items()):
                yield chunk.part

    def _insert(self, session: Session, owner: int, first_part: int, written: Written[K]) -> None:
        cuts = [slice(start, start + _FULL) for start in range(0, len(written.rows), _FULL)]
        pieces = [Written(written.rows[cut], written.events[cut]) for cut in cuts]
        for part, cells in enumerate(ahead(self._packed, pieces), first_part):
            session.insert(self.table, [{self.owner: owner, "part": part, **cells}])

    def _packed(self, written: Written[K]) -> dict[str, Any]:
        columns = {name: column for name, column in vars(written.rows).items() if isinstance(column, np.ndarray)}
        data = to_parquet(columns | {"event": written.events})
        return {**_summary(written), "checksum": zlib.crc32(data), "data": data, **self._further_cells(written.rows)}

    def _unpacked(self, session: Session, chunks: Sequence[Row[Any]]) -> Written[K]:
        if not chunks:
            return Written(self.kind.joined([]), np.empty(0, np.int32))
        chunks = sorted(chunks, key=lambda chunk: chunk.part)
        columns = dict(self._checked(chunks[0])) if len(chunks) == 1 else self._joined(chunks)
        events = columns.pop("event")
        return Written(self._completed(session, self.kind(**columns), chunks), events)

    def _further_cells(self, rows: K) -> dict[str, Any]:
        """For rows that hold more than `data` does."""
        return {}

    def _completed(self, session: Session, rows: K, chunks: Sequence[Row[Any]]) -> K:
        """With what the further cells hold, which may be read only when it is needed."""
        return rows

    def _loaded(self, rows: K) -> K:
        """With nothing left to read, so that their chunks may go."""
        return rows

    def _joined(self, chunks: Sequence[Row[Any]]) -> dict[str, NDArray[Any]]:
        n, start = sum(chunk.n_rows for chunk in chunks), 0
        columns: dict[str, NDArray[Any]] = {}
        for chunk in chunks:
            for name, values in self._checked(chunk).items():
                if name not in columns:
                    columns[name] = np.zeros(n, values.dtype)
                if n < _FULL or values.dtype.kind == "f" or values.any():  # untouched zeros take no memory
                    columns[name][start : start + len(values)] = values
            start += chunk.n_rows
        return columns

    def _checked(self, chunk: Row[Any]) -> Mapping[str, NDArray[Any]]:
        if zlib.crc32(chunk.data) == chunk.checksum:
            columns = from_parquet(chunk.data)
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
