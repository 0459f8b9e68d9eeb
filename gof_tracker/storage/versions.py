"""Versions, and the marks that the log puts on them: archives and aliases."""

import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from sqlalchemy import Row, bindparam, case, func, select

from gof_tracker.evaluation.ranking.entrant import Version
from gof_tracker.storage import schema
from gof_tracker.storage.session import Session, among
from gof_tracker.storage.state import State

_versions, _models, _events = schema.version.c, schema.model.c, schema.event.c

VERSION_COLUMNS = (_versions.id, _versions.model, _versions.version, _versions.recorded_at)
_ALL = select(*VERSION_COLUMNS).where(
    _versions.dataset_id == bindparam("dataset"), _versions.first_event <= bindparam("event")
)
_ANY = _ALL.limit(1)
_SOME = _ALL.where(among(_versions.id))
_OF_MODEL = _ALL.where(_versions.model == bindparam("model")).order_by(_versions.id.desc())
_NEWEST = _OF_MODEL.limit(1)
_NAMED = _OF_MODEL.where(_versions.version == bindparam("name"))
_WITH_DIGEST = _OF_MODEL.where(_versions.params_digest == bindparam("digest"))
_NEWEST_WITH_DIGEST = _WITH_DIGEST.limit(1)
_MARKS = (
    select(_events.kind, _events.version_id, _events.alias, _events.recorded_at)
    .where(_events.dataset_id == bindparam("dataset"), _events.number + 0 <= bindparam("event"))
    .order_by(_events.number + 0)  # + 0 keeps the planner on the index of kinds, and off the whole log
)
_ARCHIVES = _MARKS.where((_events.kind == "archive") | (_events.kind == "restore"))
_PROMOTIONS = _MARKS.where(_events.kind == "promote")

_next_number = _models.last_number + bindparam("step")
_COUNT_ON = (
    schema.model.update()
    .where(_models.dataset_id == bindparam("dataset"), _models.name == bindparam("model"))
    .values(last_number=case((_next_number > bindparam("least"), _next_number), else_=bindparam("least")))
    .returning(_models.last_number)
)
_ADD = schema.version.insert().returning(_versions.id)


class Promoted(NamedTuple):
    alias: str
    version_id: int
    at: int


def version_of(row: Row[Any]) -> Version:
    return Version(row.id, row.model, row.version, row.recorded_at)


def _versions_of(session: Session, state: State, statement: Any, **values: Any) -> Iterator[Version]:
    return map(version_of, session.rows(statement, dataset=state.dataset_id, event=state.event, **values))


def versions_at(session: Session, state: State, ids: Collection[int] | None = None) -> dict[int, Version]:
    """By id, oldest first."""
    found = _versions_of(session, state, _ALL) if ids is None else _versions_of(session, state, _SOME, ids=list(ids))
    return {version.id: version for version in sorted(found)}


def has_versions(session: Session, state: State) -> bool:
    return session.row(_ANY, dataset=state.dataset_id, event=state.event) is not None


def count_versions(session: Session, state: State) -> int:
    count = _ALL.with_only_columns(func.count(_versions.id))
    return int(session.value(count, dataset=state.dataset_id, event=state.event))


def find_version(session: Session, state: State, model: str, name: str | None) -> Version | None:
    """The named version of a model, or its newest."""
    return next(_versions_of(session, state, _NEWEST if name is None else _NAMED, model=model, name=name), None)


def with_params_digest(session: Session, state: State, model: str, digest: int) -> Iterator[Version]:
    """Newest first. The first is nearly always the one that is wanted, so the others are read only on demand."""
    if newest := next(_versions_of(session, state, _NEWEST_WITH_DIGEST, model=model, digest=digest), None):
        yield newest
        yield from _versions_of(session, state, _WITH_DIGEST.offset(1), model=model, digest=digest)


def add_version(
    session: Session, state: State, model: str, name: str | None, params_digest: int, recorded_at: int
) -> Version:
    """A version whose first run is the next event. Unnamed, it takes the model's next whole number."""
    least = 1 if name is None else int(name) if re.fullmatch(r"[0-9]{1,18}", name) else 0
    number = session.value(_COUNT_ON, dataset=state.dataset_id, model=model, least=least, step=0 if name else 1)
    if number is None:
        number = least
        session.insert(schema.model, [{"dataset_id": state.dataset_id, "name": model, "last_number": number}])
    name = name or str(number)
    id = session.value(
        _ADD,
        dataset_id=state.dataset_id,
        model=model,
        version=name,
        first_event=state.event + 1,
        recorded_at=recorded_at,
        params_digest=params_digest,
    )
    return Version(id, model, name, recorded_at)


def archived(session: Session, state: State) -> set[int]:
    last = {row.version_id: row.kind for row in session.rows(_ARCHIVES, dataset=state.dataset_id, event=state.event)}
    return {version for version, kind in last.items() if kind == "archive"}


def promotions(session: Session, state: State) -> list[Promoted]:
    """Oldest first."""
    rows = session.rows(_PROMOTIONS, dataset=state.dataset_id, event=state.event)
    return [Promoted(row.alias, row.version_id, row.recorded_at) for row in rows]


def aliases(session: Session, state: State) -> dict[str, int]:
    return {promoted.alias: promoted.version_id for promoted in promotions(session, state)}
