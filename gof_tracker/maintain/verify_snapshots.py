"""Hold each of a version's snapshots to the pairs that it had then."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gof_tracker.evaluation.arrays import (
    NumberedPairs,
    Predictions,
    Samples,
    current_predictions,
    current_samples,
    run_starts,
)
from gof_tracker.evaluation.pairing.pair import numbered_pairs
from gof_tracker.evaluation.ranking.entrant import Entrant, Version
from gof_tracker.evaluation.ranking.snapshot import with_pairs
from gof_tracker.evaluation.statistics.scores import GroupedPairs
from gof_tracker.evaluation.statistics.statistic import Statistics
from gof_tracker.evaluation.statistics.table import STORED
from gof_tracker.storage.columns.chunks import Written
from gof_tracker.storage.session import Session
from gof_tracker.storage.snapshots import snapshots_until
from gof_tracker.storage.state import State
from gof_tracker.storage.training import Trainings


class Finding(NamedTuple):
    subject: str
    stored: object
    recomputed: object


@dataclass(frozen=True)
class Log:
    """All that was written to a dataset, but for the predictions."""

    state: State
    states: dict[int, State]  # by event
    samples: Written[Samples]
    trainings: Trainings

    def pairs(self, version: Version, predictions: Written[Predictions], state: State) -> NumberedPairs:
        samples, held = current_samples([self.samples.until(state)]), current_predictions([predictions.until(state)])
        return numbered_pairs(samples, held, state.settings, self.trainings.until(state, version.id))


def snapshot_findings(session: Session, log: Log, version: Version, predictions: Written[Predictions]) -> list[Finding]:
    """Pairing anew for each would take the square of the history's length. But most are the one before and the pairs
    that came between, so that is done only for the others, and for today."""
    snapshots = {event: snapshot for event, (snapshot,) in snapshots_until(session, log.state, [version.id]).items()}
    if not snapshots:
        return [Finding("snapshots", "none", "at least one")]
    latest, doubtful = snapshots[max(snapshots)], list(snapshots)
    if len(snapshots) > 2:
        extended = _each_extended(log, version, predictions, snapshots)
        doubtful = [event for event, found in zip(snapshots, _findings(log, snapshots, extended), strict=True) if found]
    # The last must also hold now, or a later one is missing.
    stored = {event: snapshots[event] for event in doubtful} | {log.state.event: latest}
    fresh = [with_pairs(Entrant(version), log.pairs(version, predictions, log.states[event])) for event in stored]
    return [finding for found in _findings(log, stored, fresh) for finding in found]


def _each_extended(
    log: Log, version: Version, predictions: Written[Predictions], snapshots: dict[int, Entrant]
) -> list[Entrant]:
    """For each snapshot, the one before it with those of today's pairs that were completed in between."""
    pairs, rows = log.pairs(version, predictions, log.state), predictions.rows
    sample_events = np.zeros(log.samples.rows.number.max(initial=0) + 1)
    np.maximum.at(sample_events, log.samples.rows.number, log.samples.events)
    events_as_values = replace(rows, value=np.where(np.isnan(rows.value), np.nan, predictions.events))
    prediction_events = log.pairs(version, replace(predictions, rows=events_as_values), log.state).predicted
    step = np.searchsorted(list(snapshots), np.maximum(sample_events[pairs.number], prediction_events))
    first_steps = np.minimum.reduceat(step, np.flatnonzero(run_starts(pairs.number)))
    n_new_samples = np.bincount(first_steps, minlength=len(snapshots)).tolist()
    order = np.argsort(step, kind="stable")
    each_step = np.split(order, step[order].searchsorted(np.arange(1, len(snapshots) + 1)))
    before = [Entrant(version), *snapshots.values()]
    return [
        with_pairs(before[at], pairs[each_step[at]])._replace(n_covered=before[at].n_covered + n_new_samples[at])
        for at in range(len(snapshots))
    ]


def _findings(log: Log, stored: dict[int, Entrant], fresh: list[Entrant]) -> Iterator[list[Finding]]:
    scores = GroupedPairs.summed([entrant.moments for entrant in (*fresh, *stored.values())]).statistics()
    for position, (event, snapshot) in enumerate(stored.items()):
        where = f"of the snapshot for revision {log.states[event].revision.number}"
        recomputed, from_sums = scores[position], scores[len(fresh) + position]
        in_columns = differences(where, snapshot.statistics or {}, recomputed)
        in_sums = in_columns or differences(f"in the sums {where}", from_sums, recomputed)
        yield [*in_sums, *_summary_differences(where, snapshot, fresh[position])]


def _summary_differences(where: str, stored: Entrant, fresh: Entrant) -> Iterator[Finding]:
    if stored.digest != fresh.digest:
        yield Finding(f"digest {where}", stored.digest, fresh.digest)
    if stored.n_covered != fresh.n_covered:
        yield Finding(f"samples covered {where}", stored.n_covered, fresh.n_covered)
    if not all(map(math.isclose, stored.largest_errors, fresh.largest_errors)):
        yield Finding(f"largest errors {where}", stored.largest_errors, fresh.largest_errors)
    kept, summed = (np.array(each.pinball) for each in (stored, fresh))
    if kept.shape != summed.shape or not np.allclose(kept, summed, rtol=1e-9, atol=0):
        yield Finding(f"pinball sums {where}", kept.tolist(), summed.tolist())


def differences(where: str, stored: Statistics, fresh: Statistics) -> list[Finding]:
    """Sums that were merged day by day differ from fresh ones by rounding."""
    found = []
    for name, statistic in STORED.items():
        a, b = stored[name], fresh[name]
        slack = 1e-9 * (fresh["mae"] or 0) if name == "mean_error" else 0 if "{}" in statistic.unit else 1e-9
        if a != b and (a is None or b is None or not math.isclose(a, b, rel_tol=1e-9, abs_tol=slack)):
            found.append(Finding(f"{name} {where}", a, b))
    return found
