"""`verify`: work everything out again from the stored samples and predictions, and name what differs."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from gof_tracker.common.errors import GofError
from gof_tracker.evaluation.arrays import NumberedPairs, current_samples
from gof_tracker.evaluation.params import params_digest
from gof_tracker.evaluation.ranking.entrant import Version
from gof_tracker.evaluation.ranking.verdict import Place
from gof_tracker.evaluation.statistics.scores import GroupedPairs
from gof_tracker.evaluation.statistics.site_sums import site_sums
from gof_tracker.ingest.snapshots.sample_change import with_counts
from gof_tracker.maintain.verify_snapshots import Finding, Log, differences, snapshot_findings
from gof_tracker.results.records import Fault
from gof_tracker.standings.replay.timelines import default_changes
from gof_tracker.standings.upkeep import default_ranking
from gof_tracker.storage import rankings
from gof_tracker.storage.columns.forecast_arrays import viewed
from gof_tracker.storage.columns.pair_arrays import holds_pairs
from gof_tracker.storage.labels import ATTRIBUTES, IDS, SITES
from gof_tracker.storage.predictions import PREDICTIONS
from gof_tracker.storage.runs import definitions, params_digests, runs_of
from gof_tracker.storage.samples import SAMPLES, samples_from_rows
from gof_tracker.storage.session import Session
from gof_tracker.storage.site_sums import site_sums_at
from gof_tracker.storage.state import State, events_until
from gof_tracker.storage.training import Trainings
from gof_tracker.storage.versions import versions_at
from gof_tracker.storage.workers import Workers


def verify(session: Session, workers: Workers, state: State) -> list[Fault]:
    states = {event.state.event: event.state for event in events_until(session, state)}
    log = Log(state, states, samples_from_rows(session, state), Trainings(session, state.dataset_id))
    faults = _faults(state, None, _dataset_findings(session, log))
    versions = list(versions_at(session, state).values())
    for found in workers.map(session, _verify_versions, log, versions, f"Verifying {state.name}"):
        faults += found
    # The rankings are worked out from the snapshots and caches, so those must be sound first.
    return faults or _ranking_faults(session, state)


def _faults(state: State, version: Version | None, findings: Iterable[Finding]) -> list[Fault]:
    label = version.label if version else None
    return [Fault(state.name, label, each.subject, str(each.stored), str(each.recomputed)) for each in findings]


def _dataset_findings(session: Session, log: Log) -> Iterator[Finding]:
    state, dataset = log.state, log.state.dataset_id
    if list(SAMPLES.damaged_parts(session, dataset)) or not SAMPLES.read(session, dataset, state).equals(log.samples):
        yield Finding("cache of the samples", "other values", "those of the rows")
    for name, labels in (("ids", IDS), ("sites", SITES), ("attributes", ATTRIBUTES)):
        if not labels.texts(session, dataset).equals(labels.from_rows(session, dataset)):
            yield Finding(f"cache of the {name}", "other labels", "those of the rows")
    digests = {id: params_digest(each.params) for id, each in definitions(session, state, None).items()}
    if params_digests(session, state) != digests:
        yield Finding("cache of the params", "other digests", "those of the rows")
    for then in {each.revision.number: each for each in log.states.values()}.values():
        recounted = with_counts(then.revision, current_samples([log.samples.until(then)]), added_only=False)
        for name, value in vars(recounted).items():
            if value != getattr(then.revision, name):
                yield Finding(f"{name} of revision {then.revision.number}", getattr(then.revision, name), value)


def _verify_versions(session: Session, log: Log, versions: Iterable[Version]) -> Iterator[list[Fault]]:
    for version in versions:
        yield _faults(log.state, version, _version_findings(session, log, version))


def _version_findings(session: Session, log: Log, version: Version) -> Iterator[Finding]:
    if damaged := sorted(PREDICTIONS.damaged_parts(session, version.id)):
        yield from (Finding(f"chunk {part} of the predictions", "damaged", "nothing") for part in damaged)
        return
    predictions = PREDICTIONS.read(session, version.id, log.state)
    n_written = Counter(dict(zip(*(each.tolist() for each in np.unique_counts(predictions.events)), strict=True)))
    for run in runs_of(session, log.state, version.members):
        if run.n_predictions != n_written[run.event]:
            yield Finding(f"predictions of the run of event {run.event}", run.n_predictions, n_written[run.event])
    yield from snapshot_findings(session, log, version, predictions)
    pairs = log.pairs(version, predictions, log.state)
    if not holds_pairs(session, version.id, viewed(pairs, log.state.revision.lead_rule)):
        yield Finding("arrays of the pairs view", "other pairs", f"{len(pairs)} pairs")
    if not _holds_site_sums(session, log, version, pairs):
        yield Finding("cache of the sums at each site", "other sums", f"those of {len(pairs)} pairs")


def _holds_site_sums(session: Session, log: Log, version: Version, pairs: NumberedPairs) -> bool:
    try:
        stored = site_sums_at(session, log.state, version.id)
    except GofError:
        return False
    if stored is None:
        return True
    fresh = site_sums(pairs, current_samples([log.samples.until(log.state)]))
    scores = (GroupedPairs.summed(each.moments).statistics() for each in (stored, fresh))
    if not np.array_equal(stored.sites, fresh.sites) or any(map(partial(differences, ""), *scores)):
        return False
    totals = ((total, fresh.totals.get(name, total)) for name, total in stored.totals.items())
    return all(np.allclose(*both, rtol=1e-9, atol=0, equal_nan=True) for both in totals)


def _facts(place: Place) -> tuple[object, ...]:
    """Sums may differ in their last digits from one machine to the next."""
    overlap = [f"{fact:.9g}" if isinstance(fact, float) else fact for fact in place.overlap or ()]
    return place.sort_key, place.n_own, place.n_covered, *overlap


def _ranking_faults(session: Session, state: State) -> list[Fault]:
    ranking, faults = default_ranking(session, state), []
    ranked, unranked, _ = rankings.stored_ranking(session, state)
    stored = {place.version.id: place for place in ranked + unranked}
    for place in ranking.places(ranking.entrants):
        kept = stored.pop(place.version.id, None)
        findings = differences("on the leaderboard", kept.statistics, place.statistics) if kept else []
        if kept is None or _facts(kept) != _facts(place):
            findings.append(Finding("place on the leaderboard", kept and _facts(kept), _facts(place)))
        faults += _faults(state, place.version, findings)
    for place in stored.values():
        faults += _faults(state, place.version, [Finding("place on the leaderboard", _facts(place), "none: archived")])
    if (verdict := rankings.stored_verdict(session, state)) != ranking.verdict:
        faults += _faults(state, None, [Finding("basis", verdict, ranking.verdict)])
    changes, replayed = rankings.stored_changes(session, state), default_changes(session, state)
    if len(changes) != len(replayed) or not all(map(_is_same_change, changes, replayed)):
        faults += _faults(state, None, [Finding("timeline", changes, replayed)])
    return faults


def _is_same_change(a: rankings.WinnerChange, b: rankings.WinnerChange) -> bool:
    return a == b._replace(rmse=a.rmse) and math.isclose(a.rmse or 0, b.rmse or 0, rel_tol=1e-9)
