"""Which samples a question is about, how they are scored, and what a ranking goes by."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from gof_tracker.common.clock import BEGINNING, END, micros, zone
from gof_tracker.evaluation.ranking.entrant import Version
from gof_tracker.evaluation.scoring.options import Scoring
from gof_tracker.evaluation.span import EVERYTHING, Span
from gof_tracker.evaluation.statistics.statistic import Statistic
from gof_tracker.evaluation.statistics.table import RMSE, STORED
from gof_tracker.storage.state import Revision


class Wanted(NamedTuple):
    """Some values of a kept column, as they are stored."""

    column: str
    values: tuple[str, ...]
    leaves_out: bool


@dataclass(frozen=True)
class Selection:
    since: datetime | None = None
    until: datetime | None = None
    last: int | None = None  # microseconds before the newest sample that can be scored
    sites: tuple[int, ...] = ()  # codes
    leads: tuple[float, ...] = ()
    where: tuple[Wanted, ...] = ()
    by: tuple[str, ...] = ()  # each a period, "site", "lead", "repeat", or "=" and the name of a kept column
    scoring: Scoring = field(default_factory=Scoring)
    keys: Span = EVERYTHING  # a replay's share of them, by time or id

    @cached_property
    def is_whole(self) -> bool:
        """Whether the snapshots are about it."""
        return self == Selection()

    @cached_property
    def takes_all(self) -> bool:
        """Whether it has all pairs as one group, however it summarises them."""
        return self.is_whole or (replace(self, scoring=Scoring()).is_whole and not self.scoring.changes_pairs)

    def span(self, revision: Revision) -> Span:
        """A time without an offset is read in the dataset's zone."""

        def bound(moment: datetime | None, otherwise: int) -> int:
            if moment is None:
                return otherwise
            return micros(moment if moment.tzinfo else moment.replace(tzinfo=zone(revision.settings.tz)))

        return Span(bound(self.since, BEGINNING), bound(self.until, END))


@dataclass(frozen=True)
class RankBy:
    metric: Statistic = RMSE
    models: tuple[str, ...] = ()  # all, if empty
    min_coverage: float | None = None
    common: bool = False
    per_model: bool = False
    pairwise: bool = False
    baseline: Version | None = None
    columns: tuple[Statistic, ...] = ()  # that a result must have

    @property
    def entrant(self) -> str:
        """What is ranked, in a word."""
        return "model" if self.per_model else "version"

    @property
    def further(self) -> list[Statistic]:
        """The statistics that a result has beside the stored ones."""
        return list({each.name: each for each in (self.metric, *self.columns) if each.name not in STORED}.values())
