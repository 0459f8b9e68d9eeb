"""--trained-until, as a time of the dataset."""

from gof_tracker.common import clock
from gof_tracker.common.errors import GofError
from gof_tracker.standings.selection import Selection
from gof_tracker.storage.state import State


def training_end(given: clock.When, state: State) -> int | None:
    """As --until reads it. `none` says that there is no training period."""
    if str(given).strip().casefold() == "none":
        return None
    moment = clock.period(given, "--trained-until").last
    if not state.revision.times:
        raise GofError(
            f"{state.name!r} has no times, so --trained-until cannot tell which samples it means. Add the samples"
            " with --time, or leave out the rows that the model was fitted on with --where."
        )
    if state.revision.times == "clock" and moment.tzinfo:
        raise GofError(
            f"The times of {state.name!r} have no zone. Leave out the offset of --trained-until,"
            " or declare their zone with `gof configure --tz`."
        )
    return Selection(until=moment).span(state.revision).last
