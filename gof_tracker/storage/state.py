"""Datasets, their logs and their revisions."""

from dataclasses import dataclass, field, fields
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import Row, bindparam, exists, func, select

from gof_tracker.common.clock import END, NO_TIME, instant, iso, zone
from gof_tracker.common.errors import unknown
from gof_tracker.evaluation.settings import Axis, LeadRule, Settings
from gof_tracker.storage import schema
from gof_tracker.storage.session import Session

SEVERAL_SITES = -1


class SampleCounts(NamedTuple):
    n_samples: int
    n_censored: int
    n_scorable: int

    def coverage(self, n_covered: int) -> float | None:
        return n_covered / self.n_scorable if self.n_scorable else None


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
    axis: Axis | None = None  # fixed by the first run
    monthly: bool | None = None  # with issue times: no time so far has shown that the data are not monthly

    @property
    def keyed_by_time(self) -> bool:
        return self.keyed_by in ("time", "site and time")

    @property
    def has_leads(self) -> bool:
        return self.axis in ("lead", "issued")

    @property
    def lead_rule(self) -> LeadRule:
        if self.axis == "issued" and (self.monthly or self.settings.match == "monthly"):
            return LeadRule(self.axis, "months", self.settings.tz)
        if self.axis == "issued" and (self.whole_days or self.settings.match == "daily"):
            return LeadRule(self.axis, "dates", self.settings.tz)
        return LeadRule(self.axis)

    @property
    def counts(self) -> SampleCounts:
        return SampleCounts(self.n_samples, self.n_censored, self.n_scorable)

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

    def end_text(self, time: int) -> str:
        """The last moment of a period, as --until takes it: the end of a day is its date."""
        moment = self.time_of(time)
        assert moment is not None
        return moment.date().isoformat() if (moment + timedelta.resolution).day != moment.day else iso(moment)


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


class Event(NamedTuple):
    """An entry of the log, with the state that it left."""

    state: State
    kind: str
    write: int  # the number of the first event of the same transaction
    version_id: int | None = None
    alias: str | None = None


_SUMMARY = [entry.name for entry in fields(Revision) if entry.name != "settings"]
_datasets, _events, _revisions = schema.dataset.c, schema.event.c, schema.revision.c

_DATASET_ID = select(_datasets.id).where(_datasets.name == bindparam("name"))
_STATES = (
    select(
        _datasets.name,
        schema.revision,
        _events.number.label("event"),
        _events.holds_from,
        _events.kind,
        _events.write,
        _events.version_id,
    )
    .join_from(schema.dataset, schema.event, _events.dataset_id == _datasets.id)
    .join(schema.revision, (_revisions.dataset_id == _datasets.id) & (_revisions.number == _events.revision))
    .where(_datasets.name == bindparam("name"))
)
# Not correlated with the outer query, so that no plan runs it once for each event.
_LAST_EVENT = select(func.max(_events.number)).where(
    _events.dataset_id == _DATASET_ID.correlate(None).scalar_subquery(), _events.holds_from <= bindparam("as_of")
)
_STATE = _STATES.where(_events.number == _LAST_EVENT.correlate(None).scalar_subquery())
_LOG = _STATES.where(_events.number <= bindparam("last")).order_by(_events.number)
_NAMES = select(_datasets.name).where(
    exists().where(_events.dataset_id == _datasets.id, _events.holds_from <= bindparam("as_of"))
)


def _revision(row: Row[Any]) -> Revision:
    settings = Settings(row.matching, row.tolerance, row.censored, row.min_coverage, row.tz, row.unit)
    return Revision(**{name: getattr(row, name) for name in _SUMMARY}, settings=settings)


def _state(row: Row[Any], revision: Revision) -> State:
    return State(row.dataset_id, row.name, row.event, row.holds_from, revision)


def find_state(session: Session, name: str, as_of: int = END) -> State | None:
    row = session.row(_STATE, name=name, as_of=as_of)
    return _state(row, _revision(row)) if row else None


def current_state(session: Session, name: str) -> State:
    state = find_state(session, name)
    if state is None:
        raise unknown("dataset", name, dataset_names(session), session.backend.name)
    return state


def events_until(session: Session, state: State) -> list[Event]:
    rows = session.rows(_LOG, name=state.name, last=state.event)
    revisions = {number: _revision(row) for number, row in {row.number: row for row in rows}.items()}
    return [Event(_state(row, revisions[row.number]), row.kind, row.write, row.version_id) for row in rows]


def dataset_names(session: Session, as_of: int = END) -> list[str]:
    return sorted(session.column(_NAMES, as_of=as_of))


def all_datasets(session: Session) -> list[State]:
    return [current_state(session, name) for name in dataset_names(session)]


def start_dataset(session: Session, name: str) -> State:
    """A dataset with an empty log. Its row is still there if its only version was deleted."""
    dataset_id = session.value(_DATASET_ID, name=name)
    if dataset_id is None:
        dataset_id = session.value(schema.dataset.insert().values(name=name).returning(_datasets.id))
    session.run(schema.revision.delete().where(_revisions.dataset_id == dataset_id))
    return State(dataset_id, name, 0, -END, Revision())


def add_revision(session: Session, dataset_id: int, revision: Revision) -> None:
    settings = dict(vars(revision.settings))
    settings["matching"] = settings.pop("match")
    summary = {name: getattr(revision, name) for name in _SUMMARY}
    session.insert(schema.revision, [{"dataset_id": dataset_id, **summary, **settings}])


def add_event(session: Session, event: Event, recorded_at: int) -> None:
    row = {
        "dataset_id": event.state.dataset_id,
        "number": event.state.event,
        "kind": event.kind,
        "recorded_at": recorded_at,
        "holds_from": event.state.holds_from,
        "revision": event.state.revision.number,
        "version_id": event.version_id,
        "alias": event.alias,
        "write": event.write,
    }
    session.insert(schema.event, [row])
