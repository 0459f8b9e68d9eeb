"""The quantiles of some predictions. They are most of what is stored, so none is read until it is asked for."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gof_tracker.evaluation.statistics.statistic import Levels

Values = NDArray[np.float64]


class QuantileTable:
    """A row for each prediction and a column for each level, with NaN where a prediction lacks one."""

    def __init__(self, levels: Levels, values: Values | Callable[[], Values]) -> None:
        self.levels, self._values = levels, values

    @property
    def values(self) -> Values:
        if callable(self._values):
            self._values = self._values()
        return self._values

    def __getitem__(self, rows: Any) -> "QuantileTable":
        return self.mapped(lambda values: values[rows])

    def mapped(self, function: Callable[[Values], Values]) -> "QuantileTable":
        return QuantileTable(self.levels, lambda: function(self.values)) if self.levels else self

    def at(self, levels: Levels, n_rows: int) -> Values:
        """The columns of these levels, whether it has them or not."""
        if levels and levels == self.levels:
            return self.values
        values = np.full((n_rows, len(levels)), np.nan)
        for column, level in enumerate(levels):
            if level in self.levels:
                values[:, column] = self.values[:, self.levels.index(level)]
        return values

    def equals(self, other: "QuantileTable", n_rows: int) -> bool:
        levels = all_levels([self, other])
        return np.array_equal(self.at(levels, n_rows), other.at(levels, n_rows), equal_nan=True)


NO_QUANTILES = QuantileTable((), np.empty((0, 0)))


def all_levels(tables: Iterable[QuantileTable]) -> Levels:
    return tuple(sorted({level for table in tables for level in table.levels}))


def concatenated(tables: Sequence[QuantileTable], sizes: Sequence[int]) -> QuantileTable:
    if not (levels := all_levels(tables)):
        return NO_QUANTILES
    return QuantileTable(levels, lambda: np.concatenate([t.at(levels, n) for t, n in zip(tables, sizes, strict=True)]))


def overlaid(owner: NDArray[Any], parts: Mapping[int, tuple[NDArray[Any], QuantileTable]]) -> QuantileTable:
    """Each row from the part that owns it. A part is some rows, and their table."""
    levels = all_levels(table for _, table in parts.values())

    def load() -> Values:
        values = np.full((len(owner), len(levels)), np.nan)
        for part, (rows, table) in parts.items():
            if (owned := owner[rows] == part).any():
                values[rows[owned]] = table.at(levels, len(rows))[owned]
        return values

    return QuantileTable(levels, load) if levels else NO_QUANTILES
