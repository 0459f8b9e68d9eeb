"""Add, correct and withdraw samples."""

from dataclasses import dataclass, replace

import numpy as np

from gof_tracker.clock import NO_TIME
from gof_tracker.errors import GofError
from gof_tracker.evaluation.arrays import Ints, Mask, Samples, current_samples
from gof_tracker.evaluation.difference import counterparts, look_up
from gof_tracker.ingest.attributes import attribute_codes, merged_attributes, other_attributes
from gof_tracker.ingest.located import Located
from gof_tracker.ingest.repeats import id_is_a_site, one_per_key
from gof_tracker.ingest.revising import revise
from gof_tracker.ingest.sites import site_codes
from gof_tracker.ingest.writer import Writer
from gof_tracker.ingest.zones import placed
from gof_tracker.notices import log
from gof_tracker.reading.cells.columns import first
from gof_tracker.reading.cells.units import same_unit
from gof_tracker.reading.delivery import Delivery
from gof_tracker.storage import series
from gof_tracker.storage.state import Revision
from gof_tracker.words import counted

_FLOAT32_COPY = 1e-6


@dataclass
class Counts:
    n_added: int = 0
    n_changed: int = 0
    n_withdrawn: int = 0
    n_unchanged: int = 0
    n_skipped: int = 0
    n_rescored: int = 0


def require_same_unit(delivery: Delivery, revision: Revision) -> None:
    stated, unit = delivery.unit, revision.settings.unit
    if stated and unit and not same_unit(stated, unit):
        if revision.keyed_by is None:
            raise GofError(f"{delivery.name} is in {stated!r}, not {unit!r}. Leave out --unit, or convert the values.")
        raise GofError(
            f"{delivery.name} is in {stated!r}, and the dataset is in {unit!r}. Convert the values,"
            " or choose other rows with --where."
        )


def require_same_times(writer: Writer, delivery: Delivery, located: Located, tz: str | None) -> None:
    """An id whose sample lies at another time is a place, and its prediction is not for that sample."""
    revision, roles = writer.state.revision, delivery.roles
    if revision.times and not revision.keyed_by_time and roles.id_was_guessed and delivery.times:
        times, _ = placed(delivery.times, revision, writer.state.name, tz)
        stored = series.samples_at(writer.session, writer.state, series.window_of(located.keys))
        found, at = look_up(located.keys, stored)
        both = np.stack([times[found], stored.time[at]])
        if (moved := (both[0] != both[1]) & (both != NO_TIME).all(axis=0) & located.has_key[found]).any():
            raise id_is_a_site(delivery, int(np.flatnonzero(found)[moved][0]))


def store_samples(writer: Writer, delivery: Delivery, located: Located, tz: str | None, replace_stored: bool) -> Counts:
    """In a run's delivery, the observed values may add samples, and fill in kept columns, but never change a value."""
    assert delivery.observed is not None
    session, state, with_run = writer.session, writer.state, bool(delivery.predicted)
    incoming, revision = _incoming(writer, delivery, located, tz)
    empty = located.keys[located.has_key & np.isnan(delivery.observed) & replace_stored]
    window = series.window_of(located.keys[located.has_key])
    deliveries = list(series.SAMPLES.cached(session, state.dataset_id, series.events_of(state), window).values())
    stored = current_samples(deliveries)

    has_twin, at = counterparts(incoming, stored)
    twins = stored[at]
    updated, conflicts = _merged(writer, delivery, incoming[has_twin], twins)
    leftover = np.ones(len(stored), bool)
    leftover[at] = False
    gone = stored[leftover]
    gone = gone[look_up(gone, incoming)[0] | look_up(gone, empty)[0]]
    fresh = incoming[~has_twin]
    extra = look_up(fresh, stored)[0]  # more replicates of a stored key
    clashing = np.concatenate(
        [incoming.number[has_twin][conflicts], fresh.number[extra], incoming.number[look_up(incoming, gone)[0]]]
    )
    if len(clashing) and not replace_stored:
        raise _conflict(delivery, np.unique(clashing), with_run)
    if with_run:
        fresh = _not_withdrawn(fresh, deliveries)

    changed = updated[np.logical_or.reduce([a != b for a, b in zip(updated.arrays(), twins.arrays(), strict=True)])]
    fresh = replace(fresh, number=np.arange(len(fresh)) + revision.next_sample)
    usable = int(np.count_nonzero(located.has_key & ~np.isnan(delivery.observed)))
    skipped = len(delivery) - usable - int(look_up(empty, gone)[0].sum())
    counts = Counts(len(fresh), len(changed), len(gone), len(updated) - len(changed), skipped)
    rows = Samples.joined([changed, replace(gone, observed=np.full(len(gone), np.nan)), fresh])
    if len(rows):
        whole_days = bool(delivery.times and delivery.times.whole_days) and (
            revision.whole_days or not revision.n_samples
        )
        settings = replace(revision.settings, unit=revision.settings.unit or delivery.unit)
        revision = replace(
            revision, next_sample=revision.next_sample + len(fresh), whole_days=whole_days, settings=settings
        )
        only_adds = len(rows) == len(fresh) and (revision.settings == state.settings or not state.event)
        counts.n_rescored = revise(writer, revision, rows if only_adds else rows[np.argsort(rows.number)], only_adds)
    return counts


