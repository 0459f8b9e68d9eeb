"""The typed results of the API. A statistic that is undefined is None."""

from dataclasses import KW_ONLY, dataclass, field
from datetime import datetime
from typing import Any

from gof_tracker.common.words import counted, label_of
from gof_tracker.evaluation.judging.requirements import ACCEPTABLE
from gof_tracker.evaluation.statistics.statistic import Statistics
from gof_tracker.evaluation.statistics.table import STORED
from gof_tracker.results.rows import Record, Rows, WithFurther


@dataclass
class Score(WithFurther):
    """Every statistic of a set of pairs.

    Where they are judged, and the sign test fails on a regular series, `sign_p_serial` has the last word.
    """

    n: int
    mean_error: float | None
    mare_pct: float | None
    mse: float | None
    rmse: float | None
    r2: float | None
    nse: float | None
    n_negative: int
    n_positive: int
    sign_p: float | None
    sign_z: float | None
    n_zero: int
    n_zero_observed: int
    mae: float | None
    max_error: float | None
    pbias_pct: float | None
    r: float | None
    kge_2009: float | None
    kge_2012: float | None
    rsr: float | None
    sign_p_serial: float | None = field(default=None, kw_only=True)

    def missed_ranges(self) -> list[str]:
        return [name for name in self.ranges() if not ACCEPTABLE[name].met_by(getattr(self, name), self.sign_p_serial)]

    def ranges(self) -> list[str]:
        """The statistics that are held to a range. Weighted pairs, and they alone, have no sign test."""
        is_weighted = self.n and self.sign_p is None
        return [name for name, rule in ACCEPTABLE.items() if not (is_weighted and rule.is_sign_test)]


def score_fields(statistics: Statistics, scoring: str | None = None) -> dict[str, Any]:
    """The statistics as a `Score` holds them."""
    if len(statistics) == len(STORED):
        return statistics | {"scoring": scoring}
    further = {name: value for name, value in statistics.items() if name not in STORED}
    return {name: statistics[name] for name in STORED} | {"further": further, "scoring": scoring}


@dataclass
class _Version:
    """With `per="model"`, `version` is None and `n_versions` says how many were joined."""

    dataset: str
    model: str
    version: str | None
    revision: int
    recorded_at: datetime
    n_samples: int
    n_censored: int
    coverage: float | None
    n_versions: int | None = field(default=None, kw_only=True)

    @property
    def label(self) -> str:
        return label_of(self.model, self.version)


@dataclass
class Snapshot(Score, _Version):
    """A version's statistics at one revision."""


@dataclass
class HistoryEntry(Snapshot):
    """A snapshot, and whether its version took the lead with it."""

    new_best: bool = False


@dataclass
class Recorded(Snapshot):
    """The version that a run went to. `outcome` is new, extended, replaced or unchanged."""

    unit: str | None
    outcome: str
    notes: list[str]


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


@dataclass
class GroupScore(Score):
    group: str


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
        counts = ("paired", "no_prediction", "outside_tolerance", "censored", "unscored")
        return Account(
            **{name: (getattr(self, name) or 0) + (getattr(other, name) or 0) for name in counts}, advice=None
        )

    def sentence(self) -> str:
        unpaired = {
            "with no prediction": self.no_prediction,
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


@dataclass
class Move(Record):
    """A sample on which two versions differ."""

    sample_id: str
    site: str | None
    time: datetime | None
    observed: float
    predicted_a: float
    predicted_b: float
    lead: float | None = None
    issued: datetime | None = None
    repeat: int | None = None


@dataclass
class Comparison(Record):
    """Two versions on the samples that both cover. `reason` says why a test result is None.

    The difference and its interval are the metric's, a minus b. The wins are of `n_groups` sites, or other groups.
    """

    dataset: str
    a: str
    b: str
    n: int
    rmse_a: float | None
    rmse_b: float | None
    difference: float | None
    ci_low: float | None
    ci_high: float | None
    statistic: float | None
    p_value: float | None
    verdict: str
    method: str
    reason: str | None
    unit: str | None
    pooled: bool
    statistics_a: Score
    statistics_b: Score
    params: dict[str, list[str | None]] = field(repr=False)
    moved_most: Rows[Move] = field(repr=False)
    group: str | None = None
    _: KW_ONLY
    counted: str
    metric: str
    score_a: float | None
    score_b: float | None
    wins_a: int | None = None
    wins_b: int | None = None
    n_groups: int | None = None
    scoring: str | None = None


@dataclass
class Criterion(Record):
    metric: str
    value: float | None
    requirement: str
    passed: bool
    group: str | None = None
    n: int = field(kw_only=True)  # the pairs behind the value

    def __bool__(self) -> bool:
        return self.passed


class Checks(Rows[Criterion]):
    """The rows of a check. True only if all passed, so that `assert tracker.check(...)` is a gate."""

    subject = ""  # in words: the dataset, the version, its rival and the window

    @property
    def passed(self) -> bool:
        return len(self) > 0 and all(self.columns["passed"])

    def __bool__(self) -> bool:
        return self.passed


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
class DatasetSummary(Record):
    dataset: str
    revision: int
    n_samples: int
    n_censored: int
    n_versions: int
    unit: str | None
    best: str | None
    rmse: float | None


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
