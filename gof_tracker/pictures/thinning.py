"""Fewer points that draw the same picture. No outlier is lost."""

from collections.abc import Iterator

import numpy as np

from gof_tracker.evaluation.arrays import Floats, Ints, run_starts
from gof_tracker.evaluation.statistics.groups import Groups

MOST_POINTS = 3_000
_SIDE = 256


def _cells(values: Floats, n: int) -> Ints:
    low, high = values.min() / 2, values.max() / 2  # halved, so that the span cannot overflow
    return np.asarray((values / 2 - low) / (high - low or 1) * (n - 1), np.int64)


def crowded(sites: Ints, most: int) -> Iterator[slice]:
    """The rows of each site that has too many. Those of one site lie side by side."""
    groups = Groups.of(sites)
    for at in np.flatnonzero(groups.sizes > most):
        yield slice(groups.starts[at], groups.starts[at] + groups.sizes[at])


def evenly_spread(n: int, most: int) -> Ints:
    """Some of n rows, with the first and the last."""
    return np.unique(np.linspace(0, n - 1, min(n, most)).round().astype(int))


def thin_points(x: Floats, y: Floats, most: int = MOST_POINTS) -> tuple[Ints, Ints]:
    """One row for each occupied cell of a grid, and how many rows it stands for."""
    if len(x) <= most:
        return np.arange(len(x)), np.ones(len(x), np.int64)
    fine = _cells(x, _SIDE) * _SIDE + _cells(y, _SIDE)
    occupied = np.flatnonzero(np.bincount(fine))
    # The finest grid whose occupied cells are few enough.
    merge = next(step for step in range(1, _SIDE) if np.count_nonzero(np.bincount(_merged(occupied, step))) <= most)
    coarse = np.zeros(_SIDE**2, np.int64)
    coarse[occupied] = _merged(occupied, merge)
    cell = coarse[fine]
    # Each cell's row is drawn by lot. Its first or last would line up in stripes.
    lots = np.random.default_rng(0).integers(2**30, size=len(x))
    lots[[x.argmin(), x.argmax(), y.argmin(), y.argmax()]] = 2**30 + np.arange(4)
    drawn, sizes = np.zeros(_SIDE**2, np.int64), np.bincount(cell, minlength=_SIDE**2)
    np.maximum.at(drawn, cell, lots * len(x) + np.arange(len(x)))
    return drawn[sizes > 0] % len(x), sizes[sizes > 0]


def _merged(cells: Ints, step: int) -> Ints:
    return cells // _SIDE // step * _SIDE + cells % _SIDE // step


def thin_line(time: Ints, values: Floats, most: int = MOST_POINTS) -> Ints:
    """The lowest and highest value of each short stretch of an ordered series."""
    if len(time) <= most:
        return np.arange(len(time))
    starts = run_starts(_cells(time.astype(np.float64), most // 2))
    stretch, edges = np.cumsum(starts) - 1, np.flatnonzero(starts)
    rows = [np.flatnonzero(values == extreme.reduceat(values, edges)[stretch]) for extreme in (np.minimum, np.maximum)]
    return np.unique(np.concatenate([found[run_starts(stretch[found])] for found in rows]))


def unbroken_stretches(sites: Ints, time: Ints) -> Ints:
    """A number for each stretch between gaps that are long enough to see, so that no line bridges one."""
    groups, starts = Groups.of(sites), run_starts(sites)
    steps = np.diff(time, prepend=time[:1]).astype(np.float64)
    steps[starts] = 0
    longest = np.maximum(5 * Groups(groups.sizes - 1).median(steps[~starts]), groups.sum(steps) / 500)
    return np.cumsum(starts | (steps > groups.for_each(longest)))
