"""A group as a long replay sees it: settled blocks, whose sums are kept, and the recent samples that writes touch."""

from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from typing import Any, TypeVar

from gof_tracker.evaluation.ranking.coverage import variation_from_sums
from gof_tracker.evaluation.ranking.digests import digest_of_both
from gof_tracker.evaluation.ranking.entrant import Entrant, Members, SharedBy, Version
from gof_tracker.evaluation.scoring.summed import scores_from_sums, sums_of
from gof_tracker.evaluation.statistics.moments import merged, moments_of
from gof_tracker.evaluation.statistics.scores import Scores
from gof_tracker.evaluation.statistics.site_sums import SiteSums, merged_sums
from gof_tracker.evaluation.statistics.statistic import Moments, Statistic
from gof_tracker.standings.group import Group, RankedSamples
from gof_tracker.storage.state import SampleCounts, State

T = TypeVar("T")


class SettledBlocks:
    """Those of one group. The ranker asks much the same after each write, so each total is kept and extended."""

    def __init__(self) -> None:
        self.blocks: list[Group] = []
        self._totals: dict[tuple[Any, ...], tuple[int, Any]] = {}  # with the number of blocks that each is of

    def total(self, measure: Callable[..., T], merge: Callable[[T, T], T], *arguments: Any) -> T:
        n_summed, total = self._totals.get((measure, *arguments), (0, None))
        if n_summed < len(self.blocks):
            further = [measure(block, *arguments) for block in self.blocks[n_summed:]]
            total = reduce(merge, [total, *further] if n_summed else further)
            self._totals[measure, *arguments] = len(self.blocks), total
        known: T = total
        return known


class SplitGroup(RankedSamples):
    """At one moment. Of the statistics it has those of the moments and `means`."""

    def __init__(self, state: State, settled: SettledBlocks, recent: Group | None, means: Sequence[Statistic]) -> None:
        self.state, self.scoring, self.name = state, settled.blocks[0].scoring, settled.blocks[0].name
        self._settled, self._recent, self._means = settled, recent, tuple(means)

    @cached_property
    def counts(self) -> SampleCounts:
        return self._total(_counts, lambda a, b: SampleCounts._make(map(_add, a, b)))

    def entrant(self, version: Version, members: Members) -> Entrant:
        n_covered = self._total(Group.n_covered, _add, members)
        return Entrant(version, self.moments_on((), members), self.digest((members,)), n_covered=n_covered)

    def own_value(self, members: Members, metric: Statistic) -> float | None:
        values: list[float | None] = self.scores_on((), members).values(metric)
        return values[0]

    def size(self, shared_by: SharedBy) -> int:
        return self._total(Group.size, _add, shared_by)

    def digest(self, shared_by: SharedBy) -> int:
        return self._total(Group.digest, digest_of_both, shared_by)

    def variation(self, part: SharedBy, whole: SharedBy) -> float:
        return variation_from_sums(*(self._total(_observed_moments, merged, each) for each in (part, whole)))

    def moments_on(self, shared_by: SharedBy, members: Members) -> Moments:
        return self._total(Group.moments_on, merged, shared_by, members)

    def scores_on(self, shared_by: SharedBy, members: Members) -> Scores:
        sums = self._total(_sums, merged_sums, shared_by, members, self._means)
        return scores_from_sums(sums, self.scoring, self._means)

    def _total(self, measure: Callable[..., T], merge: Callable[[T, T], T], *arguments: Any) -> T:
        settled = self._settled.total(measure, merge, *arguments)
        return settled if self._recent is None else merge(settled, measure(self._recent, *arguments))


def _add(a: int, b: int) -> int:
    return a + b


def _counts(group: Group) -> SampleCounts:
    return group.counts


def _observed_moments(group: Group, shared_by: SharedBy) -> Moments:
    observed = group.observed[group.rows(shared_by)]
    return moments_of(observed, observed)


def _sums(group: Group, shared_by: SharedBy, members: Members, means: Sequence[Statistic]) -> SiteSums:
    return sums_of(group.scorer, group.pairs_on(shared_by, members), means)
