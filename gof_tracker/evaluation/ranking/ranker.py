"""The one ranker: it ranks entrants, or finds that none can win. Writes, replays and queries all rank here."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from gof_tracker.evaluation.ranking.basis import Basis, Rule
from gof_tracker.evaluation.ranking.entrant import Entrant, SharedBy
from gof_tracker.evaluation.ranking.pairwise import relative_scores
from gof_tracker.evaluation.ranking.source import by_model, joined, one_per_digest
from gof_tracker.evaluation.ranking.verdict import Obstacle, Overlap, Place, Verdict
from gof_tracker.evaluation.statistics.scores import GroupedPairs
from gof_tracker.evaluation.statistics.statistic import Moments, Statistic, Statistics

_MOST_APART = 0.2  # of the paired samples

# Gives the entrants that hold some versions, by their ids; or with None all that take part.
FindEntrants = Callable[[Collection[int] | None], list[Entrant]]


@dataclass(frozen=True)
class Ranking:
    rule: Rule
    basis: Basis
    entrants: Sequence[Entrant]
    sort_keys: dict[int, float]  # of the ranked, by id; none under an obstacle
    obstacle: Obstacle | None = None
    contested: bool = False
    is_partial: bool = False  # it holds only a newcomer and the earlier winner, as no other has moved

    def ranked(self) -> list[Entrant]:
        ranked = (each for each in self.entrants if each.id in self.sort_keys)
        return sorted(ranked, key=lambda each: (self.sort_keys[each.id], each.id))

    def unranked(self) -> list[Entrant]:
        return [each for each in self.entrants if each.id not in self.sort_keys]

    def challengers(self) -> list[Entrant]:
        """The unranked that beat the winner on the samples that both cover."""
        return [each for each in self.unranked() if (overlap := self._overlap_of(each)) and overlap.beats_winner]

    @cached_property
    def winner(self) -> Entrant | None:
        return next(iter(self.ranked()), None)

    @property
    def verdict(self) -> Verdict:
        winner = self.winner
        return Verdict(self.basis.shared_by, self.basis.n_dropped, winner and winner.id, self.obstacle, self.contested)

    def is_cut(self, entrant: Entrant) -> bool:
        """Whether its place is about fewer pairs than its own: those of the basis."""
        return entrant.id in self.sort_keys and entrant.n > self.basis.n and not self.rule.pairwise

    def cut_to(self, entrant: Entrant) -> SharedBy:
        """What picks the pairs that its place is about."""
        return self.basis.shared_by if self.is_cut(entrant) else ()

    def moments_of(self, entrant: Entrant) -> Moments:
        if not self.is_cut(entrant):
            return entrant.moments
        return self.rule.source.moments_on(self.basis.shared_by, entrant.members)

    def place(self, entrant: Entrant, statistics: Statistics) -> Place:
        sort_key, overlap = self.sort_keys.get(entrant.id), self._overlap_of(entrant)
        return Place(entrant.version, sort_key, entrant.n, statistics, entrant.n_covered, overlap)

    def places(self, entrants: Sequence[Entrant]) -> list[Place]:
        return places_in([(self, entrants)])[0]

    def _overlap_of(self, entrant: Entrant) -> Overlap | None:
        if entrant.id in self.sort_keys or self.winner is None or not self.rule.own_keys([entrant]):
            return None
        return self.rule.overlap(entrant, self.winner, self.basis)


def places_in(
    wanted: Sequence[tuple[Ranking, Sequence[Entrant]]], further: Sequence[Statistic] = ()
) -> list[list[Place]]:
    """Some entrants' places in each of several rankings, from their moments. What no snapshot has is scored at once."""
    places: list[list[Place]] = []
    unscored: list[tuple[Moments, Statistics]] = []
    for ranking, entrants in wanted:
        places.append([])
        for entrant in entrants:
            moments = ranking.moments_of(entrant)
            statistics = entrant.statistics if moments is entrant.moments and not further else None
            if statistics is None:
                unscored.append((moments, statistics := {}))
            places[-1].append(ranking.place(entrant, statistics))
    scored = GroupedPairs.summed([moments for moments, _ in unscored]).statistics(further) if unscored else []
    for (_, statistics), values in zip(unscored, scored, strict=True):
        statistics.update(values)
    return places


def rank(rule: Rule, entrants: Sequence[Entrant]) -> Ranking:
    if rule.pairwise:
        return _rank_pairwise(rule, entrants)
    basis = rule.basis(entrants)
    if _lie_apart(rule, basis, entrants):
        return Ranking(rule, basis, entrants, {}, "apart")
    return _unless_a_model_is_better(Ranking(rule, basis, entrants, rule.keys_on(basis, entrants)), entrants)


def _rank_pairwise(rule: Rule, entrants: Sequence[Entrant]) -> Ranking:
    relative, scored = relative_scores(rule, entrants), rule.own_keys(entrants)
    apart = [each for each in entrants if each.id in scored and each.id not in relative]
    if _pair_too_many(rule, apart, entrants):
        return Ranking(rule, Basis(), entrants, {}, "apart")
    return Ranking(rule, Basis(), entrants, relative)


