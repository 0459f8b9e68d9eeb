"""From a query's options to its question. What has no meaning is refused here."""

from collections.abc import Sequence
from dataclasses import replace

from gof_tracker.common import clock
from gof_tracker.common.errors import GofError
from gof_tracker.common.options import RankingOptions, names, one_of, several, share
from gof_tracker.evaluation.judging.requirements import COMPARATIVE
from gof_tracker.evaluation.scoring.options import groupings, require_fit, scoring_of
from gof_tracker.evaluation.statistics.statistic import Statistic
from gof_tracker.evaluation.statistics.table import RMSE, metric_named
from gof_tracker.query.described import Described
from gof_tracker.query.levels import on_usual_levels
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
    question = on_usual_levels(Question(session, workers, state, moment, state == latest, selection, rank_by))
    _require_samples(question, options)
    for baseline in names(options.get("baseline"), "--baseline"):
        question.rank_by = replace(question.rank_by, baseline=resolve(question, baseline))
        _require_baseline_in_field(question)
    return question


def _require_samples(question: Question, options: RankingOptions) -> None:
    selection, name = question.selection, question.state.name
    if selection.takes_all and (selection.is_whole or question.state.revision.n_samples):
        return
    scope = question.scope
    if not scope.counts.n_samples or not scope.groups:
        given = {name: options.get(name) for name in ("since", "until", "last", "site", "lead", "where")}
        chosen = " ".join(f"--{name} {each}" for name, value in given.items() for each in several(value))
        lack = "pairs" if scope.counts.n_samples or selection.leads else "samples"
        raise GofError(f"{name!r} has no {lack}{f' within {chosen}. Widen the selection' if chosen else ' yet'}.")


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
        None if (last := options.get("last")) is None else clock.window(last, "--last"),
        described.site_codes(several(options.get("site"))),
        described.leads(several(options.get("lead"))),
        described.wanted(options.get("where")),
        groups,
        scoring_of(options, groups, described.grouping),
    )
    bounds = [bound for bound in (selection.since, selection.until) if bound]
    if (bounds or last) and not state.revision.times:
        options_given = "--since and --until" if bounds else "--last"
        raise GofError(f"The samples of {state.name!r} have no times, so {options_given} cannot select them.")
    if len(selection.leads) == 1 and "lead" in selection.scoring.across:
        raise GofError("--lead leaves one lead, so --across lead has nothing to sum up. Give one.")
    if state.revision.times == "clock" and any(bound.tzinfo for bound in bounds):
        raise GofError(f"The times of {state.name!r} have no zone. Leave out the offset, or declare one with --tz.")
    return selection
