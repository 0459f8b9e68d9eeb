"""The moments of a version's pairs at each site. Those of further pairs merge into them."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from gof_tracker.evaluation.arrays import Floats, Ints, Mask, NumberedPairs, Samples, find
from gof_tracker.evaluation.statistics.groups import Groups
from gof_tracker.evaluation.statistics.moments import merged_where_both, moments_by_group, stacked
from gof_tracker.evaluation.statistics.scores import GroupedPairs
from gof_tracker.evaluation.statistics.statistic import Moments, Statistic


class SiteSums(NamedTuple):
    sites: Ints  # ascending codes
    moments: Moments  # with an array for each sum
    totals: Mapping[str, Floats]  # of some statistics that are means over the pairs, by name

    @property
    def n(self) -> int:
        return int(self.moments.n.sum())


NO_SUMS = SiteSums(np.empty(0, np.int64), stacked([]), {})


@np.errstate(over="ignore")
def totals_of(parts: GroupedPairs, means: Iterable[Statistic]) -> dict[str, Floats]:
    return {each.name: parts.evaluate(each).values * parts.sizes for each in means}


def site_sums(pairs: NumberedPairs, samples: Samples) -> SiteSums:
    """The pairs are of some of these samples."""
    site = (
        samples.site
        if np.array_equal(pairs.number, samples.number)
        else samples.site[find(pairs.number, samples.number)[1]]
    )
    order = slice(None) if (site[1:] >= site[:-1]).all() else np.argsort(site, kind="stable")
    groups = Groups.of(site := site[order])
    return SiteSums(site[groups.starts], moments_by_group(pairs.observed[order], pairs.predicted[order], groups), {})


@np.errstate(all="ignore")
def merged_sums(a: SiteSums, b: SiteSums) -> SiteSums:
    """Of two disjoint sets of pairs together. It has the totals that both have."""
    if not len(a.sites) or not len(b.sites):
        return a if len(a.sites) else b
    names = [name for name in a.totals if name in b.totals]
    if np.array_equal(a.sites, b.sites):
        totals = {name: a.totals[name] + b.totals[name] for name in names}
        return SiteSums(a.sites, merged_where_both(a.moments, b.moments), totals)
    sites, (shared, at) = np.union1d(a.sites, b.sites), find(b.sites, a.sites)
    in_a, in_b = sites.searchsorted(a.sites), sites.searchsorted(b.sites)
    both = merged_sums(_at(a, at), _at(b, shared))

    def laid_out(of_a: Floats, of_b: Floats, of_both: Floats) -> Floats:
        column = np.empty(len(sites), of_a.dtype)
        column[in_a], column[in_b] = of_a, of_b
        column[in_b[shared]] = of_both
        return column

    totals = {name: laid_out(a.totals[name], b.totals[name], both.totals[name]) for name in names}
    return SiteSums(sites, Moments._make(map(laid_out, a.moments, b.moments, both.moments)), totals)


def _at(sums: SiteSums, rows: Ints | Mask) -> SiteSums:
    totals = {name: total[rows] for name, total in sums.totals.items()}
    return SiteSums(sums.sites[rows], Moments._make(each[rows] for each in sums.moments), totals)
