"""Give each row of a delivery its key in the dataset: by id, by site and time, or by position."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gof_tracker.clock import NO_TIME
from gof_tracker.errors import GofError
from gof_tracker.evaluation.arrays import Ints, Keys, Mask
from gof_tracker.ingest.zones import placed
from gof_tracker.reading.delivery import Delivery
from gof_tracker.reading.table import first, mask_of
from gof_tracker.storage.labels import IDS, SITES
from gof_tracker.storage.series import samples_at
from gof_tracker.storage.session import Session
from gof_tracker.storage.state import Revision, State
from gof_tracker.words import counted, listing


@dataclass(frozen=True)
class Located:
    keys: Keys
    has_key: Mask
    revision: Revision  # with what the delivery shows about the dataset's keys and times
    note: str | None = None


def locate(session: Session, state: State, delivery: Delivery, tz: str | None) -> Located:
    roles, keyed_by = delivery.roles, state.revision.keyed_by
    if not roles.id and not roles.time:
        return _by_position(session, state, delivery)
    if state.revision.keyed_by_time or (keyed_by is None and not roles.id):
        return _by_time(session, state, delivery, tz)
    if delivery.ids is None:
        raise GofError(
            f"{state.name!r} pairs by {keyed_by}, and {delivery.name} has times but no id. Name its column with --id,"
            " or pair by position with --time none. To pair by time, add the samples to a new dataset with --id none."
        )
    return _by_id(session, state, delivery, delivery.ids)


def _zeros(delivery: Delivery) -> Ints:
    return np.zeros(len(delivery), np.int64)


def _by_id(session: Session, state: State, delivery: Delivery, ids: pa.Array) -> Located:
    has_key, revision = mask_of(ids.is_valid()), state.revision
    slot = _id_codes(session, state, ids)
    if revision.keyed_by == "position":
        beyond = (slot[has_key] < 0) | (slot[has_key] >= revision.n_positions)
        # Labels from another numbering would pair some rows wrongly and leave the rest.
        extends = not delivery.predicted and revision.n_samples
        if beyond.any() and not delivery.roles.id_was_named and not (extends and beyond.all()):
            raise GofError(
                f"{state.name!r} pairs by position, as the ids 0 to {revision.n_positions - 1}, and {delivery.name} has"
                " other ids. Pair by position with --id none, or confirm the ids by naming their column with --id."
            )
        if not beyond.any():
            return Located(Keys(_zeros(delivery), slot), has_key, revision)
    return Located(Keys(_zeros(delivery), slot), has_key, replace(revision, keyed_by="id"))


def _id_codes(session: Session, state: State, ids: pa.Array) -> Ints:
    if pa.types.is_string(ids.type):
        whole = pc.ascii_is_decimal(ids)
        if not whole.true_count:
            return IDS.encode(session, state.dataset_id, ids)
        whole = pc.and_(whole, pc.match_substring_regex(ids, r"^(0|[1-9]\d{0,17})$"))
        numbers = pc.if_else(whole, ids, None).cast(pa.int64())
        if whole.false_count:
            coded = IDS.encode(session, state.dataset_id, pc.if_else(whole, None, ids))
            numbers = pc.coalesce(numbers, pa.array(coded))
        ids = numbers
    codes: Ints = ids.fill_null(0).to_numpy()
    return codes


def site_codes(session: Session, state: State, delivery: Delivery) -> Ints:
    if delivery.sites is None:
        return _zeros(delivery)
    coded = delivery.sites.dictionary_encode()
    known = SITES.count(session, state.dataset_id)
    codes = SITES.encode(session, state.dataset_id, coded.dictionary)
    if not delivery.roles.site_was_named and (codes >= SITES.first_code + known).any():
        require_one_spelling(delivery, SITES.texts(session, state.dataset_id), known)
    by_row: Ints = np.append(codes, 0)[coded.indices.fill_null(-1).to_numpy()]
    return by_row


def require_one_spelling(delivery: Delivery, sites: pa.Array, n_known: int) -> None:
    """A new site that differs from another only in how it is typed would split that one in two."""
    plain = pc.utf8_rtrim(pc.utf8_lower(pc.utf8_normalize(sites, "NFKC")), ".")
    earliest = pc.index_in(plain, plain).to_numpy()
    if len(twins := np.flatnonzero(earliest != np.arange(len(sites)))) and twins[-1] >= n_known:
        column = delivery.roles.site[0]
        raise delivery.table.fault(
            first(pc.equal(delivery.sites, sites[twins[-1]])),
            column,
            f"is spelled almost as the site {sites[earliest[twins[-1]]].as_py()!r}."
            f" Spell them alike or, if they are two sites, confirm that with --site {column!r}.",
        )


def _by_time(session: Session, state: State, delivery: Delivery, tz: str | None) -> Located:
    revision, note = state.revision, None
    if delivery.times is None:
        raise GofError(
            f"{state.name!r} pairs by {revision.keyed_by}, and {delivery.name} has ids but no time."
            " Name its column with --time, or pair by position with --id none."
        )
    keyed_by = revision.keyed_by or ("site and time" if delivery.roles.site else "time")
    if keyed_by == "time" and delivery.roles.site:
        raise GofError(
            f"{delivery.name} has sites, and {state.name!r} has none. If all its rows are for this one place,"
            " use --site none; if not, choose the rows with --where too."
        )
    series = site_codes(session, state, delivery)
    if keyed_by == "site and time" and not delivery.roles.site:
        if revision.sole_site <= 0 or not delivery.predicted:
            raise GofError(
                f"{state.name!r} pairs by site and time, and {delivery.name} has no site."
                " Name its column with --site, or give the site with --set site=NAME."
            )
        series += revision.sole_site
        note = f"{delivery.name} names no site, so it was taken for the only site of the samples."
    slot, revision = placed(delivery.times, revision, state.name, tz)
    has_key = (slot != NO_TIME) & ((series != 0) | (keyed_by == "time"))
    return Located(Keys(series, slot), has_key, replace(revision, keyed_by=keyed_by), note)


def require_no_other_columns(delivery: Delivery) -> None:
    """Rows without a key may be in any order, unless there is nothing else to them or they can be checked."""
    roles = delivery.roles
    others = roles.spare + roles.site
    if not roles.id and not roles.time and others and delivery.observed is None:
        raise GofError(
            f"{delivery.name} has no id or time that can be recognised, and its rows may be in any order."
            f" Name the key among {listing(others)} with --id or --time, or include the observed values."
        )


def _by_position(session: Session, state: State, delivery: Delivery) -> Located:
    require_no_other_columns(delivery)
    revision, n, counts_from = state.revision, len(delivery), delivery.roles.counts_from
    labels = Keys(_zeros(delivery), np.arange(n) + (counts_from or 0))
    everywhere = np.ones(n, bool)
    if revision.keyed_by is None or (
        revision.keyed_by == "id" and counts_from is not None and not revision.n_samples
    ):
        keyed_by = revision.keyed_by or ("id" if counts_from else "position")
        return Located(labels, everywhere, replace(revision, keyed_by=keyed_by, n_positions=n))
    if not delivery.predicted:
        return Located(labels, everywhere, _continued(session, state, delivery, labels))
    if revision.keyed_by == "position" and n == revision.n_positions:
        keys = Keys(labels.series, np.arange(n)) if counts_from else labels
    elif n == revision.n_samples:
        stored = samples_at(session, state)
        keys = Keys(stored.series, stored.slot)
    else:
        raise GofError(
            f"{delivery.name} has {counted(n, 'row')} and no key, and {state.name!r} has"
            f" {counted(revision.n_samples or revision.n_positions, 'sample')}, so they cannot pair by position."
            " Name the key with --id or --time (in Python, ids= or times=)."
        )
    if delivery.observed is not None:
        return Located(keys, everywhere, revision)
    if counts_from is not None and not revision.keyed_by_time and not keys.equals(labels):
        raise GofError(
            f"The index of {delivery.name} only counts its rows, and pairing by label and by position would differ."
            " Name the ids with --id, or pair by position with --id none (in Python, pass an array)."
        )
    return Located(
        keys, everywhere, revision, "Paired by position, unchecked: the input has no key or observed values."
    )


def _continued(session: Session, state: State, delivery: Delivery, labels: Keys) -> Revision:
    """Samples without a key can only repeat or continue samples that were numbered the same way."""
    revision, n = state.revision, len(delivery)
    if revision.keyed_by == "position" and not labels.slot[0]:
        fits = revision.n_samples > 0 or n == revision.n_positions
    else:
        stored = samples_at(session, state).slot[:n]
        fits = (
            revision.keyed_by == "id"
            and len(stored) > 0
            and np.array_equal(stored, labels.slot[: len(stored)])
        )
    if not fits:
        raise GofError(
            f"{delivery.name} has no key, and its {counted(n, 'row')} do not line up with those of {state.name!r},"
            f" which pairs by {revision.keyed_by}. Name the key with --id or --time."
        )
    return replace(revision, n_positions=max(n, revision.n_positions))
