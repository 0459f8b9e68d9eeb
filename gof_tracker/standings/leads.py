"""In a dataset with an axis, what is ranked on is a sample at one lead, issue time or repeat."""

from collections.abc import Collection, Iterable

import numpy as np

from gof_tracker.evaluation.arrays import Ints, Mask, Matched, Pairs, Samples, ascending, find, run_starts
from gof_tracker.evaluation.leads import NO_AXIS, LeadSamples, leads_of
from gof_tracker.evaluation.ordering import as_one
from gof_tracker.evaluation.ranking.entrant import Entrant
from gof_tracker.evaluation.ranking.source import one_per_digest
from gof_tracker.storage.loader import Loader
from gof_tracker.storage.snapshots import entrants_at
from gof_tracker.storage.state import State

_PAIRS_KEPT = 5_000_000


class LeadLayout:
    """The rows that some samples become, by sample and then by axis, and each version's pairs on any of them."""

    def __init__(self, loader: Loader, state: State, samples: Samples, nearby: Collection[int] | None) -> None:
        self._loader, self._samples = loader, samples
        self._unasked: dict[tuple[int, int], Matched] = {}  # by version and event: read here, and not yet asked for
        self._positions: tuple[Samples, Ints] | None = None
        distinct = one_per_digest(entrants_at(loader.session, state, nearby))
        self._digests = {0, *(entrant.digest for entrant in distinct)}
        self._row, self._axis = self._paired_by_any(state, distinct)
        unpaired = np.flatnonzero(np.bincount(self._row, minlength=len(samples)) == 0)
        before = self._row.searchsorted(unpaired)
        row, axis = np.insert(self._row, before, unpaired), np.insert(self._axis, before, NO_AXIS)
        each = samples[row]
        self.rows = LeadSamples(**vars(each), axis=axis, lead=leads_of(state.revision.lead_rule, axis, each.time))

    def holds(self, entrants: Iterable[Entrant]) -> bool:
        """Whether these later snapshots, of the same samples, need no further row."""
        return all(entrant.digest in self._digests for entrant in entrants)

    def pairs(self, state: State, version: int, rows: Samples) -> Pairs:
        """`rows` are some of its rows, in any order."""
        own = self._unasked.pop((version, state.event), None) or self._loader.pairs(state, version, self._samples)
        if own.axis is None:
            return Pairs.joined([])
        row = self._positions_in(rows)
        if len(own) < len(row):
            row = row[find(*as_one([own.row, self._row], [own.axis, self._axis]))[1]]
        pairs = Pairs(row, own.predicted, own.table)[row >= 0]
        return pairs if ascending(pairs.row) else pairs[np.argsort(pairs.row)]

    def _paired_by_any(self, state: State, entrants: list[Entrant]) -> tuple[Ints, Ints]:
        row, axis, n_kept = np.empty(0, np.int64), np.empty(0, np.int64), 0
        for entrant in entrants:
            own = self._loader.pairs(state, entrant.id, self._samples)
            if (n_kept := n_kept + len(own)) <= _PAIRS_KEPT:
                self._unasked[entrant.id, state.event] = own
            if own.axis is None:
                continue
            mine, known = as_one([own.row, row], [own.axis, axis])
            new = ~find(mine, known)[0]
            before = known.searchsorted(mine[new])
            row, axis = np.insert(row, before, own.row[new]), np.insert(axis, before, own.axis[new])
        return row, axis

    def _positions_in(self, rows: Samples) -> Ints:
        """Where each of its paired rows is among these; -1 if it is not."""
        if self._positions is None or self._positions[0] is not rows:
            assert isinstance(rows, LeadSamples)
            positions = np.flatnonzero(rows.axis != NO_AXIS)
            if rows is not self.rows:
                numbers = [rows.number[positions], self._samples.number[self._row]]
                _, at = find(*as_one(numbers, [rows.axis[positions], self._axis]))
                positions, chosen = np.full(len(self._row), -1), positions
                positions[at] = chosen
            self._positions = rows, positions
        return self._positions[1]


def each_once(samples: Samples) -> Samples:
    """The samples behind some rows."""
    if not isinstance(samples, LeadSamples):
        return samples
    starts = np.flatnonzero(run_starts(samples.number))
    first_rows = starts[np.unique(samples.number[starts], return_index=True)[1]]
    return Samples(*(getattr(samples, name)[first_rows] for name in Samples.__dataclass_fields__))


def count_samples(samples: Samples, rows: Mask | Ints | slice) -> int:
    """How many samples are behind these rows."""
    numbers = samples.number[rows]
    return len(np.unique(numbers[run_starts(numbers)]) if isinstance(samples, LeadSamples) else numbers)


def samples_covered(samples: Samples, pairs: Pairs, sizes: Ints) -> Ints:
    """For each group, the number of samples that its `sizes` pairs are of."""
    if not isinstance(samples, LeadSamples):
        return sizes
    group = np.repeat(np.arange(len(sizes)), sizes)
    (identity,) = as_one([group], [samples.number[pairs.row]])
    return np.bincount(group[run_starts(np.sort(identity, kind="stable"))], minlength=len(sizes))
