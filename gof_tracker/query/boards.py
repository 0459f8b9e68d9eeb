"""The ranking that a question asks for: the stored one where that will do, else one worked out afresh."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from gof_tracker.common.clock import instant
from gof_tracker.evaluation.ranking.entrant import Version
from gof_tracker.evaluation.ranking.verdict import Place, Verdict
from gof_tracker.evaluation.statistics.statistic import Statistics
from gof_tracker.query.question import Question
from gof_tracker.standings.selection import RankBy
from gof_tracker.storage import rankings
from gof_tracker.storage.state import SampleCounts, State

if TYPE_CHECKING:
    from gof_tracker.evaluation.arrays import Pairs
    from gof_tracker.standings.group import Group


@dataclass(frozen=True)
class Board:
    """The ranking of one group. The stored one has no `group`."""

    ranked: list[Place]
    unranked: list[Place]
    verdict: Verdict
    n_basis: int  # 0 where each of the ranked has its own pairs
    group: "Group | None" = None

    @property
    def name(self) -> str | None:
        return self.group.name if self.group else None

    def pairs_of(self, group: "Group", place: Place) -> "Pairs":
        """Those that the place's statistics are of: the basis, or else its own."""
        is_cut = place.sort_key is not None and 0 < self.n_basis < place.n_own
        return group.pairs_on(self.verdict.shared_by if is_cut else (), place.version.members)


def boards(question: Question, top: int | None = None, only_challengers: bool = False) -> list[Board]:
    session, state = question.session, question.state
    if question.is_now and question.selection.is_whole and question.rank_by == RankBy():
        ranked = rankings.ranked_places(session, state, top)
        unranked = rankings.unranked_places(session, state, only_challengers)
        found = [
            Board(ranked, unranked, rankings.stored_verdict(session, state), ranked[0].statistics["n"] if ranked else 0)
        ]
    else:
        found = _ranked_afresh(question, top, only_challengers)
    for board in found:
        _sort_unranked(question, board)
    return found


def _sort_unranked(question: Question, board: Board) -> None:
    """By their own scores. Where nobody can win, that order would pass for a ranking, so they stay as recorded."""
    metric = question.rank_by.metric

    def own_key(place: Place) -> float:
        score = place.statistics[metric.name]
        return float("inf") if score is None or not place.n_own or board.verdict.obstacle else metric.sort_key(score)

    board.unranked.sort(key=lambda place: (own_key(place), place.version.id))


def _ranked_afresh(question: Question, top: int | None, only_challengers: bool) -> list[Board]:
    from gof_tracker.evaluation.ranking.ranker import rank
    from gof_tracker.standings.statistics import places_of
    from gof_tracker.standings.upkeep import active_entrants

    if question.selection.takes_all and not question.rank_by.per_model:
        by_group = [active_entrants(question.session, question.state, question.version_ids)]
    else:
        by_group = question.entrants(question.versions_to_rank)
    groups = question.scope.groups
    ranked = [rank(group.rule(question.rank_by), entrants) for group, entrants in zip(groups, by_group, strict=True)]
    wanted = [(ranking, ranking.ranked()[:top] + ranking.unranked()) for ranking in ranked]
    places = places_of(question.scope, question.rank_by, wanted)
    return [
        Board(
            [place for place in shown if place.sort_key is not None],
            [place for place in shown if place.sort_key is None and (place.beats_winner or not only_challengers)],
            ranking.verdict,
            ranking.basis.n,
            group,
        )
        for group, ranking, shown in zip(groups, ranked, places, strict=True)
    ]


def own_statistics(question: Question, version: Version) -> list[Statistics]:
    """One version on its own pairs, in each group."""
    from gof_tracker.standings.statistics import statistics_of

    found = statistics_of(question.scope, question.rank_by, question.members(version))
    return with_relative(question, version, found)


def with_relative(question: Question, version: Version, by_group: list[Statistics]) -> list[Statistics]:
    """With --pairwise a version's score depends on all its rivals, so they are ranked."""
    if not question.rank_by.pairwise:
        return by_group
    relative = (
        next((place.statistics["relative"] for place in board.ranked if place.version == version), None)
        for board in boards(question)
    )
    return [statistics | {"relative": value} for statistics, value in zip(by_group, relative, strict=True)]


def about(state: State, counts: SampleCounts, version: Version, n_covered: int) -> dict[str, Any]:
    """The fields that start every row about a version."""
    return {
        "dataset": state.name,
        "model": version.model,
        "version": version.name,
        "revision": state.revision.number,
        "recorded_at": instant(version.recorded_at),
        "n_samples": counts.n_samples,
        "n_censored": counts.n_censored,
        "coverage": counts.coverage(n_covered),
        "n_versions": version.n_versions,
    }
