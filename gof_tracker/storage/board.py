"""Today's default ranking and each change of winner, kept up by the writes so that reads are plain SQL."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from gof_tracker.evaluation.statistics import STATISTICS
from gof_tracker.evaluation.verdict import Overlap, Verdict
from gof_tracker.storage.session import Session, among
from gof_tracker.storage.snapshots import STATISTIC_COLUMNS
from gof_tracker.storage.state import State
from gof_tracker.storage.versions import Version

_POSITIONS = {name: position for position, name in enumerate(STATISTICS)}
_NO_OVERLAP = dict.fromkeys(Overlap._fields)


class Line(NamedTuple):
    """A version on a board. Without a sort key it is unranked, and has an overlap if it has a score and a winner."""

    version: Version
    sort_key: float | None
    n_own: int
    overlap: Overlap | None
    statistics: Sequence[Any]

    @property
    def beats_winner(self) -> bool:
        return self.overlap is not None and self.overlap.beats_winner

    def value(self, statistic: str) -> Any:
        return self.statistics[_POSITIONS[statistic]]


class Change(NamedTuple):
    """An event after which another version, or none, had the lead."""

    event: int
    holds_from: int
    cause: str
    version_id: int | None
    rmse: float | None
    n_versions: int | None = None  # where a model leads, with its versions joined


_LINES = f"""SELECT v.id, v.model, v.version, v.recorded_at, s.sort_key, s.n_own, s.{", s.".join(Overlap._fields)},
    {STATISTIC_COLUMNS} FROM gof_standing s JOIN gof_version v ON v.id = s.version_id WHERE s.dataset_id = :dataset"""


def _lines(session: Session, state: State, rest: str) -> list[Line]:
    return [_line(*row) for row in session.rows(f"{_LINES} AND {rest}", dataset=state.dataset_id)]


def _line(id: int, model: str, name: str, recorded_at: int, sort_key: float | None, n_own: int, *rest: Any) -> Line:
    facts, statistics = rest[: len(Overlap._fields)], rest[len(Overlap._fields) :]
    overlap = Overlap(*facts)._replace(beats_winner=bool(facts[-1])) if facts[0] is not None else None
    return Line(Version(id, model, name, recorded_at), sort_key, n_own, overlap, statistics)


def ranked_lines(session: Session, state: State, top: int | None = None) -> list[Line]:
    limit = "" if top is None else f"LIMIT {top:d}"
    return _lines(session, state, f"s.sort_key IS NOT NULL ORDER BY s.sort_key, s.version_id {limit}")


def unranked_lines(session: Session, state: State, only_challengers: bool = False) -> list[Line]:
    wanted = "s.sort_key IS NULL AND s.beats_winner" if only_challengers else "s.sort_key IS NULL"
    return _lines(session, state, f"{wanted} ORDER BY s.rmse NULLS LAST, s.version_id")


def stored_verdict(session: Session, state: State) -> Verdict:
    row = session.row(
        """SELECT shapers, n_dropped, obstacle, contested,
            (SELECT version_id FROM gof_lead WHERE dataset_id = :dataset ORDER BY event DESC LIMIT 1)
        FROM gof_basis WHERE dataset_id = :dataset""",
        dataset=state.dataset_id,
    )
    if row is None:
        return Verdict()
    shapers, n_dropped, obstacle, contested, winner = row
    return Verdict(tuple((id,) for id in json.loads(shapers)), n_dropped, winner, obstacle, bool(contested))


def store_verdict(session: Session, state: State, verdict: Verdict) -> None:
    """Its winner is on record as the latest change."""
    session.run("DELETE FROM gof_basis WHERE dataset_id = :dataset", dataset=state.dataset_id)
    row = {
        "dataset_id": state.dataset_id,
        "shapers": json.dumps([id for (id,) in verdict.shapers]),
        "n_dropped": verdict.n_dropped,
        "obstacle": verdict.obstacle,
        "contested": verdict.contested,
    }
    session.insert("gof_basis", [row])


def replace_lines(session: Session, state: State, lines: Iterable[Line]) -> None:
    session.run("DELETE FROM gof_standing WHERE dataset_id = :dataset", dataset=state.dataset_id)
    add_lines(session, state, lines)


def remove_lines(session: Session, ids: Sequence[int]) -> None:
    if ids:
        session.run(f"DELETE FROM gof_standing WHERE {among('version_id', ids)}")


def add_lines(session: Session, state: State, lines: Iterable[Line]) -> None:
    rows = [
        {"version_id": line.version.id, "dataset_id": state.dataset_id, "sort_key": line.sort_key, "n_own": line.n_own}
        | (line.overlap._asdict() if line.overlap else _NO_OVERLAP)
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
