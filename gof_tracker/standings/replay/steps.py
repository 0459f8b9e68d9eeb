"""What each write of the log did within each group, under any selection."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from gof_tracker.common.notices import progress
from gof_tracker.evaluation.ranking.entrant import Entrant, Version
from gof_tracker.standings.group import RankedSamples
from gof_tracker.standings.replay.settling import Past
from gof_tracker.standings.scope import Scope
from gof_tracker.standings.selection import RankBy, Selection
from gof_tracker.standings.write import Write
from gof_tracker.storage.loader import ReplayLoader
from gof_tracker.storage.session import Session
from gof_tracker.storage.snapshots import snapshots_until
from gof_tracker.storage.state import State, events_until


class Step(NamedTuple):
    """What a write did within one group."""

    write: Write
    group: RankedSamples
    changed: list[Entrant]  # versions that came, came back or have other pairs
    archived: list[Version]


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
        scored, earlier = write.scored(), past.follow(position, scope)
        scope = earlier.moved_to(write.events[-1].state, [*scored, *baseline], scored.values())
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
