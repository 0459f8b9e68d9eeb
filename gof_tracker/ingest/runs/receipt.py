"""What `record` says: where the run went, what it paired, and what would pair more."""

from dataclasses import replace

import numpy as np

from gof_tracker.common.clock import END, instant
from gof_tracker.common.words import counted
from gof_tracker.evaluation.arrays import Predictions
from gof_tracker.evaluation.pairing.account import horizon, near_misses
from gof_tracker.evaluation.pairing.difference import is_among
from gof_tracker.evaluation.pairing.pair import pair
from gof_tracker.evaluation.span import Span
from gof_tracker.ingest.keying.keyed_rows import KeyedRows
from gof_tracker.ingest.runs.delivered import Delivered
from gof_tracker.ingest.runs.storing import Stored
from gof_tracker.ingest.writer import Writer
from gof_tracker.reading.cells.columns import first
from gof_tracker.reading.delivery import Delivery
from gof_tracker.results.records import Account, Recorded
from gof_tracker.storage.predictions import predictions_at
from gof_tracker.storage.samples import samples_at
from gof_tracker.storage.training import trained_until

_OUTCOMES = {
    "new": "Started {}",
    "extended": "Extended {}",
    "replaced": "Replaced values of {}",
    "unchanged": "{} already has all of this",
}
_AHEAD = "this run is later than every sample, and is scored when they come"
_ASTRAY = "no prediction of this run lies near a sample; check its times"


def receipt(writer: Writer, delivery: Delivery, keyed: KeyedRows, run: Delivered, stored: Stored) -> Recorded:
    state, version = writer.state, stored.entrant.version
    revision, paired = state.revision, stored.entrant.n_covered
    predictions, predicting = run.predictions, run.predicting
    near, advice, until = 0, None, None
    if paired < revision.n_scorable and len(predictions):
        until = trained_until(writer.session, state, version.members)
        near, advice = _advice(writer, delivery, replace(keyed, has_key=predicting), predictions, version.id, until)
    account = Account(
        paired, revision.n_scorable - paired - near, near, revision.n_samples - revision.n_scorable, advice
    )
    notes = [f"{_headline(stored)}. {account.sentence(until is not None)}"]
    if until is not None:
        notes.append(f"Its predictions up to {revision.end_text(until)}, the training period, take no part.")
    if run.n_without_point:
        notes.append(
            f"In {counted(run.n_without_point, 'prediction')}, {version.model} has quantiles but no point or median."
            " Its point is then taken between the nearest quantiles on either side of 0.5, or is the nearest one."
        )
    # In a file with a model column, most such rows are another model's.
    if not delivery.names_models and (skipped := int(np.count_nonzero(~predicting))):
        notes.append(f"{counted(skipped, 'row')} of {len(delivery):,} had no key or no prediction for {version.model}.")
    notes += [keyed.note] if keyed.note else []
    return Recorded(
        dataset=state.name,
        model=version.model,
        version=version.name,
        revision=revision.number,
        recorded_at=instant(writer.at if stored.outcome != "unchanged" or stored.only_notes else version.recorded_at),
        n_samples=revision.n_samples,
        n_censored=revision.n_censored,
        coverage=revision.counts.coverage(paired),
        **stored.entrant.statistics or {},
        unit=revision.settings.unit,
        outcome=stored.outcome,
        notes=notes,
    )


def _headline(stored: Stored) -> str:
    label = stored.entrant.version.label
    remarks = ["kept the note"] if stored.only_notes else []
    remarks += [f"changed {counted(stored.n_tags, 'tag')}"] if stored.n_tags else []
    if stored.outcome == "unchanged" and remarks:
        return f"{label} already has these predictions; {' and '.join(remarks)}"
    return _OUTCOMES[stored.outcome].format(label) + (f", as {stored.reason}" if stored.reason else "")


def _advice(
    writer: Writer, delivery: Delivery, keyed: KeyedRows, predictions: Predictions, version: int, until: int | None
) -> tuple[int, str | None]:
    """Only the samples near this run are looked at, so the cost follows the run's size."""
    session, state, roles = writer.session, writer.state, delivery.roles
    distance = horizon(state.settings) if state.revision.keyed_by_time else 0
    samples = samples_at(session, state, predictions.span().widened(distance))
    if not state.revision.keyed_by_time:
        stray = keyed.has_key & ~is_among(keyed.keys, samples)
        if not roles.id or not stray.any():
            return 0, None
        example = delivery.table.columns[roles.id[0]][first(stray)]
        return (0, f"no sample yet has {counted(int(stray.sum()), 'id')} of this run, such as '{example}'; check --id")
    held = predictions_at(session, state, version, samples.span().widened(distance))
    whole_days = state.revision.whole_days or bool(delivery.times and delivery.times.whole_days)
    paired = samples.number[pair(samples, held, state.settings, until).row]
    near, advice = near_misses(samples, held, paired, state.settings, whole_days, until)
    if roles.site and len(samples) and (stray := keyed.has_key & ~np.isin(keyed.keys.key_site, samples.key_site)).any():
        example = delivery.table.columns[roles.site[0]][first(stray)]
        advice = "; ".join(filter(None, [advice, f"no sample of these times is at the site '{example}'"]))
    if not advice and not len(samples):
        is_ahead = not len(samples_at(session, state, Span(predictions.span().first, END)))
        advice = _AHEAD if is_ahead else _ASTRAY
    return near, advice
