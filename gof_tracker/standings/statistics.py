"""All that a result says of a version's pairs: the statistics, and what the scoring options add to them."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from gof_tracker.evaluation.arrays import Pairs, shared
from gof_tracker.evaluation.ranking.entrant import Entrant, Members
from gof_tracker.evaluation.ranking.ranker import Ranking, places_in
from gof_tracker.evaluation.ranking.verdict import Place
from gof_tracker.evaluation.scoring.across import wins
from gof_tracker.evaluation.statistics.scores import GroupedPairs, Scores
from gof_tracker.evaluation.statistics.statistic import Statistic, Statistics
from gof_tracker.standings.group import Group, RankedSamples
from gof_tracker.standings.scope import Scope
from gof_tracker.standings.selection import RankBy

Shown = Sequence[tuple[Ranking, Sequence[Entrant]]]  # for each group, its ranking and the entrants that are wanted


def statistics_of(group: Group, rank_by: RankBy, members: Members, pairs: Pairs | None = None) -> list[Statistics]:
    """For the group or, if it is a scope, for each of its groups. Without `pairs`, on all that the versions have."""
    scores = group.own_scores(members, rank_by.further) if pairs is None else group.scores(pairs)
    added: dict[str, Sequence[float | None]] = {**scores.counts(rank_by.metric)}
    if rank_by.baseline:
        added["skill"] = skills(group, rank_by, group.pairs(members) if pairs is None else pairs)
    if group.scoring.transform:
        added |= group.scorer.outside_counts(group.rows_outside(members))
    return scores.statistics(rank_by.further, **added)


def entrant_statistics(
    group: RankedSamples, rank_by: RankBy, entrant: Entrant, ranking: Ranking | None = None
) -> Statistics:
    """For a replay: on its own pairs, or those that its place in the ranking is about."""
    if _follow_from_moments(group, rank_by):
        moments = ranking.moments_of(entrant) if ranking else entrant.moments
        return GroupedPairs.summed([moments]).statistics(rank_by.further)[0]
    on, members = ranking.cut_to(entrant) if ranking else (), entrant.members
    scores = group.scores_on(on, members)
    added: dict[str, Sequence[float | None]] = {**scores.counts(rank_by.metric)}
    if baseline := rank_by.baseline and rank_by.baseline.members:
        sides = group.scores_on((*on, baseline), members), group.scores_on((*on, members), baseline)
        added["skill"] = _skills(rank_by.metric, *sides)
    return scores.statistics(rank_by.further, **added)[0]


def _follow_from_moments(group: RankedSamples, rank_by: RankBy) -> bool:
    return group.scoring.is_plain and not rank_by.baseline and all(each.from_moments for each in rank_by.further)


def skills(group: Group, rank_by: RankBy, pairs: Pairs) -> list[float | None]:
    """On those of the pairs that the baseline has too."""
    assert rank_by.baseline is not None
    return _skills(rank_by.metric, *map(group.scores, shared(pairs, group.pairs(rank_by.baseline.members))))


def _skills(metric: Statistic, *own_and_baseline: Scores) -> list[float | None]:
    """None where the baseline is perfect, or has no score."""
    own, baseline = (metric.shortfall(each.evaluate(metric).values) for each in own_and_baseline)
    with np.errstate(all="ignore"):
        skill = np.where((own >= 0) & (baseline > 0), 1 - own / baseline, np.nan)
    return [value if np.isfinite(value) else None for value in skill.tolist()]


def places_of(scope: Scope, rank_by: RankBy, shown: Shown) -> list[list[Place]]:
    if _follow_from_moments(scope, rank_by):
        places = places_in(shown, rank_by.further)
    else:
        places = _places_from_pairs(scope, rank_by, shown)
    for group, (ranking, _), of_group in zip(scope.groups, shown, places, strict=True):
        added = {"wins": _wins(group, ranking)} if scope.scoring.across else {}
        added |= {"relative": relatives(ranking, rank_by)} if rank_by.pairwise else {}
        for at, place in enumerate(of_group if added else ()):
            own = {name: by_id.get(place.version.id) for name, by_id in added.items()}
            of_group[at] = place._replace(statistics=place.statistics | own)
    return places


def relatives(ranking: Ranking, rank_by: RankBy) -> dict[int, float]:
    """By id. A pairwise ranking's keys are the relative scores."""
    if not rank_by.baseline:
        return ranking.sort_keys
    baseline = ranking.sort_keys.get(rank_by.baseline.id)
    return {id: relative / baseline for id, relative in ranking.sort_keys.items()} if baseline else {}


def _places_from_pairs(scope: Scope, rank_by: RankBy, shown: Shown) -> list[list[Place]]:
    """Each version is scored once, in all groups: on the basis where it is ranked, and else on its own pairs."""
    cut_in: dict[Members, list[tuple[int, Ranking]]] = defaultdict(list)
    for position, (ranking, entrants) in enumerate(shown):
        for entrant in entrants:
            cut_in[entrant.members] += [(position, ranking)] if ranking.is_cut(entrant) else []
    found = {
        members: statistics_of(scope, rank_by, members, _on_the_bases(scope, members, cuts) if cuts else None)
        for members, cuts in cut_in.items()
    }
    return [
        [ranking.place(entrant, found[entrant.members][position]) for entrant in entrants]
        for position, (ranking, entrants) in enumerate(shown)
    ]


def _on_the_bases(scope: Scope, members: Members, cuts: list[tuple[int, Ranking]]) -> Pairs:
    pairs, bounds = scope.pairs(members), scope.scorer.bounds
    counts = np.ones(len(scope.observed), bool)
    for position, ranking in cuts:
        counts[bounds[position] : bounds[position + 1]] = scope.groups[position].covered_by(ranking.basis.shared_by)
    return pairs[counts[pairs.row]]


def _wins(group: Group, ranking: Ranking) -> dict[int, float]:
    """By id, in how many parts each of the ranked is the best. A pairwise ranking has no parts that all share."""
    metric, ranked = ranking.rule.metric, ranking.ranked()
    if not ranked or (ranking.rule.pairwise and len({entrant.digest for entrant in ranked}) > 1):
        return {}
    each = (
        group.scores_on(on, one.members) if (on := ranking.cut_to(one)) else group.own_scores(one.members, [metric])
        for one in ranked
    )
    counts = wins([scores.shortfalls(metric) for scores in each])
    return {entrant.id: count for entrant, count in zip(ranked, counts, strict=True)}
