"""Runs, and the params and equation that each leaves its version with."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Row, bindparam, func, select

from gof_tracker.evaluation.params import Params, number_in, params_digest, same_params
from gof_tracker.evaluation.ranking.entrant import Members, Version
from gof_tracker.storage import schema
from gof_tracker.storage.session import Session, among
from gof_tracker.storage.state import State
from gof_tracker.storage.versions import with_params_digest

_versions, _runs, _params, _events = schema.version.c, schema.run.c, schema.param.c, schema.event.c

_earlier = schema.run.alias().c
_last_run = select(func.max(_earlier.event)).where(
    _earlier.version_id == _versions.id, _earlier.event <= bindparam("event")
)
_DEFINITIONS = (
    select(_versions.id, _runs.equation, _params.name, _params.value)
    .select_from(schema.version)
    .join(schema.run, (_runs.version_id == _versions.id) & (_runs.event == _last_run.scalar_subquery()))
    .outerjoin(schema.param, (_params.version_id == _versions.id) & (_params.event == _runs.event))
)
_ALL_DEFINITIONS = _DEFINITIONS.where(_versions.dataset_id == bindparam("dataset"))
_SOME_DEFINITIONS = _DEFINITIONS.where(among(_versions.id))
_RUNS = (
    select(schema.run, _events.recorded_at)
    .join(schema.event, (_events.dataset_id == bindparam("dataset")) & (_events.number == _runs.event))
    .where(among(_runs.version_id), _runs.event <= bindparam("event"))
    .order_by(_runs.event)
)
_NOTED = select(_runs.event).where(_runs.version_id == bindparam("version"), _runs.note == bindparam("note")).limit(1)
_INDEX = schema.version.update().where(_versions.id == bindparam("version_id"))


class Definition(NamedTuple):
    params: dict[str, str]
    equation: str | None

    def listed(self) -> dict[str, str]:
        """The params and the equation together. A param of that name is `params.equation`."""
        listed = {f"params.{name}" if name == "equation" else name: value for name, value in self.params.items()}
        return listed | {"equation": self.equation} if self.equation else listed


class Origin(NamedTuple):
    """Where a run came from."""

    note: str | None
    file_name: str | None
    file_hash: str | None
    git_commit: str | None
    git_dirty: bool | None
    recorded_by: str | None


def add_run(
    session: Session, state: State, version: int, definition: Definition, origin: Origin, n_predictions: int
) -> None:
    owner = {"version_id": version, "event": state.event}
    session.insert(
        schema.run, [{**owner, **origin._asdict(), "equation": definition.equation, "n_predictions": n_predictions}]
    )
    params = definition.params.items()
    session.insert(
        schema.param, ({**owner, "name": name, "value": text, "number": number_in(text)} for name, text in params)
    )


def runs_of(session: Session, state: State, versions: Members) -> Sequence[Row[Any]]:
    """Oldest first, with `recorded_at`."""
    return session.rows(_RUNS, dataset=state.dataset_id, event=state.event, ids=versions)


def has_note(session: Session, version: int, note: str) -> bool:
    return session.row(_NOTED, version=version, note=note) is not None


def definitions(session: Session, state: State, ids: Collection[int] | None) -> dict[int, Definition]:
    if ids is None:
        rows = session.rows(_ALL_DEFINITIONS, dataset=state.dataset_id, event=state.event)
    else:
        rows = session.rows(_SOME_DEFINITIONS, ids=list(ids), event=state.event)
    found: dict[int, Definition] = {}
    for row in sorted(rows, key=lambda row: row.name or ""):
        definition = found.setdefault(row.id, Definition({}, row.equation))
        if row.name is not None:
            definition.params[row.name] = row.value
    return found


def shared_definition(version: Version, defined: dict[int, Definition]) -> Definition:
    """A version's own or, of a model's versions joined, what they all have."""
    first, *others = (defined[id] for id in version.members)
    return Definition(
        {name: value for name, value in first.params.items() if all(each.params.get(name) == value for each in others)},
        first.equation if all(each.equation == first.equation for each in others) else None,
    )


def definition_of(session: Session, state: State, version: Version) -> Definition:
    return shared_definition(version, definitions(session, state, version.members))


def find_by_params(session: Session, state: State, model: str, params: Params) -> tuple[Version, Definition] | None:
    """The model's newest version that has exactly these params now."""
    for version in with_params_digest(session, state, model, params_digest(params)):
        if same_params(params, (definition := definition_of(session, state, version)).params):
            return version, definition
    return None


def params_digests(session: Session, state: State) -> dict[int, int | None]:
    rows = session.rows(select(_versions.id, _versions.params_digest).where(_versions.dataset_id == state.dataset_id))
    return {row.id: row.params_digest for row in rows}


def index_params(session: Session, version: int, params: Params) -> None:
    session.run(_INDEX, version_id=version, params_digest=params_digest(params))
