"""Keep the stored board and the record of winners in step with each write."""

from collections.abc import Collection
from functools import partial

from gof_tracker.evaluation.entrant import Entrant
from gof_tracker.evaluation.ranking import Ranking, rank, rank_newcomer
from gof_tracker.evaluation.verdict import Verdict
from gof_tracker.standings.lines import change_to, lines_of
from gof_tracker.standings.scope import Scope
from gof_tracker.standings.selection import Contest
from gof_tracker.storage import board
from gof_tracker.storage.board import Line
from gof_tracker.storage.session import Session
from gof_tracker.storage.snapshots import entrants_at
from gof_tracker.storage.state import State
from gof_tracker.storage.versions import archived, versions_at


def active_entrants(session: Session, state: State, ids: Collection[int] | None = None) -> list[Entrant]:
    """The latest snapshots of the versions that are not archived."""
    left_out = archived(session, state)
    return [entrant for entrant in entrants_at(session, state, ids) if entrant.id not in left_out]


def default_board(session: Session, state: State) -> tuple[Ranking, list[Line]]:
    rule = Scope(session, state).rule(Contest())
    ranking = rank(rule, active_entrants(session, state))
    return ranking, lines_of(rule, ranking, ranking.places, versions_at(session, state))


def rank_all(session: Session, state: State, cause: str | None) -> None:
    """With a cause, a change of winner goes on record."""
    earlier = board.stored_verdict(session, state)
    ranking, lines = default_board(session, state)
    board.replace_lines(session, state, lines)
    board.store_verdict(session, state, ranking.verdict)
    if cause:
        _note_lead(session, state, cause, ranking, earlier)


def add_newcomer(session: Session, state: State, newcomer: Entrant) -> None:
    """Usually one more line, at a cost that does not grow with the number of versions."""
    earlier, rule = board.stored_verdict(session, state), Scope(session, state).rule(Contest())
    ranking = rank_newcomer(rule, earlier, newcomer, partial(active_entrants, session, state))
    if ranking is None:
        rank_all(session, state, "run")
        return
    places = [place for place in ranking.places if place.entrant is newcomer]
    if ranking.verdict.winner == newcomer.id:  # the unranked are compared with the winner
        outdated = [line.version.id for line in board.unranked_lines(session, state)]
        board.remove_lines(session, outdated)
        places += rule.places(entrants_at(session, state, outdated), ranking.basis)
    versions = versions_at(session, state, [place.entrant.id for place in places])
    board.add_lines(session, state, lines_of(rule, ranking, places, versions))
    if ranking.contested != earlier.contested:
        board.store_verdict(session, state, ranking.verdict)
    _note_lead(session, state, "run", ranking, earlier)


def _note_lead(session: Session, state: State, cause: str, ranking: Ranking, earlier: Verdict) -> None:
    if ranking.verdict.winner != earlier.winner:
        board.add_changes(session, state, [change_to(ranking, state, cause)])
