"""Snapshots: added whenever a version's pairs change, and never edited."""

import struct
from collections.abc import Iterable, Sequence
from typing import Any

from gof_tracker.evaluation.entrant import Entrant
from gof_tracker.evaluation.statistics import STATISTICS, Moments
from gof_tracker.storage.session import Session, among
from gof_tracker.storage.state import State

STATISTIC_COLUMNS = ", ".join(f"s.{name}" for name in STATISTICS)
_MOMENTS = struct.Struct("<4q12d")
_ENTRANT = f"s.version_id, v.model, s.moments, s.digest, {STATISTIC_COLUMNS}"


def _entrant(row: Sequence[Any]) -> Entrant:
    id, model, moments, digest, *statistics = row
    return Entrant(id, model, Moments._make(_MOMENTS.unpack(moments)), digest, statistics)


def add_snapshots(session: Session, state: State, entrants: Iterable[Entrant]) -> None:
    rows = [
        {"version_id": entrant.id, "event": state.event, "digest": entrant.digest}
        | {"moments": _MOMENTS.pack(*entrant.moments)}
        | dict(zip(STATISTICS, entrant.statistics(), strict=True))
        for entrant in entrants
    ]
    session.insert("gof_snapshot", rows)


def entrants_at(session: Session, state: State, ids: Iterable[int] | None = None) -> list[Entrant]:
    """Each version's latest snapshot."""
    rows = session.rows(
        f"""SELECT {_ENTRANT} FROM gof_version v JOIN gof_snapshot s ON s.version_id = v.id
            AND s.event = (SELECT max(event) FROM gof_snapshot WHERE version_id = v.id AND event <= :event)
        WHERE {"v.dataset_id = :dataset" if ids is None else among("v.id", ids)}""",
        dataset=state.dataset_id,
        event=state.event,
    )
    return [_entrant(row) for row in sorted(rows)]


def snapshots_until(session: Session, state: State, ids: Iterable[int] | None = None) -> list[tuple[int, Entrant]]:
    """Every snapshot with its event, oldest first."""
    rows = session.rows(
        f"""SELECT s.event, {_ENTRANT} FROM gof_version v JOIN gof_snapshot s ON s.version_id = v.id
        WHERE {"v.dataset_id = :dataset" if ids is None else among("v.id", ids)} AND s.event <= :event""",
        dataset=state.dataset_id,
        event=state.event,
    )
    return [(row[0], _entrant(row[1:])) for row in sorted(rows)]


def history_rows(session: Session, state: State, ids: Iterable[int] | None) -> list[Any]:
    """The fields of a history entry, after its dataset. LEFT keeps SQLite from starting at the events."""
    return session.rows(
        f"""SELECT v.model, v.version, e.revision, e.recorded_at, r.n_samples, r.n_censored,
            CAST(s.n AS DOUBLE PRECISION) / NULLIF(r.n_scorable, 0), {STATISTIC_COLUMNS}, l.event IS NOT NULL
        FROM gof_version v
        JOIN gof_snapshot s ON s.version_id = v.id
        LEFT JOIN gof_event e ON e.dataset_id = v.dataset_id AND e.number = s.event
        LEFT JOIN gof_revision r ON r.dataset_id = v.dataset_id AND r.number = e.revision
        LEFT JOIN gof_lead l ON l.dataset_id = v.dataset_id AND l.event = s.event AND l.version_id = v.id
        WHERE v.dataset_id = :dataset AND s.event <= :event AND {among("v.id", ids)}
        ORDER BY s.event, v.id""",
        dataset=state.dataset_id,
        event=state.event,
    )
