"""Answers the ranker from the pairs themselves."""

from collections import OrderedDict
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from gof_tracker.evaluation.arrays import Floats, Ints, Mask, Pairs
from gof_tracker.evaluation.quantile_table import overlaid
from gof_tracker.evaluation.ranking.coverage import variation_shares
from gof_tracker.evaluation.ranking.digests import digest_of
from gof_tracker.evaluation.ranking.entrant import Entrant, Members, SharedBy, Version
from gof_tracker.evaluation.statistics.moments import moments_of
from gof_tracker.evaluation.statistics.scores import Scores
from gof_tracker.evaluation.statistics.statistic import Moments

_MASKS_KEPT = 4  # the basis, a part of it, and the two entrants that are compared


class PairSource:
    """A subclass gives the samples, each entrant's pairs with them, and their scores."""

    @cached_property
    def observed(self) -> Floats:
        raise NotImplementedError

    @cached_property
    def numbers(self) -> Ints:
        """What stands for each sample in a digest."""
        raise NotImplementedError

    def pairs(self, members: Members) -> Pairs:
        raise NotImplementedError

    def scores(self, pairs: Pairs) -> Scores:
        raise NotImplementedError

    def samples_covered(self, pairs: Pairs, sizes: Ints) -> Ints:
        return sizes

    def entrant(self, version: Version, members: Members) -> Entrant:
        moments, digest = self.moments_on((), members), self.digest((members,))
        return Entrant(version, moments, digest, n_covered=self.n_covered(members))

    def n_covered(self, members: Members) -> int:
        pairs = self.pairs(members)
        return int(self.samples_covered(pairs, np.array([len(pairs)]))[0])

    def size(self, shared_by: SharedBy) -> int:
        rows = self.pairs(shared_by[-1]).row
        return int(np.count_nonzero(self.covered_by(shared_by[:-1])[rows])) if len(shared_by) > 1 else len(rows)

    def digest(self, shared_by: SharedBy) -> int:
        return digest_of(self.numbers[self.rows(shared_by)])

    def variation(self, part: SharedBy, whole: SharedBy) -> float:
        if whole not in self._variations:
            self._variations.clear()
            self._variations[whole] = variation_shares(self.observed, self.covered_by(whole))
        return float(self._variations[whole][self.rows(part)].sum())

    def moments_on(self, shared_by: SharedBy, members: Members) -> Moments:
        pairs = self.pairs_on(shared_by, members)
        return moments_of(self.observed[pairs.row], pairs.predicted)

    def scores_on(self, shared_by: SharedBy, members: Members) -> Scores:
        return self.scores(self.pairs_on(shared_by, members))

    def pairs_on(self, shared_by: SharedBy, members: Members) -> Pairs:
        pairs = self.pairs(members)
        return pairs[self.covered_by(shared_by)[pairs.row]] if shared_by else pairs

    def rows(self, shared_by: SharedBy) -> Ints:
        rows = self.pairs(shared_by[-1]).row
        return rows[self.covered_by(shared_by[:-1])[rows]] if len(shared_by) > 1 else rows

    def covered_by(self, shared_by: SharedBy) -> Mask:
        """A basis shrinks one entrant at a time, so each mask is made from the one before where that is kept."""
        masks = self._masks
        if shared_by not in masks:
            mask = masks.get(shared_by[:-1])
            for members in shared_by if mask is None else shared_by[-1:]:
                rows = self.pairs(members).row
                rows = rows if mask is None else rows[mask[rows]]
                mask = np.zeros(len(self.observed), bool)
                mask[rows] = True
            masks[shared_by] = np.zeros(len(self.observed), bool) if mask is None else mask
            if len(masks) > _MASKS_KEPT:
                masks.popitem(last=False)
        masks.move_to_end(shared_by)
        return masks[shared_by]

    def forget_coverage(self) -> None:
        """When some entrant's pairs have changed."""
        self._masks.clear()
        self._variations.clear()

    @cached_property
    def _masks(self) -> OrderedDict[SharedBy, Mask]:
        return OrderedDict()

    @cached_property
    def _variations(self) -> dict[SharedBy, Floats]:
        return {}


def newest_pairs(n_samples: int, oldest_first: Iterable[Pairs]) -> Pairs:
    """For each sample, the prediction of the newest version that has one."""
    predicted, owner, with_quantiles = np.empty(n_samples), np.zeros(n_samples, np.int32), {}
    for position, pairs in enumerate(oldest_first, 1):
        predicted[pairs.row], owner[pairs.row] = pairs.predicted, position
        if pairs.levels:
            with_quantiles[position] = pairs.row, pairs.table
    rows = np.flatnonzero(owner)
    return Pairs(rows, predicted[rows], overlaid(owner, with_quantiles)[rows])
