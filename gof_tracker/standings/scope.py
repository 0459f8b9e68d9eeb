"""The selected samples of a dataset at one moment, their groups, and each version's pairs with them."""

import json
from collections import OrderedDict
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from gof_tracker.clock import NO_TIME
from gof_tracker.evaluation.arrays import Floats, Ints, Pairs, Samples, run_starts, several_sites
from gof_tracker.evaluation.calendar import PERIODS, period_numbers
from gof_tracker.evaluation.entrant import Entrant
from gof_tracker.evaluation.moments import digest_of, moments_of
from gof_tracker.evaluation.pairing import pair, reach, scored_values
from gof_tracker.standings.selection import Selection
from gof_tracker.storage.series import EVERYTHING, predictions_at, samples_at, window_of
from gof_tracker.storage.session import Session
from gof_tracker.storage.state import State

NO_GROUP = "(none)"
_PAIRS_KEPT = 20_000_000


class Group:
    """Samples that are ranked together. Nothing is read until it is needed."""

    state: State
    name: str | None = None
    samples: Samples

    def pairs(self, version: int) -> Pairs:
        raise NotImplementedError

    @cached_property
    def observed(self) -> Floats:
        return scored_values(self.samples, self.state.settings)

    @property
    def numbers(self) -> Ints:
        return self.samples.number

    def counts(self) -> tuple[int, int, int]:
        """All samples, the censored ones, and those that can be scored."""
        return (len(self.samples), int(np.count_nonzero(self.samples.censored)), int((~np.isnan(self.observed)).sum()))

    def pooled(self) -> bool:
        return several_sites(self.samples.site)

    def entrant(self, version: int) -> Entrant:
        pairs = self.pairs(version)
        rows = slice(None) if len(pairs) == len(self.samples) else pairs.row
        return Entrant(version, moments_of(self.observed[rows], pairs.predicted), digest_of(self.numbers[rows]))


class Scope(Group):
    """All the selected samples, those of one group side by side."""

    def __init__(self, session: Session, state: State, selection: Selection | None = None) -> None:
        self.session, self.state, self.selection = session, state, selection or Selection()
        self._kept: OrderedDict[int, Pairs] = OrderedDict()
        self._n_kept = 0

    @property
    def samples(self) -> Samples:  # type: ignore[override]
        return self._arranged[0]

    @cached_property
    def groups(self) -> list[Group]:
        return [self] if self.selection.by is None else [_Slice(self, *part) for part in self._arranged[1]]

    def pairs(self, version: int) -> Pairs:
        if version not in self._kept:
            predictions = predictions_at(self.session, self.state, version, self._window)
            self._kept[version] = pair(self.samples, predictions, self.state.settings)
            self._n_kept += len(self._kept[version])
            while self._n_kept > _PAIRS_KEPT and len(self._kept) > 2:
                self._n_kept -= len(self._kept.popitem(last=False)[1])
        self._kept.move_to_end(version)
        return self._kept[version]

    def move_to(self, state: State, changed: int | None) -> None:
        """Go on to a later event of the same revision, and keep all that was read but one version's pairs."""
        for group in (self, *self.groups):
            group.state = state
        self._n_kept -= len(self._kept.pop(changed or 0, ()))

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

    def pairs(self, version: int) -> Pairs:
        every = self._scope.pairs(version)
        first, last = np.searchsorted(every.row, self._bounds)
        return Pairs(every.row[first:last] - self._bounds[0], every.predicted[first:last])


def score_by_group(session: Session, job: tuple[State, Selection], versions: Iterable[int]) -> Iterator[list[Entrant]]:
    """Each version on its own pairs within each group."""
    scope = Scope(session, *job)
    for version in versions:
        yield [group.entrant(version) for group in scope.groups]
