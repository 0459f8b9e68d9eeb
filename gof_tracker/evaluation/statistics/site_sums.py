"""The moments of a version's pairs at each site. Those of further pairs merge into them."""

from typing import NamedTuple

import numpy as np

from gof_tracker.evaluation.arrays import Ints, NumberedPairs, Samples, find
from gof_tracker.evaluation.statistics.groups import Groups
from gof_tracker.evaluation.statistics.moments import merged_where_both, moments_by_group
from gof_tracker.evaluation.statistics.statistic import Moments


class SiteSums(NamedTuple):
    sites: Ints  # ascending codes
    moments: Moments  # with an array for each sum

    @property
    def n(self) -> int:
        return int(self.moments.n.sum())


def site_sums(pairs: NumberedPairs, samples: Samples) -> SiteSums:
    """The pairs are of some of these samples."""
    site = (
        samples.site
        if np.array_equal(pairs.number, samples.number)
        else samples.site[find(pairs.number, samples.number)[1]]
    )
    order = slice(None) if (site[1:] >= site[:-1]).all() else np.argsort(site, kind="stable")
    groups = Groups.of(site := site[order])
    return SiteSums(site[groups.starts], moments_by_group(pairs.observed[order], pairs.predicted[order], groups))


def merged_sums(a: SiteSums, b: SiteSums) -> SiteSums:
    sites = np.union1d(a.sites, b.sites)
    in_a, in_b = sites.searchsorted(a.sites), sites.searchsorted(b.sites)
    shared, at = find(b.sites, a.sites)
    both = merged_where_both(
        Moments._make(each[at] for each in a.moments), Moments._make(each[shared] for each in b.moments)
    )
    columns = []
    for of_a, of_b, of_both in zip(a.moments, b.moments, both, strict=True):
        columns.append(column := np.empty(len(sites), of_a.dtype))
        column[in_a], column[in_b] = of_a, of_b
        column[in_b[shared]] = of_both
    return SiteSums(sites, Moments._make(columns))
