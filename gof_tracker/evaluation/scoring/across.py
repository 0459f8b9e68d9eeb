"""Score each site, or other part, and take the median or the mean of the parts' scores."""

from collections.abc import Iterable
from typing import Self

import numpy as np

from gof_tracker.evaluation.arrays import Floats, Ints, Mask
from gof_tracker.evaluation.statistics.groups import Groups
from gof_tracker.evaluation.statistics.scores import Evaluated, GroupedPairs, Premise, Scores
from gof_tracker.evaluation.statistics.statistic import Statistic

_ROUNDING = 1e-12


class ScoresAcross(Scores):
    """The parts of each group lie side by side, `n_parts` of them.

    A part whose observations leave a statistic undefined is left out. One where only these predictions do counts as
    the worst of the others, unless that is half of the parts: nobody wins by failing the hard ones.
    """

    def __init__(self, parts: GroupedPairs, n_parts: Ints, summary: str) -> None:
        self.parts, self._groups, self._summary = parts, Groups(n_parts), summary

    def reduced(self, statistics: Iterable[Statistic]) -> Self:
        return type(self)(self.parts.reduced(statistics), self._groups.sizes, self._summary)

    def counts(self, metric: Statistic) -> dict[str, list[int]]:
        return {"n_groups": self._groups.count(self.parts.evaluate(metric).possible).tolist()}

    def shortfalls(self, statistic: Statistic) -> Floats:
        return self.parts.shortfalls(statistic)

    @np.errstate(all="ignore")
    def evaluate(self, statistic: Statistic) -> Evaluated:
        evaluated = self.parts.evaluate(statistic)
        if statistic.is_count:
            return Evaluated(self._groups.sum(evaluated.values), [])
        groups, values = self._groups, evaluated.values
        if evaluated.premises:
            groups, values = Groups(groups.count(counted := evaluated.possible)), values[counted]
        failed = np.isnan(values)
        if failed.any():
            worst_last = groups.order(np.where(failed, -np.inf, statistic.shortfall(values)))
            values = np.where(failed, groups.for_each(groups.at(values[worst_last], groups.sizes - 1)), values)
        summary = groups.median(values) if self._summary == "median" else groups.mean(values)
        defined = (2 * groups.count(failed) < groups.sizes) & np.isfinite(summary)
        return Evaluated(np.where(defined, summary, np.nan), [] if defined.all() else self._why(evaluated, defined))

    def _why(self, evaluated: Evaluated, defined: Mask) -> list[Premise]:
        """The parts' own reasons, those that count first."""
        counted, groups = evaluated.possible, self._groups
        premises = [Premise(groups.sizes > 0, "there are no pairs")]
        for where, parts in (("in half or more of the groups", counted), ("in each group", ~counted)):
            premises += [
                Premise(defined | (groups.count(parts & ~each.holds) == 0), f"{where} {each.reason}")
                for each in evaluated.premises
            ]
        return [*premises, Premise(defined, "the groups' scores are so large that their sum overflows")]


@np.errstate(invalid="ignore")
def differences(a: Floats, b: Floats) -> Floats:
    """Of two versions' shortfalls in the same parts. As in a ranking, those that agree to 12 digits are equal."""
    return np.where(np.isclose(a, b, rtol=_ROUNDING, atol=0), 0, a - b)


def wins(each: list[Floats]) -> list[int]:
    """From the versions' shortfalls in the same parts, in how many each is the best. Equals all win."""
    best = np.fmin.reduce(each)
    return [int(np.count_nonzero((differences(own, best) == 0) & np.isfinite(own))) for own in each]
