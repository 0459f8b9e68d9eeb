"""Versions, their runs and params, and the marks that the log puts on them."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from gof_tracker.storage.session import Session, among
from gof_tracker.storage.state import State

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_VERSIONS = """SELECT id, model, version, recorded_at FROM gof_version
    WHERE dataset_id = :dataset AND first_event <= :event"""
_LAST_RUN = "(SELECT max(event) FROM gof_run WHERE version_id = v.id AND event <= :event)"


class Version(NamedTuple):
    id: int
    model: str
    version: str
    recorded_at: int

    @property
    def label(self) -> str:
        return f"{self.model}@{self.version}"


def number_in(param: str) -> float | None:
    return float(param) if _NUMBER.fullmatch(param) and math.isfinite(float(param)) else None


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


def add_version(session: Session, state: State, model: str, version: str | None, recorded_at: int) -> Version:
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
        """INSERT INTO gof_version (dataset_id, model, version, first_event, recorded_at)
        VALUES (:dataset, :model, :version, :event, :at) RETURNING id""",
        dataset=state.dataset_id,
        model=model,
        version=version,
        event=state.event + 1,
        at=recorded_at,
    )
    return Version(id, model, version, recorded_at)


def add_run(session: Session, state: State, version: int, params: Mapping[str, str], **run: Any) -> None:
    """Each run carries the params and equation that hold from then on."""
    owner = {"version_id": version, "event": state.event}
    session.insert("gof_run", [owner | run])
    rows = [{**owner, "name": name, "value": value, "number": number_in(value)} for name, value in params.items()]
    session.insert("gof_param", rows)


def definitions(
    session: Session, state: State, ids: Iterable[int] | None
) -> dict[int, tuple[dict[str, str], str | None]]:
    """Each version's params and equation."""
    rows = session.rows(
        f"""SELECT v.id, r.equation, p.name, p.value FROM gof_version v
        JOIN gof_run r ON r.version_id = v.id AND r.event = {_LAST_RUN}
        LEFT JOIN gof_param p ON p.version_id = v.id AND p.event = r.event
        WHERE v.dataset_id = :dataset AND {among("v.id", ids)}""",
        dataset=state.dataset_id,
        event=state.event,
    )
    found: dict[int, tuple[dict[str, str], str | None]] = {}
    for id, equation, name, value in sorted(rows, key=lambda row: row[2] or ""):
        params, _ = found.setdefault(id, ({}, equation))
        if name is not None:
            params[name] = value
    return found


def runs_of(session: Session, state: State, version: int) -> list[Any]:
    return session.rows(
        """SELECT e.recorded_at, n_predictions, note, file_name, file_hash, git_commit, git_dirty, recorded_by
        FROM gof_run r JOIN gof_event e ON e.dataset_id = :dataset AND e.number = r.event
        WHERE r.version_id = :version AND r.event <= :event ORDER BY r.event""",
        dataset=state.dataset_id,
        version=version,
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
