"""Store a change of the samples as the next revision."""

from dataclasses import replace

import numpy as np

from gof_tracker.evaluation.arrays import Samples, current_samples, find
from gof_tracker.evaluation.leads import could_be_monthly
from gof_tracker.ingest.keying.matching import require_chosen_match
from gof_tracker.ingest.settings import require_times_to_match
from gof_tracker.ingest.snapshots.rescore import rescore
from gof_tracker.ingest.snapshots.sample_change import SampleChange, with_counts
from gof_tracker.ingest.writer import Writer
from gof_tracker.storage.samples import add_samples, latest_samples, samples_at
from gof_tracker.storage.state import Revision


def revise(writer: Writer, revision: Revision, rows: Samples, only_adds: bool) -> int:
    """Counts the versions that were re-scored."""
    before = writer.state
    require_times_to_match(revision)
    old = rows[:0] if only_adds else samples_at(writer.session, before)
    new = rows if only_adds else current_samples([old, rows])
    if revision.monthly:
        times = np.concatenate([latest_samples(writer.session, before).time, rows.time])
        revision = replace(revision, monthly=could_be_monthly(times, revision.settings.tz))
    after = writer.append("samples", with_counts(revision, new, added_only=only_adds))
    add_samples(writer.session, after, rows)
    was_there, replaced = find(rows.number, old.number)
    require_chosen_match(writer, rows[~was_there])
    return rescore(writer, SampleChange(before, after, rows, old[replaced]))
