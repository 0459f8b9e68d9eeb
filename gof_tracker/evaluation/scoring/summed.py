"""Scores from sums that merge, for the options and the statistics that allow it."""

from collections.abc import Iterable, Sequence

import numpy as np

from gof_tracker.evaluation.arrays import Pairs
from gof_tracker.evaluation.scoring.across import ScoresAcross
from gof_tracker.evaluation.scoring.options import Scoring
from gof_tracker.evaluation.scoring.scorer import Scorer
from gof_tracker.evaluation.statistics.scores import GroupedPairs, Scores
from gof_tracker.evaluation.statistics.site_sums import NO_SUMS, SiteSums, totals_of
from gof_tracker.evaluation.statistics.statistic import Moments, Statistic


def can_be_summed(scoring: Scoring, statistics: Iterable[Statistic]) -> bool:
    if scoring.weight or scoring.average or scoring.across not in ((), ("site",)):
        return False
    return all(each.from_moments or each.is_mean for each in statistics)


def sums_of(scorer: Scorer, pairs: Pairs, means: Sequence[Statistic]) -> SiteSums:
    """For a scorer of one group. Without --across, its sites count as one."""
    if not len(pairs):
        return NO_SUMS
    parts = scorer.by_part(pairs)
    sites = scorer.samples.site[parts.rows[parts.groups.starts]] if scorer.scoring.across else np.zeros(1, np.int64)
    return SiteSums(sites, parts.all_moments(), totals_of(parts, means))


def scores_from_sums(sums: SiteSums, scoring: Scoring) -> Scores:
    if not scoring.across and not len(sums.sites):
        return GroupedPairs.summed([Moments()])
    parts = GroupedPairs.summed(sums.moments, sums.totals)
    return ScoresAcross(parts, np.array([len(sums.sites)]), scoring.summary) if scoring.across else parts
