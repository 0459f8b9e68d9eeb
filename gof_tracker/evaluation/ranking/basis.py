"""The basis: the samples on which entrants are compared, and each entrant's score on it.

Entrants with the same digest cover the same samples, so their stored moments decide and no pair is read.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from gof_tracker.evaluation.arrays import Floats, Ints, Mask, Pairs, shared
from gof_tracker.evaluation.ranking.coverage import least_variation, reaches, variation_shares
from gof_tracker.evaluation.ranking.digests import digest_of
from gof_tracker.evaluation.ranking.entrant import Entrant, Members
from gof_tracker.evaluation.ranking.source import PairSource, covered_by
from gof_tracker.evaluation.ranking.verdict import Overlap
from gof_tracker.evaluation.statistics.statistic import Statistic

_NEARLY_ALL = 0.99


@dataclass(frozen=True)
class Basis:
    """Empty, where no entrant can be ranked."""

    shared_by: tuple[Members, ...] = ()  # the entrant it starts from, then those it shrank for
    n: int = 0
    n_dropped: int = 0
    digest: int = 0


@dataclass(frozen=True)
class Rule:
    metric: Statistic
    min_coverage: float
    source: PairSource
    common: bool = False
    pairwise: bool = False
    _own_keys: dict[Members, float | None] = field(default_factory=dict)
    _masks: dict[Basis, Mask] = field(default_factory=dict)
    _variations: dict[Basis, Floats] = field(default_factory=dict)

    def basis(self, entrants: Sequence[Entrant]) -> Basis:
        own_keys = self.own_keys(entrants)
        order = sorted((each for each in entrants if each.id in own_keys), key=lambda each: (-each.n, each.id))
        if not order:
            return Basis()
        start = basis = Basis((order[0].members,), order[0].n, 0, order[0].digest)
        if self.min_coverage == 1 and not self.common:
            return basis
        rivals = sorted(order, key=lambda entrant: own_keys[entrant.id])
        covering = {start.digest}
        for entrant in order:
            if not basis.n or not self.is_enough(entrant.n, start):
                break
            if entrant.digest in covering:
                continue
            part = self.rows_in(basis, entrant)
            if len(part) < basis.n:
                if not self.common and not self._may_shrink(start, part, entrant, rivals):
                    continue
                digest = digest_of(self.source.numbers[part])
                basis = Basis((*basis.shared_by, entrant.members), len(part), start.n - len(part), digest)
            covering.add(entrant.digest)
        return basis

    def is_enough(self, n: int, basis: Basis) -> bool:
        """Whether the basis could shrink to this many samples."""
        return self.common or (n > 0 and reaches(n / (basis.n + basis.n_dropped), self.min_coverage))

    def rows_in(self, basis: Basis, entrant: Entrant) -> Ints:
        rows = self.source.pairs(entrant.members).row
        inside: Ints = rows[self._mask(basis)[rows]]
        return inside

    def own_keys(self, entrants: Sequence[Entrant]) -> dict[int, float]:
        """By id, the sort keys of those that have a score on their own pairs."""
        unknown = [each for each in entrants if each.n and each.members not in self._own_keys]
        for entrant, score in zip(unknown, self.source.own_values(unknown, self.metric), strict=True):
            self._own_keys[entrant.members] = self._sort_key(score)
        return {each.id: key for each in entrants if each.n and (key := self._own_keys[each.members]) is not None}

    def keys_on(self, basis: Basis, entrants: Sequence[Entrant]) -> dict[int, float]:
        """By id, the sort keys of those that cover the basis and have a score on it."""
        own_keys, keys = self.own_keys(entrants), {}
        for entrant in entrants:
            key = own_keys.get(entrant.id)
            if key is not None and entrant.digest != basis.digest:
                key = self._key_on(self._mask(basis), basis.n, entrant) if entrant.n > basis.n else None
            if key is not None:
                keys[entrant.id] = key
        return keys

    def pairs_on(self, basis: Basis, entrant: Entrant) -> Pairs:
        pairs = self.source.pairs(entrant.members)
        return pairs[self._mask(basis)[pairs.row]]

    def key_of(self, pairs: Pairs) -> float | None:
        (score,) = self.source.scores(pairs).values(self.metric)
        return self._sort_key(score)

    def overlap(self, entrant: Entrant, winner: Entrant, basis: Basis) -> Overlap:
        both = shared(self.source.pairs(entrant.members), self.source.pairs(winner.members))
        (own,), (rival,) = (self.source.scores(side).values(self.metric) for side in both)
        beats = own is not None and rival is not None and self.metric.sort_key(own) < self.metric.sort_key(rival)
        inside = self.rows_in(basis, entrant)
        return Overlap(len(inside), self._variation(basis, inside), len(both[0]), own, rival, beats)

    def _may_shrink(self, start: Basis, part: Ints, entrant: Entrant, rivals: list[Entrant]) -> bool:
        """For a gap too small to matter, or for an entrant that then wins, unless it skips the extremes."""
        if not self.is_enough(len(part), start):
            return False
        variation = self._variation(start, part)
        if reaches(min(len(part) / start.n, variation), _NEARLY_ALL):
            return True
        return reaches(variation, least_variation(self.min_coverage)) and self._comes_first(entrant, rivals, part)

    def _comes_first(self, entrant: Entrant, rivals: list[Entrant], rows: Ints) -> bool:
        part, n = np.zeros(len(self.source.observed), bool), len(rows)
        part[rows] = True
        own = self._key_on(part, n, entrant)
        if own is None:
            return False
        for position, rival in enumerate(rivals):
            if rival is not entrant and rival.n >= n:
                key = self._key_on(part, n, rival)
                if key is not None and (key, rival.id) < (own, entrant.id):
                    rivals.insert(0, rivals.pop(position))  # it will likely stop the next one too
                    return False
        return True

    def _key_on(self, part: Mask, n: int, entrant: Entrant) -> float | None:
        """None unless the entrant covers all `n` samples of the part."""
        pairs = self.source.pairs(entrant.members)
        inside = part[pairs.row]
        if not n or np.count_nonzero(inside) < n:
            return None
        return self._own_keys[entrant.members] if n == entrant.n else self.key_of(pairs[inside])

    def _sort_key(self, score: float | None) -> float | None:
        return None if score is None else self.metric.sort_key(score)

    def _mask(self, basis: Basis) -> Mask:
        if basis not in self._masks:
            self._masks.clear()  # a basis only shrinks, and the larger ones are not needed again
            self._masks[basis] = covered_by(self.source, basis.shared_by)
        return self._masks[basis]

    def _variation(self, basis: Basis, rows: Ints) -> float:
        if basis not in self._variations:
            self._variations[basis] = variation_shares(self.source.observed, self._mask(basis))
        return float(self._variations[basis][rows].sum())
