"""Go through a dataset's log and find each change of winner, under any selection and contest."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from gof_tracker.evaluation.entrant import Entrant
from gof_tracker.evaluation.ranking import Ranking, rank, rank_newcomer
from gof_tracker.evaluation.source import entrant_of, joined
from gof_tracker.evaluation.verdict import Verdict
from gof_tracker.notices import progress
from gof_tracker.standings.lines import change_to
from gof_tracker.standings.scope import Group, Scope
from gof_tracker.standings.selection import Contest, Selection
from gof_tracker.standings.upkeep import rank_all
from gof_tracker.storage.board import Change, add_changes, forget_changes
from gof_tracker.storage.session import Session
from gof_tracker.storage.snapshots import snapshots_until
from gof_tracker.storage.state import State, log_until


class Step(NamedTuple):
    """What an event did within one group."""

    group: Group
    cause: str
    changed: list[Entrant]  # versions that came, came back or have other pairs
    archived: list[Entrant]


def steps(session: Session, state: State, selection: Selection, ids: list[int] | None) -> Iterator[Step]:
    """`ids` narrows the versions that take part."""
    snapshots = defaultdict(list)
    for event, entrant in snapshots_until(session, state, ids):
        snapshots[event].append(entrant)
    known: dict[int, Entrant] = {}
    archived: set[int] = set()
    log = log_until(session, state)
    scope = Scope(session, log[0][0], selection)
    for moment, cause, version in progress(log, "Replaying the history", len(log)):
        touched = {entrant.id: entrant for entrant in snapshots.pop(moment.event, [])}
        known |= touched
        earlier, scope = scope, scope.moved_to(moment, touched)
        left = []
        if cause == "archive" and version in known:
            archived.add(version)
            left.append(known[version])
        elif cause == "restore" and version in known:
            archived.remove(version)
            touched[version] = known[version]
        elif scope is not earlier and not selection.is_whole and not scope.only_adds_to(earlier):
            touched = known
        active = [entrant for entrant in touched.values() if entrant.id not in archived]
        if not active and not left and scope is earlier:
            continue
        if selection.is_whole:
            yield Step(scope, cause, active, left)
            continue
        earlier_groups = {group.name for group in earlier.groups}
        for group in scope.groups:
            # A group that lost all its samples may come back.
            stale = active if group.name in earlier_groups else [known[id] for id in known.keys() - archived]
            yield Step(group, cause, _scored_in(group, stale), left)


def _scored_in(group: Group, snapshots: list[Entrant]) -> list[Entrant]:
    """A snapshot is of all samples, so the selected ones are scored afresh."""
    return [entrant_of(group, each.id, each.model, each.members) for each in snapshots]


@dataclass
class Field:
    """The entrants of one group as the log goes on: by their ids, or by model where its versions are joined."""

    per_model: bool
    entrants: dict[int | str, Entrant] = field(default_factory=dict)
    _versions: dict[str, dict[int, Entrant]] = field(default_factory=lambda: defaultdict(dict))
    _models: dict[int, str] = field(default_factory=dict)

    def follow(self, step: Step) -> list[tuple[Entrant | None, Entrant | None]]:
        """Each entrant with pairs that the step touches, before and after."""
        for version in step.archived:
            self._versions[version.model].pop(version.id, None)
        for version in step.changed:
            self._versions[version.model][version.id], self._models[version.id] = version, version.model
        changes = []
        for key, version in {self._key(each.id, each.model): each for each in step.changed + step.archived}.items():
            before, after = self.entrants.pop(key, None), self._entrant(step.group, version)
            if after is not None:
                self.entrants[key] = after
            if any(each and each.moments.n for each in (before, after)):
                changes.append((before, after))
        return changes

    def with_ids(self, ids: Collection[int] | None) -> list[Entrant]:
        keys = self.entrants if ids is None else {self._key(id, self._models[id]) for id in ids}
        return [self.entrants[key] for key in keys]

    def n_versions(self, model: str) -> int | None:
        return len(self._versions[model]) if self.per_model else None

    def _key(self, id: int, model: str) -> int | str:
        return model if self.per_model else id

    def _entrant(self, group: Group, version: Entrant) -> Entrant | None:
        versions = self._versions[version.model]
        if self.per_model:
            return joined(group, list(versions.values())) if versions else None
        return versions.get(version.id)


@dataclass
class _Race:
    contest: Contest
    entered: Field
    verdict: Verdict = field(default_factory=Verdict)
    min_coverage: float | None = None
    changes: list[Change] = field(default_factory=list)

    def follow(self, step: Step) -> None:
        ranking = self._ranking_after(step)
        if ranking is None:
            return
        if ranking.verdict.winner != self.verdict.winner:
            n_versions = self.entered.n_versions(ranking.winner.entrant.model) if ranking.winner else None
            self.changes.append(change_to(ranking, step.group.state, step.cause)._replace(n_versions=n_versions))
        self.verdict = ranking.verdict

    def _ranking_after(self, step: Step) -> Ranking | None:
        """None if nothing has changed."""
        rule, changes = step.group.rule(self.contest), self.entered.follow(step)
        same_rule, self.min_coverage = rule.min_coverage == self.min_coverage, rule.min_coverage
        if same_rule and not changes:
            return None
        if same_rule and len(changes) == 1:
            before, after = changes[0]
            is_new = before is None or not before.moments.n
            if after and is_new and (ranking := rank_newcomer(rule, self.verdict, after, self.entered.with_ids)):
                return ranking
        return rank(rule, self.entered.with_ids(None))


def replay(
    session: Session, state: State, selection: Selection, contest: Contest, ids: list[int] | None
) -> dict[str | None, list[Change]]:
    """The changes of winner within each group."""
    races: dict[str | None, _Race] = defaultdict(lambda: _Race(contest, Field(contest.per_model)))
    for step in steps(session, state, selection, ids):
        races[step.group.name].follow(step)
    return {group.name: races[group.name].changes for group in Scope(session, state, selection).groups}


def rebuild_standings(session: Session, state: State) -> None:
    """Work out the stored board and the record of winners again from the snapshots."""
    forget_changes(session, state)
    add_changes(session, state, replay(session, state, Selection(), Contest(), None)[None])
    rank_all(session, state, cause=None)
