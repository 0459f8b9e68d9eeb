"""Sums, medians and ranks of values whose groups lie side by side, for all the groups at once."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gof_tracker.evaluation.arrays import Floats, Ints, Mask, run_starts


class Groups:
    """They have `sizes` values each. Whatever is asked of an empty group is 0."""

    def __init__(self, sizes: Ints) -> None:
        self.sizes, self.starts = sizes, np.cumsum(sizes) - sizes
        self._filled = sizes > 0

    @classmethod
    def of(cls, labels: Ints) -> "Groups":
        """Each run of equal labels is one."""
        return cls(np.diff(np.flatnonzero(run_starts(labels)), append=len(labels)))

    @cached_property
    def positions(self) -> Ints:
        """Of each value within its group."""
        positions: Ints = np.arange(self.sizes.sum()) - self.for_each(self.starts)
        return positions

    def for_each(self, of_group: NDArray[Any]) -> NDArray[Any]:
        return np.repeat(of_group, self.sizes)

    def at(self, values: NDArray[Any], positions: Ints | int) -> NDArray[Any]:
        """Each group's value at its position."""
        return self._spread(values[(self.starts + positions)[self._filled]])

    def first(self, values: Floats) -> Floats:
        return self.at(values, 0)

    def sum(self, values: NDArray[Any]) -> NDArray[Any]:
        return self._spread(np.add.reduceat(values, self.starts[self._filled]))

    def count(self, flags: Mask) -> Ints:
        return self._spread(np.add.reduceat(flags, self.starts[self._filled], dtype=np.int64))

    def dot(self, a: Floats, b: Floats) -> Floats:
        return self.sum(a * b)

    def max(self, values: Floats) -> Floats:
        return self._spread(np.maximum.reduceat(values, self.starts[self._filled]))

    def mean(self, values: Floats) -> Floats:
        means: Floats = self.sum(values) / self.sizes.clip(1)
        return means

    def median(self, values: Floats) -> Floats:
        ordered = self.sorted(values)
        middle: Floats = self.at(ordered, (self.sizes - 1) // 2) / 2 + self.at(ordered, self.sizes // 2) / 2
        return middle

    def order(self, values: Floats) -> Ints:
        """The rows, ascending by value within each group."""
        order = np.argsort(values)
        if len(self.sizes) == 1:
            return order
        group = self.for_each(np.arange(len(self.sizes), dtype=np.min_scalar_type(len(self.sizes))))
        return order[np.argsort(group[order], kind="stable")]  # small integers sort in one pass

    def sorted(self, values: Floats) -> Floats:
        return np.sort(values) if len(self.sizes) == 1 else values[self.order(values)]

    def ranks(self, values: Floats) -> Floats:
        """From 0 within each group. Equal values share the mean of their ranks."""
        order = self.order(values)
        equals = Groups.of(np.cumsum(run_starts(values[order]) | (self.positions == 0)))
        ranks = np.empty(len(values))
        ranks[order] = equals.for_each(self.positions[equals.starts] + (equals.sizes - 1) / 2)
        return ranks

    def _spread(self, of_filled: NDArray[Any]) -> NDArray[Any]:
        if len(of_filled) == len(self.sizes):
            return of_filled
        values = np.zeros(len(self.sizes), of_filled.dtype)
        values[self._filled] = of_filled
        return values


class WeightedGroups(Groups):
    """The weights are scaled to a mean of 1 in each group, so a sum over the group's size is the weighted mean."""

    @np.errstate(all="ignore")
    def __init__(self, sizes: Ints, weights: Floats) -> None:
        super().__init__(sizes)
        relative = weights / self.for_each(super().max(weights))  # so that their sum cannot overflow
        self.weights = np.where(weights > 0, relative / self.for_each(super().sum(relative) / sizes), 0)

    def first(self, values: Floats) -> Floats:
        """The first that has weight."""
        counts = self.weights > 0
        return Groups(self.count(counts)).first(values[counts])

    def sum(self, values: NDArray[Any]) -> NDArray[Any]:
        return super().sum(np.where(self.weights > 0, values * self.weights, 0))

    def max(self, values: Floats) -> Floats:
        """Of sizes, which are never negative."""
        return super().max(np.where(self.weights > 0, values, 0))
