"""All about one version: its runs, aliases, tags and pairs."""

from dataclasses import dataclass
from datetime import datetime

from gof_tracker.common.words import counted
from gof_tracker.results.records.scores import Snapshot
from gof_tracker.results.rows import Record, Rows


@dataclass
class Run(Record):
    recorded_at: datetime
    n_predictions: int
    note: str | None
    file_name: str | None
    file_hash: str | None
    git_commit: str | None
    git_dirty: bool | None
    recorded_by: str | None


@dataclass
class Promotion(Record):
    """An alias that pointed at a version from `since`, up to `until` if it has moved on."""

    alias: str
    model: str
    version: str | None
    since: datetime
    until: datetime | None


@dataclass
class Tag(Record):
    model: str
    version: str | None
    name: str
    value: str


@dataclass
class Account(Record):
    """What became of each sample: the counts add up to the number of samples."""

    paired: int
    no_prediction: int
    outside_tolerance: int
    censored: int
    advice: str | None
    unscored: int | None = None  # that the scoring options leave out

    def __add__(self, other: "Account") -> "Account":
        """Advice holds for one group alone."""
        return Account(
            paired=self.paired + other.paired,
            no_prediction=self.no_prediction + other.no_prediction,
            outside_tolerance=self.outside_tolerance + other.outside_tolerance,
            censored=self.censored + other.censored,
            advice=None,
            unscored=(self.unscored or 0) + (other.unscored or 0),
        )

    def sentence(self, has_training_period: bool = False) -> str:
        unpredicted = "in the training period or with no prediction" if has_training_period else "with no prediction"
        unpaired = {
            unpredicted: self.no_prediction,
            "outside the tolerance": self.outside_tolerance,
            "censored": self.censored,
            "that the scoring leaves out": self.unscored or 0,
        }
        total = self.paired + sum(unpaired.values())
        if not total:
            return "There are no samples yet; it is scored when they come."
        reasons = ", ".join(f"{n:,} {reason}" for reason, n in unpaired.items() if n)
        paired = f"Paired {self.paired:,} of {counted(total, 'sample')}{f' ({reasons})' if reasons else ''}"
        return f"{paired}; {self.advice}." if self.advice else f"{paired}."


@dataclass
class VersionDetail(Snapshot):
    """One version on its own pairs. `undefined` gives the reason for each statistic that is None."""

    unit: str | None
    params: dict[str, str]
    tags: dict[str, str]
    equation: str | None
    aliases: list[str]
    archived: bool
    undefined: dict[str, str]
    samples: Account
    runs: Rows[Run]
    promotions: Rows[Promotion]
    pooled: bool
    group: str | None = None
    trained_until: datetime | None = None


@dataclass
class Pair(Record):
    dataset: str
    model: str
    version: str | None
    sample_id: str
    site: str | None
    time: datetime | None
    observed: float
    predicted: float
    error: float | None
    group: str | None = None
    n_versions: int | None = None
    lead: float | None = None
    issued: datetime | None = None
    repeat: int | None = None
