"""Add a snapshot for each version whose pairs a new revision changes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gof_tracker.evaluation.arrays import NumberedPairs, Samples
from gof_tracker.evaluation.entrant import Entrant
from gof_tracker.evaluation.pairing import numbered_pairs, reach, scored_values
from gof_tracker.evaluation.source import with_pairs
from gof_tracker.evaluation.span import EVERYTHING, Span
from gof_tracker.ingest.writer import Writer
from gof_tracker.storage.pair_arrays import add_pairs, remove_pairs
from gof_tracker.storage.predictions import predictions_at, versions_within
from gof_tracker.storage.session import Session
from gof_tracker.storage.snapshots import entrants_at
from gof_tracker.storage.state import SEVERAL_SITES, Revision, State
from gof_tracker.storage.training import Trainings
from gof_tracker.storage.workers import Workers

_PAIRS_PER_LOAD = 200_000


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


class Rescored(NamedTuple):
    """A version whose pairs have changed."""

    entrant: Entrant
    pairs_to_store: NumberedPairs
    replaces_stored: bool = False


def rescore(writer: Writer, change: SampleChange, touched: Span) -> int:
    """Re-score the versions with predictions in the touched span, and count the new snapshots."""
    session = writer.session
    entrants = entrants_at(session, change.before, versions_within(session, change.before, touched))
    # Rows that this transaction wrote are not yet visible to other workers.
    workers = Workers() if change.rewrites_predictions else writer.workers
    job = change, Trainings(session, change.after.dataset_id)
    results = workers.map(session, _rescore_versions, job, entrants, "Re-scoring")
    return len(writer.add_snapshots(store_pairs(session, filter(None, results))))


def store_pairs(session: Session, results: Iterable[Rescored]) -> list[Entrant]:
    """Those of many small versions go in one load."""
    entrants, waiting, n_waiting = [], [], 0
    for result in results:
        if result.replaces_stored:
            remove_pairs(session, result.entrant.id)
        entrants.append(result.entrant)
        waiting.append((result.entrant.id, result.pairs_to_store))
        if (n_waiting := n_waiting + len(result.pairs_to_store)) > _PAIRS_PER_LOAD:
            add_pairs(session, waiting)
            waiting, n_waiting = [], 0
    add_pairs(session, waiting)
    return entrants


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
            yield Rescored(with_pairs(entrant, pairs), pairs) if len(pairs) else None
        else:
            old = numbered_pairs(change.old, earlier, before.settings, trainings.until(before, entrant.id))
            yield _afresh(entrant, old, pairs)


def _afresh(entrant: Entrant, old: NumberedPairs, new: NumberedPairs) -> Rescored | None:
    if new.equals(old):
        return None
    entrant = with_pairs(Entrant(entrant.version), new)
    # The arrays hold no observed values, so a corrected sample leaves them as they are.
    added = replace(new, observed=new.predicted).beyond(replace(old, observed=old.predicted))
    return Rescored(entrant, new, replaces_stored=True) if added is None else Rescored(entrant, added)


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
