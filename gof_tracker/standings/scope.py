"""The selected samples of a dataset at one moment, their groups, and each version's pairs with them."""

import sys
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gof_tracker.evaluation.arrays import Floats, Ints, Pairs, Samples, run_starts, several_sites
from gof_tracker.evaluation.basis import Rule
from gof_tracker.evaluation.digests import pair_numbers
from gof_tracker.evaluation.entrant import Entrant, Members, Version
from gof_tracker.evaluation.pairing import scored_values
from gof_tracker.evaluation.source import entrants_by_group, newest_pairs
from gof_tracker.evaluation.span import EVERYTHING
from gof_tracker.standings.grouping import grouping
from gof_tracker.standings.leads import LeadLayout, LeadSamples, each_once, samples_covered
from gof_tracker.standings.selection import RankBy, Selection
from gof_tracker.storage.loader import Loader
from gof_tracker.storage.session import Session
from gof_tracker.storage.state import SEVERAL_SITES, SampleCounts, State

_PAIRS_KEPT = 20_000_000


class Group:
    """Samples that are ranked together. Nothing is read until it is needed."""

    state: State
    name: str | None = None

    @cached_property
    def samples(self) -> Samples:
        raise NotImplementedError

    def pairs(self, members: Members) -> Pairs:
        raise NotImplementedError

    @cached_property
    def observed(self) -> Floats:
        return scored_values(self.samples, self.state.settings)

    @cached_property
    def numbers(self) -> Ints:
        return pair_numbers(self.samples.number, self.samples.axis if isinstance(self.samples, LeadSamples) else None)

    @cached_property
    def counts(self) -> SampleCounts:
        samples = each_once(self.samples)
        n_scorable = np.count_nonzero(~np.isnan(scored_values(samples, self.state.settings)))
        return SampleCounts(len(samples), int(np.count_nonzero(samples.censored)), int(n_scorable))

    @property
    def n_scorable(self) -> int:
        return self.counts.n_scorable

    @property
    def most_pairs(self) -> int:
        return sys.maxsize if self.state.revision.axis else self.n_scorable

    def samples_covered(self, pairs: Pairs, sizes: Ints) -> Ints:
        return samples_covered(self.samples, pairs, sizes)

    def pooled(self) -> bool:
        return several_sites(self.samples.site)

    def rule(self, rank_by: RankBy) -> Rule:
        least = self.state.revision.min_coverage if rank_by.min_coverage is None else rank_by.min_coverage
        return Rule(rank_by.metric, least, self, rank_by.common)


class _Arranged(NamedTuple):
    samples: Samples
    names: list[str]
    bounds: Ints  # where each group starts, and where the last one ends


