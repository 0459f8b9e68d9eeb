"""A version as the ranking sees it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from gof_tracker.evaluation.statistics import Moments, all_statistics


class Entrant(NamedTuple):
    """A version on its own pairs. A lower id was recorded earlier; equal digests mean the same samples."""

    id: int
    moments: Moments
    digest: int
    stored: Sequence[Any] | None = None  # its statistics, where a snapshot has them

    def statistics(self) -> Sequence[Any]:
        return self.stored or all_statistics(self.moments)