def _incoming(writer: Writer, delivery: Delivery, located: Located, tz: str | None) -> tuple[Samples, Revision]:
    """The usable rows as samples, in the file's order. For now, `number` is the row."""
    assert delivery.observed is not None and delivery.censored is not None
    keys, revision = located.keys, located.revision
    usable = located.has_key & ~np.isnan(delivery.observed)
    rows, values = one_per_key(delivery, keys, usable, delivery.observed, delivery.censored)
    site, time = keys.series, keys.slot
    if not revision.keyed_by_time:
        site, time = site_codes(writer.session, writer.state, delivery), np.full(len(delivery), NO_TIME)
        if delivery.times:
            time, revision = placed(delivery.times, revision, writer.state.name, tz)
    attributes = attribute_codes(writer, delivery)
    observed, counts = np.empty(len(delivery)), np.zeros(len(delivery), bool)
    observed[rows], counts[rows] = values, True
    every = Samples(
        keys.series, keys.slot, np.arange(len(delivery)), observed, delivery.censored, site, time, attributes
    )
    return every[counts], revision


def _merged(writer: Writer, delivery: Delivery, new: Samples, old: Samples) -> tuple[Samples, Mask]:
    """The stored samples as the delivery would leave them, and where that contradicts them.

    What the delivery does not mention stays, and what was unknown may be filled in.
    """
    moved = (new.time != old.time) & (new.time != NO_TIME) & (old.time != NO_TIME)
    if moved.any() and delivery.predicted and delivery.roles.id_was_guessed:
        raise id_is_a_site(delivery, int(new.number[first(moved)]))
    attributes, conflicts = merged_attributes(writer, new.attributes, old.attributes)
    if delivery.predicted:
        if conflicts.any():
            raise other_attributes(delivery, new.number[conflicts])
        agree = np.isclose(new.observed, old.observed, rtol=_FLOAT32_COPY, atol=0) & (new.censored == old.censored)
        return replace(old, attributes=attributes), ~agree
    # Libraries differ in the last bit of a decimal's float, which is no correction.
    same = np.nextafter(new.observed, old.observed) == old.observed
    new = replace(new, observed=np.where(same, old.observed, new.observed))
    conflicts |= moved | (new.observed != old.observed) | (new.censored != old.censored)
    conflicts |= (new.site != old.site) & (new.site != 0) & (old.site != 0)
    site, time = (np.where(new.site == 0, old.site, new.site), np.where(new.time == NO_TIME, old.time, new.time))
    return replace(new, number=old.number, site=site, time=time, attributes=attributes), conflicts


def _not_withdrawn(fresh: Samples, deliveries: list[Samples]) -> Samples:
    """An old file's observed column must not bring back what the laboratory took back."""
    withdrawn = look_up(fresh, Samples.joined([part[np.isnan(part.observed)] for part in deliveries]))[0]
    if withdrawn.any():
        log.info(f"Left out {counted(int(withdrawn.sum()), 'withdrawn sample')}; add-samples can bring one back.")
    return fresh[~withdrawn]


def _conflict(delivery: Delivery, rows: Ints, with_run: bool) -> GofError:
    remedy = (
        "Skip the column with --ignore-observed, or correct the samples with `gof add-samples --replace`."
        if with_run
        else "Use --replace to make the new values hold; the old ones stay in the history."
    )
    roles = delivery.roles
    if not with_run and roles.id_was_guessed and roles.time:
        remedy += f" If {roles.id[0]!r} names a place, start a new dataset with --site {roles.id[0]!r}."
    how_many = "1 sample differs" if len(rows) == 1 else f"{len(rows):,} samples differ"
    problem = f"does not agree with the stored sample ({how_many}). {remedy}"
    return delivery.table.fault(rows[0], roles.observed[0], problem)
