"""The selected samples of a dataset at one moment, their groups, and each version's pairs with them."""

import json
from collections import OrderedDict
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from gof_tracker.clock import NO_TIME
from gof_tracker.evaluation.arrays import Floats, Ints, Pairs, Samples, run_starts, several_sites
from gof_tracker.evaluation.basis import Rule
from gof_tracker.evaluation.calendar import PERIODS, period_numbers
from gof_tracker.evaluation.entrant import Entrant, Members
from gof_tracker.evaluation.pairing import pair, reach, scored_values
from gof_tracker.evaluation.source import entrant_of, newest_pairs
from gof_tracker.standings.selection import Contest, Selection
from gof_tracker.storage.series import EVERYTHING, predictions_at, samples_at, window_of
from gof_tracker.storage.session import Session
from gof_tracker.storage.state import State
from gof_tracker.storage.versions import Version

NO_GROUP = "(none)"
_PAIRS_KEPT = 20_000_000


class Group:
    """Samples that are ranked together. Nothing is read until it is needed."""

    state: State
    name: str | None = None
    samples: Samples

    def pairs(self, members: Members) -> Pairs:
        raise NotImplementedError

    @cached_property
    def observed(self) -> Floats:
        return scored_values(self.samples, self.state.settings)

    @property
    def numbers(self) -> Ints:
        return self.samples.number

    @property
    def n_scorable(self) -> int:
        return int(np.count_nonzero(~np.isnan(self.observed)))

    def counts(self) -> tuple[int, int, int]:
        """All samples, the censored ones, and those that can be scored."""
        return len(self.samples), int(np.count_nonzero(self.samples.censored)), self.n_scorable

    def pooled(self) -> bool:
        return several_sites(self.samples.site)

    def entrant(self, version: Version) -> Entrant:
        return entrant_of(self, version.id, version.model, version.members)

    def rule(self, contest: Contest) -> Rule:
        least = self.state.revision.min_coverage if contest.min_coverage is None else contest.min_coverage
        return Rule(contest.metric, least, self, contest.common)


class Scope(Group):
    """All the selected samples, those of one group side by side."""

    def __init__(self, session: Session, state: State, selection: Selection | None = None) -> None:
        self.session, self.state, self.selection = session, state, selection or Selection()
        self._kept: OrderedDict[Members, Pairs] = OrderedDict()
        self._joins: set[Members] = set()
        self._n_kept = 0

    @property
    def samples(self) -> Samples:  # type: ignore[override]
        return self._arranged[0]

    @cached_property
    def groups(self) -> list[Group]:
        return [self] if self.selection.by is None else [_Slice(self, *part) for part in self._arranged[1]]

    @property
    def n_scorable(self) -> int:
        return self.state.revision.n_scorable if self.selection.is_whole else super().n_scorable

    def pairs(self, members: Members) -> Pairs:
        if members not in self._kept:
            self._kept[members] = pairs = self._read(members)
            self._n_kept += len(pairs)
            while self._n_kept > _PAIRS_KEPT and len(self._kept) > 2:
                self._n_kept -= len(self._kept.popitem(last=False)[1])
        self._kept.move_to_end(members)
        return self._kept[members]

    def moved_to(self, state: State, changed: Iterable[int]) -> "Scope":
        """At a later event. The pairs that were read stay, but for those of the versions that changed."""
        for members in [*self._joins, *((version,) for version in changed)]:
            self._n_kept -= len(self._kept.pop(members, ()))
        self._joins.clear()
        if state.revision.number == self.state.revision.number:
            for group in (self, *self.groups):
                group.state = state
            return self
        later = Scope(self.session, state, self.selection)
        if self._kept and later.only_adds_to(self):
            moved = np.flatnonzero(later.numbers < self.state.revision.next_sample)
            later._kept, later._n_kept = self._kept, self._n_kept
            if len(moved) and moved[-1] >= len(moved):
                later._kept = OrderedDict((key, Pairs(moved[at.row], at.predicted)) for key, at in self._kept.items())
        return later

    def only_adds_to(self, earlier: "Scope") -> bool:
        """Whether the earlier samples are all still selected, unchanged and in their order."""
        known = self.samples[self.numbers < earlier.state.revision.next_sample]
        return self.state.settings == earlier.state.settings and known.equals(earlier.samples)

    def _read(self, members: Members) -> Pairs:
        if len(members) > 1:
            self._joins.add(members)
            return newest_pairs(len(self.samples), (self.pairs((version,)) for version in members))
        predictions = predictions_at(self.session, self.state, members[0], self._window)
        return pair(self.samples, predictions, self.state.settings)

    @cached_property
    def _window(self) -> tuple[int, int]:
        return window_of(self.samples, reach(self.state.settings))

    @cached_property
    def _arranged(self) -> tuple[Samples, list[tuple[str, int, int]]]:
        selection, revision = self.selection, self.state.revision
        first, last = selection.span(revision)
        samples = samples_at(self.session, self.state, (first, last) if revision.keyed_by_time else EVERYTHING)
        if selection.since or selection.until:
            samples = samples[(samples.time >= first) & (samples.time <= last)]
        if selection.sites:
            samples = samples[np.isin(samples.site, selection.sites)]
        if selection.by is None or not len(samples):
            return samples, []
        names, which = self.grouping(samples, selection.by)
        order = np.argsort(which, kind="stable")
        starts = np.flatnonzero(run_starts(which[order])).tolist()
        bounds = zip(starts, [*starts[1:], len(order)], strict=True)
        return samples[order], [(names[which[order[start]]], start, stop) for start, stop in bounds]

    def grouping(self, samples: Samples, by: str) -> tuple[list[str], Ints]:
        """The groups' names in order, and each sample's position among them."""
        if by in PERIODS:
            timed = samples.time != NO_TIME
            periods, found = np.unique(
                period_numbers(samples.time[timed], by, self.state.settings.tz), return_inverse=True
            )
            which = np.full(len(samples), len(periods))
            which[timed] = found
            return [*map(PERIODS[by][1], periods.tolist()), NO_GROUP], which
        from gof_tracker.storage.labels import ATTRIBUTES, SITES

        labels = (SITES if by == "site" else ATTRIBUTES).texts(self.session, self.state.dataset_id).to_pylist()
        values = [NO_GROUP, *(labels if by == "site" else (json.loads(text).get(by[1:], NO_GROUP) for text in labels))]
        names = sorted(
            set(values), key=lambda name: (name == NO_GROUP, name.zfill(20) if name.isdigit() else name, name)
        )
        position = {name: at for at, name in enumerate(names)}
        return names, np.array([position[value] for value in values])[
            samples.site if by == "site" else samples.attributes
        ]


class _Slice(Group):
    def __init__(self, scope: Scope, name: str, start: int, stop: int) -> None:
        self.state, self.name, self.samples = scope.state, name, scope.samples[start:stop]
        self._scope, self._bounds = scope, (start, stop)

    def pairs(self, members: Members) -> Pairs:
        every = self._scope.pairs(members)
        first, last = np.searchsorted(every.row, self._bounds)
        return Pairs(every.row[first:last] - self._bounds[0], every.predicted[first:last])


def score_by_group(
    session: Session, job: tuple[State, Selection], versions: Iterable[Version]
) -> Iterator[list[Entrant]]:
    """Each version on its own pairs within each group."""
    scope = Scope(session, *job)
    for version in versions:
        yield [group.entrant(version) for group in scope.groups]
