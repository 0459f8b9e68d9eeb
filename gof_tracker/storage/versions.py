"""Versions, their runs and params, and the marks that the log puts on them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from gof_tracker.evaluation.entrant import Members
from gof_tracker.evaluation.params import Params, number_in, params_digest, same_params
from gof_tracker.storage.session import Session, among
from gof_tracker.storage.state import State
from gof_tracker.words import label_of

_VERSIONS = """SELECT id, model, version, recorded_at FROM gof_version
    WHERE dataset_id = :dataset AND first_event <= :event"""
_LAST_RUN = "(SELECT max(event) FROM gof_run WHERE version_id = v.id AND event <= :event)"


class Version(NamedTuple):
    """One version, or without a name a model's versions joined, under the id and time of the oldest."""

    id: int
    model: str
    version: str | None
    recorded_at: int
    joined: Members = ()

    @property
    def label(self) -> str:
        return label_of(self.model, self.version)

    @property
    def members(self) -> Members:
        return self.joined or (self.id,)

    @property
    def n_versions(self) -> int | None:
        return len(self.joined) or None


def joined_by_model(oldest_first: Iterable[Version]) -> list[Version]:
    models = defaultdict(list)
    for version in oldest_first:
        models[version.model].append(version)
    return [each[0]._replace(version=None, joined=tuple(one.id for one in each)) for each in models.values()]


def versions_at(session: Session, state: State, ids: Iterable[int] | None = None) -> dict[int, Version]:
    rows = session.rows(f"{_VERSIONS} AND {among('id', ids)}", dataset=state.dataset_id, event=state.event)
    return {row[0]: Version(*row) for row in sorted(rows)}


def count_versions(session: Session, state: State) -> int:
    return int(session.value(f"SELECT count(*) FROM ({_VERSIONS}) v", dataset=state.dataset_id, event=state.event))


def find_version(session: Session, state: State, model: str, version: str | None) -> Version | None:
    """The named version of a model, or its newest."""
    which = "ORDER BY id DESC LIMIT 1" if version is None else "AND version = :version"
    values = {"dataset": state.dataset_id, "event": state.event, "model": model, "version": version}
    row = session.row(f"{_VERSIONS} AND model = :model {which}", **values)
    return Version(*row) if row else None


def find_by_params(session: Session, state: State, model: str, params: Params) -> Version | None:
    """The model's newest version that has exactly these params now."""
    query = f"{_VERSIONS} AND model = :model AND params_digest = :digest AND id < :below ORDER BY id DESC LIMIT 1"
    values = {"dataset": state.dataset_id, "event": state.event, "model": model, "digest": params_digest(params)}
    below = 2**31 - 1
    while row := session.row(query, below=below, **values):
        version = Version(*row)
        if same_params(params, definitions(session, state, [version.id])[version.id].params):
            return version
        below = version.id
    return None


def params_digests(session: Session, state: State) -> dict[int, int | None]:
    query = "SELECT id, params_digest FROM gof_version WHERE dataset_id = :dataset"
    return dict(session.rows(query, dataset=state.dataset_id))


def index_params(session: Session, version: int, params: Params) -> None:
    query = "UPDATE gof_version SET params_digest = :digest WHERE id = :version"
    session.run(query, digest=params_digest(params), version=version)


def add_version(
    session: Session, state: State, model: str, version: str | None, params: Params, recorded_at: int
) -> Version:
    """A version whose first run is the next event. Unnamed, it takes the model's next whole number."""
    named = int(version) if version and re.fullmatch(r"[0-9]{1,18}", version) else 0
    number = session.value(
        """INSERT INTO gof_model (dataset_id, name, last_number) VALUES (:dataset, :model, :least)
        ON CONFLICT (dataset_id, name) DO UPDATE SET last_number = CASE
            WHEN gof_model.last_number + :step > excluded.last_number THEN gof_model.last_number + :step
            ELSE excluded.last_number END
        RETURNING last_number""",
        dataset=state.dataset_id,
        model=model,
        least=named if version else 1,
        step=0 if version else 1,
    )
    version = version or str(number)
    id = session.value(
        """INSERT INTO gof_version (dataset_id, model, version, first_event, recorded_at, params_digest)
        VALUES (:dataset, :model, :version, :event, :at, :digest) RETURNING id""",
        dataset=state.dataset_id,
        model=model,
        version=version,
        event=state.event + 1,
        at=recorded_at,
        digest=params_digest(params),
    )
    return Version(id, model, version, recorded_at)


