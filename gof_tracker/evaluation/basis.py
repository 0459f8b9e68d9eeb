"""The basis: the samples on which entrants are compared, and each entrant's place on it.

Entrants with the same digest cover the same samples, so their stored moments decide and no pair is read.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from gof_tracker.evaluation.arrays import Floats, Ints, Mask, shared
from gof_tracker.evaluation.coverage import least_variation, reaches, variation_shares
from gof_tracker.evaluation.entrant import Entrant, Members
from gof_tracker.evaluation.moments import digest_of, moments_of
from gof_tracker.evaluation.source import PairSource, covered_by
from gof_tracker.evaluation.statistics import Moments, Statistic, all_statistics
from gof_tracker.evaluation.verdict import Overlap

_NEARLY_ALL = 0.99


@dataclass(frozen=True)
class Basis:
    """Empty, where no entrant can be ranked."""

    shapers: tuple[Members, ...] = ()  # the entrant it starts from, then those it shrank for
    n: int = 0
    n_dropped: int = 0
    digest: int = 0

    @property
    def n_at_start(self) -> int:
        return self.n + self.n_dropped


class Place(NamedTuple):
    """An entrant's moments on the basis and its sort key, or its own moments and None if it is unranked."""

    entrant: Entrant
    moments: Moments
    key: float | None

    @classmethod
    def unranked(cls, entrant: Entrant) -> "Place":
        return cls(entrant, entrant.moments, None)

    def statistics(self) -> Sequence[Any]:
        return self.entrant.statistics() if self.moments is self.entrant.moments else all_statistics(self.moments)


@dataclass(frozen=True)
class Rule:
    metric: Statistic
    min_coverage: float
    source: PairSource
    common: bool = False
    _masks: dict[tuple[Members, ...], Mask] = field(default_factory=dict)
    _variations: dict[tuple[Members, ...], Floats] = field(default_factory=dict)

    def basis(self, entrants: Sequence[Entrant]) -> Basis:
        own_keys = {entrant.id: key for entrant in entrants if (key := self._key(entrant.moments)) is not None}
        order = sorted((e for e in entrants if e.id in own_keys), key=lambda e: (-e.moments.n, e.id))
        if not order:
            return Basis()
        start = basis = Basis((order[0].members,), order[0].moments.n, 0, order[0].digest)
        if self.min_coverage == 1 and not self.common:
            return basis
        rivals = sorted(order, key=lambda entrant: own_keys[entrant.id])
        covering = {start.digest}
        for entrant in order:
            if not basis.n or not self.is_enough(entrant.moments.n, start):
                break
            if entrant.digest in covering:
                continue
            part = self.rows_in(basis, entrant)
            if len(part) < basis.n:
                if not self.common and not self._may_shrink(start, part, entrant, rivals):
                    continue
                digest = digest_of(self.source.numbers[part])
                basis = Basis((*basis.shapers, entrant.members), len(part), start.n - len(part), digest)
            covering.add(entrant.digest)
        return basis

    def is_enough(self, n: int, basis: Basis) -> bool:
        """Whether the basis could shrink to this many samples."""
        return self.common or (n > 0 and reaches(n / basis.n_at_start, self.min_coverage))

    def rows_in(self, basis: Basis, entrant: Entrant) -> Ints:
        rows = self.source.pairs(entrant.members).row
        inside: Ints = rows[self._mask(basis)[rows]]
        return inside

    def places(self, entrants: Sequence[Entrant], basis: Basis) -> list[Place]:
        """The ranked entrants, best first, and then the others by their own scores."""

        def order(place: Place) -> tuple[bool, bool, float, int]:
            key = self._key(place.moments) if place.key is None else place.key
            return place.key is None, key is None, key or 0.0, place.entrant.id

        return sorted((self.place(entrant, basis) for entrant in entrants), key=order)

    def place(self, entrant: Entrant, basis: Basis) -> Place:
        own_key = self._key(entrant.moments)
        if own_key is not None and entrant.digest == basis.digest:
            return Place(entrant, entrant.moments, own_key)
        if own_key is not None and entrant.moments.n > basis.n:
            moments = self._moments_on(entrant, self._mask(basis), basis.n)
            if moments and (key := self._key(moments)) is not None:
                return Place(entrant, moments, key)
        return Place.unranked(entrant)

    def overlap(self, entrant: Entrant, winner: Entrant, basis: Basis) -> Overlap:
        mine, theirs = shared(self.source.pairs(entrant.members), self.source.pairs(winner.members))
        observed = self.source.observed[mine.row]
        own, rival = (self.metric.of(moments_of(observed, side.predicted)) for side in (mine, theirs))
        beats = own is not None and rival is not None and self.metric.sort_key(own) < self.metric.sort_key(rival)
        inside = self.rows_in(basis, entrant)
        return Overlap(len(inside), self._variation(basis, inside), len(mine), own, rival, beats)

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
        own = self._key(self._moments_on(entrant, part, n))
        if own is None:
            return False
        for position, rival in enumerate(rivals):
            if rival is not entrant and rival.moments.n >= n:
                key = self._key(self._moments_on(rival, part, n))
                if key is not None and (key, rival.id) < (own, entrant.id):
                    rivals.insert(0, rivals.pop(position))  # it will likely stop the next one too
                    return False
        return True

    def _mask(self, basis: Basis) -> Mask:
        if basis.shapers not in self._masks:
            self._masks.clear()  # a basis only shrinks, and the larger ones are not needed again
            self._masks[basis.shapers] = covered_by(self.source, basis.shapers)
        return self._masks[basis.shapers]

    def _variation(self, basis: Basis, rows: Ints) -> float:
        if basis.shapers not in self._variations:
            self._variations[basis.shapers] = variation_shares(self.source.observed, self._mask(basis))
        return float(self._variations[basis.shapers][rows].sum())

    def _moments_on(self, entrant: Entrant, part: Mask, n: int) -> Moments | None:
        """None unless the entrant covers all `n` samples of the part."""
        pairs = self.source.pairs(entrant.members)
        inside = part[pairs.row]
        if np.count_nonzero(inside) < n:
            return None
        if n == entrant.moments.n:
            return entrant.moments
        return moments_of(self.source.observed[pairs.row[inside]], pairs.predicted[inside])

    def _key(self, moments: Moments | None) -> float | None:
        value = self.metric.of(moments) if moments and moments.n else None
        return None if value is None else self.metric.sort_key(value)
