"""`verify`: work everything out again from the stored rows, and name what differs."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from gof_tracker.errors import GofError
from gof_tracker.evaluation.arrays import Keys, Samples, current_predictions, current_samples
from gof_tracker.evaluation.params import params_digest
from gof_tracker.evaluation.statistics import STATISTICS
from gof_tracker.ingest.rescore import extended, scored, with_counts
from gof_tracker.records import Fault, Score
from gof_tracker.standings.replay import replay
from gof_tracker.standings.selection import Contest, Selection
from gof_tracker.standings.upkeep import default_board
from gof_tracker.storage import board, series
from gof_tracker.storage.labels import ATTRIBUTES, IDS, SITES
from gof_tracker.storage.session import Session
from gof_tracker.storage.snapshots import snapshots_until
from gof_tracker.storage.state import State, log_until
from gof_tracker.storage.versions import Version, definitions, params_digests, versions_at
from gof_tracker.workers import Workers

K = TypeVar("K", bound=Keys)
Finding = tuple[str, object, object]  # the subject, what is stored, and what the rows give


@dataclass(frozen=True)
class _Job:
    state: State
    moments: dict[int, State]
    samples: dict[int, Samples]


def verify(session: Session, workers: Workers, state: State) -> list[Fault]:
    samples = series.SAMPLES.from_rows(session, state.dataset_id)
    job = _Job(state, {moment.event: moment for moment, *_ in log_until(session, state)}, samples)
    faults = _faults(state, None, _dataset_findings(session, job))
    versions = list(versions_at(session, state).values())
    for found in workers.map(session, _verify_versions, job, versions, f"Verifying {state.name}"):
        faults += found
    # The rankings are worked out from the snapshots and caches, so those must be sound first.
    return faults or _ranking_faults(session, state)


def _faults(state: State, version: Version | None, findings: Iterable[Finding]) -> list[Fault]:
    label = version.label if version else None
    return [Fault(state.name, label, subject, str(stored), str(recomputed)) for subject, stored, recomputed in findings]


def _until(deliveries: Mapping[int, K], moment: State) -> list[K]:
    first, last = series.events_of(moment)
    return [delivery for event, delivery in deliveries.items() if first <= event <= last]


def _dataset_findings(session: Session, job: _Job) -> Iterator[Finding]:
    state = job.state
    yield from _cache_findings("samples", series.SAMPLES, session, state.dataset_id, job.samples)
    for name, labels in (("ids", IDS), ("sites", SITES), ("attributes", ATTRIBUTES)):
        if not labels.texts(session, state.dataset_id).equals(labels.from_rows(session, state.dataset_id)):
            yield f"cache of the {name}", "other labels", "those of the rows"
    digests = {id: params_digest(each.params) for id, each in definitions(session, state, None).items()}
    if params_digests(session, state) != digests:
        yield "cache of the params", "other digests", "those of the rows"
    for moment in {moment.revision.number: moment for moment in job.moments.values()}.values():
        recounted = with_counts(moment.revision, current_samples(_until(job.samples, moment)), added_only=False)
        for name, value in vars(recounted).items():
            if value != getattr(moment.revision, name):
                yield f"{name} of revision {moment.revision.number}", getattr(moment.revision, name), value


def _cache_findings(name: str, store: Any, session: Session, owner: int, rows: Mapping[int, Keys]) -> Iterator[Finding]:
    try:
        cached = store.cached(session, owner, series.EVERYTHING, series.EVERYTHING)
    except GofError:
        cached = {}
    for event in sorted(cached.keys() | rows.keys()):
        if event not in cached or event not in rows or not cached[event].equals(rows[event]):
            sizes = [len(side.get(event, ())) for side in (cached, rows)]
            yield (f"cache of the {name} of event {event}", f"{sizes[0]} values", f"{sizes[1]} values, not the same")


def _verify_versions(session: Session, job: _Job, versions: Iterable[Version]) -> Iterator[list[Fault]]:
    latest = current_samples(_until(job.samples, job.state))
    for version in versions:
        yield _faults(job.state, version, _version_findings(session, job, version.id, latest))


def _version_findings(session: Session, job: _Job, version: int, latest: Samples) -> Iterator[Finding]:
    rows = series.PREDICTIONS.from_rows(session, version)
    yield from _cache_findings("predictions", series.PREDICTIONS, session, version, rows)
    snapshots = snapshots_until(session, job.state, [version])
    if not snapshots:
        yield "snapshots", "none", "at least one"
        return
    # The last snapshot must also hold now, or a later one is missing.
    checks = {job.state.event: snapshots[-1][1]} | dict(snapshots)
    for event, snapshot in sorted(checks.items()):
        moment = job.moments[event]
        samples = latest if moment.revision == job.state.revision else current_samples(_until(job.samples, moment))
        pairs = scored(samples, current_predictions(_until(rows, moment)), moment.revision)
        entrant = extended(snapshot.without_pairs(), pairs)
        where = f"of the snapshot for revision {moment.revision.number}"
        fresh = entrant.statistics()
        from_sums = snapshot._replace(stored=None).statistics()
        yield from _differences(where, snapshot.statistics(), fresh) or _differences(
            f"in the sums {where}", from_sums, fresh
        )
        if snapshot.digest != entrant.digest:
            yield f"digest {where}", snapshot.digest, entrant.digest
    expected = pairs[:0] if job.state.settings.exact else pairs
    if list(series.stored_matches(session, version)) != list(
        zip(expected.number.tolist(), expected.predicted.tolist(), strict=True)
    ):
        yield "matches of the pairs view", "other pairs", f"{len(expected)} pairs"


def _differences(where: str, stored: Sequence[Any], fresh: Sequence[Any]) -> list[Finding]:
    """Sums that were merged day by day differ from fresh ones by rounding."""
    error_size = Score(*fresh).mae or 0.0
    found: list[Finding] = []
    for entry, a, b in zip(STATISTICS.values(), stored, fresh, strict=True):
        slack = 1e-9 * error_size if entry.name == "mean_error" else 0 if "{}" in entry.unit else 1e-9
        if a != b and (a is None or b is None or not math.isclose(a, b, rel_tol=1e-9, abs_tol=slack)):
            found.append((f"{entry.name} {where}", a, b))
    return found


def _place(line: board.Line) -> tuple[object, ...]:
    """Sums may differ in their last digits from one machine to the next."""
    overlap = [f"{fact:.9g}" if isinstance(fact, float) else fact for fact in line.overlap or ()]
    return line.sort_key, line.n_own, *overlap


def _ranking_faults(session: Session, state: State) -> list[Fault]:
    ranking, lines = default_board(session, state)
    stored = {
        line.version.id: line for line in board.ranked_lines(session, state) + board.unranked_lines(session, state)
    }
    faults = []
    for line in lines:
        kept = stored.pop(line.version.id, None)
        findings = _differences("on the leaderboard", kept.statistics, line.statistics) if kept else []
        if kept is None or _place(kept) != _place(line):
            findings.append(("place on the leaderboard", kept and _place(kept), _place(line)))
        faults += _faults(state, line.version, findings)
    for line in stored.values():
        faults += _faults(state, line.version, [("place on the leaderboard", _place(line), "none: it is archived")])
    wholes: list[Finding] = [
        ("basis", board.stored_verdict(session, state), ranking.verdict),
        ("timeline", board.stored_changes(session, state), replay(session, state, Selection(), Contest(), None)[None]),
    ]
    return faults + _faults(state, None, [finding for finding in wholes if finding[1] != finding[2]])
