"""Today's default ranking and each change of winner, kept up by the writes so that reads are plain SQL."""

import json
from collections.abc import Iterable
from operator import attrgetter
from typing import Any, NamedTuple

from sqlalchemy import Boolean, Integer, Row, bindparam, select

from gof_tracker.evaluation.ranking.entrant import Version
from gof_tracker.evaluation.ranking.verdict import Overlap, Place, Verdict
from gof_tracker.storage import schema
from gof_tracker.storage.session import Session
from gof_tracker.storage.snapshots import statistics_of
from gof_tracker.storage.state import State
from gof_tracker.storage.versions import VERSION_COLUMNS, version_of

_ALL = 2**31 - 1
_NO_OVERLAP = dict.fromkeys(Overlap._fields)
_standings, _bases, _winners, _events = schema.standing.c, schema.basis.c, schema.winner.c, schema.event.c
_dataset = bindparam("dataset", type_=Integer)

_each = schema.standing.alias().c
_first_ranked = (
    select(_each.version_id)
    .where(_each.dataset_id == _dataset, _each.sort_key.is_not(None))
    .order_by(_each.sort_key, _each.version_id)
    .limit(bindparam("top"))
)
_unranked = select(_each.version_id).where(
    _each.dataset_id == _dataset, _each.sort_key.is_(None), _each.beats_winner | bindparam("all", type_=Boolean)
)
_wanted = select(_first_ranked.subquery()).union_all(_unranked)
# One statement, as each costs `best` more than the database's own work does.
_RANKING = (
    select(schema.basis, *VERSION_COLUMNS, schema.standing)
    .outerjoin_from(schema.dataset, schema.basis)
    .outerjoin(schema.standing, _standings.version_id.in_(_wanted))
    .outerjoin(schema.version, schema.version.c.id == _standings.version_id)
    .where(schema.dataset.c.id == _dataset)
)
_is_unranked = (_standings.dataset_id == _dataset) & _standings.sort_key.is_(None)
_TAKE_UNRANKED = schema.standing.delete().where(_is_unranked).returning(_standings.version_id)
_CLEAR_PLACES = schema.standing.delete().where(_standings.dataset_id == _dataset)

_winner = select(_winners.version_id).where(_winners.dataset_id == _dataset).order_by(_winners.event.desc()).limit(1)
_VERDICT = select(schema.basis, _winner.scalar_subquery().label("winner")).where(_bases.dataset_id == _dataset)
_CLEAR_VERDICT = schema.basis.delete().where(_bases.dataset_id == _dataset)
_CHANGES = (
    select(_winners.event, _winners.rmse, _events.holds_from, _events.kind, *VERSION_COLUMNS)
    .join_from(schema.winner, schema.event)
    .outerjoin(schema.version, schema.version.c.id == _winners.version_id)
    .where(_winners.dataset_id == _dataset, _winners.event <= bindparam("event"))
    .order_by(_winners.event)
)


class WinnerChange(NamedTuple):
    """An event after which another version, or none, was the winner."""

    event: int
    holds_from: int
    cause: str
    winner: Version | None
    rmse: float | None


def _place(row: Row[Any]) -> Place:
    overlap = None if row.n_shared is None else Overlap._make(getattr(row, name) for name in Overlap._fields)
    return Place(version_of(row), row.sort_key, row.n_own, statistics_of(row), row.n_covered, overlap)


def _verdict(row: Row[Any], winner: int | None) -> Verdict:
    if row.shared_by is None:
        return Verdict()
    shared_by = tuple((id,) for id in json.loads(row.shared_by))
    return Verdict(shared_by, row.n_dropped, winner, row.obstacle, row.contested)


def stored_ranking(
    session: Session, state: State, top: int | None = None, only_challengers: bool = False
) -> tuple[list[Place], list[Place], Verdict]:
    """The ranked in their order, the unranked, and the verdict."""
    rows = session.rows(_RANKING, dataset=state.dataset_id, top=min(top or _ALL, _ALL), all=not only_challengers)
    places = [_place(row) for row in rows if row.id is not None]
    ranked = sorted((each for each in places if each.sort_key is not None), key=attrgetter("sort_key", "version.id"))
    verdict = _verdict(rows[0], ranked[0].version.id if ranked else None)
    return ranked, [each for each in places if each.sort_key is None], verdict


def add_places(session: Session, state: State, places: Iterable[Place]) -> None:
    rows = (
        {"version_id": each.version.id, "dataset_id": state.dataset_id, "sort_key": each.sort_key}
        | {"n_own": each.n_own, "n_covered": each.n_covered}
        | (each.overlap._asdict() if each.overlap else _NO_OVERLAP)
        | each.statistics
        for each in places
    )
    session.insert(schema.standing, rows)


def remove_places(session: Session, state: State) -> None:
    session.run(_CLEAR_PLACES, dataset=state.dataset_id)


def remove_unranked(session: Session, state: State) -> list[int]:
    """Gives their ids."""
    return session.column(_TAKE_UNRANKED, dataset=state.dataset_id)


def stored_verdict(session: Session, state: State) -> Verdict:
    row = session.row(_VERDICT, dataset=state.dataset_id)
    return _verdict(row, row.winner) if row else Verdict()


def store_verdict(session: Session, state: State, verdict: Verdict) -> None:
    """Its winner is on record as the latest change."""
    session.run(_CLEAR_VERDICT, dataset=state.dataset_id)
    row = {
        "dataset_id": state.dataset_id,
        "shared_by": json.dumps([id for (id,) in verdict.shared_by]),
        "n_dropped": verdict.n_dropped,
        "obstacle": verdict.obstacle,
        "contested": verdict.contested,
    }
    session.insert(schema.basis, [row])


def add_changes(session: Session, state: State, changes: Iterable[WinnerChange]) -> None:
    rows = (
        {
            "dataset_id": state.dataset_id,
            "event": each.event,
            "version_id": each.winner and each.winner.id,
            "rmse": each.rmse,
        }
        for each in changes
    )
    session.insert(schema.winner, rows)


def remove_changes(session: Session, state: State) -> None:
    session.run(schema.winner.delete().where(_winners.dataset_id == state.dataset_id))


def stored_changes(session: Session, state: State) -> list[WinnerChange]:
    return [
        WinnerChange(row.event, row.holds_from, row.kind, None if row.id is None else version_of(row), row.rmse)
        for row in session.rows(_CHANGES, dataset=state.dataset_id, event=state.event)
    ]
