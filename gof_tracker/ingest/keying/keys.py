"""Give each row of a delivery its key in the dataset: by id, by site and time, or by position."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gof_tracker.common.clock import NO_TIME
from gof_tracker.common.errors import GofError
from gof_tracker.common.memory import release_after
from gof_tracker.evaluation.arrays import Ints, Keys
from gof_tracker.ingest.keying.keyed_rows import KeyedRows
from gof_tracker.ingest.keying.positions import by_position, fits_by_position
from gof_tracker.ingest.keying.sites import site_codes
from gof_tracker.ingest.keying.zones import placed
from gof_tracker.ingest.settings import options_to_pair_by_time
from gof_tracker.reading.cells.columns import mask_of
from gof_tracker.reading.cells.labels import holds_times, with_times_alike
from gof_tracker.reading.delivery import Delivery
from gof_tracker.storage.labels import IDS
from gof_tracker.storage.session import Session
from gof_tracker.storage.state import State


def key_rows(session: Session, state: State, delivery: Delivery, tz: str | None) -> KeyedRows:
    release_after(len(delivery))
    keyed = _key_rows(session, state, delivery, tz)
    release_after(len(delivery))
    return keyed


def _key_rows(session: Session, state: State, delivery: Delivery, tz: str | None) -> KeyedRows:
    roles, keyed_by = delivery.roles, state.revision.keyed_by
    if not roles.id and not roles.time:
        return by_position(session, state, delivery)
    if state.revision.keyed_by_time or (keyed_by is None and not roles.id):
        return _by_time(session, state, delivery, tz)
    if delivery.ids is None:
        raise GofError(
            f"{state.name!r} pairs by {keyed_by}, and {delivery.name} has times but no id. Name its column with --id"
            f"{_or_by_position(state, delivery, '--time none')}."
            f" To pair by time, start a dataset with the samples, giving {options_to_pair_by_time(state.revision)}."
        )
    return _by_id(session, state, delivery, delivery.ids)


def _or_by_position(state: State, delivery: Delivery, option: str) -> str:
    return f", or pair by position with {option}" if fits_by_position(state.revision, delivery) else ""


def _by_id(session: Session, state: State, delivery: Delivery, ids: pa.Array) -> KeyedRows:
    has_key, revision = mask_of(ids.is_valid()), state.revision
    time_or_id, keyed_by = _id_codes(session, state, _as_stored(session, state, ids)), "id"
    if revision.keyed_by == "position":
        beyond = (time_or_id[has_key] < 0) | (time_or_id[has_key] >= revision.n_positions)
        # Labels from another numbering would pair some rows wrongly and leave the rest.
        extends = not delivery.predicted and revision.n_samples
        if beyond.any() and not delivery.roles.id_was_named and not (extends and beyond.all()):
            raise GofError(
                f"{state.name!r} pairs by position, as the ids 0 to {revision.n_positions - 1}, and {delivery.name} has"
                " other ids. Confirm them by naming their column with --id"
                f"{_or_by_position(state, delivery, '--id none')}."
            )
        keyed_by = "id" if beyond.any() else "position"
    return KeyedRows(
        Keys(np.zeros(len(time_or_id), np.int64), time_or_id), has_key, replace(revision, keyed_by=keyed_by)
    )


def _as_stored(session: Session, state: State, ids: pa.Array) -> pa.Array:
    """A stored id keeps the spelling of a time in it."""
    if not holds_times(ids):
        return ids
    stored = IDS.texts(session, state.dataset_id)
    alike = with_times_alike(stored)
    return ids if alike is stored else pc.coalesce(stored.take(pc.index_in(ids, alike)), ids)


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


def _by_time(session: Session, state: State, delivery: Delivery, tz: str | None) -> KeyedRows:
    revision, note = state.revision, None
    if delivery.times is None:
        raise GofError(
            f"{state.name!r} pairs by {revision.keyed_by}, and {delivery.name} has ids but no time."
            f" Name its column with --time{_or_by_position(state, delivery, '--id none')}."
        )
    keyed_by = revision.keyed_by or ("site and time" if delivery.roles.site else "time")
    if keyed_by == "time" and delivery.roles.site:
        raise GofError(
            f"{delivery.name} has sites, and {state.name!r} has none. If all its rows are for this one place,"
            " use --site none; if not, choose the rows with --where too."
        )
    key_site = site_codes(session, state, delivery)
    if keyed_by == "site and time" and not delivery.roles.site:
        if revision.sole_site <= 0 or not delivery.predicted:
            raise GofError(
                f"{state.name!r} pairs by site and time, and {delivery.name} has no site."
                " Name its column with --site, or give the site with --set site=NAME."
            )
        key_site += revision.sole_site
        note = f"{delivery.name} names no site, so it was taken for the only site of the samples."
    time_or_id, revision = placed(delivery.times, revision, state.name, tz)
    has_key = (time_or_id != NO_TIME) & ((key_site != 0) | (keyed_by == "time"))
    return KeyedRows(Keys(key_site, time_or_id), has_key, replace(revision, keyed_by=keyed_by), note)
