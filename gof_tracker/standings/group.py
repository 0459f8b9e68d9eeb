"""Samples that are ranked together, as the ranker sees them."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from gof_tracker.evaluation.arrays import Floats, Ints, Pairs, Samples, several_sites
from gof_tracker.evaluation.leads import LeadSamples
from gof_tracker.evaluation.ranking.basis import Rule
from gof_tracker.evaluation.ranking.digests import pair_numbers
from gof_tracker.evaluation.ranking.entrant import Entrant, Members
from gof_tracker.evaluation.ranking.pair_source import PairSource
from gof_tracker.evaluation.ranking.source import Source, values_from_sums
from gof_tracker.evaluation.scoring.options import Scoring
from gof_tracker.evaluation.scoring.scorer import Scorer
from gof_tracker.evaluation.statistics.scores import Scores
from gof_tracker.evaluation.statistics.statistic import Statistic
from gof_tracker.standings.leads import each_once, samples_covered
from gof_tracker.standings.selection import RankBy
from gof_tracker.storage.state import SampleCounts, State


class RankedSamples(Source):
    """Nothing is read until it is needed."""

    state: State
    scoring: Scoring
    name: str | None = None

    @cached_property
    def counts(self) -> SampleCounts:
        raise NotImplementedError

    def own_value(self, members: Members, metric: Statistic) -> float | None:
        raise NotImplementedError

    @property
    def n_scorable(self) -> int:
        return self.counts.n_scorable

    @property
    def most_pairs(self) -> int:
        return sys.maxsize if self.state.revision.axis else self.n_scorable

    def own_values(self, entrants: Sequence[Entrant], metric: Statistic) -> list[float | None]:
        if self.scoring.is_plain and metric.from_moments:
            return values_from_sums(entrants, metric)
        return [self.own_value(entrant.members, metric) for entrant in entrants]

    def rule(self, rank_by: RankBy) -> Rule:
        least = self.state.revision.min_coverage if rank_by.min_coverage is None else rank_by.min_coverage
        return Rule(rank_by.metric, least, self, rank_by.common, rank_by.pairwise)


class Group(PairSource, RankedSamples):
    """With each version's pairs."""

    @cached_property
    def scorer(self) -> Scorer:
        raise NotImplementedError

    def rows_outside(self, members: Members) -> Ints:
        """The samples that they would pair, were their predictions within the transform's domain."""
        raise NotImplementedError

    @property
    def samples(self) -> Samples:
        return self.scorer.samples

    @cached_property
    def observed(self) -> Floats:
        return self.scorer.observed

    @cached_property
    def numbers(self) -> Ints:
        return pair_numbers(self.samples.number, self.samples.axis if isinstance(self.samples, LeadSamples) else None)

    def unpaired(self) -> Samples | None:
        """For one lead or repeat: the samples that no version pairs at any, and so lie in no such group."""
        return None

    @cached_property
    def each_sample(self) -> Samples:
        """Those that a coverage is a share of, each once. `observed` is NaN where one cannot be scored."""
        own, unpaired = each_once(replace(self.samples, observed=self.observed)), self.unpaired()
        return own if unpaired is None else Samples.joined([own, unpaired])

    @cached_property
    def counts(self) -> SampleCounts:
        each = self.each_sample
        n_censored, n_scorable = np.count_nonzero(each.censored), np.count_nonzero(~np.isnan(each.observed))
        return SampleCounts(len(each), int(n_censored), int(n_scorable))

    def samples_covered(self, pairs: Pairs, sizes: Ints) -> Ints:
        return samples_covered(self.samples, pairs, sizes)

    def has_several_sites(self) -> bool:
        return several_sites(self.samples.site)

    def pooled(self) -> bool:
        return "site" not in self.scoring.across and self.has_several_sites()

    def scores(self, pairs: Pairs) -> Scores:
        return self.scorer.scores(pairs)

    def own_scores(self, members: Members, statistics: Sequence[Statistic]) -> Scores:
        """On all their pairs, for the stored statistics and these."""
        return self.scores(self.pairs(members))
