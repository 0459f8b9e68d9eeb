"""`verify`: work everything out again from the stored samples and predictions, and name what differs."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from gof_tracker.common.errors import GofError
from gof_tracker.evaluation.arrays import NumberedPairs, Predictions, Samples, current_predictions, current_samples
from gof_tracker.evaluation.entrant import Entrant, Version
from gof_tracker.evaluation.pairing import numbered_pairs
from gof_tracker.evaluation.params import params_digest
from gof_tracker.evaluation.scores import GroupedPairs
from gof_tracker.evaluation.site_sums import site_sums
from gof_tracker.evaluation.source import with_pairs
from gof_tracker.evaluation.statistic import Statistics
from gof_tracker.evaluation.statistics import STORED
from gof_tracker.evaluation.verdict import Place
from gof_tracker.ingest.rescore import with_counts
from gof_tracker.results.records import Fault
from gof_tracker.standings.replay import default_changes
from gof_tracker.standings.upkeep import default_ranking
from gof_tracker.storage import rankings
from gof_tracker.storage.chunks import Written
from gof_tracker.storage.forecast_arrays import viewed
from gof_tracker.storage.labels import ATTRIBUTES, IDS, SITES
from gof_tracker.storage.pair_arrays import holds_pairs
from gof_tracker.storage.predictions import PREDICTIONS
from gof_tracker.storage.runs import definitions, params_digests, runs_of
from gof_tracker.storage.samples import SAMPLES, samples_from_rows
from gof_tracker.storage.session import Session
from gof_tracker.storage.site_sums import site_sums_at
from gof_tracker.storage.snapshots import snapshots_until
from gof_tracker.storage.state import State, events_until
from gof_tracker.storage.training import Trainings
from gof_tracker.storage.versions import versions_at
from gof_tracker.storage.workers import Workers


class Finding(NamedTuple):
    subject: str
    stored: object
    recomputed: object


@dataclass(frozen=True)
class _Job:
    state: State
    states: dict[int, State]  # by event
    samples: Written[Samples]
    trainings: Trainings

    def pairs(self, version: Version, predictions: Written[Predictions], state: State) -> NumberedPairs:
        samples, held = current_samples([self.samples.until(state)]), current_predictions([predictions.until(state)])
        return numbered_pairs(samples, held, state.settings, self.trainings.until(state, version.id))


def verify(session: Session, workers: Workers, state: State) -> list[Fault]:
    states = {event.state.event: event.state for event in events_until(session, state)}
    job = _Job(state, states, samples_from_rows(session, state), Trainings(session, state.dataset_id))
    faults = _faults(state, None, _dataset_findings(session, job))
    versions = list(versions_at(session, state).values())
    for found in workers.map(session, _verify_versions, job, versions, f"Verifying {state.name}"):
        faults += found
    # The rankings are worked out from the snapshots and caches, so those must be sound first.
    return faults or _ranking_faults(session, state)


def _faults(state: State, version: Version | None, findings: Iterable[Finding]) -> list[Fault]:
    label = version.label if version else None
    return [Fault(state.name, label, each.subject, str(each.stored), str(each.recomputed)) for each in findings]


def _dataset_findings(session: Session, job: _Job) -> Iterator[Finding]:
    state, dataset = job.state, job.state.dataset_id
    if list(SAMPLES.damaged_parts(session, dataset)) or not SAMPLES.read(session, dataset, state).equals(job.samples):
        yield Finding("cache of the samples", "other values", "those of the rows")
    for name, labels in (("ids", IDS), ("sites", SITES), ("attributes", ATTRIBUTES)):
        if not labels.texts(session, dataset).equals(labels.from_rows(session, dataset)):
            yield Finding(f"cache of the {name}", "other labels", "those of the rows")
    digests = {id: params_digest(each.params) for id, each in definitions(session, state, None).items()}
    if params_digests(session, state) != digests:
        yield Finding("cache of the params", "other digests", "those of the rows")
    for then in {each.revision.number: each for each in job.states.values()}.values():
        recounted = with_counts(then.revision, current_samples([job.samples.until(then)]), added_only=False)
        for name, value in vars(recounted).items():
            if value != getattr(then.revision, name):
                yield Finding(f"{name} of revision {then.revision.number}", getattr(then.revision, name), value)


def _verify_versions(session: Session, job: _Job, versions: Iterable[Version]) -> Iterator[list[Fault]]:
    for version in versions:
        yield _faults(job.state, version, _version_findings(session, job, version))


def _version_findings(session: Session, job: _Job, version: Version) -> Iterator[Finding]:
    if damaged := sorted(PREDICTIONS.damaged_parts(session, version.id)):
        yield from (Finding(f"chunk {part} of the predictions", "damaged", "nothing") for part in damaged)
        return
    predictions = PREDICTIONS.read(session, version.id, job.state)
    n_written = Counter(dict(zip(*(each.tolist() for each in np.unique_counts(predictions.events)), strict=True)))
    for run in runs_of(session, job.state, version.members):
        if run.n_predictions != n_written[run.event]:
            yield Finding(f"predictions of the run of event {run.event}", run.n_predictions, n_written[run.event])
    yield from _snapshot_findings(session, job, version, predictions)
    pairs = job.pairs(version, predictions, job.state)
    if not holds_pairs(session, version.id, viewed(pairs, job.state.revision.lead_rule)):
        yield Finding("arrays of the pairs view", "other pairs", f"{len(pairs)} pairs")
    if not _holds_site_sums(session, job, version, pairs):
        yield Finding("cache of the sums at each site", "other sums", f"those of {len(pairs)} pairs")


def _holds_site_sums(session: Session, job: _Job, version: Version, pairs: NumberedPairs) -> bool:
    try:
        stored = site_sums_at(session, job.state, version.id)
    except GofError:
        return False
    if stored is None:
        return True
    fresh = site_sums(pairs, current_samples([job.samples.until(job.state)]))
    scores = (GroupedPairs.summed(each.moments).statistics() for each in (stored, fresh))
    return np.array_equal(stored.sites, fresh.sites) and not any(map(partial(_differences, ""), *scores))


def _snapshot_findings(
    session: Session, job: _Job, version: Version, predictions: Written[Predictions]
) -> Iterator[Finding]:
    snapshots = {event: snapshot for event, (snapshot,) in snapshots_until(session, job.state, [version.id]).items()}
    if not snapshots:
        yield Finding("snapshots", "none", "at least one")
        return
    snapshots[job.state.event] = snapshots[max(snapshots)]  # the last must also hold now, or a later one is missing
    fresh = [with_pairs(Entrant(version), job.pairs(version, predictions, job.states[event])) for event in snapshots]
    scores = GroupedPairs.summed([entrant.moments for entrant in (*fresh, *snapshots.values())]).statistics()
    for position, (event, snapshot) in enumerate(snapshots.items()):
        where = f"of the snapshot for revision {job.states[event].revision.number}"
        recomputed, from_sums = scores[position], scores[len(fresh) + position]
        in_columns = _differences(where, snapshot.statistics or {}, recomputed)
        yield from in_columns or _differences(f"in the sums {where}", from_sums, recomputed)
        yield from _summary_differences(where, snapshot, fresh[position])


def _summary_differences(where: str, stored: Entrant, fresh: Entrant) -> Iterator[Finding]:
    if stored.digest != fresh.digest:
        yield Finding(f"digest {where}", stored.digest, fresh.digest)
    if stored.n_covered != fresh.n_covered:
        yield Finding(f"samples covered {where}", stored.n_covered, fresh.n_covered)
    kept, summed = (np.array(each.pinball) for each in (stored, fresh))
    if kept.shape != summed.shape or not np.allclose(kept, summed, rtol=1e-9, atol=0):
        yield Finding(f"pinball sums {where}", kept.tolist(), summed.tolist())


def _differences(where: str, stored: Statistics, fresh: Statistics) -> list[Finding]:
    """Sums that were merged day by day differ from fresh ones by rounding."""
    found = []
    for name, statistic in STORED.items():
        a, b = stored[name], fresh[name]
        slack = 1e-9 * (fresh["mae"] or 0) if name == "mean_error" else 0 if "{}" in statistic.unit else 1e-9
        if a != b and (a is None or b is None or not math.isclose(a, b, rel_tol=1e-9, abs_tol=slack)):
            found.append(Finding(f"{name} {where}", a, b))
    return found


def _facts(place: Place) -> tuple[object, ...]:
    """Sums may differ in their last digits from one machine to the next."""
    overlap = [f"{fact:.9g}" if isinstance(fact, float) else fact for fact in place.overlap or ()]
    return place.sort_key, place.n_own, place.n_covered, *overlap


def _ranking_faults(session: Session, state: State) -> list[Fault]:
    ranking, faults = default_ranking(session, state), []
    places = rankings.ranked_places(session, state) + rankings.unranked_places(session, state)
    stored = {place.version.id: place for place in places}
    for place in ranking.places(ranking.entrants):
        kept = stored.pop(place.version.id, None)
        findings = _differences("on the leaderboard", kept.statistics, place.statistics) if kept else []
        if kept is None or _facts(kept) != _facts(place):
            findings.append(Finding("place on the leaderboard", kept and _facts(kept), _facts(place)))
        faults += _faults(state, place.version, findings)
    for place in stored.values():
        faults += _faults(state, place.version, [Finding("place on the leaderboard", _facts(place), "none: archived")])
    wholes = [
        Finding("basis", rankings.stored_verdict(session, state), ranking.verdict),
        Finding("timeline", rankings.stored_changes(session, state), default_changes(session, state)),
    ]
    return faults + _faults(state, None, [each for each in wholes if each.stored != each.recomputed])
