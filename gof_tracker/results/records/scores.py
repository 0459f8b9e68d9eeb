"""The statistics of a set of pairs, and of a version."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from gof_tracker.common.words import label_of
from gof_tracker.evaluation.judging.requirements import ACCEPTABLE
from gof_tracker.evaluation.statistics.statistic import Statistics
from gof_tracker.evaluation.statistics.table import STORED
from gof_tracker.results.rows import WithFurther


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
class GroupScore(Score):
    group: str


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
