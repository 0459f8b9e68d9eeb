"""From a delivery's observed values to the samples that are written."""

from dataclasses import dataclass, replace

import numpy as np

from gof_tracker.common.clock import NO_TIME
from gof_tracker.common.errors import GofError
from gof_tracker.common.notices import logger
from gof_tracker.common.words import counted
from gof_tracker.evaluation.arrays import Ints, Keys, Mask, Samples, comparable, current_samples
from gof_tracker.evaluation.pairing.difference import is_among, look_up
from gof_tracker.ingest.keying.axis import axis_values
from gof_tracker.ingest.keying.keyed_rows import KeyedRows
from gof_tracker.ingest.keying.repeats import id_is_a_site, one_per_key
from gof_tracker.ingest.keying.sites import site_codes
from gof_tracker.ingest.keying.zones import placed
from gof_tracker.ingest.samples.attributes import attribute_codes
from gof_tracker.ingest.samples.difference import SampleDifference, difference
from gof_tracker.ingest.samples.revising import revise
from gof_tracker.ingest.writer import Writer
from gof_tracker.reading.cells.units import same_unit
from gof_tracker.reading.delivery import Delivery
from gof_tracker.storage.samples import samples_at, written_samples
from gof_tracker.storage.state import Revision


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


def require_same_times(writer: Writer, delivery: Delivery, keyed: KeyedRows, tz: str | None) -> None:
    """An id whose sample lies at another time is a place, and its prediction is not for that sample."""
    revision, roles = writer.state.revision, delivery.roles
    if revision.times and not revision.keyed_by_time and roles.id_was_guessed and delivery.times:
        times, _ = placed(delivery.times, revision, writer.state.name, tz)
        stored = samples_at(writer.session, writer.state, keyed.keys.span())
        found, at = look_up(keyed.keys, stored)
        theirs, ours = times[found], stored.time[at]
        if (moved := (theirs != ours) & (theirs != NO_TIME) & (ours != NO_TIME) & keyed.has_key[found]).any():
            raise id_is_a_site(delivery, int(np.flatnonzero(found)[moved][0]))


def store_samples(writer: Writer, delivery: Delivery, keyed: KeyedRows, tz: str | None, replace_stored: bool) -> Counts:
    """In a run's delivery, the observed values may add samples, and fill in kept columns, but never change a value."""
    assert delivery.observed is not None
    incoming, revision = _incoming(writer, delivery, keyed, tz)
    is_empty = keyed.has_key & np.isnan(delivery.observed)
    emptied = keyed.keys[is_empty if replace_stored else slice(0)]
    written = written_samples(writer.session, writer.state, keyed.keys[keyed.has_key].span())
    found = difference(writer, delivery, incoming, current_samples([written]), emptied)
    if len(found.contradicting_rows) and not replace_stored:
        raise _conflict(delivery, found.contradicting_rows)
    if delivery.predicted:
        found = replace(found, new=_not_withdrawn(found.new, written))
    n_withdrawals = int(np.count_nonzero(is_among(emptied, found.gone)))
    return Counts(
        n_added=len(found.new),
        n_changed=len(found.changed),
        n_withdrawn=len(found.gone),
        n_unchanged=found.n_unchanged,
        n_skipped=int(np.count_nonzero(is_empty | ~keyed.has_key)) - n_withdrawals,
        n_rescored=_write(writer, delivery, revision, found),
    )


def _write(writer: Writer, delivery: Delivery, revision: Revision, found: SampleDifference) -> int:
    """Counts the versions that were re-scored."""
    new = replace(found.new, number=np.arange(len(found.new)) + revision.next_sample)
    rows = Samples.joined([found.changed, replace(found.gone, observed=np.full(len(found.gone), np.nan)), new])
    if not len(rows):
        return 0
    has_bare_dates = delivery.times is not None and delivery.times.whole_days
    revision = replace(
        revision,
        next_sample=revision.next_sample + len(new),
        whole_days=has_bare_dates and (revision.whole_days or not revision.n_samples),
        settings=replace(revision.settings, unit=revision.settings.unit or delivery.unit),
    )
    only_adds = len(rows) == len(new) and (revision.settings == writer.state.settings or not writer.state.event)
    return revise(writer, revision, rows if only_adds else rows[np.argsort(rows.number)], only_adds)


def _incoming(writer: Writer, delivery: Delivery, keyed: KeyedRows, tz: str | None) -> tuple[Samples, Revision]:
    """The usable rows as samples, in the file's order. For now, `number` is the row."""
    assert delivery.observed is not None and delivery.censored is not None
    keys, revision = keyed.keys, keyed.revision
    usable = keyed.has_key & ~np.isnan(delivery.observed)
    if delivery.duplicates == "keep" and (axis := axis_values(delivery)) is not None:
        usable = _at_one_lead(keys, axis, usable)
    rows, values = one_per_key(delivery, keys, usable, delivery.observed, delivery.censored)
    site, time = keys.key_site, keys.time_or_id
    if not revision.keyed_by_time:
        site, time = site_codes(writer.session, writer.state, delivery), np.full(len(delivery), NO_TIME)
        if delivery.times:
            time, revision = placed(delivery.times, revision, writer.state.name, tz)
    attributes = attribute_codes(writer, delivery)
    observed, counts = np.empty(len(delivery)), np.zeros(len(delivery), bool)
    observed[rows], counts[rows] = values, True
    every = Samples(
        keys.key_site, keys.time_or_id, np.arange(len(delivery)), observed, delivery.censored, site, time, attributes
    )
    return every[counts], revision


def _at_one_lead(keys: Keys, axis: Ints, usable: Mask) -> Mask:
    """Every lead lists a key's replicates again, so only the rows of its first count."""
    rows = np.flatnonzero(usable)
    _, firsts, of_row = np.unique(comparable(keys[rows])[0], return_index=True, return_inverse=True)
    counts = np.zeros(len(usable), bool)
    counts[rows] = axis[rows] == axis[rows[firsts]][of_row]
    return counts


def _not_withdrawn(fresh: Samples, written: Samples) -> Samples:
    """An old file's observed column must not bring back what the laboratory took back."""
    withdrawn = is_among(fresh, written[np.isnan(written.observed)])
    if withdrawn.any():
        logger.info(f"Left out {counted(int(withdrawn.sum()), 'withdrawn sample')}; add-samples can bring one back.")
    return fresh[~withdrawn]


def _conflict(delivery: Delivery, rows: Ints) -> GofError:
    with_run = bool(delivery.predicted)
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
