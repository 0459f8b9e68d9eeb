"""The moments of a version's pairs at each site. Those of further pairs merge into them."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from gof_tracker.evaluation.arrays import Floats, Ints, Mask, NumberedPairs, Samples, find
from gof_tracker.evaluation.statistics.groups import Groups
from gof_tracker.evaluation.statistics.moments import keeps_digits, merged_where_both, stacked, without
from gof_tracker.evaluation.statistics.quantile_scores import OF_ALL_LEVELS
from gof_tracker.evaluation.statistics.scores import GroupedPairs
from gof_tracker.evaluation.statistics.statistic import Moments, Statistic
from gof_tracker.evaluation.statistics.table import STATISTICS


class SiteSums(NamedTuple):
    sites: Ints  # ascending codes
    moments: Moments  # with an array for each sum
    totals: Mapping[str, Floats]  # of some statistics that are means over the pairs, by `total_name`

    @property
    def n(self) -> int:
        return int(self.moments.n.sum())


NO_SUMS = SiteSums(np.empty(0, np.int64), stacked([]), {})


def total_name(mean: Statistic) -> str:
    return f"{mean.name} at {mean.levels}" if mean.levels else mean.name


@np.errstate(over="ignore")
def sums_by_site(sites: Ints, parts: GroupedPairs, means: Iterable[Statistic]) -> SiteSums:
    totals = {total_name(each): parts.evaluate(each).values * parts.sizes for each in means}
    return SiteSums(sites, parts.all_moments(), totals)


def site_sums(pairs: NumberedPairs, samples: Samples) -> SiteSums:
    """The pairs are of some of these samples. The means are those that many series are usually ranked by."""
    has_all = np.array_equal(pairs.number, samples.number)
    site = samples.site if has_all else samples.site[find(pairs.number, samples.number)[1]]
    if (site[1:] < site[:-1]).any():
        order = np.argsort(site, kind="stable")
        site, pairs = site[order], pairs[order]
    groups, levels = Groups.of(site), pairs.table.levels
    parts = GroupedPairs(pairs.observed, pairs.predicted, groups.sizes, table=pairs.table)
    means = [STATISTICS["smape_pct"], *(make(levels) for make in OF_ALL_LEVELS.values() if levels)]
    return sums_by_site(site[groups.starts], parts, means)


def sums_without(whole: SiteSums, part: SiteSums) -> SiteSums | None:
    """As `without`, at each site. None too if the part has a site's largest error."""
    before = _at(whole, find(part.sites, whole.sites)[1])
    if not (part.moments.max_error < before.moments.max_error).all():
        return None
    moments = without(before.moments, part.moments, before.moments.max_error)
    totals = {name: before.totals[name] - total for name, total in part.totals.items() if name in before.totals}
    if moments is None or not all(keeps_digits(rest, before.totals[name]) for name, rest in totals.items()):
        return None
    return with_sites(whole, SiteSums(part.sites, moments, totals))


def with_sites(whole: SiteSums, some: SiteSums) -> SiteSums:
    """With other sums at some sites."""
    return merged_sums(_at(whole, ~find(whole.sites, some.sites)[0]), some)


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
