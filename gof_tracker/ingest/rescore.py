"""Start a revision, and add a snapshot for each version whose pairs it changes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gof_tracker.evaluation.arrays import Columns, Floats, Ints, Predictions, Samples, find
from gof_tracker.evaluation.entrant import Entrant
from gof_tracker.evaluation.moments import digest_of, merged, moments_of
from gof_tracker.evaluation.pairing import pair, reach, scored_values
from gof_tracker.ingest.writer import Writer
from gof_tracker.standings.upkeep import rank_all
from gof_tracker.storage import series
from gof_tracker.storage.session import Session
from gof_tracker.storage.snapshots import add_snapshots, entrants_at
from gof_tracker.storage.state import SEVERAL_SITES, Revision, State
from gof_tracker.workers import Workers


@dataclass(frozen=True)
class Scored(Columns):
    """Pairs by the samples' numbers, which hold from one revision to the next."""

    number: Ints
    observed: Floats
    predicted: Floats

    def beyond(self, earlier: "Scored") -> "Scored | None":
        """The pairs that were added, or None if any earlier pair has changed or gone."""
        if not len(earlier):
            return self
        _, at = find(earlier.number, self.number)
        if not self[at].equals(earlier):
            return None
        added = np.ones(len(self), bool)
        added[at] = False
        return self[added]


def scored(samples: Samples, predictions: Predictions, revision: Revision) -> Scored:
    pairs = pair(samples, predictions, revision.settings)
    rows = slice(None) if len(pairs) == len(samples) else pairs.row
    return Scored(samples.number[rows], scored_values(samples, revision.settings)[rows], pairs.predicted)


def extended(entrant: Entrant, added: Scored) -> Entrant:
    moments = merged(entrant.moments, moments_of(added.observed, added.predicted))
    return Entrant(entrant.id, entrant.model, moments, digest_of(added.number, entrant.digest))


@dataclass(frozen=True)
class Change:
    """All samples before and after; or, with `old` None, only some that were added."""

    before: State
    after: State
    old: Samples | None
    new: Samples


class Rescored(NamedTuple):
    version: int
    snapshot: Entrant | None  # None if its pairs are as they were
    matches: Scored | None  # None where the pairs are a plain join


def rescore_versions(session: Session, change: Change, entrants: Iterable[Entrant]) -> Iterator[Rescored]:
    before, after = change.before, change.after
    window = series.window_of(change.new, reach(after.settings)) if change.old is None else series.EVERYTHING
    for entrant in entrants:
        earlier = series.predictions_at(session, before, entrant.id, window)
        rewritten = after.revision.first_event > before.event
        pairs = scored(
            change.new, series.predictions_at(session, after, entrant.id) if rewritten else earlier, after.revision
        )
        if change.old is None:
            snapshot = extended(entrant, pairs) if len(pairs) else None
        else:
            same = pairs.equals(scored(change.old, earlier, before.revision))
            snapshot = None if same else extended(entrant.without_pairs(), pairs)
        yield Rescored(entrant.id, snapshot, None if after.settings.exact else pairs)


def rescore(writer: Writer, change: Change, cause: str, touched: series.Window) -> int:
    """Re-score the versions with predictions in the touched window, and count the new snapshots."""
    session, before, after = writer.session, change.before, change.after
    entrants = entrants_at(session, before, series.versions_within(session, before, touched))
    # Rows that this transaction wrote are not yet visible to other workers.
    workers = Workers() if after.revision.first_event > before.event else writer.workers
    snapshots = []
    for version, snapshot, matches in workers.map(session, rescore_versions, change, entrants, "Re-scoring"):
        snapshots += [snapshot] if snapshot else []
        if matches is not None or not before.settings.exact:
            matches = matches or Scored.joined([])
            series.store_matches(session, version, matches.number, matches.predicted, change.old is not None)
    add_snapshots(session, after, snapshots)
    if snapshots or change.old is not None or after.revision.min_coverage != before.revision.min_coverage:
        rank_all(session, after, cause)
    return len(snapshots)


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
