"""Add a snapshot for each version whose pairs a new revision changes."""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from gof_tracker.evaluation.arrays import NumberedPairs, Predictions, Samples, current_samples, find
from gof_tracker.evaluation.pairing.pair import numbered_pairs
from gof_tracker.evaluation.ranking.entrant import Entrant
from gof_tracker.evaluation.ranking.snapshot import corrected, with_pairs
from gof_tracker.evaluation.statistics.site_sums import SiteSums, merged_sums, site_sums, sums_without, with_sites
from gof_tracker.ingest.snapshots.pairs_view import Rescored, rebuild_pair_arrays, rescored, store_pairs
from gof_tracker.ingest.snapshots.sample_change import SampleChange
from gof_tracker.ingest.snapshots.site_sums import rebuild_site_sums, sums_to_keep
from gof_tracker.ingest.writer import Writer
from gof_tracker.storage.columns.forecast_arrays import viewed
from gof_tracker.storage.predictions import predictions_at, predictions_for, versions_within
from gof_tracker.storage.samples import samples_at
from gof_tracker.storage.session import Session
from gof_tracker.storage.site_sums import site_sums_at
from gof_tracker.storage.snapshots import entrants_at
from gof_tracker.storage.state import State
from gof_tracker.storage.training import Trainings
from gof_tracker.storage.workers import Workers


def rescore(writer: Writer, change: SampleChange) -> int:
    """Counts the new snapshots."""
    session = writer.session
    entrants = entrants_at(session, change.before, versions_within(session, change.before, change.touched))
    # Rows that this transaction wrote are not yet visible to other workers.
    workers = Workers() if change.rewrites_predictions else writer.workers
    job = change, Trainings(session, change.after.dataset_id)
    results = workers.map(session, _rescore_versions, job, entrants, "Re-scoring")
    snapshots = writer.add_snapshots(store_pairs(session, change.after, filter(None, results)))
    if change.before.revision.axis and change.before.revision.lead_rule != change.after.revision.lead_rule:
        rebuild_pair_arrays(session, change.after)
    if change.moves_samples:
        rebuild_site_sums(session, change.after)
    return len(snapshots)


def _rescore_versions(
    session: Session, job: tuple[SampleChange, Trainings], entrants: Iterable[Entrant]
) -> Iterator[Rescored | None]:
    return map(_Rescorer(session, *job).rescored, entrants)


class _Rescorer:
    """Reads as little of each version as the change allows."""

    def __init__(self, session: Session, change: SampleChange, trainings: Trainings) -> None:
        self._session, self._change, self._trainings = session, change, trainings
        self._fresh = current_samples([change.written])

    def rescored(self, entrant: Entrant) -> Rescored | None:
        """None if its pairs stay as they are."""
        change = self._change
        if not change.keeps_rules or (len(change.replaced) and not entrant.largest_errors):
            return self._afresh(entrant)
        nearby = predictions_for(self._session, change.after, entrant.id, change.written)
        new = self._pairs(change.after, entrant, self._fresh, nearby)
        if not len(change.replaced) or not len(old := self._pairs(change.before, entrant, change.replaced, nearby)):
            return rescored(change.after, with_pairs(entrant, new), new, self._fresh) if len(new) else None
        if new.equals(old):
            return None
        return self._corrected(entrant, old, new) or self._afresh(entrant)

    def _corrected(self, entrant: Entrant, old: NumberedPairs, new: NumberedPairs) -> Rescored | None:
        """From its sums. None if it loses a pair, or they cannot be corrected."""
        was_paired, _ = find(new.number, old.number)
        if not new[was_paired].without_observed().equals(old.without_observed()):
            return None
        if (so_far := corrected(entrant, old, new[was_paired])) is None:
            return None
        added = new[~was_paired]
        sums = site_sums_at(self._session, self._change.before, entrant.id)
        return Rescored(
            with_pairs(so_far, added),
            viewed(added, self._change.after.revision.lead_rule),
            sums and self._corrected_sums(entrant, sums, old, new),
        )

    def _corrected_sums(self, entrant: Entrant, sums: SiteSums, old: NumberedPairs, new: NumberedPairs) -> SiteSums:
        if rest := sums_without(sums, site_sums(old, self._change.replaced)):
            return merged_sums(rest, site_sums(new, self._fresh))
        after, samples = self._change.after, self._at_touched_sites
        pairs = self._pairs(after, entrant, samples, predictions_for(self._session, after, entrant.id, samples))
        return with_sites(sums, site_sums(pairs, samples))

    def _afresh(self, entrant: Entrant) -> Rescored | None:
        before, after, (old_samples, new_samples) = self._change.before, self._change.after, self._all_samples
        earlier = predictions_at(self._session, before, entrant.id)
        predictions = predictions_at(self._session, after, entrant.id) if self._change.rewrites_predictions else earlier
        old, new = (
            self._pairs(before, entrant, old_samples, earlier),
            self._pairs(after, entrant, new_samples, predictions),
        )
        if new.equals(old):
            return None
        entrant = with_pairs(Entrant(entrant.version), new)
        # The arrays hold no observed values, so a corrected sample changes only the score of its quantiles there.
        added = new.beyond(old) if new.table.levels else new.without_observed().beyond(old.without_observed())
        to_store = viewed(new if added is None else added, after.revision.lead_rule)
        return Rescored(entrant, to_store, sums_to_keep(after, entrant, new, new_samples), added is None)

    def _pairs(self, state: State, entrant: Entrant, samples: Samples, predictions: Predictions) -> NumberedPairs:
        return numbered_pairs(samples, predictions, state.settings, self._trainings.until(state, entrant.id))

    @cached_property
    def _all_samples(self) -> tuple[Samples, Samples]:
        """Before and after."""
        old = samples_at(self._session, self._change.before)
        return old, current_samples([old, self._change.written])

    @cached_property
    def _at_touched_sites(self) -> Samples:
        _, samples = self._all_samples
        return samples[np.isin(samples.site, np.append(self._change.replaced.site, self._fresh.site))]
