"""Keep the stored board and the record of winners in step with each write."""

from collections.abc import Sequence

from gof_tracker.evaluation.entrant import Entrant
from gof_tracker.evaluation.ranking import Basis, Place, still_holds
from gof_tracker.evaluation.statistics import RMSE
from gof_tracker.standings.lines import lines_of, rule_for
from gof_tracker.standings.scope import Scope
from gof_tracker.standings.selection import Contest
from gof_tracker.storage import board
from gof_tracker.storage.board import Change, Line
from gof_tracker.storage.session import Session
from gof_tracker.storage.snapshots import entrants_at
from gof_tracker.storage.state import State
from gof_tracker.storage.versions import Version, archived, versions_at


def default_board(session: Session, state: State) -> tuple[Basis, list[Place], list[Line]]:
    scope, resting = Scope(session, state), archived(session, state)
    rule = rule_for(scope, Contest())
    entrants = [entrant for entrant in entrants_at(session, state) if entrant.id not in resting]
    basis = rule.basis(entrants)
    places = rule.places(entrants, basis)
    return basis, places, lines_of(scope, rule, basis, places, versions_at(session, state))


def rank_all(session: Session, state: State, cause: str | None) -> None:
    """With a cause, a change of winner goes on record."""
    *_, winner = board.stored_basis(session, state)
    basis, places, lines = default_board(session, state)
    board.replace_board(session, state, basis.shapers, basis.n_dropped, lines)
    if cause:
        _note_lead(session, state, cause, places, winner)


def rank_newcomer(session: Session, state: State, version: Version, newcomer: Entrant) -> None:
    """Usually one more line, at a cost that does not grow with the number of versions."""
    shapers, _, winner = board.stored_basis(session, state)
    scope = Scope(session, state)
    rule = rule_for(scope, Contest())
    few = [*entrants_at(session, state, {*shapers, *filter(None, [winner])}), newcomer]
    basis = rule.basis(few)
    if not still_holds(basis, shapers):
        rank_all(session, state, "run")
        return
    places = rule.places([entrant for entrant in few if entrant.id in (winner, version.id)], basis)
    names = {version.id: version}
    if places[0].key is not None and places[0].entrant is newcomer:  # the notes of the unranked speak of the winner
        names |= {line.version.id: line.version for line in board.unranked_lines(session, state)}
        if outdated := list(names)[1:]:
            board.remove_lines(session, outdated)
            places += rule.places(entrants_at(session, state, outdated), basis)
    _note_lead(session, state, "run", places, winner)
    lines = lines_of(scope, rule, basis, places, names | versions_at(session, state, filter(None, [winner])))
    board.add_lines(session, state, [line for line in lines if line.version.id != winner])


def change_of_lead(state: State, cause: str, places: Sequence[Place], winner: int | None) -> list[Change]:
    """One change if the first place is no longer the winner's, else none."""
    first = places[0] if places and places[0].key is not None else None
    leader = first.entrant.id if first else None
    rmse = RMSE.of(first.moments) if first else None
    return [] if leader == winner else [Change(state.event, state.holds_from, cause, leader, rmse)]


def _note_lead(session: Session, state: State, cause: str, places: Sequence[Place], winner: int | None) -> None:
    board.add_changes(session, state, change_of_lead(state, cause, places, winner))
