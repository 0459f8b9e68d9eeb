"""Go through a dataset's log and find each change of winner, under any selection and terms of ranking."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from gof_tracker.common.notices import progress
from gof_tracker.evaluation.ranking.entrant import Entrant, Version
from gof_tracker.evaluation.ranking.ranker import Ranking, rank_again
from gof_tracker.evaluation.ranking.source import joined
from gof_tracker.evaluation.ranking.verdict import Verdict
from gof_tracker.evaluation.statistics.statistic import Statistics
from gof_tracker.standings.group import RankedSamples
from gof_tracker.standings.scope import Scope
from gof_tracker.standings.selection import RankBy, Selection
from gof_tracker.standings.settling import Past
from gof_tracker.standings.statistics import entrant_statistics, relatives
from gof_tracker.standings.upkeep import default_ranking, store_ranking
from gof_tracker.standings.write import Write
from gof_tracker.storage.loader import Loader, ReplayLoader
from gof_tracker.storage.rankings import WinnerChange, add_changes, remove_changes
from gof_tracker.storage.session import Session
from gof_tracker.storage.snapshots import snapshots_until
from gof_tracker.storage.state import State, events_until


class Step(NamedTuple):
    """What a write did within one group."""

    write: Write
    group: RankedSamples
    changed: list[Entrant]  # versions that came, came back or have other pairs
    archived: list[Version]


class Difference(NamedTuple):
    before: Entrant | None
    after: Entrant | None


def writes_until(session: Session, state: State, ids: list[int] | None) -> list[Write]:
    snapshots = snapshots_until(session, state, ids)
    transactions = (list(events) for _, events in groupby(events_until(session, state), lambda event: event.write))
    return [
        Write(events, {each.state.event: snapshots.get(each.state.event, []) for each in events})
        for events in transactions
    ]


def steps(
    session: Session, state: State, selection: Selection, rank_by: RankBy, ids: list[int] | None
) -> Iterator[Step]:
    """`ids` narrows the versions that take part. The baseline's pairs are read even if it does not."""
    writes, loader = writes_until(session, state, ids), ReplayLoader(session, state)
    past, baseline = Past(loader, writes, rank_by.further), rank_by.baseline.members if rank_by.baseline else ()
    active: dict[int, Entrant] = {}  # the latest snapshots
    archived: dict[int, Entrant] = {}
    scope = Scope(loader, writes[0].events[-1].state, selection)  # the recent samples
    for position, write in enumerate(progress(writes, "Replaying the history", len(writes))):
        scored, earlier = write.scored(), scope
        scope = past.follow(position, scope).moved_to(write.events[-1].state, [*scored, *baseline], scored.values())
        starts_versions = any(id not in active and id not in archived for id in scored)
        for id, snapshot in scored.items():
            (archived if id in archived else active)[id] = snapshot
        left = {id: active.pop(id) for id in write.marked("archive") if id in active}
        back = {id: archived.pop(id) for id in write.marked("restore") if id in archived}
        archived.update(left)
        active.update(back)
        changed = [snapshot for id, snapshot in (scored | back).items() if id in active]
        gone = [snapshot.version for snapshot in left.values()]
        if not changed and not gone and scope is earlier:
            continue
        if selection.is_whole:
            yield Step(write, past.groups(scope)[0], changed, gone)
        elif _keeps_scores(earlier, scope):
            groups = past.groups(scope, every=bool(starts_versions or left or back))
            yield from _within_groups(write, scope, groups, changed, gone)
        else:
            yield from _within_groups(write, scope, past.groups(scope, every=True), list(active.values()), gone)


def _keeps_scores(earlier: Scope, scope: Scope) -> bool:
    """Whether a version without a new snapshot has the same pairs in each group as before."""
    if scope.selection.keys != earlier.selection.keys:
        return False
    # A group that seems new may be one that lost all its samples, and still has its scores from then.
    if scope is earlier or (scope.scoring.average and scope.scoring.transform):  # a sample moves its period's mean
        return scope is earlier
    return scope.only_adds_to(earlier) and len(scope.groups) == len(earlier.groups)