def rank_again(rule: Rule, earlier: Verdict, newcomer: Entrant | None, find: FindEntrants) -> Ranking:
    """After a write. If all that it did was to bring a `newcomer`, the others are seldom looked at."""
    quick = _rank_newcomer(rule, earlier, newcomer, find) if newcomer and not (rule.common or rule.pairwise) else None
    return quick or rank(rule, find(None))


def _rank_newcomer(rule: Rule, earlier: Verdict, newcomer: Entrant, find: FindEntrants) -> Ranking | None:
    """One more rival cannot help an entrant that failed to shrink the basis. So if the newcomer, the winner and
    those that share the basis give the same basis, all entrants do."""
    ids = {id for members in earlier.shared_by for id in members}
    few = find(ids if earlier.winner is None else ids | {earlier.winner})
    basis = rule.basis([*few, newcomer])
    if basis.shared_by != earlier.shared_by:
        return None
    if earlier.winner is None:
        stays = not newcomer.n or (earlier.obstacle == "apart" and _shares_nothing(rule, basis, newcomer))
        return Ranking(rule, basis, [newcomer], {}, earlier.obstacle, is_partial=True) if stays else None
    two = [*(each for each in few if each.id == earlier.winner), newcomer]
    ranking = Ranking(rule, basis, two, rule.keys_on(basis, two), contested=earlier.contested, is_partial=True)
    if not newcomer.n or (newcomer.id in ranking.sort_keys and not earlier.contested):
        return ranking
    entrants = find(None)
    if _shares_nothing(rule, basis, newcomer) and _lie_apart(rule, basis, entrants):
        return None
    ranking = _unless_a_model_is_better(ranking, entrants)
    return None if ranking.obstacle else ranking


def _shares_nothing(rule: Rule, basis: Basis, entrant: Entrant) -> bool:
    if entrant.digest == basis.digest or entrant.n + basis.n > rule.source.most_pairs:
        return False
    return not rule.source.size(basis.within(entrant))


def _lie_apart(rule: Rule, basis: Basis, entrants: Sequence[Entrant]) -> bool:
    """Whether the entrants that share no sample with the basis pair more than a fifth of all paired samples."""
    source = rule.source
    if not basis.shared_by or source.most_pairs - basis.n <= _MOST_APART * source.most_pairs:
        return False
    distinct = one_per_digest(entrants)
    apart = (entrant for entrant in distinct if _shares_nothing(rule, basis, entrant))
    # Of regular retrains, the first quarter will do, and the others' pairs are not read.
    first = list(islice(apart, len(distinct) // 4))
    if _n_paired(rule, first) > _MOST_APART * min(source.most_pairs, sum(entrant.n for entrant in distinct)):
        return True
    return _pair_too_many(rule, [*first, *apart], distinct)


def _pair_too_many(rule: Rule, apart: Sequence[Entrant], every: Sequence[Entrant]) -> bool:
    return bool(apart) and _n_paired(rule, apart) > _MOST_APART * _n_paired(rule, every)


def _n_paired(rule: Rule, entrants: Sequence[Entrant]) -> int:
    members = tuple(sorted(id for entrant in entrants for id in entrant.members))
    return rule.source.size((members,)) if members else 0


def _unless_a_model_is_better(ranking: Ranking, entrants: Sequence[Entrant]) -> Ranking:
    """A model that was retrained often has no version to rank, and must not lose to one that never changed."""
    rule, basis, winner = ranking.rule, ranking.basis, ranking.winner
    if winner is None:
        return ranking
    models = by_model(entrants)
    outsiders = [each for each in models.values() if _is_outsider(ranking, each)]
    if len(models) < len(entrants):
        rivals = (joined(rule.source, versions) for versions in outsiders)
        unbeaten = {each.version.model for each in rivals if _holds_up(rule.overlap(each, winner, basis))}
        of_models = replace(rule, known_keys={})
        best = rank(of_models, [joined(rule.source, each) for each in models.values()]).winner if unbeaten else None
        if best and best.version.model in unbeaten:
            return Ranking(rule, basis, entrants, {}, "model")
    return replace(ranking, contested=bool(outsiders))


def _is_outsider(ranking: Ranking, versions: list[Entrant]) -> bool:
    """Whether none of a model's versions is ranked, while together they may have enough pairs."""
    if any(version.id in ranking.sort_keys for version in versions):
        return False
    n_at_most = sum({version.digest: version.n for version in versions}.values())
    if not ranking.rule.is_enough(n_at_most, ranking.basis):
        return False
    return not ranking.is_partial or not ranking.rule.keys_on(ranking.basis, versions)


def _holds_up(overlap: Overlap) -> bool:
    """A winning version that is better than a model, wherever both predict, has won fairly."""
    return overlap.beats_winner or not overlap.n_shared
