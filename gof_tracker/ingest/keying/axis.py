"""A dataset's first run fixes what tells a sample's predictions apart, if anything does. Later runs must follow it."""

from dataclasses import replace

import numpy as np

from gof_tracker.common.errors import GofError
from gof_tracker.evaluation.arrays import Ints, Mask
from gof_tracker.evaluation.leads import LEAD_SCALE, NO_AXIS, seem_monthly
from gof_tracker.evaluation.settings import Axis
from gof_tracker.ingest.keying.keyed_rows import KeyedRows
from gof_tracker.ingest.writer import Writer
from gof_tracker.reading.cells.columns import first
from gof_tracker.reading.cells.times import Times
from gof_tracker.reading.delivery import Delivery
from gof_tracker.reading.roles.found import AXIS_NOUNS, Guess
from gof_tracker.storage.samples import samples_at
from gof_tracker.storage.state import Revision, State
from gof_tracker.storage.versions import has_versions

_LONGEST_LEAD = 1e12


def axis_is_fixed(writer: Writer, delivery: Delivery) -> bool:
    """Deleting every version frees it again."""
    return bool(delivery.axis or writer.state.revision.axis) and has_versions(writer.session, writer.state)


def along_the_axis(delivery: Delivery, revision: Revision) -> Delivery:
    return delivery.along(revision.axis) if revision.axis else delivery.without({Guess.AXIS})


def require_same_axis(delivery: Delivery, state: State) -> None:
    axis = state.revision.axis
    if delivery.axis == axis:
        return
    if axis is None:
        raise GofError(
            f"The runs of {state.name!r} have one prediction for each sample. Leave out --{delivery.axis},"
            " or record these forecasts in a new dataset."
        )
    or_time = ", or give its time, such as --issued 2024-05-13" if axis == "issued" else f", or add --set {axis}=1"
    instead = f" It has {AXIS_NOUNS[delivery.axis]}s, which need a dataset of their own." if delivery.axis else ""
    raise GofError(
        f"Each prediction of {state.name!r} has its {AXIS_NOUNS[axis]}, and {delivery.name} gives none.{instead}"
        f" Name its column with --{axis}{or_time}."
    )


def axis_values(delivery: Delivery) -> Ints | None:
    """NO_AXIS in an empty cell. Issue times are as they are written."""
    if delivery.axis == "issued" and delivery.issued:
        return delivery.issued.micros
    if delivery.axis == "lead" and delivery.leads is not None:
        if (too_long := np.abs(delivery.leads) > _LONGEST_LEAD).any():
            raise delivery.table.fault(
                first(too_long), delivery.roles.axes["lead"], "is too large for a lead. Correct it."
            )
        numbers = (delivery.leads * LEAD_SCALE).round()
    elif delivery.axis == "repeat" and delivery.repeats is not None:
        numbers = delivery.repeats
    else:
        return None
    return np.where(np.isnan(numbers), NO_AXIS, np.nan_to_num(numbers).astype(np.int64))


def with_axis(writer: Writer, delivery: Delivery, keyed: KeyedRows, tz: str | None, is_fixed: bool) -> KeyedRows:
    """Each row's value of the axis and, for a first run, the revision that fixes it."""
    revision = keyed.revision if is_fixed else _along(delivery.axis, writer, keyed)
    if delivery.axis == "issued" and delivery.issued:
        return replace(keyed, axis=_issue_times(delivery.issued, revision, tz), revision=revision)
    return replace(keyed, axis=axis_values(delivery), revision=revision)


def fix_axis(writer: Writer, keyed: KeyedRows) -> None:
    """Where the run's samples have not done so. An event of its own outlives the run's version."""
    revision = _along(keyed.revision.axis, writer, replace(keyed, revision=writer.state.revision))
    if revision != writer.state.revision:
        writer.append("configure", revision)


def require_axis_values(delivery: Delivery, axis: Ints, predicting: Mask) -> None:
    if delivery.axis and (lacking := predicting & (axis == NO_AXIS)).any():
        raise GofError(
            f"{delivery.name}, row {delivery.table.row_number(first(lacking))}: the prediction has no"
            f" {AXIS_NOUNS[delivery.axis]} in column {delivery.roles.axes[delivery.axis]!r}"
            f" ({np.count_nonzero(lacking):,} in all). Fill it in, or leave the row out with --where."
        )


def _issue_times(issued: Times, revision: Revision, tz: str | None) -> Ints:
    """Without a zone they are read like the file's times: in --tz, else in the dataset's zone, else as they stand."""
    if revision.times == "clock" and issued.zoned.any():
        raise GofError(
            f"The issue times of {issued.table.name} have a zone, and the times that they forecast have none. Leave out"
            " the offset, or name the zone: with --tz for a new dataset, else with `gof configure --tz`."
        )
    zone = None if revision.times == "clock" else tz or revision.settings.tz
    return issued.read_in(zone, issued.unzoned) if zone else issued.micros


def _along(axis: Axis | None, writer: Writer, keyed: KeyedRows) -> Revision:
    return replace(keyed.revision, axis=axis, monthly=_seems_monthly(writer, keyed) if axis == "issued" else None)


def _seems_monthly(writer: Writer, keyed: KeyedRows) -> bool:
    """From the times so far. Later samples may still show otherwise."""
    times = [samples_at(writer.session, writer.state).time]
    if keyed.revision.keyed_by_time:
        times.append(keyed.keys.time_or_id[keyed.has_key])
    return seem_monthly(np.concatenate(times), keyed.revision.settings.tz)
