"""From pairs to the sums behind the statistics, for all groups at once."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gof_tracker.evaluation.arrays import Floats, Mask, run_starts
from gof_tracker.evaluation.statistics.formulas import PerGroup
from gof_tracker.evaluation.statistics.groups import Groups, WeightedGroups
from gof_tracker.evaluation.statistics.statistic import Moments

_BLOCK = 30_000  # small enough to stay in the processor's cache
_ON_ONE_THREAD = 10_000  # for more, BLAS wakes its threads, which costs more than they save

_OF_SIZES = ("observed_squares", "predicted_squares", "squared_errors", "absolute_errors", "relative_errors")
_ADDED = (*_OF_SIZES, "products", "errors")
_LEAST_LEFT = 1 / 16  # of a sum, so that a subtraction costs four bits at most


class _OneGroup:
    """As `Groups`, for all the values as one. BLAS makes this the quicker way, where it will do."""

    def __init__(self, size: int) -> None:
        self.sizes = size

    def first(self, values: Floats) -> float:
        return float(values[0])

    def sum(self, values: Floats) -> float:
        return float(values.sum())

    def mean(self, values: Floats) -> float:
        return self.sum(values) / self.sizes

    def count(self, flags: Mask) -> int:
        return int(np.count_nonzero(flags))

    def dot(self, a: Floats, b: Floats) -> float:
        starts = range(0, self.sizes, _ON_ONE_THREAD)
        return sum(float(a[at : at + _ON_ONE_THREAD].dot(b[at : at + _ON_ONE_THREAD])) for at in starts)

    def max(self, values: Floats) -> float:
        return float(values.max())

    def for_each(self, value: PerGroup) -> PerGroup:
        return value


class _Centred(NamedTuple):
    offset: PerGroup  # of the mean from the first value
    spread: Floats  # of each value from the mean


def _centred(values: Floats, groups: Groups | _OneGroup) -> _Centred:
    origin: PerGroup = groups.first(values)
    spread = values - groups.for_each(origin)
    offset: PerGroup = groups.mean(spread)
    spread -= groups.for_each(offset)
    return _Centred(offset, spread)


def relative_errors(sizes: Floats, observed: Floats, groups: Groups | _OneGroup) -> Floats:
    """0 where the observed value is. Their sum over the number of the other pairs is the mean, weighted or not."""
    relative: Floats = sizes / np.abs(observed)
    relative[observed == 0] = 0
    if isinstance(groups, WeightedGroups):
        relative *= groups.for_each(groups.count(observed != 0) / groups.sum(observed != 0))
    return relative


class _Terms:
    """What the sums are taken of."""

    def __init__(self, observed: Floats, predicted: Floats, groups: Groups | _OneGroup) -> None:
        self.observed, self.predicted, self.groups = observed, predicted, groups
        self.error = predicted - observed

    @cached_property
    def size(self) -> Floats:
        return np.abs(self.error)

    @cached_property
    def centred_observed(self) -> _Centred:
        return _centred(self.observed, self.groups)

    @cached_property
    def centred_predicted(self) -> _Centred:
        return _centred(self.predicted, self.groups)

    def squares(self, values: Floats) -> PerGroup:
        return self.groups.dot(values, values)

    def sum(self, name: str) -> PerGroup:
        return _SUMS[name](self, self.groups)


_SUMS: dict[str, Callable[[_Terms, Groups | _OneGroup], PerGroup]] = {
    "n": lambda _, groups: groups.sizes,
    "n_negative": lambda terms, groups: groups.count(terms.error < 0),
    "n_positive": lambda terms, groups: groups.count(terms.error > 0),
    "n_zero_observed": lambda terms, groups: groups.count(terms.observed == 0),
    "observed_origin": lambda terms, groups: groups.first(terms.observed),
    "observed_offset": lambda terms, _: terms.centred_observed.offset,
    "observed_squares": lambda terms, _: terms.squares(terms.centred_observed.spread),
    "predicted_origin": lambda terms, groups: groups.first(terms.predicted),
    "predicted_offset": lambda terms, _: terms.centred_predicted.offset,
    "predicted_squares": lambda terms, _: terms.squares(terms.centred_predicted.spread),
    "products": lambda terms, groups: groups.dot(terms.centred_observed.spread, terms.centred_predicted.spread),
    "errors": lambda terms, groups: groups.sum(terms.error),
    "squared_errors": lambda terms, _: terms.squares(terms.error),
    "absolute_errors": lambda terms, groups: groups.sum(terms.size),
    "relative_errors": lambda terms, groups: groups.sum(relative_errors(terms.size, terms.observed, groups)),
    "max_error": lambda terms, groups: groups.max(terms.size),
}


@np.errstate(all="ignore")
def moments_of(observed: Floats, predicted: Floats) -> Moments:
    """All the sums of one group, a block at a time."""
    moments = Moments()
    for start in range(0, len(observed), _BLOCK):
        block = slice(start, start + _BLOCK)
        terms = _Terms(observed[block], predicted[block], _OneGroup(len(observed[block])))
        moments = merged(moments, Moments._make(map(terms.sum, Moments._fields)))
    return moments


@np.errstate(all="ignore")
def moments_by_group(observed: Floats, predicted: Floats, groups: Groups) -> Moments:
    """All the sums, with an array for each, for some groups at a time."""
    firsts = np.flatnonzero(run_starts(groups.starts // _BLOCK)).tolist()
    blocks = []
    for first, stop in pairwise([*(firsts or [0]), len(groups.sizes)]):
        some, start = Groups(groups.sizes[first:stop]), groups.starts[first] if firsts else 0
        rows = slice(start, start + some.sizes.sum())
        if len(some.sizes) == 1:
            blocks.append(stacked([moments_of(observed[rows], predicted[rows])]))
        else:
            blocks.append(Moments._make(map(_Terms(observed[rows], predicted[rows], some).sum, Moments._fields)))
    return Moments._make(map(np.concatenate, zip(*blocks, strict=True)))


class MomentsByGroup:
    """Has the attributes of `Moments`, with an array for each. Those of an empty group are 0.

    Each is worked out when it is first asked for, as RMSE needs only three of the sixteen.
    """

    @np.errstate(all="ignore")
    def __init__(self, observed: Floats, predicted: Floats, groups: Groups) -> None:
        is_one = type(groups) is Groups and len(groups.sizes) == 1 and len(observed)
        self._terms = _Terms(observed, predicted, _OneGroup(len(observed)) if is_one else groups)

    def __getattr__(self, name: str) -> PerGroup:
        if name not in _SUMS:
            raise AttributeError(name)
        with np.errstate(all="ignore"):
            values = np.atleast_1d(self._terms.sum(name))
        setattr(self, name, values)
        return values


def stacked(each: Sequence[Moments]) -> Moments:
    """With an array for each sum."""
    columns = zip(*each, strict=True) if each else [()] * len(Moments._fields)
    return Moments._make(np.array(column, type(zero)) for column, zero in zip(columns, Moments(), strict=True))


def merged(a: Moments, b: Moments) -> Moments:
    """The moments of two disjoint sets of pairs together."""
    if not a.n or not b.n:
        return a if a.n else b
    both = merged_where_both(a, b)
    return both._replace(max_error=float(both.max_error))


@np.errstate(all="ignore")
def without(whole: Moments, part: Moments, max_error: PerGroup) -> Moments | None:
    """Those of the other pairs, whose largest error is known. None if they would lose digits."""
    negated = {name: -getattr(part, name) for name in ("n", "n_negative", "n_positive", "n_zero_observed", *_ADDED)}
    rest = merged_where_both(whole, part._replace(**negated))._replace(max_error=max_error)
    return rest if all(keeps_digits(getattr(rest, name), getattr(whole, name)) for name in _OF_SIZES) else None


def keeps_digits(rest: PerGroup, whole: PerGroup) -> bool:
    return bool(np.all(np.isfinite(whole) & (rest >= _LEAST_LEFT * whole)))


@np.errstate(all="ignore")
def merged_where_both(a: Moments, b: Moments) -> Moments:
    """Neither may be empty. The sums may be arrays."""
    n = a.n + b.n
    observed_step = (b.observed_origin - a.observed_origin) + (b.observed_offset - a.observed_offset)
    predicted_step = (b.predicted_origin - a.predicted_origin) + (b.predicted_offset - a.predicted_offset)
    weight = a.n * b.n / n
    return Moments(
        n=n,
        n_negative=a.n_negative + b.n_negative,
        n_positive=a.n_positive + b.n_positive,
        n_zero_observed=a.n_zero_observed + b.n_zero_observed,
        observed_origin=a.observed_origin,
        observed_offset=a.observed_offset + observed_step * b.n / n,
        observed_squares=a.observed_squares + b.observed_squares + weight * observed_step * observed_step,
        predicted_origin=a.predicted_origin,
        predicted_offset=a.predicted_offset + predicted_step * b.n / n,
        predicted_squares=a.predicted_squares + b.predicted_squares + weight * predicted_step * predicted_step,
        products=a.products + b.products + weight * observed_step * predicted_step,
        errors=a.errors + b.errors,
        squared_errors=a.squared_errors + b.squared_errors,
        absolute_errors=a.absolute_errors + b.absolute_errors,
        relative_errors=a.relative_errors + b.relative_errors,
        max_error=np.maximum(a.max_error, b.max_error),
    )
