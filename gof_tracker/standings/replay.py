"""Go through a dataset's log and find each change of winner, under any selection and contest."""

from collections import defaultdict
from dataclasses import dataclass, field

from gof_tracker.evaluation.entrant import Entrant
from gof_tracker.evaluation.ranking import still_holds
from gof_tracker.notices import progress
from gof_tracker.standings.lines import rule_for
from gof_tracker.standings.scope import Group, Scope
from gof_tracker.standings.selection import Contest, Selection
from gof_tracker.standings.upkeep import change_of_lead, rank_all
from gof_tracker.storage.board import Change, add_changes, forget_changes
from gof_tracker.storage.session import Session
from gof_tracker.storage.snapshots import snapshots_until
from gof_tracker.storage.state import State, log_until


@dataclass
class _Race:
    entrants: dict[int, Entrant] = field(default_factory=dict)
    shapers: tuple[int, ...] = ()
    winner: int | None = None
    changes: list[Change] = field(default_factory=list)

    def advance(self, group: Group, contest: Contest, cause: str, changed: list[Entrant], resting: set[int]) -> None:
        rule = rule_for(group, contest)
        joins = cause == "run" and changed[0].id not in self.entrants and not contest.common
        self.entrants.update((entrant.id, entrant) for entrant in changed)
        few = {*self.shapers, self.winner, changed[0].id} if joins else set()
        entrants = [self.entrants[id] for id in few if id is not None]
        if not joins or not still_holds(basis := rule.basis(entrants), self.shapers):
            entrants = [entrant for entrant in self.entrants.values() if entrant.id not in resting]
            basis = rule.basis(entrants)
        self.shapers = basis.shapers
        self.changes += change_of_lead(group.state, cause, rule.places(entrants, basis), self.winner)
        self.winner = self.changes[-1].version_id if self.changes else None


def replay(
    session: Session, state: State, selection: Selection, contest: Contest, field: list[int] | None
) -> dict[str | None, list[Change]]:
    """The changes of winner within each group. `field` narrows the versions that take part."""
    snapshots = defaultdict(list)
    for event, entrant in snapshots_until(session, state, field):
        snapshots[event].append(entrant)
    races: dict[str | None, _Race] = defaultdict(_Race)
    known: set[int] = set()
    resting: set[int] = set()
    scope = None
    log = log_until(session, state)
    for moment, cause, version in progress(log, "Replaying the history", len(log)):
        changed = snapshots.pop(moment.event, [])
        if cause == "promote" or (cause == "run" and not changed):
            continue
        if version is not None and cause != "run":
            (resting.add if cause == "archive" else resting.discard)(version)
        known.update(entrant.id for entrant in changed)
        if version is None or scope is None:
            scope = Scope(session, moment, selection)
        scope.move_to(moment, version)
        for group in scope.groups:
            if not selection.is_whole:  # a snapshot is of all samples, so the selected ones are scored afresh
                changed = [group.entrant(id) for id in (known if version is None else known & {version})]
            races[group.name].advance(group, contest, cause, changed, resting)
    return {group.name: races[group.name].changes for group in Scope(session, state, selection).groups}


def rebuild_standings(session: Session, state: State) -> None:
    """Work out the stored board and the record of winners again from the snapshots."""
    forget_changes(session, state)
    add_changes(session, state, replay(session, state, Selection(), Contest(), None)[None])
    rank_all(session, state, cause=None)
