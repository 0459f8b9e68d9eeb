"""The selected samples of a dataset at one moment, their groups, and each version's pairs with them."""

from collections import OrderedDict, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise, starmap

import numpy as np

from gof_tracker.evaluation.arrays import Floats, Ints, Pairs, Samples
from gof_tracker.evaluation.leads import AXIS_GROUPINGS
from gof_tracker.evaluation.pairing.pair import scored_values
from gof_tracker.evaluation.ranking.digests import digests_by_group
from gof_tracker.evaluation.ranking.entrant import Entrant, Members, Version
from gof_tracker.evaluation.ranking.pair_source import newest_pairs
from gof_tracker.evaluation.scoring.arrangement import Arrangement, arrange
from gof_tracker.evaluation.scoring.grouping import group_name
from gof_tracker.evaluation.scoring.options import Scoring
from gof_tracker.evaluation.scoring.scorer import Scorer, within
from gof_tracker.evaluation.scoring.summed import scores_from_sums
from gof_tracker.evaluation.span import Span
from gof_tracker.evaluation.statistics.scores import GroupedPairs, Scores, SnapshotScores
from gof_tracker.evaluation.statistics.site_sums import total_name
from gof_tracker.evaluation.statistics.statistic import Moments, Statistic
from gof_tracker.standings.group import Group
from gof_tracker.standings.labels import StoredLabels
from gof_tracker.standings.scales import stored_scales
from gof_tracker.standings.selecting import Selected, select
from gof_tracker.standings.selection import Selection
from gof_tracker.storage.loader import Loader
from gof_tracker.storage.session import Session
from gof_tracker.storage.site_sums import site_sums_at
from gof_tracker.storage.snapshots import entrants_at
from gof_tracker.storage.state import SEVERAL_SITES, SampleCounts, State

_PAIRS_KEPT = 20_000_000


@dataclass
class _Known:
    """What has been worked out from some versions' pairs. It is small, and stays when they are let go."""

    values: dict[str, list[float | None]] = field(default_factory=dict)  # of each metric, by group
    scores: Scores | None = None
    of_pairs: set[str] = field(default_factory=set)  # the statistics that it has beside those of the moments
    rows_outside: Ints | None = None


