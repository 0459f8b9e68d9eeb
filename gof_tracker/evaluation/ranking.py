"""Rank a field of entrants, or find that none can win. Writes, replays and queries all rank here."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np

from gof_tracker.evaluation.basis import Basis, Place, Rule
from gof_tracker.evaluation.entrant import Entrant
from gof_tracker.evaluation.source import by_model, joined, one_per_digest, per_model
from gof_tracker.evaluation.verdict import Obstacle, Overlap, Verdict

_MOST_APART = 0.2  # of the paired samples


@dataclass(frozen=True)
class Ranking:
    """Under an obstacle, no place is ranked."""

    basis: Basis
    places: list[Place]
    obstacle: Obstacle | None = None
    contested: bool = False

    @property
    def winner(self) -> Place | None:
        return self.places[0] if self.places and self.places[0].key is not None else None

    @property
    def verdict(self) -> Verdict:
        winner = self.winner.entrant.id if self.winner else None
        return Verdict(self.basis.shapers, self.basis.n_dropped, winner, self.obstacle, self.contested)


def rank(rule: Rule, entrants: Sequence[Entrant]) -> Ranking:
    basis = rule.basis(entrants)
    if _lie_apart(rule, basis, entrants):
        return _without_winner(basis, entrants, "apart")
    return _unless_a_model_is_better(rule, Ranking(basis, rule.places(entrants, basis)), entrants)


def rank_newcomer(
    rule: Rule, earlier: Verdict, newcomer: Entrant, field: Callable[[Collection[int] | None], list[Entrant]]
) -> Ranking | None:
    """The ranking after one more entrant, with only its place and the winner's. None if all must be ranked again.

    `field` gives the entrants with some ids, or with None all. One more rival cannot help an entrant that failed
    to shrink the basis, so if the newcomer, the winner and the shapers give the same basis, the whole field does.
    """
    shapers = {id for members in earlier.shapers for id in members}
    few = field(shapers if earlier.winner is None else shapers | {earlier.winner})
    basis = rule.basis([*few, newcomer])
    if rule.common or basis.shapers != earlier.shapers:
        return None
    if earlier.winner is None:
        stays = not newcomer.moments.n or (earlier.obstacle == "apart" and _shares_nothing(rule, basis, newcomer))
        return _without_winner(basis, [newcomer], earlier.obstacle) if stays else None
    places = rule.places([*(each for each in few if each.id == earlier.winner), newcomer], basis)
    ranking = Ranking(basis, places, contested=earlier.contested)
    if not newcomer.moments.n or (places[-1].key is not None and not earlier.contested):
        return ranking
    entrants = field(None)
    if _shares_nothing(rule, basis, newcomer) and _lie_apart(rule, basis, entrants):
        return None
    ranking = _unless_a_model_is_better(rule, ranking, entrants)
    return None if ranking.obstacle else ranking


def _without_winner(basis: Basis, entrants: Sequence[Entrant], obstacle: Obstacle | None) -> Ranking:
    return Ranking(basis, [Place.unranked(entrant) for entrant in entrants], obstacle)


def _shares_nothing(rule: Rule, basis: Basis, entrant: Entrant) -> bool:
    if entrant.digest == basis.digest or entrant.moments.n + basis.n > rule.source.n_scorable:
        return False
    return not len(rule.rows_in(basis, entrant))


def _lie_apart(rule: Rule, basis: Basis, entrants: Sequence[Entrant]) -> bool:
    """Whether the entrants that share no sample with the basis pair more than a fifth of all paired samples."""
    source = rule.source
    if not basis.shapers or source.n_scorable - basis.n <= _MOST_APART * source.n_scorable:
        return False
    distinct = one_per_digest(entrants)
    apart = [entrant for entrant in distinct if _shares_nothing(rule, basis, entrant)]

    def n_paired(some: list[Entrant]) -> int:
        paired = np.zeros(len(source.observed), bool)
        for entrant in some:
            paired[source.pairs(entrant.members).row] = True
        return int(np.count_nonzero(paired))

    return bool(apart) and n_paired(apart) > _MOST_APART * n_paired(distinct)


def _unless_a_model_is_better(rule: Rule, ranking: Ranking, entrants: Sequence[Entrant]) -> Ranking:
    """A model that was retrained often has no version to rank, and must not lose to one that never changed."""
    if ranking.winner is None:
        return ranking
    basis, winner, models = ranking.basis, ranking.winner.entrant, by_model(entrants)
    others = (versions for model, versions in models.items() if model != winner.model)
    outsiders = [joined(rule.source, versions) for versions in others if _is_outsider(rule, basis, versions)]
    if len(models) < len(entrants):
        unbeaten = {each.model for each in outsiders if _holds_up(rule.overlap(each, winner, basis))}
        best = rank(rule, per_model(rule.source, entrants)).winner if unbeaten else None
        if best and best.entrant.model in unbeaten:
            return _without_winner(basis, entrants, "model")
    return Ranking(basis, ranking.places, contested=bool(outsiders))


def _is_outsider(rule: Rule, basis: Basis, versions: list[Entrant]) -> bool:
    """Whether none of a model's versions is ranked, while together they may have enough pairs."""
    n_at_most = sum({version.digest: version.moments.n for version in versions}.values())
    return rule.is_enough(n_at_most, basis) and all(rule.place(version, basis).key is None for version in versions)


def _holds_up(overlap: Overlap) -> bool:
    """A winning version that is better than a model, wherever both predict, has won fairly."""
    return overlap.beats_winner or not overlap.n_shared
