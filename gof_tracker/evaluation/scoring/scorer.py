"""The one scorer. It takes a version's pairs through the steps of the options: average, transform, weigh, summarise."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gof_tracker.evaluation.arrays import Floats, Ints, Mask, Pairs, Samples
from gof_tracker.evaluation.quantile_table import NO_QUANTILES
from gof_tracker.evaluation.scoring.across import ScoresAcross
from gof_tracker.evaluation.scoring.options import Scoring
from gof_tracker.evaluation.statistics.groups import Groups, WeightedGroups
from gof_tracker.evaluation.statistics.scores import GroupedPairs, Premise, Scores

_TRANSFORMS = {"log10": np.log10, "ln": np.log, "log1p": np.log1p, "sqrt": np.sqrt}


@np.errstate(all="ignore")
def transformed(values: Floats, transform: str | None) -> Floats:
    """NaN outside the domain."""
    if transform is None:
        return values
    results: Floats = _TRANSFORMS[transform](values)
    results[results == -np.inf] = np.nan
    return results


@np.errstate(all="ignore")
def means(values: Floats, periods: Groups, weights: Floats | None) -> Floats:
    """A period in which nothing has weight gets its plain mean."""
    if weights is not None:
        periods = WeightedGroups(periods.sizes, np.where(periods.for_each(periods.max(weights)) > 0, weights, 1))
    origin = periods.first(values)  # so that a stuck gauge's means are constant to the last digit
    return origin + periods.mean(values - periods.for_each(origin))


def within(pairs: Pairs, rows: slice) -> Pairs:
    """Those of one group, counted from its start."""
    own = pairs[slice(*pairs.row.searchsorted([rows.start, rows.stop]))]
    return replace(own, row=own.row - rows.start)


@dataclass(frozen=True)
class Scorer:
    """For some samples that lie by group, within that by part, and within that by site and period."""

    scoring: Scoring
    samples: Samples
    observed: Floats  # NaN where a sample cannot be scored
    bounds: Ints  # where each group starts, and where the last one ends
    site_scales: Callable[[], Floats]  # by the site's code
    parts: Ints | None = None  # numbers the groups of --across
    periods: Ints | None = None  # numbers the means of --average
    period_times: Ints | None = None  # the same for one period at all sites
    weights: Floats | None = None
    outside: Mask | None = None  # of the transform's domain

    def of_group(self, rows: slice) -> "Scorer":
        columns: dict[str, Any] = {
            name: column[rows]
            for name in ("samples", "observed", "parts", "periods", "period_times", "weights", "outside")
            if (column := getattr(self, name)) is not None
        }
        return replace(self, bounds=np.array([0, rows.stop - rows.start]), **columns)

    def sizes(self, rows: Ints) -> Ints:
        """How many of these rows each group has."""
        return np.diff(rows.searchsorted(self.bounds))

    def in_domain(self, rows: Ints, values: Floats) -> Mask:
        """Which of these samples' values the transform takes or, where they are averaged, takes the mean of."""
        if self.periods is None:
            return ~np.isnan(transformed(values, self.scoring.transform))
        periods = Groups.of(self.periods[rows])
        averaged = means(values, periods, None if self.weights is None else self.weights[rows])
        return periods.for_each(~np.isnan(transformed(averaged, self.scoring.transform)))

    def usable(self, pairs: Pairs) -> tuple[Pairs, Ints]:
        """The pairs that can be scored, and the rows of those whose prediction the transform does not take."""
        pairs = pairs.where_given(self.observed if len(pairs) == len(self.observed) else self.observed[pairs.row])
        # A version that has none of them keeps its pairs, and is told that it lacks the levels.
        levels = self.scoring.needed_levels if set(self.scoring.needed_levels) <= set(pairs.levels) else ()
        if levels:
            pairs = pairs[~np.isnan(pairs.table.at(levels, len(pairs))).any(axis=1)]
        if not self.scoring.transform:
            return pairs, pairs.row[:0]
        inside = self.in_domain(pairs.row, pairs.predicted)
        inside &= ~np.isnan(transformed(pairs.table.at(levels, len(pairs)), self.scoring.transform)).any(axis=1)
        return pairs[inside], pairs.row[~inside]

    def scores(self, pairs: Pairs) -> Scores:
        scored = self.by_part(pairs)
        if self.parts is None:
            return scored
        return ScoresAcross(scored, self.sizes(scored.rows[scored.groups.starts]), self.scoring.summary)

    def outside_counts(self, rows_of_predictions: Ints) -> dict[str, list[int]]:
        """For each group, how many observations and how many of those predictions the transform does not take."""
        assert self.outside is not None
        return {
            "n_observed_outside": self.sizes(np.flatnonzero(self.outside)).tolist(),
            "n_predicted_outside": self.sizes(rows_of_predictions).tolist(),
        }

    def by_part(self, pairs: Pairs) -> GroupedPairs:
        """The values that are scored, in the parts of --across or else in their groups."""
        if (parts := self.parts) is None:
            return self.pooled(pairs)
        return self._prepared(pairs, lambda rows: Groups.of(parts[rows]).sizes)

    def pooled(self, pairs: Pairs) -> GroupedPairs:
        """The values that are scored, in their groups."""
        return self._prepared(pairs, self.sizes)

    def whereabouts(self, pairs: GroupedPairs) -> tuple[Ints, Ints, Ints]:
        """What tells a test which pairs hang together: the site, the time and the sample of each."""
        times = self.samples.time if self.period_times is None else self.period_times
        return self.samples.site[pairs.rows], times[pairs.rows], self.samples.number[pairs.rows]

    def _prepared(self, pairs: Pairs, sizes_of: Callable[[Ints], Ints]) -> GroupedPairs:
        rows, predicted = pairs.row, pairs.predicted
        paired = slice(None) if len(rows) == len(self.observed) else rows
        observed, weights = self.observed[paired], None if self.weights is None else self.weights[paired]
        if self.periods is not None:
            periods = Groups.of(self.periods[paired])
            observed, predicted = means(observed, periods, weights), means(predicted, periods, weights)
            rows, weights = rows[periods.starts], None if weights is None else periods.mean(weights)
        transform = self.scoring.transform
        observed, predicted = transformed(observed, transform), transformed(predicted, transform)
        # The mean of only some of a period's pairs can leave the domain, though that of all does not.
        can_leave = transform and self.periods is not None
        if can_leave and not (inside := ~np.isnan(observed)).all():
            rows, observed, predicted = rows[inside], observed[inside], predicted[inside]
            weights = None if weights is None else weights[inside]
        table = pairs.table if self.periods is None else NO_QUANTILES  # a mean has no quantiles
        table = table.mapped(lambda values: transformed(values, transform))
        prepared = GroupedPairs(observed, predicted, sizes_of(rows), weights, table)
        prepared.rows, prepared.scales = rows, lambda: self.site_scales()[self.samples.site[rows]]
        if can_leave and not (all_inside := prepared.groups.count(np.isnan(predicted)) == 0).all():
            prepared.premises.append(Premise(all_inside, f"a mean of its predictions has no {transform}"))
        return prepared
