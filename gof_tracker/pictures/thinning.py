"""Fewer points that draw the same picture. No outlier is lost."""

import numpy as np

from gof_tracker.evaluation.arrays import Floats, Ints, run_starts

MOST_POINTS = 3_000


def _cells(values: Floats, n: int) -> Ints:
    low, high = values.min() / 2, values.max() / 2  # halved, so that the span cannot overflow
    return np.asarray((values / 2 - low) / (high - low or 1) * (n - 1), np.int64)


def thin_points(x: Floats, y: Floats) -> tuple[Ints, Ints]:
    """One row for each occupied cell of a grid, and how many rows it stands for."""
    if len(x) <= MOST_POINTS:
        return np.arange(len(x)), np.ones(len(x), np.int64)
    side = 256
    across, up = _cells(x, side), _cells(y, side)
    counts = np.bincount(across * side + up, minlength=side**2).reshape(side, side)
    # The finest grid whose occupied cells are few enough.
    merge = next(
        step
        for step in (1, 2, 3, 4, 5)
        if np.count_nonzero(
            np.add.reduceat(np.add.reduceat(counts, range(0, side, step)), range(0, side, step), axis=1)
        )
        <= MOST_POINTS
    )
    cell = across // merge * side + up // merge
    member = np.zeros(side**2, np.int64)
    member[cell] = np.arange(len(cell))
    extremes = np.array([x.argmin(), x.argmax(), y.argmin(), y.argmax()])
    member[cell[extremes]] = extremes
    sizes = np.bincount(cell, minlength=side**2)
    return member[sizes > 0], sizes[sizes > 0]


def thin_line(time: Ints, values: Floats) -> Ints:
    """The lowest and highest value of each short stretch of an ordered series."""
    if len(time) <= MOST_POINTS:
        return np.arange(len(time))
    starts = run_starts(_cells(time.astype(np.float64), MOST_POINTS // 2))
    stretch, edges = np.cumsum(starts) - 1, np.flatnonzero(starts)
    rows = [np.flatnonzero(values == extreme.reduceat(values, edges)[stretch]) for extreme in (np.minimum, np.maximum)]
    return np.unique(np.concatenate([found[run_starts(stretch[found])] for found in rows]))


def unbroken_stretches(time: Ints) -> Ints:
    """A number for each stretch between gaps that are long enough to see, so that no line bridges one."""
    steps = np.diff(time, prepend=time[:1])
    usual = float(np.median(steps[1:])) if len(time) > 1 else 0.0
    return np.cumsum(steps > max(5 * usual, int(time[-1] - time[0]) / 500))
