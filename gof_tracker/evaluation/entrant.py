"""A version, or a model's versions joined, as the ranking sees it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from gof_tracker.evaluation.statistics import Moments, all_statistics

# The ids of the versions whose pairs are meant, oldest first: one, or several to be joined.
Members = tuple[int, ...]


class Entrant(NamedTuple):
    """On its own pairs. A lower id was recorded earlier; equal digests mean the same samples."""

    id: int
    model: str
    moments: Moments
    digest: int
    stored: Sequence[Any] | None = None  # its statistics, where a snapshot has them
    joined: Members = ()

    @property
    def members(self) -> Members:
        return self.joined or (self.id,)

    def statistics(self) -> Sequence[Any]:
        return self.stored or all_statistics(self.moments)

    def without_pairs(self) -> "Entrant":
        return Entrant(self.id, self.model, Moments(), 0)
