"""How delivered samples differ from the stored ones."""

from dataclasses import dataclass, replace

import numpy as np

from gof_tracker.common.clock import NO_TIME
from gof_tracker.evaluation.arrays import Ints, Keys, Mask, Samples
from gof_tracker.evaluation.pairing.difference import counterparts, is_among
from gof_tracker.ingest.keying.repeats import id_is_a_site
from gof_tracker.ingest.samples.attributes import merged_attributes, other_attributes
from gof_tracker.ingest.writer import Writer
from gof_tracker.reading.cells.columns import first
from gof_tracker.reading.delivery import Delivery

_FLOAT32_COPY = 1e-6


@dataclass(frozen=True)
class SampleDifference:
    new: Samples  # their `number` is still the delivery's row
    changed: Samples  # stored ones, as the delivery would leave them
    gone: Samples  # stored ones that it withdraws, or whose replicates it no longer lists
    n_unchanged: int
    contradicting_rows: Ints


def difference(
    writer: Writer, delivery: Delivery, incoming: Samples, stored: Samples, emptied: Keys
) -> SampleDifference:
    """`emptied` are the keys to withdraw."""
    is_stored, at = counterparts(incoming, stored)
    before = stored[at]
    after, contradicts = _merged(writer, delivery, incoming[is_stored], before)
    differs = np.logical_or.reduce([a != b for a, b in zip(after.arrays(), before.arrays(), strict=True)])

    unmatched = np.ones(len(stored), bool)
    unmatched[at] = False
    others, new = stored[unmatched], incoming[~is_stored]
    gone = others[is_among(others, incoming) | is_among(others, emptied)]

    other_values = incoming.number[is_stored][contradicts]
    more_replicates, fewer_replicates = new.number[is_among(new, stored)], incoming.number[is_among(incoming, gone)]
    rows = np.unique(np.concatenate([other_values, more_replicates, fewer_replicates]))
    return SampleDifference(new, after[differs], gone, int(np.count_nonzero(~differs)), rows)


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
