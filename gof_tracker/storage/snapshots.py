"""Snapshots: added whenever a version's pairs change, and never edited."""

import struct
from collections import defaultdict
from collections.abc import Collection, Iterable
from operator import attrgetter, itemgetter
from typing import Any

from sqlalchemy import Double, Row, bindparam, cast, func, select

from gof_tracker.evaluation.ranking.entrant import Entrant, LevelSum
from gof_tracker.evaluation.statistics.statistic import Moments, Statistics
from gof_tracker.evaluation.statistics.table import STORED
from gof_tracker.storage import schema
from gof_tracker.storage.session import Session, among
from gof_tracker.storage.state import State
from gof_tracker.storage.versions import VERSION_COLUMNS, version_of

_MOMENTS = struct.Struct("<4q12d")
_LEVEL_SUM = struct.Struct("<dqd")
_ERROR = struct.Struct("<d")
_stored_values = itemgetter(*STORED)
_versions, _snapshots = schema.version.c, schema.snapshot.c
_events, _revisions, _winners = schema.event.c, schema.revision.c, schema.winner.c

_of_dataset = _versions.dataset_id == bindparam("dataset")
_earlier = schema.snapshot.alias().c
_last_event = select(func.max(_earlier.event)).where(
    _earlier.version_id == _versions.id, _earlier.event <= bindparam("event")
)
_SNAPSHOTS = select(*VERSION_COLUMNS, schema.snapshot).join_from(schema.version, schema.snapshot)
_LATEST = _SNAPSHOTS.where(_snapshots.event == _last_event.scalar_subquery())
_ALL_LATEST, _SOME_LATEST = _LATEST.where(_of_dataset), _LATEST.where(among(_versions.id))
_UNTIL = _SNAPSHOTS.where(_of_dataset, _snapshots.event <= bindparam("event"))

_n_covered = func.coalesce(_snapshots.n_covered, _snapshots.n)
# The outer joins keep SQLite from starting at the events.
_HISTORY = (
    select(
        _versions.model,
        _versions.version,
        _events.revision,
        _events.recorded_at,
        _revisions.n_samples,
        _revisions.n_censored,
        (cast(_n_covered, Double) / cast(func.nullif(_revisions.n_scorable, 0), Double)).label("coverage"),
        *(_snapshots[name] for name in STORED),
        _winners.event.is_not(None).label("new_best"),
    )
    .join_from(schema.version, schema.snapshot)
    .outerjoin(schema.event, (_events.dataset_id == _versions.dataset_id) & (_events.number == _snapshots.event))
    .outerjoin(
        schema.revision, (_revisions.dataset_id == _versions.dataset_id) & (_revisions.number == _events.revision)
    )
    .outerjoin(
        schema.winner,
        (_winners.dataset_id == _versions.dataset_id)
        & (_winners.event == _snapshots.event)
        & (_winners.version_id == _versions.id),
    )
    .where(_of_dataset, _snapshots.event <= bindparam("event"))
    .order_by(_snapshots.event, _versions.id)
)


def statistics_of(row: Row[Any]) -> Statistics:
    return dict(zip(STORED, _stored_values(row._mapping), strict=True))


def _entrant(row: Row[Any]) -> Entrant:
    return Entrant(
        version_of(row),
        Moments._make(_MOMENTS.unpack(row.moments)),
        row.digest,
        statistics_of(row),
        n_covered=row.n if row.n_covered is None else row.n_covered,
        pinball=tuple(map(LevelSum._make, _LEVEL_SUM.iter_unpack(row.pinball))) if row.pinball else (),
        largest_errors=tuple(each for (each,) in _ERROR.iter_unpack(row.largest_errors or b"")),
    )


def _sums(entrant: Entrant) -> dict[str, Any]:
    return {
        "moments": _MOMENTS.pack(*entrant.moments),
        "n_covered": None if entrant.n_covered == entrant.n else entrant.n_covered,
        "pinball": b"".join(_LEVEL_SUM.pack(*level) for level in entrant.pinball or ()) or None,
        "largest_errors": b"".join(map(_ERROR.pack, entrant.largest_errors)) or None,
    }


def add_snapshots(session: Session, state: State, entrants: Iterable[Entrant]) -> None:
    rows = (
        {"version_id": each.id, "event": state.event, "digest": each.digest} | _sums(each) | (each.statistics or {})
        for each in entrants
    )
    session.insert(schema.snapshot, rows)


def entrants_at(session: Session, state: State, ids: Collection[int] | None = None) -> list[Entrant]:
    """Each version's latest snapshot, oldest version first."""
    if ids is None:
        rows = session.rows(_ALL_LATEST, dataset=state.dataset_id, event=state.event)
    else:
        rows = session.rows(_SOME_LATEST, ids=list(ids), event=state.event) if ids else []
    return [_entrant(row) for row in sorted(rows, key=attrgetter("id"))]


def snapshots_until(session: Session, state: State, ids: Collection[int] | None = None) -> dict[int, list[Entrant]]:
    """Every snapshot, by its event, oldest first."""
    statement = _UNTIL if ids is None else _UNTIL.where(among(_versions.id))
    rows = session.rows(statement, dataset=state.dataset_id, event=state.event, ids=list(ids or ()))
    by_event = defaultdict(list)
    for row in sorted(rows, key=attrgetter("event", "id")):
        by_event[row.event].append(_entrant(row))
    return dict(by_event)


def recording_span(session: Session, state: State, ids: Collection[int] | None) -> int:
    """The microseconds from the first snapshot to the last."""
    span = func.max(_events.recorded_at) - func.min(_events.recorded_at)
    statement = _HISTORY.with_only_columns(span).order_by(None)
    statement = statement if ids is None else statement.where(among(_versions.id))
    return session.value(statement, dataset=state.dataset_id, event=state.event, ids=list(ids or ())) or 0


def history_columns(session: Session, state: State, ids: Collection[int] | None) -> dict[str, list[Any]]:
    """The fields of the history's entries, but for the dataset."""
    statement = _HISTORY if ids is None else _HISTORY.where(among(_versions.id))
    rows = session.rows(statement, dataset=state.dataset_id, event=state.event, ids=list(ids or ()))
    names = _HISTORY.selected_columns.keys()
    columns = zip(*rows, strict=True) if rows else [()] * len(names)
    return dict(zip(names, map(list, columns), strict=True))