def _size(pairs: Pairs) -> int:
    """Two quantiles take the room of a pair."""
    return len(pairs) * (1 + len(pairs.levels) // 2)


class Scope(Group):
    """All the selected samples, those of one group side by side."""

    def __init__(
        self, loader: Loader, state: State, selection: Selection | None = None, labels: StoredLabels | None = None
    ) -> None:
        self.loader, self.state, self.selection = loader, state, selection or Selection()
        self.scoring, self.labels = self.selection.scoring, labels or StoredLabels(loader.session, state.dataset_id)
        self._kept: OrderedDict[Members, Pairs] = OrderedDict()
        self._known: dict[Members, _Known] = defaultdict(_Known)
        self._joins: set[Members] = set()
        self._n_kept = 0
        self._scales: Floats | None = None

    @cached_property
    def scorer(self) -> Scorer:
        return self._arranged.scorer

    @cached_property
    def groups(self) -> list[Group]:
        if not self.selection.by:
            return [self]
        parts = zip(self._arranged.names, pairwise(self.scorer.bounds.tolist()), self._unpaired_by_group(), strict=True)
        return [_Part(self, at, group_name(name), slice(*ends), rest) for at, (name, ends, rest) in enumerate(parts)]

    @property
    def window(self) -> Span | None:
        return self._selected.window

    def unpaired(self) -> Samples | None:
        unpaired = self._selected.unpaired
        return unpaired and replace(unpaired, observed=scored_values(unpaired, self.state.settings))

    @cached_property
    def counts(self) -> SampleCounts:
        return self.state.revision.counts if self.selection.takes_all else super().counts

    def left_out_in_words(self) -> list[str]:
        return self._arranged.left_out_in_words() if self.scoring.changes_pairs else []

    def has_several_sites(self) -> bool:
        if self.selection.takes_all:
            return self.state.revision.sole_site == SEVERAL_SITES
        return super().has_several_sites()

    def pairs(self, members: Members) -> Pairs:
        if members not in self._kept:
            self._kept[members] = pairs = self._read(members)
            self._n_kept += _size(pairs)
            while self._n_kept > _PAIRS_KEPT and len(self._kept) > 2:
                _, dropped = self._kept.popitem(last=False)
                self._n_kept -= _size(dropped)
        self._kept.move_to_end(members)
        return self._kept[members]

    def rows_outside(self, members: Members) -> Ints:
        known = self._known[members]
        if known.rows_outside is None:
            paired = self.pairs(members).row  # reading one version's pairs notes its rows
            of_each = [rows for id in members if (rows := self._known[id,].rows_outside) is not None]
            known.rows_outside = np.setdiff1d(np.concatenate([paired, *of_each]), paired)
        return known.rows_outside

    def own_scores(self, members: Members, statistics: Sequence[Statistic]) -> Scores:
        if self.selection.is_whole and len(members) == 1 and all(each.from_snapshots for each in statistics):
            return SnapshotScores(*entrants_at(self.loader.session, self.state, members))
        known, of_pairs = self._known[members], {each.name for each in statistics if not each.from_moments}
        if known.scores is None or not of_pairs <= known.of_pairs:
            kept = self._kept_site_sums(members, [each for each in statistics if not each.from_moments])
            known.scores, known.of_pairs = kept or super().own_scores(members, statistics).reduced(statistics), of_pairs
        return known.scores

    def values_by_group(self, members: Members, metric: Statistic) -> list[float | None]:
        known = self._known[members].values
        if metric.name not in known:
            known[metric.name] = self.own_scores(members, [metric]).values(metric)
        return known[metric.name]

    def own_value(self, members: Members, metric: Statistic) -> float | None:
        return self.values_by_group(members, metric)[0]

    def entrants(self, version: Version) -> list[Entrant]:
        """The version on its own pairs within each group. Only plain scores follow from an entrant's moments."""
        if not self._nearby(version.members) or not len(pairs := self.pairs(version.members)):
            return [Entrant(version)] * len(self.groups)
        sizes, rows = self.scorer.sizes(pairs.row), slice(None) if len(pairs) == len(self.observed) else pairs.row
        if self.scoring.is_plain:
            moments = GroupedPairs(self.observed[rows], pairs.predicted, sizes).each_moments()
        else:
            moments = [Moments(n) for n in sizes.tolist()]
        digests = digests_by_group(self.numbers[rows], sizes)
        summaries = zip(moments, digests, self.samples_covered(pairs, sizes).tolist(), strict=True)
        return [Entrant(version, sums, digest, n_covered=n) for sums, digest, n in summaries]

    def within(self, keys: Span) -> "Scope":
        return Scope(self.loader, self.state, replace(self.selection, keys=keys), self.labels)

    def forget(self, versions: Iterable[int]) -> None:
        """Let go of their pairs, and of all that were joined."""
        for members in [*self._joins, *((version,) for version in versions)]:
            self._n_kept -= _size(self._kept.pop(members)) if members in self._kept else 0
            self._known.pop(members, None)
        self._joins.clear()

    def moved_to(self, state: State, changed: Iterable[int], snapshots: Iterable[Entrant]) -> "Scope":
        """At a later event. The pairs that were read stay, but for those of the versions that changed."""
        self.forget(changed)
        if self._scales is not None:  # any version's first pair can change every other's score
            self._scales = None
            for known in self._known.values():
                known.values, known.scores = {}, None
        groups = (self, *self.groups)
        layout = self._selected.layout if "_selected" in vars(self) else None  # only once the samples have been read
        if state.revision.number == self.state.revision.number and (not layout or layout.holds(snapshots)):
            for group in groups:
                group.state = state
                group.forget_coverage()
            return self
        later = Scope(self.loader, state, self.selection, self.labels)
        if self._kept and not self.scoring.transform and later.only_adds_to(self):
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
        if (near := self._nearby(members)) != members:
            return self.pairs(near) if near else Pairs.joined([])
        if len(members) > 1:
            return newest_pairs(len(self.samples), (self.pairs((version,)) for version in members))
        pairs = (self._selected.layout or self.loader).pairs(self.state, members[0], self.samples)
        if self.scoring.changes_pairs:
            pairs, self._known[members].rows_outside = self.scorer.usable(pairs)
        return pairs

    def _nearby(self, members: Members) -> Members:
        nearby = self._selected.nearby
        return members if nearby is None else tuple(id for id in members if id in nearby)

    def _kept_site_sums(self, members: Members, means: list[Statistic]) -> Scores | None:
        if not self.selection.takes_all or self.scoring.across != ("site",) or len(members) > 1:
            return None
        sums = site_sums_at(self.loader.session, self.state, members[0])
        if sums is None or any(total_name(each) not in sums.totals for each in means):
            return None
        return scores_from_sums(sums, self.scoring, means)

    def _site_scales(self) -> Floats:
        if self._scales is None:
            self._scales = stored_scales(self.loader, self.state, self.scoring)
        return self._scales

    @cached_property
    def _selected(self) -> Selected:
        return select(self.loader, self.state, self.selection, self.labels)

    @cached_property
    def _arranged(self) -> Arrangement:
        return self._arrange(self._selected.rows, self.selection.by, self.scoring)

    def _arrange(self, samples: Samples, by: tuple[str, ...], scoring: Scoring) -> Arrangement:
        settings = self.state.settings
        return arrange(
            samples, scored_values(samples, settings), by, scoring, self.labels, settings.tz, self._site_scales
        )

    def _unpaired_by_group(self) -> list[Samples | None]:
        """Those that belong to no lead or repeat count against each, within the other groupings."""
        by, names = self.selection.by, self._arranged.names
        if (unpaired := self._selected.unpaired) is None:
            return [None] * len(names)
        others = [at for at, each in enumerate(by) if each not in AXIS_GROUPINGS]
        arranged = self._arrange(unpaired, tuple(by[at] for at in others), replace(self.scoring, across=()))
        scorer = arranged.scorer
        each = replace(scorer.samples, observed=scorer.observed)
        rows = dict(zip(arranged.names if others else [()], starmap(slice, pairwise(scorer.bounds)), strict=True))
        return [each[rows.get(tuple(name[at] for at in others), slice(0))] for name in names]


class _Part(Group):
    def __init__(self, scope: Scope, position: int, name: str, rows: slice, unpaired: Samples | None) -> None:
        self.state, self.scoring, self.name = scope.state, scope.scoring, name
        self._scope, self._position, self._rows, self._unpaired = scope, position, rows, unpaired

    @cached_property
    def scorer(self) -> Scorer:
        return self._scope.scorer.of_group(self._rows)

    def pairs(self, members: Members) -> Pairs:
        return within(self._scope.pairs(members), self._rows)

    def unpaired(self) -> Samples | None:
        return self._unpaired

    def rows_outside(self, members: Members) -> Ints:
        rows = self._scope.rows_outside(members)
        first, stop = rows.searchsorted([self._rows.start, self._rows.stop]).tolist()
        own: Ints = rows[first:stop] - self._rows.start
        return own

    def own_value(self, members: Members, metric: Statistic) -> float | None:
        return self._scope.values_by_group(members, metric)[self._position]


def score_by_group(
    session: Session, job: tuple[State, Selection], versions: Iterable[Version]
) -> Iterator[list[Entrant]]:
    """A task for the workers."""
    state, selection = job
    scope = Scope(Loader(session, state.dataset_id), state, selection)
    for version in versions:
        yield scope.entrants(version)
        scope.forget(version.members)
