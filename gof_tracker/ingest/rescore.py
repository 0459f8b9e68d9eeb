"""Add a snapshot for each version whose pairs a new revision changes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from gof_tracker.evaluation.arrays import NumberedPairs, Samples, find
from gof_tracker.evaluation.pairing.pair import numbered_pairs, reach, scored_values
from gof_tracker.evaluation.ranking.entrant import Entrant
from gof_tracker.evaluation.ranking.snapshot import with_pairs
from gof_tracker.evaluation.span import EVERYTHING, Span
from gof_tracker.ingest.pairs_view import Rescored, rebuild_pair_arrays, rescored, store_pairs
from gof_tracker.ingest.site_sums import rebuild_site_sums, sums_to_keep
from gof_tracker.ingest.writer import Writer
from gof_tracker.storage.columns.forecast_arrays import viewed
from gof_tracker.storage.predictions import predictions_at, versions_within
from gof_tracker.storage.session import Session
from gof_tracker.storage.snapshots import entrants_at
from gof_tracker.storage.state import SEVERAL_SITES, Revision, State
from gof_tracker.storage.training import Trainings
from gof_tracker.storage.workers import Workers


@dataclass(frozen=True)
class SampleChange:
    """All samples before and after; or, with `old` None, only some that were added."""

    before: State
    after: State
    old: Samples | None
    new: Samples

    @property
    def rewrites_predictions(self) -> bool:
        return self.after.revision.first_event > self.before.event

    @property
    def moves_samples(self) -> bool:
        """Whether one is now at another site. That changes no pair, and so no snapshot."""
        if self.old is None:
            return False
        found, at = find(self.old.number, self.new.number)
        return not np.array_equal(self.old.site[found], self.new.site[at])


def rescore(writer: Writer, change: SampleChange, touched: Span) -> int:
    """Re-score the versions with predictions in the touched span, and count the new snapshots."""
    session = writer.session
    entrants = entrants_at(session, change.before, versions_within(session, change.before, touched))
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
    change, trainings = job
    before, after = change.before, change.after
    span = change.new.span().widened(reach(after.settings)) if change.old is None else EVERYTHING
    for entrant in entrants:
        earlier = predictions_at(session, before, entrant.id, span)
        predictions = predictions_at(session, after, entrant.id) if change.rewrites_predictions else earlier
        pairs = numbered_pairs(change.new, predictions, after.settings, trainings.until(after, entrant.id))
        if change.old is None:
            yield rescored(after, with_pairs(entrant, pairs), pairs, change.new) if len(pairs) else None
        else:
            old = numbered_pairs(change.old, earlier, before.settings, trainings.until(before, entrant.id))
            yield _afresh(change, entrant, old, pairs)


def _afresh(change: SampleChange, entrant: Entrant, old: NumberedPairs, new: NumberedPairs) -> Rescored | None:
    if new.equals(old):
        return None
    entrant = with_pairs(Entrant(entrant.version), new)
    sums, rule = sums_to_keep(change.after, entrant, new, change.new), change.after.revision.lead_rule
    # The arrays hold no observed values, so a corrected sample changes only the score of its quantiles there.
    if not new.table.levels:
        old, new = replace(old, observed=old.predicted), replace(new, observed=new.predicted)
    added = new.beyond(old)
    return Rescored(entrant, viewed(new if added is None else added, rule), sums, replaces_stored=added is None)


def with_counts(revision: Revision, samples: Samples, added_only: bool) -> Revision:
    """The revision's summary of these samples, or of these and its own."""
    base = revision if added_only else Revision()
    sites = {base.sole_site} if base.n_samples else set()
    sites |= {int(samples.site.min()), int(samples.site.max())} if len(samples) else set()
    return replace(
        revision,
        n_samples=base.n_samples + len(samples),
        n_censored=base.n_censored + int(np.count_nonzero(samples.censored)),
        n_scorable=base.n_scorable + int(np.count_nonzero(~np.isnan(scored_values(samples, revision.settings)))),
        sole_site=SEVERAL_SITES if len(sites) > 1 else next(iter(sites), 0),
    )
