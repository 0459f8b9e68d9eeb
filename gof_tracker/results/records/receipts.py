"""What a write or a housekeeping command did."""

from dataclasses import dataclass

from gof_tracker.results.records.scores import Snapshot
from gof_tracker.results.rows import Record


@dataclass
class Recorded(Snapshot):
    """The version that a run went to. `outcome` is new, extended, replaced or unchanged."""

    unit: str | None
    outcome: str
    notes: list[str]


@dataclass
class ImportedRun(Record):
    """An MLflow run. `outcome` is imported, already there, or left out, and then `note` says why."""

    run_id: str
    model: str
    version: str | None
    outcome: str
    n: int | None
    rmse: float | None
    note: str | None


@dataclass
class SamplesAdded(Record):
    dataset: str
    revision: int
    n_added: int
    n_changed: int
    n_withdrawn: int
    n_unchanged: int
    n_skipped: int
    n_samples: int
    n_censored: int
    n_rescored: int


@dataclass
class Configuration(Record):
    dataset: str
    revision: int
    match: str
    tolerance: str | None
    censored: str
    min_coverage: float
    tz: str | None
    unit: str | None
    n_rescored: int


@dataclass
class Outcome(Record):
    """What a housekeeping command did to its subject."""

    subject: str
    outcome: str


@dataclass
class Fault(Record):
    """Something stored that differs from what the rows give."""

    dataset: str
    version: str | None
    subject: str
    stored: str
    recomputed: str
