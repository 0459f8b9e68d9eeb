"""The columns that --keep stores with the samples. One that a sample lacks may be filled in later."""

import json
from dataclasses import replace

import numpy as np
import pyarrow as pa

from gof_tracker.common.errors import GofError
from gof_tracker.common.notices import logger
from gof_tracker.common.words import counted, listing
from gof_tracker.evaluation.arrays import Ints, Mask
from gof_tracker.evaluation.pairing.difference import is_among, look_up
from gof_tracker.ingest.keying.keyed_rows import KeyedRows
from gof_tracker.ingest.samples.revising import revise
from gof_tracker.ingest.writer import Writer
from gof_tracker.reading.cells.labels import attribute_text
from gof_tracker.reading.delivery import Delivery
from gof_tracker.storage.labels import ATTRIBUTES
from gof_tracker.storage.samples import samples_at


def attribute_codes(writer: Writer, delivery: Delivery) -> Ints:
    if (kept := delivery.attributes) is None:
        return np.zeros(len(delivery), np.int64)
    codes: Ints = ATTRIBUTES.encode(writer.session, writer.state.dataset_id, kept.dictionary)[kept.indices]
    return codes


def merged_attributes(writer: Writer, new: Ints, old: Ints) -> tuple[Ints, Mask]:
    """Each sample's stored and new attributes together, and where a new one overwrites a stored one."""
    merged, conflicts = np.where(new == 0, old, new), np.zeros(len(new), bool)
    if (both := (new != old) & (new != 0) & (old != 0)).any():
        objects: list[dict[str, str]] = [
            {},
            *map(json.loads, ATTRIBUTES.texts(writer.session, writer.state.dataset_id).to_pylist()),
        ]
        cases, which = np.unique(np.column_stack([old[both], new[both]]), axis=0, return_inverse=True)
        unions = [objects[a] | objects[b] for a, b in cases]
        texts = pa.array([attribute_text(union) for union in unions])
        merged[both] = ATTRIBUTES.encode(writer.session, writer.state.dataset_id, texts)[which.reshape(-1)]
        overwrites = [not objects[a].items() <= union.items() for (a, _), union in zip(cases, unions, strict=True)]
        conflicts[both] = np.array(overwrites)[which.reshape(-1)]
    return merged, conflicts


def keep_attributes(writer: Writer, delivery: Delivery, keyed: KeyedRows) -> None:
    """For the rows of a run that bring no observed value, and so were not stored as samples."""
    if delivery.attributes is None:
        return
    codes = attribute_codes(writer, delivery)
    wanted = keyed.has_key & (codes != 0)
    if delivery.observed is not None:
        wanted &= np.isnan(delivery.observed)
    rows = np.flatnonzero(wanted)
    keys = keyed.keys[rows]
    stored = samples_at(writer.session, writer.state, keys.span())
    found, at = look_up(stored, keys)
    samples, rows_of_samples = stored[found], rows[at]
    attributes, conflicts = merged_attributes(writer, codes[rows_of_samples], samples.attributes)
    if conflicts.any():
        raise other_attributes(delivery, rows_of_samples[conflicts])
    if (filled := attributes != samples.attributes).any():
        revise(writer, writer.state.revision, replace(samples, attributes=attributes)[filled], only_adds=False)
    if waiting := int(np.count_nonzero(~is_among(keys, stored))):
        logger.info(
            f"{listing(delivery.roles.keep)} is not kept for {counted(waiting, 'row')} with no sample yet."
            " Give --keep again when their samples come."
        )


def other_attributes(delivery: Delivery, rows: Ints) -> GofError:
    return GofError(
        f"{delivery.name}, row {delivery.table.row_number(int(rows.min()))}: the stored sample has another value of"
        f" {listing(delivery.roles.keep)} ({len(rows):,} in all). Leave out --keep, or correct the samples with"
        " `gof add-samples --replace`."
    )
