"""Which samples a question is about, and what a ranking goes by."""

from dataclasses import dataclass
from datetime import datetime

from gof_tracker.common.clock import BEGINNING, END, micros, zone
from gof_tracker.evaluation.span import Span
from gof_tracker.evaluation.statistics import RMSE, Statistic
from gof_tracker.storage.state import Revision


@dataclass(frozen=True)
class Selection:
    since: datetime | None = None
    until: datetime | None = None
    sites: tuple[int, ...] = ()  # codes
    by: str | None = None  # a period, "site", or "=" and the name of an attribute

    @property
    def is_whole(self) -> bool:
        return self == Selection()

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
