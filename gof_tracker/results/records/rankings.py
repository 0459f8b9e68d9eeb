"""Who leads: now, over time, and over several datasets."""

from dataclasses import dataclass
from datetime import datetime

from gof_tracker.common.words import label_of
from gof_tracker.results.records.scores import Snapshot
from gof_tracker.results.rows import Record, WithFurther


@dataclass
class Standing(Snapshot):
    """A line of the leaderboard. A ranked version's statistics are those on the basis."""

    rank: int | None
    note: str | None
    group: str | None = None
    tied: bool | None = None


@dataclass(kw_only=True)
class Best(Standing):
    """The winner. `challenger` is an unranked version that beats it where they overlap."""

    metric: str
    unit: str | None
    n_dropped: int
    challenger: str | None
    pooled: bool
    counted: str  # what `n` counts: a sample, a pair where a sample has several, or a mean
    among: list[str] | None = None  # the models that the field was narrowed to


@dataclass(kw_only=True)
class OverallStanding(WithFurther):
    """A line of a leaderboard over several datasets. `scores` has those in which it is ranked."""

    group: str | None = None
    rank: int | None
    model: str
    version: str | None
    mean_rank: float | None
    n_datasets: int
    metric: str
    scores: dict[str, float]
    note: str | None

    @property
    def label(self) -> str:
        return label_of(self.model, self.version)


@dataclass
class HistoryEntry(Snapshot):
    """A snapshot, and whether its version took the lead with it."""

    new_best: bool = False


@dataclass
class TimelineEntry(WithFurther):
    """A change of winner. The model is None while nothing can be ranked."""

    since: datetime
    model: str | None
    version: str | None
    rmse: float | None
    cause: str
    group: str | None = None
    n_versions: int | None = None


@dataclass
class DatasetSummary(Record):
    dataset: str
    revision: int
    n_samples: int
    n_censored: int
    n_versions: int
    unit: str | None
    best: str | None
    rmse: float | None
