"""Samples and predictions. The SQL rows are the truth; packed blocks of the same values are quick to read."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any, Generic, TypeVar

import numpy as np

from gof_tracker.clock import BEGINNING, END, NO_TIME
from gof_tracker.errors import GofError
from gof_tracker.evaluation.arrays import (
    Columns,
    Floats,
    Ints,
    Keys,
    Predictions,
    Samples,
    current_predictions,
    current_samples,
    run_starts,
)
from gof_tracker.evaluation.entrant import Members
from gof_tracker.storage.session import Session
from gof_tracker.storage.state import State

K = TypeVar("K", bound=Keys)
Window = tuple[int, int]  # the first and last slot

EVERYTHING = (BEGINNING, END)
_BLOCK = 16_384
_STEADY = struct.Struct("<qq")


def window_of(keys: Keys, margin: int = 0) -> Window:
    return (int(keys.slot.min()) - margin, int(keys.slot.max()) + margin) if len(keys) else (END, BEGINNING)


def _pack(block: Columns) -> bytes:
    """The length, then each column: its first value and step where it rises evenly, else every value."""
    parts = [struct.pack("<I", len(block))]
    for column in block.arrays():
        steps = np.diff(column) if column.dtype.kind == "i" and len(column) > 2 else None
        if steps is not None and (steps == steps[0]).all():
            parts += [b"s", _STEADY.pack(column[0], steps[0])]
        else:
            parts += [b"v", column.astype(column.dtype.newbyteorder("<"), copy=False).tobytes()]
    return b"".join(parts)


def _unpack(kind: type[K], blocks: list[bytes]) -> K:
    try:
        return _columns_of(kind, blocks)
    except (struct.error, ValueError, TypeError):
        raise GofError("A cache in the database is damaged. Run `gof verify --rebuild`.") from None


def _columns_of(kind: type[K], blocks: list[bytes]) -> K:
    lengths = [struct.unpack_from("<I", data)[0] for data in blocks]
    columns = [np.zeros(sum(lengths), dtype) for dtype in kind.types()]
    start = 0
    for data, n in zip(blocks, lengths, strict=True):
        at = 4
        for column in columns:
            if data[at : at + 1] == b"v":
                column[start : start + n] = np.frombuffer(data, column.dtype.newbyteorder("<"), n, at + 1)
                at += 1 + 8 * n
                continue
            first, step = _STEADY.unpack_from(data, at + 1)
            if first or step:  # untouched zeros take no memory
                column[start : start + n] = first + step * np.arange(n) if step else first
            at += 1 + _STEADY.size
        start += n
    return kind(*columns)


def _for_sql(column: Any) -> Any:
    if column.dtype.kind == "f":
        return column
    low, high = int(column.min()), int(column.max())
    if low == NO_TIME:
        return np.ma.masked_equal(column, NO_TIME)
    return low if low == high else column


@dataclass(frozen=True)
class _Store(Generic[K]):
    kind: type[K]
    table: str
    owner: str

    def add(self, session: Session, owner: int, event: int, delivery: K) -> None:
        if len(delivery):
            columns = {name: _for_sql(column) for name, column in vars(delivery).items()}
            session.load(self.table, **{self.owner: owner}, event=event, **columns)
            self._add_blocks(session, owner, event, delivery)

    def _add_blocks(self, session: Session, owner: int, event: int, delivery: K) -> None:
        for part, start in enumerate(range(0, len(delivery), _BLOCK)):
            block = delivery[start : start + _BLOCK]
            first, last = window_of(block)
            row = {"event": event, "part": part, "first_slot": first, "last_slot": last, "data": _pack(block)}
            session.insert(f"{self.table}_block", [{self.owner: owner, **row}])

    def cached(self, session: Session, owner: int, events: Window, window: Window) -> dict[int, K]:
        """The deliveries of these events, within the window."""
        rows = session.rows(
            f"""SELECT event, part, data, first_slot, last_slot FROM {self.table}_block
            WHERE {self.owner} = :owner AND last_slot >= :low AND first_slot <= :high""",
            owner=owner,
            low=window[0],
            high=window[1],
        )
        blocks: dict[int, list[bytes]] = {}
        for event, _, data, *_ in sorted(rows):
            if events[0] <= event <= events[1]:
                blocks.setdefault(event, []).append(data)
        deliveries = {event: _unpack(self.kind, parts) for event, parts in blocks.items()}
        if all(window[0] <= first and last <= window[1] for *_, first, last in rows):
            return deliveries
        return {at: part[(part.slot >= window[0]) & (part.slot <= window[1])] for at, part in deliveries.items()}

    def from_rows(self, session: Session, owner: int) -> dict[int, K]:
        """Every delivery, read from the SQL rows."""
        names = [field.name for field in fields(self.kind)]
        shown = [f"coalesce(time, {NO_TIME + 1} - 1)" if name == "time" else name for name in names]
        order = "number" if "number" in names else "series, slot"
        layout = np.dtype([("event", np.int64), *zip(names, self.kind.types(), strict=True)])
        query = f"SELECT event, {', '.join(shown)} FROM {self.table} WHERE {self.owner} = {owner:d} ORDER BY {order}"
        with session.backend.select(session.connection, query) as (_, batches):
            rows = np.concatenate([np.empty(0, layout), *(np.array(batch, layout) for batch in batches)])
        rows = rows[np.argsort(rows["event"], kind="stable")]
        parts = np.split(rows, np.flatnonzero(run_starts(rows["event"])))[1:]
        return {int(part["event"][0]): self.kind(*(part[name].copy() for name in names)) for part in parts}

    def rebuild_blocks(self, session: Session, owner: int) -> None:
        session.run(f"DELETE FROM {self.table}_block WHERE {self.owner} = :owner", owner=owner)
        for event, delivery in self.from_rows(session, owner).items():
            self._add_blocks(session, owner, event, delivery)


SAMPLES = _Store(Samples, "gof_sample", "dataset_id")
PREDICTIONS = _Store(Predictions, "gof_prediction", "version_id")


def events_of(state: State) -> Window:
    return state.revision.first_event, state.event


def samples_at(session: Session, state: State, window: Window = EVERYTHING) -> Samples:
    return current_samples(list(SAMPLES.cached(session, state.dataset_id, events_of(state), window).values()))


def predictions_at(session: Session, state: State, version: int, window: Window = EVERYTHING) -> Predictions:
    return current_predictions(list(PREDICTIONS.cached(session, version, events_of(state), window).values()))


def joined_predictions(session: Session, state: State, members: Members, window: Window = EVERYTHING) -> Predictions:
    return current_predictions([predictions_at(session, state, version, window) for version in members])


def latest_samples(session: Session, state: State) -> Samples:
    """Some of the samples that were written last, at a cost that does not grow with the dataset."""
    query = "SELECT data FROM gof_sample_block WHERE dataset_id = :dataset ORDER BY event DESC, part DESC LIMIT 1"
    return current_samples([_unpack(Samples, session.column(query, dataset=state.dataset_id))])


def versions_within(session: Session, state: State, window: Window) -> list[int]:
    """The versions that may have a prediction in the window."""
    return session.column(
        """SELECT id FROM gof_version v WHERE dataset_id = :dataset AND EXISTS (
            SELECT 1 FROM gof_prediction_block WHERE version_id = v.id AND last_slot >= :low AND first_slot <= :high
        ) ORDER BY id""",
        dataset=state.dataset_id,
        low=window[0],
        high=window[1],
    )


def store_matches(session: Session, version: int, samples: Ints, predicted: Floats, replace: bool) -> None:
    if replace:
        session.run("DELETE FROM gof_match WHERE version_id = :version", version=version)
    if len(samples):
        session.load("gof_match", version_id=version, sample=samples, predicted=predicted)


def stored_matches(session: Session, version: int) -> Iterator[tuple[int, float]]:
    query = "SELECT sample, predicted FROM gof_match WHERE version_id = :version ORDER BY sample"
    return iter(session.rows(query, version=version))
