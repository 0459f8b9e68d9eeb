"""Find each change of winner, under any selection and terms of ranking."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import NamedTuple

from gof_tracker.evaluation.ranking.basis import Rule
from gof_tracker.evaluation.ranking.entrant import Entrant, Version
from gof_tracker.evaluation.ranking.ranker import Ranking, rank_again
from gof_tracker.evaluation.ranking.source import joined
from gof_tracker.evaluation.ranking.verdict import Verdict
from gof_tracker.evaluation.statistics.statistic import Statistics
from gof_tracker.standings.group import RankedSamples
from gof_tracker.standings.replay.steps import Step, steps
from gof_tracker.standings.scope import Scope
from gof_tracker.standings.selection import RankBy, Selection
from gof_tracker.standings.statistics import entrant_statistics, relatives
from gof_tracker.standings.upkeep import default_ranking, store_ranking
from gof_tracker.storage.loader import Loader
from gof_tracker.storage.rankings import WinnerChange, add_changes, remove_changes
from gof_tracker.storage.session import Session
from gof_tracker.storage.state import State


class Difference(NamedTuple):
    before: Entrant | None
    after: Entrant | None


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
    rule: Rule | None = None  # of the latest ranking
    changes: list[Succession] = field(default_factory=list)

    def follow(self, step: Step) -> None:
        rule, differences = step.group.rule(self.rank_by), self.entrants.follow(step)
        earlier, metric = self.rule, rule.metric
        same_terms = earlier is not None and rule.min_coverage == earlier.min_coverage and not metric.needs_history
        if same_terms and not differences:
            return
        if earlier and same_terms:
            rule = replace(rule, known_keys=earlier.known_keys, known_against=earlier.known_against)
        for entrant in filter(None, chain.from_iterable(differences)):
            rule.forget(entrant.members)
        self.rule = rule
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
