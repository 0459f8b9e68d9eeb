"""From a query's options to its question. What has no meaning is refused here."""

from collections.abc import Sequence
from dataclasses import replace

from gof_tracker.common import clock
from gof_tracker.common.errors import GofError
from gof_tracker.common.options import RankingOptions, names, one_of, several, share
from gof_tracker.evaluation.requirements import COMPARATIVE
from gof_tracker.evaluation.scoring import groupings, require_fit, scoring_of
from gof_tracker.evaluation.statistic import Statistic
from gof_tracker.evaluation.statistics import RMSE, metric_named
from gof_tracker.query.described import Described
from gof_tracker.query.question import Question
from gof_tracker.query.references import resolve
from gof_tracker.results.records import Best, TimelineEntry, VersionDetail
from gof_tracker.results.rows import field_names
from gof_tracker.standings.selection import RankBy, Selection
from gof_tracker.storage.session import Session
from gof_tracker.storage.state import current_state, find_state
from gof_tracker.storage.workers import Workers

# A user's own metric cannot go by these.
_TAKEN = {
    *COMPARATIVE,
    "wins",
    *(name for each in (Best, TimelineEntry, VersionDetail) for name in (*dir(each), *field_names(each))),
}


def ask(
    session: Session,
    workers: Workers,
    dataset: str,
    options: RankingOptions,
    by: object = None,
    columns: Sequence[Statistic] = (),
) -> Question:
    """`columns` are statistics that the result must have."""
    state = latest = current_state(session, dataset.strip())
    moment = None
    if (as_of := options.get("as_of")) is not None:
        until = clock.as_of(as_of)
        moment, earlier = clock.instant(until), find_state(session, state.name, until)
        if earlier is None:
            raise GofError(f"Nothing had been written to {state.name!r} by {as_of}. Give a later --as-of.")
        state = earlier
    selection, rank_by = _selection(Described(session, state), options, by), _rank_by(options, columns)
    question = Question(session, workers, state, moment, state == latest, selection, rank_by)
    if not selection.is_whole and not question.scope.counts.n_samples:
        given = {name: options.get(name) for name in ("since", "until", "site", "where")}
        chosen = " ".join(f"--{name} {each}" for name, value in given.items() for each in several(value))
        raise GofError(
            f"{state.name!r} has no samples{f' within {chosen}. Widen the selection' if chosen else ' yet'}."
        )
    for baseline in names(options.get("baseline"), "--baseline"):
        question.rank_by = replace(rank_by, baseline=resolve(question, baseline))
        _require_baseline_in_field(question)
    return question


def _rank_by(options: RankingOptions, columns: Sequence[Statistic]) -> RankBy:
    given, least = options.get("metric"), options.get("min_coverage")
    if isinstance(given, str) and (option := COMPARATIVE.get(given.strip().lower())):
        raise GofError(f"{given} is no statistic of its own. Give {option}, and the statistic as --metric.")
    rank_by = RankBy(
        RMSE if given is None else metric_named(given, _TAKEN),
        tuple(map(str, several(options.get("model")))),
        None if least is None else share(least),
        bool(options.get("common")),
        one_of(options.get("per") or "version", ("version", "model"), "--per") == "model",
        bool(options.get("pairwise")),
        columns=tuple(columns),
    )
    metric = rank_by.metric
    require_fit(options, [metric], columns)
    for option in ("baseline", "pairwise"):
        if options.get(option) and not metric.is_best_at_zero:
            raise GofError(
                f"--{option} takes ratios of scores, so it needs a statistic whose best is 0. {metric.name} is not."
            )
    if rank_by.pairwise and (rank_by.common or least is not None):
        raise GofError("--pairwise has no basis that all versions share, so it takes no --common or --min-coverage.")
    if len(several(options.get("baseline"))) > 1:
        raise GofError("--baseline takes one version. Name it alone.")
    return rank_by


def _require_baseline_in_field(question: Question) -> None:
    baseline = question.rank_by.baseline
    if question.rank_by.pairwise and baseline and baseline not in question.versions_to_rank:
        raise GofError(
            f"With --pairwise the baseline must be ranked too, and {baseline.label} takes no part. Name another."
        )


def _selection(described: Described, options: RankingOptions, by: object) -> Selection:
    since, until, state = options.get("since"), options.get("until"), described.state
    groups = groupings(by, "--by", described.grouping)
    selection = Selection(
        None if since is None else clock.period(since, "--since").first,
        None if until is None else clock.period(until, "--until").last,
        described.site_codes(several(options.get("site"))),
        described.wanted(options.get("where")),
        groups,
        scoring_of(options, groups, described.grouping),
    )
    bounds = [bound for bound in (selection.since, selection.until) if bound]
    if bounds and not state.revision.times:
        raise GofError(f"The samples of {state.name!r} have no times, so --since and --until cannot select them.")
    if state.revision.times == "clock" and any(bound.tzinfo for bound in bounds):
        raise GofError(f"The times of {state.name!r} have no zone. Leave out the offset, or declare one with --tz.")
    return selection
