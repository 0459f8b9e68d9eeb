"""The basis: the samples on which entrants are compared, and each entrant's score on it.

Entrants with the same digest cover the same samples, so their stored moments decide and no pair is read.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from gof_tracker.evaluation.ranking.coverage import least_variation, reaches
from gof_tracker.evaluation.ranking.entrant import Entrant, Members, SharedBy
from gof_tracker.evaluation.ranking.source import Source
from gof_tracker.evaluation.ranking.verdict import Overlap
from gof_tracker.evaluation.statistics.statistic import Statistic

_NEARLY_ALL = 0.99


@dataclass(frozen=True)
class Basis:
    """Empty, where no entrant can be ranked."""

    shared_by: SharedBy = ()  # the entrant it starts from, then those it shrank for
    n: int = 0
    n_dropped: int = 0
    digest: int = 0

    def within(self, entrant: Entrant) -> SharedBy:
        return (*self.shared_by, entrant.members)


@dataclass(frozen=True)
class Rule:
    metric: Statistic
    min_coverage: float
    source: Source
    common: bool = False
    pairwise: bool = False
    known_keys: dict[Members, float | None] = field(default_factory=dict)  # on their own pairs
    known_against: dict[Members, dict[int, float | None]] = field(default_factory=dict)  # by a rival's digest

    def forget(self, members: Members) -> None:
        """Their pairs have changed. A replay hands what is known of the others on to its next rule."""
        self.known_keys.pop(members, None)
        self.known_against.pop(members, None)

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
            n = self.source.size(part := basis.within(entrant))
            if n < basis.n:
                if not self.common and not self._may_shrink(start, part, n, entrant, rivals):
                    continue
                basis = Basis(part, n, start.n - n, self.source.digest(part))
            covering.add(entrant.digest)
        return basis

    def is_enough(self, n: int, basis: Basis) -> bool:
        """Whether the basis could shrink to this many samples."""
        return self.common or (n > 0 and reaches(n / (basis.n + basis.n_dropped), self.min_coverage))

    def own_keys(self, entrants: Sequence[Entrant]) -> dict[int, float]:
        """By id, the sort keys of those that have a score on their own pairs."""
        unknown = [each for each in entrants if each.n and each.members not in self.known_keys]
        for entrant, score in zip(unknown, self.source.own_values(unknown, self.metric), strict=True):
            self.known_keys[entrant.members] = self._sort_key(score)
        return {each.id: key for each in entrants if each.n and (key := self.known_keys[each.members]) is not None}

    def keys_on(self, basis: Basis, entrants: Sequence[Entrant]) -> dict[int, float]:
        """By id, the sort keys of those that cover the basis and have a score on it."""
        own_keys, keys = self.own_keys(entrants), {}
        for entrant in entrants:
            key = own_keys.get(entrant.id)
            if key is not None and entrant.digest != basis.digest:
                key = self._key_on(basis.shared_by, basis.n, entrant) if entrant.n > basis.n else None
            if key is not None:
                keys[entrant.id] = key
        return keys

    def key_against(self, entrant: Entrant, rival: Entrant) -> float | None:
        """On those of its pairs that the rival has too."""
        known = self.known_against.setdefault(entrant.members, {})
        if rival.digest not in known:
            known[rival.digest] = self._sort_key(self._score((rival.members,), entrant))
        return known[rival.digest]

    def overlap(self, entrant: Entrant, winner: Entrant, basis: Basis) -> Overlap:
        source, part, both = self.source, basis.within(entrant), (winner.members, entrant.members)
        own, rival = self._score(both, entrant), self._score(both, winner)
        beats = own is not None and rival is not None and self.metric.sort_key(own) < self.metric.sort_key(rival)
        return Overlap(source.size(part), source.variation(part, basis.shared_by), source.size(both), own, rival, beats)

    def _may_shrink(self, start: Basis, part: SharedBy, n: int, entrant: Entrant, rivals: list[Entrant]) -> bool:
        """For a gap too small to matter, or for an entrant that then wins, unless it skips the extremes."""
        if not self.is_enough(n, start):
            return False
        variation = self.source.variation(part, start.shared_by)
        if reaches(min(n / start.n, variation), _NEARLY_ALL):
            return True
        return reaches(variation, least_variation(self.min_coverage)) and self._comes_first(entrant, rivals, part, n)

    def _comes_first(self, entrant: Entrant, rivals: list[Entrant], part: SharedBy, n: int) -> bool:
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

    def _key_on(self, part: SharedBy, n: int, entrant: Entrant) -> float | None:
        """None unless the entrant covers all `n` samples of the part."""
        if not n or (entrant.members not in part and self.source.size((*part, entrant.members)) < n):
            return None
        return self.known_keys[entrant.members] if n == entrant.n else self._sort_key(self._score(part, entrant))

    def _score(self, shared_by: SharedBy, entrant: Entrant) -> float | None:
        scores: list[float | None] = self.source.scores_on(shared_by, entrant.members).values(self.metric)
        return scores[0]

    def _sort_key(self, score: float | None) -> float | None:
        return None if score is None else self.metric.sort_key(score)