def _within_groups(
    write: Write, scope: Scope, groups: Sequence[RankedSamples], changed: list[Entrant], gone: list[Version]
) -> Iterator[Step]:
    """A snapshot is of all samples, so the selected ones are scored afresh: at once, where none is settled."""
    versions = [snapshot.version for snapshot in changed]
    at_once = [scope.entrants(version) for version in versions] if groups is scope.groups else None
    for position, group in enumerate(groups):
        if at_once is None:
            yield Step(write, group, [group.entrant(version, version.members) for version in versions], gone)
        else:
            yield Step(write, group, [by_group[position] for by_group in at_once], gone)


@dataclass
class Entrants:
    """Those of one group as the log goes on: by their ids, or by model where its versions are joined."""

    per_model: bool
    _entrants: dict[int | str, Entrant] = field(default_factory=dict)
    _versions: dict[str, dict[int, Entrant]] = field(default_factory=lambda: defaultdict(dict))
    _keys: dict[int, int | str] = field(default_factory=dict)

    def follow(self, step: Step) -> list[Difference]:
        """For each entrant with pairs that the step touches."""
        for version in step.archived:
            self._versions[version.model].pop(version.id, None)
        for entrant in step.changed:
            self._versions[entrant.version.model][entrant.id] = entrant
        touched = {}
        for version in [*step.archived, *(entrant.version for entrant in step.changed)]:
            self._keys[version.id] = key = version.model if self.per_model else version.id
            touched[key] = version
        differences = []
        for key, version in touched.items():
            difference = Difference(self._entrants.pop(key, None), self._entrant(step.group, version))
            if difference.after:
                self._entrants[key] = difference.after
            if any(entrant and entrant.n for entrant in difference):
                differences.append(difference)
        return differences

    def find(self, ids: Collection[int] | None) -> list[Entrant]:
        return [self._entrants[key] for key in (self._entrants if ids is None else {self._keys[id] for id in ids})]

    def _entrant(self, group: RankedSamples, version: Version) -> Entrant | None:
        versions = self._versions[version.model]
        if self.per_model:
            return joined(group, list(versions.values())) if versions else None
        return versions.get(version.id)


class Succession(NamedTuple):
    """A change of winner, with the statistics that it won by."""

    change: WinnerChange
    statistics: Statistics


@dataclass
class _Timeline:
    rank_by: RankBy
    entrants: Entrants
    verdict: Verdict = field(default_factory=Verdict)
    min_coverage: float | None = None
    changes: list[Succession] = field(default_factory=list)

    def follow(self, step: Step) -> None:
        rule, differences = step.group.rule(self.rank_by), self.entrants.follow(step)
        same_terms, self.min_coverage = rule.min_coverage == self.min_coverage, rule.min_coverage
        same_terms &= not rule.metric.needs_history
        if same_terms and not differences:
            return
        newcomer = None
        if same_terms and len(differences) == 1:
            ((before, after),) = differences
            newcomer = None if before and before.n else after
        ranking = rank_again(rule, self.verdict, newcomer, self.entrants.find)
        if ranking.verdict.winner != self.verdict.winner:
            statistics = self._statistics(step.group, ranking)
            change = step.write.winner_change(ranking.winner, statistics.get("rmse"))
            self.changes.append(Succession(change, statistics))
        self.verdict = ranking.verdict

    def _statistics(self, group: RankedSamples, ranking: Ranking) -> Statistics:
        rank_by, winner = self.rank_by, ranking.winner
        if winner is None:
            return {}
        statistics = entrant_statistics(group, rank_by, winner, ranking)
        return statistics | {"relative": relatives(ranking, rank_by).get(winner.id)} if rank_by.pairwise else statistics


def replay(
    session: Session, state: State, selection: Selection, rank_by: RankBy, ids: list[int] | None
) -> dict[str | None, list[Succession]]:
    """The changes of winner within each group."""
    timelines: dict[str | None, _Timeline] = defaultdict(lambda: _Timeline(rank_by, Entrants(rank_by.per_model)))
    for step in steps(session, state, selection, rank_by, ids):
        timelines[step.group.name].follow(step)
    return {
        group.name: timelines[group.name].changes
        for group in Scope(Loader(session, state.dataset_id), state, selection).groups
    }


def default_changes(session: Session, state: State) -> list[WinnerChange]:
    return [each.change for each in replay(session, state, Selection(), RankBy(), None)[None]]


def rebuild_standings(session: Session, state: State) -> None:
    """Work out the stored ranking and the record of winners again from the snapshots."""
    remove_changes(session, state)
    add_changes(session, state, default_changes(session, state))
    store_ranking(session, state, default_ranking(session, state))
