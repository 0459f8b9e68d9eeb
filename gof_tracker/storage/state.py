"""Datasets, their logs and their revisions."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import Any

from gof_tracker.clock import END, NO_TIME, instant, iso, zone
from gof_tracker.errors import unknown
from gof_tracker.evaluation.settings import Settings
from gof_tracker.storage.session import Session

SEVERAL_SITES = -1


@dataclass(frozen=True)
class Revision:
    """A dataset's samples and settings, in summary. Revision 0 has no samples yet."""

    number: int = 0
    first_event: int = 0  # earlier rows were written again when a zone was declared
    keyed_by: str | None = None
    times: str | None = None  # clock readings, instants, or instants read from the local clock
    whole_days: bool = False  # every sample has a bare date
    sole_site: int = 0  # the code of the samples' only site, 0 for none, or SEVERAL_SITES
    n_positions: int = 0  # the length of the input, where position is the key
    next_sample: int = 0
    n_samples: int = 0
    n_censored: int = 0
    n_scorable: int = 0
    settings: Settings = field(default_factory=Settings)

    @property
    def keyed_by_time(self) -> bool:
        return self.keyed_by in ("time", "site and time")

    @property
    def min_coverage(self) -> float:
        """Sensors have gaps, but without times a missing prediction is a fault."""
        usual = 0.8 if self.times else 1.0
        return usual if self.settings.min_coverage is None else self.settings.min_coverage

    def time_of(self, time: int) -> datetime | None:
        """A sample's time in the dataset's zone. A clock reading has none."""
        if time == NO_TIME:
            return None
        moment = instant(time)
        return moment.replace(tzinfo=None) if self.times == "clock" else moment.astimezone(zone(self.settings.tz))

    def time_text(self, time: int) -> str:
        """A sample's time as --since and --until take it."""
        moment = self.time_of(time)
        assert moment is not None
        return moment.date().isoformat() if self.whole_days else iso(moment)


@dataclass(frozen=True)
class State:
    """A dataset as one event left it."""

    dataset_id: int
    name: str
    event: int
    holds_from: int
    revision: Revision

    @property
    def settings(self) -> Settings:
        return self.revision.settings


_SUMMARY = [entry.name for entry in fields(Revision)][:-1]
_SETTINGS = ["matching", "tolerance", "censored", "min_coverage", "tz", "unit"]
_STATES = f"""
    SELECT d.id, d.name, e.number, e.holds_from, r.{", r.".join(_SUMMARY + _SETTINGS)}, e.kind, e.version_id
    FROM gof_dataset d
    JOIN gof_event e ON e.dataset_id = d.id
    JOIN gof_revision r ON r.dataset_id = d.id AND r.number = e.revision
    WHERE d.name = :name"""


def _revision(row: Sequence[Any]) -> Revision:
    summary = dict(zip(_SUMMARY, row[4:], strict=False))
    summary["whole_days"] = bool(summary["whole_days"])
    return Revision(**summary, settings=Settings(*row[-8:-2]))


def find_state(session: Session, name: str, as_of: int = END) -> State | None:
    # Not correlated with the outer query, so that no plan runs it once for each event.
    last = """SELECT max(number) FROM gof_event
        WHERE dataset_id = (SELECT id FROM gof_dataset WHERE name = :name) AND holds_from <= :as_of"""
    row = session.row(f"{_STATES} AND e.number = ({last})", name=name, as_of=as_of)
    return State(row[0], row[1], row[2], row[3], _revision(row)) if row else None


def current_state(session: Session, name: str) -> State:
    state = find_state(session, name)
    if state is None:
        raise unknown("dataset", name, dataset_names(session), session.backend.name)
    return state


def log_until(session: Session, state: State) -> list[tuple[State, str, int | None]]:
    """The state after each event, with the event's kind and version."""
    rows = session.rows(f"{_STATES} AND e.number <= :last ORDER BY e.number", name=state.name, last=state.event)
    revisions = {number: _revision(row) for number, row in {row[4]: row for row in rows}.items()}
    return [(State(row[0], row[1], row[2], row[3], revisions[row[4]]), row[-2], row[-1]) for row in rows]


def dataset_names(session: Session, as_of: int = END) -> list[str]:
    in_use = "EXISTS (SELECT 1 FROM gof_event WHERE dataset_id = d.id AND holds_from <= :as_of)"
    return sorted(session.column(f"SELECT name FROM gof_dataset d WHERE {in_use}", as_of=as_of))


def start_dataset(session: Session, name: str) -> State:
    """A dataset with an empty log. Its row is still there if its only version was deleted."""
    dataset_id = session.value("SELECT id FROM gof_dataset WHERE name = :name", name=name)
    if dataset_id is None:
        dataset_id = session.value("INSERT INTO gof_dataset (name) VALUES (:name) RETURNING id", name=name)
    session.run("DELETE FROM gof_revision WHERE dataset_id = :id", id=dataset_id)
    return State(dataset_id, name, 0, -END, Revision())


def add_revision(session: Session, dataset_id: int, revision: Revision) -> None:
    row = {name: getattr(revision, name) for name in _SUMMARY}
    row.update(zip(_SETTINGS, vars(revision.settings).values(), strict=True))
    session.insert("gof_revision", [{"dataset_id": dataset_id, **row}])


def add_event(
    session: Session, state: State, kind: str, recorded_at: int, version_id: int | None, alias: str | None
) -> None:
    row = {
        "dataset_id": state.dataset_id,
        "number": state.event,
        "kind": kind,
        "recorded_at": recorded_at,
        "holds_from": state.holds_from,
        "revision": state.revision.number,
        "version_id": version_id,
        "alias": alias,
    }
    session.insert("gof_event", [row])
