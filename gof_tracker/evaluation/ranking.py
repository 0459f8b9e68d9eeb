"""The ranking rule: versions are compared on the same samples, the basis.

Versions with the same digest cover the same samples, so their stored moments decide and no pair is read.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np

from gof_tracker.evaluation.arrays import Floats, Ints, Mask, Pairs, shared
from gof_tracker.evaluation.entrant import Entrant
from gof_tracker.evaluation.moments import digest_of, moments_of
from gof_tracker.evaluation.statistics import Moments, Statistic, all_statistics


class PairSource(Protocol):
    @property
    def observed(self) -> Floats: ...
    @property
    def numbers(self) -> Ints: ...
    def pairs(self, version: int) -> Pairs: ...


@dataclass(frozen=True)
class Basis:
    """Empty, where no version can be ranked."""

    shapers: tuple[int, ...] = ()  # the version it starts from, then those it shrank for
    n: int = 0
    n_dropped: int = 0
    digest: int = 0


def covered_by(source: PairSource, versions: Sequence[int]) -> Mask:
    """The samples that all these versions cover."""
    mask = np.zeros(len(source.observed), bool)
    for position, version in enumerate(versions):
        rows = source.pairs(version).row
        kept = rows[mask[rows]] if position else rows
        mask[:] = False
        mask[kept] = True
    return mask


class Overlap(NamedTuple):
    """An unranked version and the winner, on the samples that both cover."""

    n: int
    n_in_basis: int
    score: float | None
    winner_score: float | None
    beats_winner: bool


class Place(NamedTuple):
    """A version's moments on the basis and its sort key, or its own moments and None if it is unranked."""

    entrant: Entrant
    moments: Moments
    key: float | None

    def statistics(self) -> Sequence[Any]:
        return self.entrant.statistics() if self.moments is self.entrant.moments else all_statistics(self.moments)


@dataclass(frozen=True)
class Rule:
    metric: Statistic
    min_coverage: float
    source: PairSource
    common: bool = False
    _masks: dict[tuple[int, ...], Mask] = field(default_factory=dict)

    def basis(self, entrants: Sequence[Entrant]) -> Basis:
        own_keys = {entrant.id: key for entrant in entrants if (key := self._key(entrant.moments)) is not None}
        order = sorted((e for e in entrants if e.id in own_keys), key=lambda e: (-e.moments.n, e.id))
        if not order:
            return Basis()
        start = order[0]
        basis = Basis((start.id,), start.moments.n, 0, start.digest)
        if self.min_coverage == 1 and not self.common:
            return basis
        least = 0 if self.common else max(1, self.min_coverage * start.moments.n - 1e-9)
        rivals = sorted(order, key=lambda entrant: own_keys[entrant.id])
        covering = {start.digest}
        for entrant in order:
            if entrant.moments.n < least or entrant.digest in covering:
                continue
            part = self.mask(basis) & covered_by(self.source, [entrant.id])
            n = int(np.count_nonzero(part))
            if n < basis.n:
                if n < least or not (self.common or self._comes_first(entrant, rivals, part, n)):
                    continue
                digest = digest_of(self.source.numbers[part])
                basis = Basis((*basis.shapers, entrant.id), n, start.moments.n - n, digest)
            covering.add(entrant.digest)
        return basis

    def places(self, entrants: Sequence[Entrant], basis: Basis) -> list[Place]:
        """The ranked versions, best first, and then the others by their own scores."""
        places = [self._place(entrant, basis) for entrant in entrants]

        def order(place: Place) -> tuple[bool, bool, float, int]:
            key = self._key(place.moments) if place.key is None else place.key
            return place.key is None, key is None, key or 0.0, place.entrant.id

        return sorted(places, key=order)

    def overlap(self, version: int, winner: int, basis: Basis) -> Overlap:
        pairs = self.source.pairs(version)
        mine, theirs = shared(pairs, self.source.pairs(winner))
        observed = self.source.observed[mine.row]
        own, rival = (self.metric.of(moments_of(observed, side.predicted)) for side in (mine, theirs))
        beats = own is not None and rival is not None and self.metric.sort_key(own) < self.metric.sort_key(rival)
        return Overlap(len(mine), int(np.count_nonzero(self.mask(basis)[pairs.row])), own, rival, beats)

    def mask(self, basis: Basis) -> Mask:
        if basis.shapers not in self._masks:
            self._masks[basis.shapers] = covered_by(self.source, basis.shapers)
        return self._masks[basis.shapers]

    def _place(self, entrant: Entrant, basis: Basis) -> Place:
        own_key = self._key(entrant.moments)
        if own_key is not None:
            if entrant.digest == basis.digest:
                return Place(entrant, entrant.moments, own_key)
            moments = self._moments_on(entrant, self.mask(basis), basis.n) if entrant.moments.n > basis.n else None
            if moments and (key := self._key(moments)) is not None:
                return Place(entrant, moments, key)
        return Place(entrant, entrant.moments, None)

    def _comes_first(self, entrant: Entrant, rivals: list[Entrant], part: Mask, n: int) -> bool:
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

    def _moments_on(self, entrant: Entrant, part: Mask, n: int) -> Moments | None:
        """None unless the version covers all `n` samples of the part."""
        pairs = self.source.pairs(entrant.id)
        inside = part[pairs.row]
        if np.count_nonzero(inside) < n:
            return None
        if n == entrant.moments.n:
            return entrant.moments
        return moments_of(self.source.observed[pairs.row[inside]], pairs.predicted[inside])

    def _key(self, moments: Moments | None) -> float | None:
        value = self.metric.of(moments) if moments and moments.n else None
        return None if value is None else self.metric.sort_key(value)


def still_holds(basis: Basis, shapers: tuple[int, ...]) -> bool:
    """Whether the basis of a few versions is that of the whole field, after a new version has joined.

    The few are the newcomer, the winner and the earlier `shapers`. One more rival cannot help a version
    that failed to shrink the basis, so if they give the same shapers, the whole field does too.
    """
    return basis.shapers == shapers
