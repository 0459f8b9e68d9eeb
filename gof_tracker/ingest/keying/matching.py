"""Samples that stand for a whole day or month do not pair with finer predictions until --match says how."""

import shlex

from gof_tracker.common.errors import GofError
from gof_tracker.evaluation.arrays import Keys
from gof_tracker.evaluation.calendar import at_month_edge
from gof_tracker.evaluation.pairing.pair import look_monthly, reach, several_in_a_period
from gof_tracker.evaluation.settings import Settings
from gof_tracker.evaluation.span import EVERYTHING
from gof_tracker.ingest.writer import Writer
from gof_tracker.storage.predictions import predictions_for, versions_within
from gof_tracker.storage.samples import latest_samples, samples_at
from gof_tracker.storage.session import Session
from gof_tracker.storage.state import State

CLASHES = {
    "monthly": "The samples all fall on a month's first day, or all on its last, and there are several predictions"
    " a month.",
    "daily": "The samples have bare dates, and there are several predictions a day.",
}
_CHOICES = {
    "monthly": "--match monthly (the month's mean), --match daily (that day's mean) or --match exact",
    "daily": "--match daily (the day's mean) or --match exact (midnight)",
}


def require_chosen_match(writer: Writer, written: Keys, versions: list[int] | None = None) -> None:
    """After some samples, or some predictions of these versions, have been added."""
    if len(written) and (match := unchosen_match(writer.session, writer.state, written, versions)):
        name = shlex.quote(writer.state.name)
        how = f"`gof configure {name}`; add-samples takes --match too"
        if writer.is_first:
            how = f"`gof add-samples {name} FILE`, and then record the predictions"
        raise GofError(f"{CLASHES[match]} Say how they pair: give {_CHOICES[match]} to {how}.")


def unchosen_match(
    session: Session, state: State, written: Keys | None = None, versions: list[int] | None = None
) -> str | None:
    """The --match that the samples and predictions around those keys, or anywhere, seem to call for."""
    revision, tz = state.revision, state.settings.tz
    if not revision.keyed_by_time or state.settings.match is not None:
        return None
    if revision.n_samples > 1 and at_month_edge(latest_samples(session, state).time_or_id, tz):
        samples = samples_at(session, state)
        if look_monthly(samples, tz, revision.whole_days) and _several(session, state, samples, versions, "monthly"):
            return "monthly"
    if revision.whole_days:
        samples = samples_at(
            session, state, written.span().widened(reach(Settings("daily"))) if written else EVERYTHING
        )
        samples = samples[written.span_of_sites().holds(samples.key_site)] if written else samples
        if len(samples) and _several(session, state, samples, versions, "daily"):
            return "daily"
    return None


def _several(session: Session, state: State, samples: Keys, versions: list[int] | None, match: str) -> bool:
    margin = reach(Settings(match))
    if versions is None:
        versions = versions_within(session, state, samples.span().widened(margin))
    nearby = (predictions_for(session, state, version, samples, margin) for version in versions)
    return any(several_in_a_period(samples, predictions, match, state.settings.tz) for predictions in nearby)
