"""What `compare` and `check` find."""

from dataclasses import KW_ONLY, dataclass, field
from datetime import datetime

from gof_tracker.results.records.scores import Score
from gof_tracker.results.rows import Record, Rows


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
