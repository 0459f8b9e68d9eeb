"""Rows without a key pair by position, and only where that is safe."""

from dataclasses import replace

import numpy as np

from gof_tracker.common.errors import GofError
from gof_tracker.common.words import counted, listing
from gof_tracker.evaluation.arrays import Keys
from gof_tracker.ingest.keying.keyed_rows import KeyedRows
from gof_tracker.reading.delivery import Delivery
from gof_tracker.storage.samples import samples_at
from gof_tracker.storage.session import Session
from gof_tracker.storage.state import Revision, State


def _require_no_other_columns(delivery: Delivery) -> None:
    """Rows without a key may be in any order, unless there is nothing else to them or they can be checked."""
    roles = delivery.roles
    others = roles.spare + roles.site
    if not roles.id and not roles.time and others and delivery.observed is None:
        raise GofError(
            f"{delivery.name} has no id or time that can be recognised, and its rows may be in any order."
            f" Name the key among {listing(others)} with --id or --time, or include the observed values."
        )


def fits_by_position(revision: Revision, delivery: Delivery) -> bool:
    """Whether the rows would be taken once their key is switched off."""
    if not delivery.predicted:
        return revision.keyed_by == "position" and len(delivery) >= revision.n_positions
    is_safe = delivery.observed is not None or not (delivery.roles.spare or delivery.roles.site)
    return is_safe and len(delivery) == (revision.n_samples or revision.n_positions)


def by_position(session: Session, state: State, delivery: Delivery) -> KeyedRows:
    _require_no_other_columns(delivery)
    revision, n, counts_from = state.revision, len(delivery), delivery.roles.counts_from
    labels = Keys(np.zeros(len(delivery), np.int64), np.arange(n) + (counts_from or 0))
    everywhere = np.ones(n, bool)
    if revision.keyed_by is None or (revision.keyed_by == "id" and counts_from is not None and not revision.n_samples):
        keyed_by = revision.keyed_by or ("id" if counts_from else "position")
        return KeyedRows(labels, everywhere, replace(revision, keyed_by=keyed_by, n_positions=n))
    if not delivery.predicted:
        return KeyedRows(labels, everywhere, _continued(session, state, delivery, labels))
    if revision.keyed_by == "position" and n == revision.n_positions:
        keys = Keys(labels.key_site, np.arange(n)) if counts_from else labels
    elif n == revision.n_samples:
        stored = samples_at(session, state)
        keys = Keys(stored.key_site, stored.time_or_id)
    else:
        raise GofError(
            f"{delivery.name} has {counted(n, 'row')} and no key, and {state.name!r} has"
            f" {counted(revision.n_samples or revision.n_positions, 'sample')}, so they cannot pair by position."
            " Name the key with --id or --time (in Python, ids= or times=)."
        )
    if delivery.observed is not None:
        return KeyedRows(keys, everywhere, revision)
    if counts_from is not None and not revision.keyed_by_time and not keys.equals(labels):
        raise GofError(
            f"The index of {delivery.name} only counts its rows, and pairing by label and by position would differ."
            " Name the ids with --id, or pair by position with --id none (in Python, pass an array)."
        )
    return KeyedRows(
        keys, everywhere, revision, "Paired by position, unchecked: the input has no key or observed values."
    )


def _continued(session: Session, state: State, delivery: Delivery, labels: Keys) -> Revision:
    """Samples without a key can only repeat or continue samples that were numbered the same way."""
    revision, n = state.revision, len(delivery)
    if revision.keyed_by == "position" and not labels.time_or_id[0]:
        fits = revision.n_samples > 0 or n == revision.n_positions
    else:
        stored = samples_at(session, state).time_or_id[:n]
        fits = (
            revision.keyed_by == "id" and len(stored) > 0 and np.array_equal(stored, labels.time_or_id[: len(stored)])
        )
    if not fits:
        raise GofError(
            f"{delivery.name} has no key, and its {counted(n, 'row')} do not line up with those of {state.name!r},"
            f" which pairs by {revision.keyed_by}. Name the key with --id or --time."
        )
    return replace(revision, n_positions=max(n, revision.n_positions))