def add_run(session: Session, state: State, version: int, params: Params, **run: Any) -> None:
    """Each run carries the params and equation that hold from then on."""
    owner = {"version_id": version, "event": state.event}
    session.insert("gof_run", [owner | run])
    rows = [{**owner, "name": name, "value": value, "number": number_in(value)} for name, value in params.items()]
    session.insert("gof_param", rows)


class Definition(NamedTuple):
    params: dict[str, str]
    equation: str | None

    def listed(self) -> dict[str, str]:
        """The params and the equation together. A param of that name is `params.equation`."""
        listed = {f"params.{name}" if name == "equation" else name: value for name, value in self.params.items()}
        return listed | {"equation": self.equation} if self.equation else listed


def definitions(session: Session, state: State, ids: Iterable[int] | None) -> dict[int, Definition]:
    rows = session.rows(
        f"""SELECT v.id, r.equation, p.name, p.value FROM gof_version v
        JOIN gof_run r ON r.version_id = v.id AND r.event = {_LAST_RUN}
        LEFT JOIN gof_param p ON p.version_id = v.id AND p.event = r.event
        WHERE v.dataset_id = :dataset AND {among("v.id", ids)}""",
        dataset=state.dataset_id,
        event=state.event,
    )
    found: dict[int, Definition] = {}
    for id, equation, name, value in sorted(rows, key=lambda row: row[2] or ""):
        definition = found.setdefault(id, Definition({}, equation))
        if name is not None:
            definition.params[name] = value
    return found


def shared_definition(version: Version, defined: dict[int, Definition]) -> Definition:
    """A version's own or, of a model's versions joined, what they all have."""
    first, *others = (defined[id] for id in version.members)
    return Definition(
        {name: value for name, value in first.params.items() if all(each.params.get(name) == value for each in others)},
        first.equation if all(each.equation == first.equation for each in others) else None,
    )


def runs_of(session: Session, state: State, versions: Members) -> list[Any]:
    return session.rows(
        f"""SELECT e.recorded_at, n_predictions, note, file_name, file_hash, git_commit, git_dirty, recorded_by
        FROM gof_run r JOIN gof_event e ON e.dataset_id = :dataset AND e.number = r.event
        WHERE {among("r.version_id", versions)} AND r.event <= :event ORDER BY r.event""",
        dataset=state.dataset_id,
        event=state.event,
    )


def archived(session: Session, state: State) -> set[int]:
    rows = session.rows(
        """SELECT number, version_id, kind FROM gof_event
        WHERE dataset_id = :dataset AND kind IN ('archive', 'restore')""",
        dataset=state.dataset_id,
    )
    last = {version: kind for number, version, kind in sorted(rows) if number <= state.event}
    return {version for version, kind in last.items() if kind == "archive"}


def promotions(session: Session, state: State) -> list[tuple[str, int, int]]:
    """Alias, version and time of each promotion, oldest first."""
    rows = session.rows(
        """SELECT number, alias, version_id, recorded_at FROM gof_event
        WHERE dataset_id = :dataset AND kind = 'promote'""",
        dataset=state.dataset_id,
    )
    return [row[1:] for row in sorted(rows) if row[0] <= state.event]


def aliases(session: Session, state: State) -> dict[str, int]:
    return {alias: version for alias, version, _ in promotions(session, state)}
