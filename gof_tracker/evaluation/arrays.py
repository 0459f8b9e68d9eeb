"""Samples, predictions and pairs as columns of numbers.

A key is two integers. Where it has a time, they are the site's code (0 without sites) and the time. Where it is an
id, they are 0 and the id's code; a sample's own `site` and `time` then only describe it. A dataset with an
`axis` (see `leads.py`) has several predictions for a key.
"""

from collections.abc import Sequence
from dataclasses import MISSING, dataclass, fields, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from gof_tracker.common.clock import BEGINNING, END
from gof_tracker.evaluation.ordering import as_one, ascending_together
from gof_tracker.evaluation.quantile_table import NO_QUANTILES, QuantileTable, concatenated
from gof_tracker.evaluation.span import Span
from gof_tracker.evaluation.statistics.statistic import Levels

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]

BELOW, ABOVE = -1, 1  # the signs of a censored sample


@dataclass(frozen=True)
class Columns:
    """Arrays of one length, selected and joined together. One with a default may be None, or a table."""

    def arrays(self) -> list[Any]:
        return list(vars(self).values())

    def __len__(self) -> int:
        return len(next(iter(vars(self).values())))

    def __getitem__(self, rows: Any) -> Self:
        if isinstance(rows, np.ndarray) and rows.dtype == bool and rows.all():
            return self
        return type(self)(*(None if column is None else column[rows] for column in self.arrays()))

    def where_given(self, values: Floats) -> Self:
        """The rows whose value is not NaN."""
        return self[~np.isnan(values)] if has_nan(values) else self

    @classmethod
    def types(cls) -> list[type[np.generic]]:
        return [np.float64 if field.type is Floats else np.int64 for field in fields(cls) if field.default is MISSING]

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        filled = [part for part in parts if len(part)]
        if len(filled) <= 1:
            return filled[0] if filled else cls(*(np.empty(0, kind) for kind in cls.types()))
        sizes = [len(part) for part in filled]
        return cls(*(_joined(columns, sizes) for columns in zip(*(part.arrays() for part in filled), strict=True)))

    def equals(self, other: Self) -> bool:
        n, both = len(self), zip(self.arrays(), other.arrays(), strict=True)
        return (
            type(self) is type(other)
            and n == len(other)
            and (not n or all(_equal(mine, theirs, n) for mine, theirs in both))
        )


def _joined(columns: Sequence[Any], sizes: list[int]) -> Any:
    if isinstance(columns[0], QuantileTable):
        return concatenated(columns, sizes)
    return None if columns[0] is None else np.concatenate(columns)


def _equal(mine: Any, theirs: Any, n: int) -> bool:
    if isinstance(mine, QuantileTable):
        return mine.equals(theirs, n)
    return mine is theirs or np.array_equal(mine, theirs, equal_nan=mine is not None and mine.dtype.kind == "f")


@dataclass(frozen=True)
class Keys(Columns):
    key_site: Ints
    time_or_id: Ints

    def span(self) -> Span:
        return Span(int(self.time_or_id.min()), int(self.time_or_id.max())) if len(self) else Span(END, BEGINNING)

    def span_of_sites(self) -> Span:
        return Span(int(self.key_site.min()), int(self.key_site.max())) if len(self) else Span(1, 0)


@dataclass(frozen=True)
class Predictions(Keys):
    """In order of key and axis, one for each. Each has a point: in a delivery, NaN withdraws a stored prediction."""

    value: Floats
    table: QuantileTable = NO_QUANTILES
    axis: Ints | None = None


@dataclass(frozen=True)
class Samples(Keys):
    """In the order they were added, which `number` gives. In a delivery, NaN withdraws a stored sample."""

    number: Ints
    observed: Floats
    censored: Ints
    site: Ints
    time: Ints
    attributes: Ints


@dataclass(frozen=True)
class Pairs(Columns):
    """Predictions for the samples at the ascending positions `row`."""

    row: Ints
    predicted: Floats
    table: QuantileTable = NO_QUANTILES

    @property
    def levels(self) -> Levels:
        """Costs no reading. These very pairs may all lack one."""
        return self.table.levels

    @property
    def quantiles(self) -> Floats:
        """A row for each pair and a column for each level, with NaN where a pair lacks one."""
        return self.table.at(self.levels, len(self))


