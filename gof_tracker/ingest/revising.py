"""Store a change of the samples as the next revision."""

from dataclasses import replace

import numpy as np

from gof_tracker.evaluation.arrays import Samples, current_samples
from gof_tracker.evaluation.leads import could_be_monthly
from gof_tracker.evaluation.pairing.pair import reach
from gof_tracker.evaluation.span import EVERYTHING
from gof_tracker.ingest.matching import require_chosen_match
from gof_tracker.ingest.rescore import SampleChange, rescore, with_counts
from gof_tracker.ingest.settings import require_times_to_match
from gof_tracker.ingest.writer import Writer
from gof_tracker.storage.samples import add_samples, latest_samples, samples_at
from gof_tracker.storage.state import Revision


def revise(writer: Writer, revision: Revision, rows: Samples, only_adds: bool) -> int:
    """Counts the versions that were re-scored."""
    before = writer.state
    require_times_to_match(revision)
    old = None if only_adds else samples_at(writer.session, before)
    new = rows if old is None else current_samples([old, rows])
    if revision.monthly:
        times = np.concatenate([latest_samples(writer.session, before).time, rows.time])
        revision = replace(revision, monthly=could_be_monthly(times, revision.settings.tz))
    after = writer.append("samples", with_counts(revision, new, added_only=only_adds))
    add_samples(writer.session, after, rows)
    require_chosen_match(writer, rows)
    same_rules = only_adds or after.settings == before.settings
    touched = rows.span().widened(reach(after.settings)) if same_rules else EVERYTHING
    return rescore(writer, SampleChange(before, after, old, new), touched)
