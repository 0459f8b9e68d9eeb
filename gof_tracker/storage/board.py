"""Today's default ranking and each change of winner, kept up by the writes so that reads are plain SQL."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from gof_tracker.evaluation.statistics import STATISTICS
from gof_tracker.storage.session import Session, among
from gof_tracker.storage.snapshots import STATISTIC_COLUMNS
from gof_tracker.storage.state import State
from gof_tracker.storage.versions import Version


class Line(NamedTuple):
    """A version on a board. Without a sort key it is unranked, and the note says why."""

    version: Version
    sort_key: float | None
    n_own: int
    note: str | None
    beats_winner: bool
    statistics: Sequence[Any]


class Change(NamedTuple):
    """An event after which another version, or none, had the lead."""

    event: int
    holds_from: int
    cause: str
    version_id: int | None
    rmse: float | None


_LINES = f"""SELECT v.id, v.model, v.version, v.recorded_at, s.sort_key, s.n_own, s.note, s.beats_winner,
    {STATISTIC_COLUMNS} FROM gof_standing s JOIN gof_version v ON v.id = s.version_id WHERE s.dataset_id = :dataset"""


def _lines(session: Session, state: State, rest: str) -> list[Line]:
    rows = session.rows(f"{_LINES} AND {rest}", dataset=state.dataset_id)
    return [Line(Version(*row[:4]), row[4], row[5], row[6], bool(row[7]), row[8:]) for row in rows]


def ranked_lines(session: Session, state: State, top: int | None = None) -> list[Line]:
    limit = "" if top is None else f"LIMIT {top:d}"
    return _lines(session, state, f"s.sort_key IS NOT NULL ORDER BY s.sort_key, s.version_id {limit}")


def unranked_lines(session: Session, state: State, only_challengers: bool = False) -> list[Line]:
    wanted = "s.sort_key IS NULL AND s.beats_winner" if only_challengers else "s.sort_key IS NULL"
    return _lines(session, state, f"{wanted} ORDER BY s.rmse NULLS LAST, s.version_id")


def stored_basis(session: Session, state: State) -> tuple[tuple[int, ...], int, int | None]:
    """The versions that shaped the basis, how many samples it dropped, and the winner."""
    row = session.row(
        """SELECT shapers, n_dropped,
            (SELECT version_id FROM gof_lead WHERE dataset_id = :dataset ORDER BY event DESC LIMIT 1)
        FROM gof_basis WHERE dataset_id = :dataset""",
        dataset=state.dataset_id,
    )
    return (tuple(json.loads(row[0])), row[1], row[2]) if row else ((), 0, None)


def replace_board(session: Session, state: State, shapers: Sequence[int], n_dropped: int, lines: list[Line]) -> None:
    for table in ("gof_basis", "gof_standing"):
        session.run(f"DELETE FROM {table} WHERE dataset_id = :dataset", dataset=state.dataset_id)
    basis = {"dataset_id": state.dataset_id, "shapers": json.dumps(shapers), "n_dropped": n_dropped}
    session.insert("gof_basis", [basis])
    add_lines(session, state, lines)


def remove_lines(session: Session, ids: Sequence[int]) -> None:
    if ids:
        session.run(f"DELETE FROM gof_standing WHERE {among('version_id', ids)}")


def add_lines(session: Session, state: State, lines: Iterable[Line]) -> None:
    rows = [
        {"version_id": line.version.id, "dataset_id": state.dataset_id, "sort_key": line.sort_key}
        | {"n_own": line.n_own, "note": line.note, "beats_winner": line.beats_winner}
        | dict(zip(STATISTICS, line.statistics, strict=True))
        for line in lines
    ]
    session.insert("gof_standing", rows)


def add_changes(session: Session, state: State, changes: Iterable[Change]) -> None:
    rows = [
        {"dataset_id": state.dataset_id, "event": change.event, "version_id": change.version_id, "rmse": change.rmse}
        for change in changes
    ]
    session.insert("gof_lead", rows)


def forget_changes(session: Session, state: State) -> None:
    session.run("DELETE FROM gof_lead WHERE dataset_id = :dataset", dataset=state.dataset_id)


def stored_changes(session: Session, state: State) -> list[Change]:
    rows = session.rows(
        """SELECT l.event, e.holds_from, e.kind, l.version_id, l.rmse
        FROM gof_lead l JOIN gof_event e ON e.dataset_id = l.dataset_id AND e.number = l.event
        WHERE l.dataset_id = :dataset AND l.event <= :event ORDER BY l.event""",
        dataset=state.dataset_id,
        event=state.event,
    )
    return [Change(*row) for row in rows]