@dataclass(frozen=True)
class Matched(Pairs):
    """Pairs as pairing finds them. With an axis, a sample's row comes once for each of its values, in order."""

    axis: Ints | None = None


@dataclass(frozen=True)
class NumberedPairs(Columns):
    """Pairs by the samples' numbers, which hold from one revision to the next."""

    number: Ints
    observed: Floats
    predicted: Floats
    table: QuantileTable = NO_QUANTILES
    axis: Ints | None = None
    time: Ints | None = None  # with an axis, the samples' times

    def without_observed(self) -> "NumberedPairs":
        """For comparing the predictions alone."""
        return replace(self, observed=self.predicted)

    def beyond(self, earlier: "NumberedPairs") -> "NumberedPairs | None":
        """The pairs that were added, or None if any earlier pair has changed or gone."""
        if not len(earlier):
            return self
        _, at = find(*_with_axis([earlier.number, self.number], [earlier.axis, self.axis]))
        if not self[at].equals(earlier):
            return None
        added = np.ones(len(self), bool)
        added[at] = False
        return self[added]


def comparable(*keys: Keys) -> list[Ints]:
    """Each key as one integer, equal and ordered across all the arguments as the keys are."""
    filled = [part for part in keys if len(part)]
    if not filled or (last := max(int(part.key_site.max()) for part in filled)) == min(
        int(part.key_site.min()) for part in filled
    ):
        return [part.time_or_id for part in keys]
    low = min(int(part.time_or_id.min()) for part in filled)
    span = max(int(part.time_or_id.max()) for part in filled) - low + 1
    if span * (last + 1) < 2**63:
        return [part.key_site * span + (part.time_or_id - low) for part in keys]
    times_or_ids = np.unique(np.concatenate([part.time_or_id for part in filled]))
    return [part.key_site * len(times_or_ids) + np.searchsorted(times_or_ids, part.time_or_id) for part in keys]


def identities(*predictions: Predictions) -> list[Ints]:
    """As `comparable`, with the axis."""
    return _with_axis(comparable(*predictions), [each.axis for each in predictions])


def _with_axis(keys: list[Ints], axes: list[Ints | None]) -> list[Ints]:
    if all(axis is None for axis in axes):
        return keys
    return as_one(keys, [np.empty(0, np.int64) if axis is None else axis for axis in axes])  # an empty part has none


def has_nan(values: Floats) -> bool:
    return bool(np.isnan(values.min(initial=0)))  # in one pass, and with no array of flags


def ascending(values: Ints) -> bool:
    return bool((values[1:] > values[:-1]).all())


def several_sites(site: Ints) -> bool:
    return bool(len(site) and site.min() != site.max())


def find(needles: Ints, ordered: Ints) -> tuple[Mask, Ints]:
    """Which needles are among the ordered values, and where those are."""
    if len(needles) == len(ordered) and np.array_equal(needles, ordered):
        return np.ones(len(needles), bool), np.arange(len(needles))
    if not len(ordered):
        return np.zeros(len(needles), bool), np.empty(0, np.int64)
    at = np.searchsorted(ordered, needles).clip(max=len(ordered) - 1)
    found = ordered[at] == needles
    return found, at[found]


def run_starts(ordered: NDArray[Any]) -> Mask:
    """Where a new value begins."""
    starts = np.ones(len(ordered), bool)
    starts[1:] = ordered[1:] != ordered[:-1]
    return starts


def _newest(identity: Ints) -> Any:
    if ascending(identity):
        return slice(None)
    order = np.argsort(identity, kind="stable")
    return order[np.roll(run_starts(identity[order]), -1)]


def current_predictions(deliveries: Sequence[Predictions]) -> Predictions:
    """What holds after these deliveries, oldest first."""
    every = Predictions.joined(deliveries)
    if every.axis is None or not ascending_together(comparable(every)[0], every.axis):
        every = every[_newest(identities(every)[0])]
    return every.where_given(every.value)


def current_samples(deliveries: Sequence[Samples]) -> Samples:
    """What holds after these deliveries, oldest first."""
    every = Samples.joined(deliveries)
    newest = every[_newest(every.number)]
    return newest.where_given(newest.observed)


def shared(a: Pairs, b: Pairs) -> tuple[Pairs, Pairs]:
    """Both versions' pairs on the samples that both cover."""
    found, at = find(a.row, b.row)
    return a[found], b[at]
