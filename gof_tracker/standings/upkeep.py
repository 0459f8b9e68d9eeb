"""Keep the stored ranking and the record of winners in step with each write."""

from collections.abc import Collection

from gof_tracker.evaluation.ranking.entrant import Entrant
from gof_tracker.evaluation.ranking.ranker import Ranking, rank, rank_again
from gof_tracker.evaluation.statistics.scores import GroupedPairs
from gof_tracker.evaluation.statistics.table import RMSE
from gof_tracker.standings.scope import Scope
from gof_tracker.standings.selection import RankBy
from gof_tracker.standings.write import Write
from gof_tracker.storage import rankings
from gof_tracker.storage.loader import Loader
from gof_tracker.storage.session import Session
from gof_tracker.storage.snapshots import entrants_at
from gof_tracker.storage.state import State
from gof_tracker.storage.versions import archived


def active_entrants(session: Session, state: State, ids: Collection[int] | None = None) -> list[Entrant]:
    """The latest snapshots of the versions that are not archived."""
    left_out = archived(session, state)
    return [entrant for entrant in entrants_at(session, state, ids) if entrant.id not in left_out]


def default_ranking(session: Session, state: State) -> Ranking:
    return rank(Scope(Loader(session, state.dataset_id), state).rule(RankBy()), active_entrants(session, state))


def store_ranking(session: Session, state: State, ranking: Ranking) -> None:
    rankings.remove_places(session, state)
    rankings.add_places(session, state, ranking.places(ranking.entrants))
    rankings.store_verdict(session, state, ranking.verdict)


def rank_write(session: Session, before: State, write: Write, started: Collection[int]) -> None:
    """At the end of a write, which has `started` some versions."""
    state, scored = write.events[-1].state, write.scored()
    same_terms = state.revision.min_coverage == before.revision.min_coverage
    if same_terms and not (scored or write.marked("archive") or write.marked("restore")):
        return

    def find(ids: Collection[int] | None) -> list[Entrant]:
        return active_entrants(session, state) if ids is None else entrants_at(session, state, ids)

    only_starts_one = same_terms and len(scored) == len(started) == 1
    newcomer = scored[next(iter(started))] if only_starts_one else None
    earlier = rankings.stored_verdict(session, state)
    ranking = rank_again(Scope(Loader(session, state.dataset_id), state).rule(RankBy()), earlier, newcomer, find)
    if newcomer and ranking.is_partial:
        _add_newcomer(session, state, ranking, newcomer)
        if ranking.contested != earlier.contested:
            rankings.store_verdict(session, state, ranking.verdict)
    else:
        store_ranking(session, state, ranking)
    if ranking.verdict.winner != earlier.winner:
        winner = ranking.winner
        rmse = GroupedPairs.summed([ranking.moments_of(winner)]).values(RMSE)[0] if winner else None
        rankings.add_changes(session, state, [write.winner_change(winner, rmse)])


def _add_newcomer(session: Session, state: State, ranking: Ranking, newcomer: Entrant) -> None:
    """The unranked are compared with the winner, so a new winner changes their places too."""
    outdated = rankings.remove_unranked(session, state) if ranking.winner is newcomer else []
    rankings.add_places(session, state, ranking.places([newcomer, *entrants_at(session, state, outdated)]))
