"""Change a dataset's settings."""

from dataclasses import replace

import numpy as np

from gof_tracker.common import clock, limits
from gof_tracker.common.errors import GofError
from gof_tracker.common.options import Configuring, one_of, share
from gof_tracker.evaluation.arrays import Ints, Predictions, current_predictions
from gof_tracker.evaluation.calendar import instants
from gof_tracker.evaluation.settings import BY_PERIOD, CENSORINGS, MATCHES, Settings
from gof_tracker.evaluation.span import EVERYTHING
from gof_tracker.ingest.snapshots.rescore import rescore
from gof_tracker.ingest.snapshots.sample_change import SampleChange, with_counts
from gof_tracker.ingest.writer import Writer
from gof_tracker.storage.predictions import add_predictions, predictions_at, versions_within
from gof_tracker.storage.samples import add_samples, samples_at
from gof_tracker.storage.state import Revision
from gof_tracker.storage.training import Trainings, add_training


def changed_settings(revision: Revision, given: Configuring) -> Settings:
    settings = revision.settings
    if (match := given.get("match")) is not None:
        match = one_of(match, MATCHES, "--match")
        settings = replace(
            settings, match=match, tolerance=settings.tolerance if match in ("nearest", "linear") else None
        )
    if (tolerance := given.get("tolerance")) is not None:
        if match in ("exact", *BY_PERIOD):
            raise GofError(f"--match {match} has no tolerance. Use --match nearest or linear with --tolerance.")
        keeps = settings.match == "linear"
        settings = replace(settings, match="linear" if keeps else "nearest", tolerance=clock.duration(tolerance))
    if settings.match in ("nearest", "linear") and settings.tolerance is None:
        raise GofError(f"--match {settings.match} needs a limit, such as --tolerance 30min.")
    if (censored := given.get("censored")) is not None:
        settings = replace(settings, censored=one_of(censored, CENSORINGS, "--censored"))
    if (least := given.get("min_coverage")) is not None:
        settings = replace(settings, min_coverage=share(least))
    if (unit := given.get("unit")) is not None:
        settings = replace(settings, unit=limits.checked_name(unit, "unit") if unit.strip() else None)
    if (tz := given.get("tz")) is not None:
        if revision.times == "local" and clock.zone_name(tz) != settings.tz:
            raise GofError(
                f"The stored times were read in {settings.tz}, so --tz cannot change now."
                f" For a file from another zone, add --set tz={tz}."
            )
        settings = replace(settings, tz=clock.zone_name(tz))
    return settings


def require_times_to_match(revision: Revision) -> None:
    if not revision.settings.exact and not revision.keyed_by_time:
        raise GofError(
            f"--match and --tolerance pair by time, and these samples pair by {revision.keyed_by}."
            f" To pair by time, start a dataset with them, giving {options_to_pair_by_time(revision)}."
        )


def options_to_pair_by_time(revision: Revision) -> str:
    """What the samples lacked when they were added."""
    options = ["--id none"] if revision.keyed_by == "id" else []
    if not revision.times:
        options.append("--time with their column of times")
    return " and ".join(options)


def configure(writer: Writer, settings: Settings) -> int:
    """Make the settings hold, and count the versions that were re-scored."""
    session, before = writer.session, writer.state
    if settings == before.settings:
        return 0
    revision = replace(before.revision, settings=settings)
    require_times_to_match(revision)
    old = new = samples_at(session, before)
    if declares_zone(before.revision, settings):
        moves_predictions = revision.keyed_by_time or revision.axis == "issued"
        first_event = before.event + 1 if moves_predictions else revision.first_event
        revision = replace(revision, times="local", first_event=first_event)
        time = _in_zone(old.time, settings, revision.whole_days)
        new = replace(old, time=time, time_or_id=time if revision.keyed_by_time else old.time_or_id)
    after = writer.append("configure", with_counts(revision, new, added_only=False))
    if new is not old:
        add_samples(session, after, new)
        for version, until in Trainings(session, before.dataset_id).at(before).items():
            (first_scored,) = _in_zone(np.array([until + 1]), settings, whole_days=True).tolist()
            add_training(session, after, version, first_scored - 1)
    if revision.first_event > before.event:
        for version in versions_within(session, before, EVERYTHING):
            moved = _predictions_in_zone(predictions_at(session, before, version), revision)
            add_predictions(session, after, version, current_predictions([moved]))
    rewritten = slice(0 if new is old else None)
    return rescore(writer, SampleChange(before, after, new[rewritten], old[rewritten]))


def declares_zone(revision: Revision, settings: Settings) -> bool:
    """Whether stored clock readings become instants."""
    return revision.times == "clock" and settings.tz is not None


def _predictions_in_zone(stored: Predictions, revision: Revision) -> Predictions:
    if revision.keyed_by_time:
        stored = replace(stored, time_or_id=_in_zone(stored.time_or_id, revision.settings, revision.whole_days))
    if revision.axis == "issued" and stored.axis is not None:
        are_dates = not (stored.axis % clock.DAY).any()
        stored = replace(stored, axis=_in_zone(stored.axis, revision.settings, are_dates))
    return stored


def _in_zone(readings: Ints, settings: Settings, whole_days: bool) -> Ints:
    assert settings.tz is not None
    times = instants(readings, settings.tz, whole_days)
    if len(lost := np.flatnonzero((times == clock.NO_TIME) & (readings != clock.NO_TIME))):
        reading = clock.instant(int(readings[lost[0]])).replace(tzinfo=None)
        raise GofError(
            f"The stored time {reading} is repeated or skipped by a clock change in {settings.tz}."
            " If the clock kept standard time, give a fixed --tz like -05:00."
        )
    return times