class Scope(Group):
    """All the selected samples, those of one group side by side."""

    def __init__(self, loader: Loader, state: State, selection: Selection | None = None) -> None:
        self.loader, self.state, self.selection = loader, state, selection or Selection()
        self._kept: OrderedDict[Members, Pairs] = OrderedDict()
        self._joins: set[Members] = set()
        self._n_kept = 0
        self._layout: LeadLayout | None = None  # with an axis, once the samples have been read

    @cached_property
    def samples(self) -> Samples:
        return self._arranged.samples

    @cached_property
    def groups(self) -> list[Group]:
        if self.selection.by is None:
            return [self]
        names, bounds = self._arranged.names, pairwise(self._arranged.bounds.tolist())
        return [_Part(self, name, slice(start, stop)) for name, (start, stop) in zip(names, bounds, strict=True)]

    @cached_property
    def counts(self) -> SampleCounts:
        return self.state.revision.counts if self.selection.is_whole else super().counts

    def pooled(self) -> bool:
        return self.state.revision.sole_site == SEVERAL_SITES if self.selection.is_whole else super().pooled()

    def pairs(self, members: Members) -> Pairs:
        if members not in self._kept:
            self._kept[members] = pairs = self._read(members)
            self._n_kept += len(pairs)
            while self._n_kept > _PAIRS_KEPT and len(self._kept) > 2:
                _, dropped = self._kept.popitem(last=False)
                self._n_kept -= len(dropped)
        self._kept.move_to_end(members)
        return self._kept[members]

    def sizes(self, pairs: Pairs) -> Ints:
        """How many of these pairs each group has."""
        return np.diff(pairs.row.searchsorted(self._arranged.bounds))

    def entrants(self, version: Version) -> list[Entrant]:
        """The version on its own pairs within each group."""
        pairs = self.pairs(version.members)
        return entrants_by_group(self, version, pairs, self.sizes(pairs))

    def moved_to(self, state: State, changed: Mapping[int, Entrant]) -> "Scope":
        """At a later event. The pairs that were read stay, but for those of the versions that changed."""
        for members in [*self._joins, *((version,) for version in changed)]:
            self._n_kept -= len(self._kept.pop(members, ()))
        self._joins.clear()
        same_rows = self._layout is None or self._layout.holds(changed.values())
        if state.revision.number == self.state.revision.number and same_rows:
            for group in (self, *self.groups):
                group.state = state
            return self
        later = Scope(self.loader, state, self.selection)
        if self._kept and later.only_adds_to(self):
            moved = np.flatnonzero(later.samples.number < self.state.revision.next_sample)
            later._kept, later._n_kept = self._kept, self._n_kept
            if len(moved) and moved[-1] >= len(moved):
                later._kept = OrderedDict((key, replace(at, row=moved[at.row])) for key, at in self._kept.items())
        return later

    def only_adds_to(self, earlier: "Scope") -> bool:
        """Whether the earlier samples are all still selected, unchanged and in their order."""
        known = self.samples[self.samples.number < earlier.state.revision.next_sample]
        return self.state.settings == earlier.state.settings and known.equals(earlier.samples)

    def _read(self, members: Members) -> Pairs:
        if len(members) > 1:
            self._joins.add(members)
            return newest_pairs(len(self.samples), (self.pairs((version,)) for version in members))
        samples = self.samples
        return (self._layout or self.loader).pairs(self.state, members[0], samples)

    @cached_property
    def _arranged(self) -> _Arranged:
        selection, revision = self.selection, self.state.revision
        span = selection.span(revision)
        samples = self.loader.samples(self.state, span if revision.keyed_by_time else EVERYTHING)
        if span != EVERYTHING:
            samples = samples[span.holds(samples.time)]
        if selection.sites:
            samples = samples[np.isin(samples.site, selection.sites)]
        if revision.axis:
            self._layout = LeadLayout(self.loader, self.state, samples)
            samples = self._layout.rows
        if selection.by is None:
            return _Arranged(samples, [], np.array([0, len(samples)]))
        names, of_sample = grouping(self.loader.session, self.state, samples, selection.by)
        order = np.argsort(of_sample, kind="stable")
        starts = np.flatnonzero(run_starts(of_sample[order]))
        present = [names[position] for position in of_sample[order[starts]].tolist()]
        return _Arranged(samples[order], present, np.append(starts, len(samples)))


class _Part(Group):
    def __init__(self, scope: Scope, name: str, rows: slice) -> None:
        self.state, self.name, self._scope, self._rows = scope.state, name, scope, rows

    @cached_property
    def samples(self) -> Samples:
        return self._scope.samples[self._rows]

    def pairs(self, members: Members) -> Pairs:
        every = self._scope.pairs(members)
        first, last = every.row.searchsorted([self._rows.start, self._rows.stop])
        return replace(every[first:last], row=every.row[first:last] - self._rows.start)


def score_by_group(
    session: Session, job: tuple[State, Selection], versions: Iterable[Version]
) -> Iterator[list[Entrant]]:
    """A task for the workers."""
    return map(Scope(Loader(session), *job).entrants, versions)
