"""Put a delivery's times on the dataset's time line."""

from dataclasses import replace

from gof_tracker.common.clock import zone_name
from gof_tracker.common.errors import GofError
from gof_tracker.common.options import Predicting
from gof_tracker.evaluation.arrays import Ints
from gof_tracker.reading.cells.columns import first
from gof_tracker.reading.cells.times import Times
from gof_tracker.storage.state import Revision


def zone_of(reading: Predicting) -> str | None:
    return None if (zone := reading.get("tz")) is None else zone_name(zone)


def placed(times: Times, revision: Revision, dataset: str, tz: str | None) -> tuple[Ints, Revision]:
    """The times, and the revision with the kind of times that it then has. `tz` is for this file only."""
    unzoned, zone = times.unzoned, tz or revision.settings.tz
    micros, kind = times.micros, "instant" if times.zoned.any() else None
    if unzoned.any() and zone:
        micros, kind = times.read_in(zone, unzoned), "local" if zone == revision.settings.tz else "instant"
    elif unzoned.any():
        if kind:
            raise times.table.fault(
                first(unzoned), times.column, "has no zone, and other rows have. Name it with --tz."
            )
        kind = "clock"
    name = times.table.name
    if kind == "clock" and revision.times in ("instant", "local"):
        raise GofError(f"The times in {name} have no zone, and those of {dataset!r} have. Name their zone with --tz.")
    if kind in ("instant", "local") and revision.times == "clock":
        raise GofError(
            f"The times in {name} have a zone, and those of {dataset!r} are clock readings without one."
            f" Declare the zone of the stored times with `gof configure {dataset} --tz ZONE`."
        )
    return micros, replace(revision, times=revision.times if kind is None or revision.times == "local" else kind)
