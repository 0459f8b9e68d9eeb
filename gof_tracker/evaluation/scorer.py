"""The one scorer: any statistic of pairs, for all their groups at once."""

from functools import cached_property
from typing import Any, Self

import numpy as np

from gof_tracker.evaluation.arrays import Floats, Ints, Mask
from gof_tracker.evaluation.moments import MomentsByGroup, moments_of, stacked
from gof_tracker.evaluation.statistics import OVERFLOW, STORED, Moments, Statistic, Statistics


class GroupedPairs:
    """Pairs whose groups lie side by side, with `sizes` pairs each. By default they are one group."""

    def __init__(self, observed: Floats, predicted: Floats, sizes: Ints | None = None) -> None:
        self.observed, self.predicted = observed, predicted
        self.sizes = np.array([len(observed)]) if sizes is None else sizes
        self._conditions: list[tuple[Mask, str]] = []

    @classmethod
    def summed(cls, groups: list[Moments]) -> Self:
        """Groups of which only the moments are at hand, as in snapshots."""
        moments = stacked(groups)
        pairs = cls(np.empty(0), np.empty(0), moments.n)
        pairs.moments = moments
        return pairs

    @cached_property
    def moments(self) -> Moments | MomentsByGroup:
        return MomentsByGroup(self.observed, self.predicted, self.sizes)

    @np.errstate(all="ignore")
    def each_moments(self) -> list[Moments]:
        if len(self.sizes) == 1 and len(self.observed):
            return [moments_of(self.observed, self.predicted)]
        columns = (getattr(self.moments, name).tolist() for name in Moments._fields)
        return list(map(Moments._make, zip(*columns, strict=True)))

    def require(self, holds: Mask, reason: str) -> None:
        """For a formula: its value is undefined, for this reason, in the groups where this does not hold."""
        self._conditions.append((holds, reason))

    def values(self, statistic: Statistic) -> list[Any]:
        """For each group. None where it is undefined."""
        values = self._evaluate(statistic)
        defined = np.logical_and.reduce([holds for holds, _ in self._conditions]).tolist()
        return [value if is_defined else None for value, is_defined in zip(values.tolist(), defined, strict=True)]

    def statistics(self) -> list[Statistics]:
        """For each group, all the stored statistics."""
        if not len(self.sizes):
            return []
        summed = GroupedPairs.summed(self.each_moments()) if len(self.sizes) == 1 else self  # quicker in blocks
        columns = [summed.values(statistic) for statistic in STORED.values()]
        return [dict(zip(STORED, row, strict=True)) for row in zip(*columns, strict=True)]

    def reasons(self, statistics: list[Statistic] | None = None) -> list[dict[str, str]]:
        """For each group, why each undefined statistic is so."""
        reasons: list[dict[str, str]] = [{} for _ in self.sizes]
        for statistic in statistics or STORED.values():
            self._evaluate(statistic)
            for holds, reason in self._conditions:
                for group in np.flatnonzero(~holds).tolist():
                    reasons[group].setdefault(statistic.name, reason)
        return reasons

    @np.errstate(all="ignore")
    def _evaluate(self, statistic: Statistic) -> Floats:
        """Leaves the conditions that the formula has set."""
        self._conditions = [] if statistic.is_count else [(self.sizes > 0, "there are no pairs")]
        values: Floats = statistic.formula(self)
        self.require(np.isfinite(values), OVERFLOW)
        return values
