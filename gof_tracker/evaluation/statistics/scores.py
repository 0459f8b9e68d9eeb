"""Any statistic of pairs, for all their groups at once, and the reason where it is undefined."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from functools import cached_property, reduce
from typing import Any, NamedTuple, Self

import numpy as np

from gof_tracker.evaluation.arrays import Floats, Ints, Mask
from gof_tracker.evaluation.quantile_table import NO_QUANTILES, QuantileTable
from gof_tracker.evaluation.ranking.entrant import Entrant
from gof_tracker.evaluation.statistics.formulas import OVERFLOW
from gof_tracker.evaluation.statistics.groups import Groups, WeightedGroups
from gof_tracker.evaluation.statistics.moments import MomentsByGroup, moments_by_group, relative_errors, stacked
from gof_tracker.evaluation.statistics.pinball import pinball_losses
from gof_tracker.evaluation.statistics.quantile_scores import levels_in_words
from gof_tracker.evaluation.statistics.statistic import Levels, Loss, Moments, Statistic, Statistics
from gof_tracker.evaluation.statistics.table import STORED


class Premise(NamedTuple):
    """What a statistic takes to be defined."""

    holds: Mask  # for each group
    reason: str  # where it does not
    of: str = "predicted"  # the side that is then to blame


class Evaluated(NamedTuple):
    values: Floats  # NaN where a premise fails
    premises: list[Premise]  # those that fail somewhere

    @property
    def possible(self) -> Mask:
        """Where the observations allow a value, whatever is predicted."""
        of_observed = (premise.holds for premise in self.premises if premise.of == "observed")
        return reduce(np.logical_and, of_observed, np.ones(len(self.values), bool))


class Scores(ABC):
    """The statistics of some groups."""

    @abstractmethod
    def evaluate(self, statistic: Statistic) -> Evaluated: ...

    @abstractmethod
    def reduced(self, statistics: Iterable[Statistic]) -> Self:
        """Without the pairs. It has these statistics, and all that follow from the moments."""

    def values(self, statistic: Statistic) -> list[Any]:
        """For each group. None where it is undefined."""
        return [value if value == value else None for value in self.evaluate(statistic).values.tolist()]

    def shortfalls(self, statistic: Statistic) -> Floats:
        """In the smallest groups, lower being better. Where undefined: NaN if by the observations, else infinite."""
        evaluated = self.evaluate(statistic)
        failed = np.isnan(evaluated.values) & evaluated.possible
        return np.where(failed, np.inf, statistic.shortfall(evaluated.values))

    def counts(self, metric: Statistic) -> dict[str, list[int]]:
        """For each group, what a summary must say of itself."""
        return {}

    def statistics(self, further: Sequence[Statistic] = (), **added: Sequence[Any]) -> list[Statistics]:
        """For each group, the stored statistics, these, and its value in each `added` column."""
        scores = self.reduced(further)
        columns = {each.name: scores.values(each) for each in (*STORED.values(), *further)}
        return [
            dict(zip([*columns, *added], row, strict=True))
            for row in zip(*columns.values(), *added.values(), strict=True)
        ]

    def reasons(self, statistics: Iterable[Statistic] = STORED.values()) -> list[dict[str, str]]:
        """For each group, why each undefined statistic is so."""
        evaluated = {statistic.name: self.evaluate(statistic) for statistic in statistics}
        reasons: list[dict[str, str]] = [{} for _ in next(iter(evaluated.values())).values]
        for name, (_, premises) in evaluated.items():
            for premise in premises:
                for group in np.flatnonzero(~premise.holds).tolist():
                    reasons[group].setdefault(name, premise.reason)
        return reasons


class GroupedPairs(Scores):
    """Pairs whose groups lie side by side, with `sizes` pairs each. By default they are one group."""

    rows: Ints  # of the samples, where a `Scorer` has made the pairs
    scales: Callable[[], Floats]  # of each pair's site, likewise

    def __init__(
        self,
        observed: Floats,
        predicted: Floats,
        sizes: Ints | None = None,
        weights: Floats | None = None,
        table: QuantileTable = NO_QUANTILES,
    ) -> None:
        self.observed, self.predicted, self._weights, self._table = observed, predicted, weights, table
        self.sizes = np.array([len(observed)]) if sizes is None else sizes
        self.is_weighted = weights is not None
        self._failing: list[Premise] = []
        self.require(self.sizes > 0, "there are no pairs", of="observed")
        if weights is not None:
            self.require(self.groups.count(weights > 0) > 0, "every weight is zero", of="observed")
        self.premises = self._failing  # of all but the counts
        self._evaluated: dict[str, Evaluated] = {}  # before the pairs were let go
        self._shared: dict[tuple[Any, ...], Evaluated] = {}

    @classmethod
    @np.errstate(all="ignore")
    def summed(cls, groups: Sequence[Moments], totals: Mapping[str, Floats] | None = None) -> Self:
        """Groups of which only the moments are at hand, as in snapshots. Those may also be one with arrays.

        `totals` are those of some statistics that are means, by name.
        """
        moments = groups if isinstance(groups, Moments) else stacked(groups)
        pairs = cls(np.empty(0), np.empty(0), moments.n)
        pairs.moments = moments
        for name, total in (totals or {}).items():
            pairs._evaluated[name] = Evaluated(np.where(np.isfinite(total), total / moments.n, np.nan), [])
        return pairs

    @cached_property
    def groups(self) -> Groups:
        return Groups(self.sizes) if self._weights is None else WeightedGroups(self.sizes, self._weights)

    @cached_property
    @np.errstate(over="ignore")
    def error(self) -> Floats:
        return self.predicted - self.observed

    @cached_property
    def moments(self) -> Moments | MomentsByGroup:
        return MomentsByGroup(self.observed, self.predicted, self.groups)

    def relative_errors(self) -> Floats:
        return relative_errors(np.abs(self.error), self.observed, self.groups)

    def quantiles(self, levels: Levels) -> Floats:
        """For a formula: a row for each pair and a column for each level, all of which it requires."""
        values = self._table.at(levels, len(self.observed))
        self.require_levels(levels, self.groups.count(np.isnan(values.sum(axis=1))) == 0)
        return values

    def pinball_losses(self, levels: Levels) -> Floats:
        """Of each pair, as the mean over the levels."""
        losses: Floats = pinball_losses(self.observed, QuantileTable(levels, self.quantiles(levels))).sum(axis=1)
        return losses / len(levels)

    def mean_pinball(self, levels: Levels) -> Floats:
        return self.groups.mean(self.pinball_losses(levels))

    def require_levels(self, levels: Levels, have_them: Mask) -> None:
        self.require(
            have_them & bool(levels), f"it lacks quantiles{f' at {levels_in_words(levels)}' if levels else ''}"
        )

    def all_moments(self) -> Moments:
        """With an array for each sum."""
        if len(self.observed) and not self.is_weighted:  # quicker in blocks
            return moments_by_group(self.observed, self.predicted, self.groups)
        return Moments._make(getattr(self.moments, name) for name in Moments._fields)

    def each_moments(self) -> list[Moments]:
        return list(map(Moments._make, zip(*(sums.tolist() for sums in self.all_moments()), strict=True)))

    def reduced(self, statistics: Iterable[Statistic]) -> Self:
        if not len(self.observed):
            return self
        sums = self.summed(self.all_moments())
        sums.premises, sums.is_weighted = self.premises, self.is_weighted
        sums._evaluated = {each.name: self.evaluate(each) for each in statistics if not each.from_moments}
        return sums

    def regrouped(self, labels: Ints) -> Self:
        """With a group for each of the pairs' labels."""
        order = np.argsort(labels, kind="stable")
        weights = None if self._weights is None else self._weights[order]
        sizes = Groups.of(labels[order]).sizes
        pairs = type(self)(self.observed[order], self.predicted[order], sizes, weights, self._table[order])
        pairs.rows, pairs.scales = self.rows[order], lambda: self.scales()[order]
        return pairs

    def as_ranks(self) -> Self:
        """What a formula requires of them, it requires of these pairs."""
        ranks = copy(self)
        ranks._shared = {}
        ranks.moments = MomentsByGroup(self.groups.ranks(self.observed), self.groups.ranks(self.predicted), self.groups)
        return ranks

    @np.errstate(all="ignore")
    def errors_for(self, loss: Loss) -> Floats:
        """With the weights in them, so that the plain mean of their losses is the statistic's."""
        errors = loss.errors(self)
        if not isinstance(self.groups, WeightedGroups):
            return errors
        return np.where(self.groups.weights > 0, errors * self.groups.weights ** (1 / loss.power), 0)

    def once(self, formula: Callable[..., Floats], *arguments: str) -> Floats:
        """For a formula: the value of another, with what that requires."""
        if (known := self._shared.get((formula, *arguments))) is None:
            n_before, values = len(self._failing), formula(self, *arguments)
            known = self._shared[formula, *arguments] = Evaluated(values, self._failing[n_before:])
        else:
            self._failing += known.premises
        return known.values

    def require(self, holds: Mask, reason: str, of: str = "predicted") -> None:
        """For a formula: its value is undefined, for this reason, in the groups where this does not hold."""
        if np.count_nonzero(holds) < len(holds):
            self._failing.append(Premise(holds, reason, of))

    @np.errstate(all="ignore")
    def evaluate(self, statistic: Statistic) -> Evaluated:
        if statistic.name in self._evaluated:
            return self._evaluated[statistic.name]
        if statistic.is_count:
            return Evaluated(statistic.formula(self), [])
        if self.is_weighted and not statistic.takes_weights:
            nowhere = np.zeros(len(self.sizes), bool)
            return Evaluated(np.full(len(nowhere), np.nan), [Premise(nowhere, "it has no weighted form", "observed")])
        self._failing = list(self.premises)
        values: Floats = statistic.formula(self)
        self.require(np.isfinite(values), OVERFLOW)
        for premise in self._failing:
            values = np.where(premise.holds, values, np.nan)
        return Evaluated(values, self._failing)


class SnapshotScores(GroupedPairs):
    """One version on all its pairs, of which only the sums are at hand."""

    def __init__(self, snapshot: Entrant) -> None:
        super().__init__(np.empty(0), np.empty(0), np.array([snapshot.n]))
        self.moments, self._level_sums = stacked([snapshot.moments]), snapshot.pinball or ()

    def mean_pinball(self, levels: Levels) -> Floats:
        losses = [each.loss for each in self._level_sums if each.level in levels and each.n == self.sizes[0]]
        self.require_levels(levels, np.array([len(losses) == len(levels)]))
        means: Floats = sum(losses) / (self.sizes * len(levels))
        return means
