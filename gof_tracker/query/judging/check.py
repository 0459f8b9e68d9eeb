"""`check`: pass or fail."""

from dataclasses import replace

from gof_tracker.common.clock import NO_TIME
from gof_tracker.common.errors import GofError
from gof_tracker.common.words import counted, rounded
from gof_tracker.evaluation.calendar import PERIODS
from gof_tracker.evaluation.judging.requirements import (
    ACCEPTABLE,
    COMPARATIVE,
    Requirement,
    no_worse_than,
    require_one_meaning,
)
from gof_tracker.evaluation.ranking.entrant import Version
from gof_tracker.evaluation.statistics.statistic import Statistic, Statistics
from gof_tracker.evaluation.statistics.table import RMSE, STORED
from gof_tracker.query.boards import own_statistics
from gof_tracker.query.judging.bias import serial_p
from gof_tracker.query.judging.first_deployment import FIRST_DEPLOYMENT, is_first_deployment
from gof_tracker.query.judging.gated import Gated, fitting_window
from gof_tracker.query.levels import on_levels_of
from gof_tracker.query.question import Question
from gof_tracker.query.references import require_two, resolve
from gof_tracker.results.records import Checks, Criterion
from gof_tracker.standings.group import Group


def check(
    question: Question,
    reference: str,
    typed: list[Requirement],
    against: str | None,
    max_worse: str | float | None,
    allow_first: bool,
) -> Checks:
    if is_first := allow_first and is_first_deployment(question, against):
        against = max_worse = None
    is_self = against is not None and against.strip().lower() == "earlier"
    rival = None if against is None or is_self else resolve(question, against, exact_for="--against")
    version = resolve(question, reference)
    if rival is not None:
        require_two(version, rival)
    elif max_worse is not None and not is_self:
        raise GofError("--max-worse needs a version to compare with. Name it with --against.")
    is_ranked = "@best" in (reference.strip(), against)
    _require_each_option_used(question, typed, is_ranked, has_rival=against is not None or is_first)
    question = on_levels_of(question, [rival or version])  # the rival's, so that dropping the tails is no way to pass
    metric, earlier = question.rank_by.metric, _earlier_scores(question, version) if is_self else {}
    usual = [rule for rule in ACCEPTABLE.values() if not (rule.is_sign_test and question.selection.scoring.weight)]
    required = typed if typed or against else usual
    criteria, covered = [], True
    for group, statistics in zip(question.scope.groups, own_statistics(question, version), strict=True):
        for rule in typed:
            require_one_meaning(rule, statistics)
        rows, gated = _required(group, version, statistics, required), Gated.of(group, version, rival)
        if rival:
            rows.append(_against_rival(gated, metric, rival.label, max_worse))
        if is_self:
            score, n = statistics[metric.name], statistics["n"]
            rows.append(_no_worse(metric, score, n, earlier.get(group.name), "its earlier score", max_worse))
        rows.append(coverage := gated.coverage(question))
        criteria += [replace(row, group=group.name) for row in rows]
        covered &= coverage.passed
    checks = Checks.of(Criterion, criteria)
    checks.subject = _subject(question, version, "its own earlier samples" if is_self else rival and rival.label)
    checks.pooled, checks.notes = (
        question.rows_are_pooled(),
        [] if covered else [fitting_window(question, version, rival)],
    )
    checks.notes += [FIRST_DEPLOYMENT] if is_first else []
    checks.notes += [f"Scoring: {question.scoring}."] if question.scoring else []
    return checks


def _require_each_option_used(question: Question, typed: list[Requirement], is_ranked: bool, has_rival: bool) -> None:
    """A gate that took an option and held nothing to it would seem stricter than it is."""
    rank_by, scoring = question.rank_by, question.selection.scoring
    given = {"skill": rank_by.baseline, "relative": rank_by.pairwise, "n_groups": scoring.across}
    required = {rule.subject for rule in typed}
    for name in required & COMPARATIVE.keys():
        if not given[name]:
            raise GofError(f"--require {name} needs {COMPARATIVE[name]}. Give that too.")
    for rule in typed if scoring.weight else ():
        if rule.metric and not rule.metric.takes_weights:
            raise GofError(f"{rule.subject} has no weighted form. Leave out --weight, or require another statistic.")
    if rank_by.baseline and "skill" not in required and not rank_by.pairwise:
        raise GofError('--baseline gives skill, and no rule names it. Add one, such as --require "skill>0".')
    if rank_by.pairwise and "relative" not in required and not is_ranked:
        raise GofError('--pairwise gives relative, and no rule names it. Add one, such as --require "relative<1".')
    if rank_by.metric != RMSE and not (has_rival or is_ranked or required & {*COMPARATIVE, rank_by.metric.name}):
        raise GofError(f"Nothing is held to --metric {rank_by.metric.name}. Give --against, or a rule with --require.")


def _required(group: Group, version: Version, statistics: Statistics, required: list[Requirement]) -> list[Criterion]:
    values = [(rule, statistics[rule.subject]) for rule in required]
    seems_biased = any(rule.is_sign_test and not rule.met_by(value) for rule, value in values)
    p = serial_p(group, group.pairs(version.members)) if seems_biased else None
    rows = []
    for rule, value in values:
        needed = str(rule)
        if not rule.met_by(value) and (serial := rule.serial_value(p)) is not None:
            needed += f" (it is {rounded(serial, 3)} allowing for serial correlation)"
        rows.append(Criterion(rule.subject, value, needed, rule.met_by(value, p), n=statistics["n"]))
    return rows


def _against_rival(gated: Gated, metric: Statistic, rival: str, max_worse: str | float | None) -> Criterion:
    own_scores, other_scores = map(gated.group.scores, gated.sides)
    (own,), (other,), (n,) = own_scores.values(metric), other_scores.values(metric), own_scores.values(STORED["n"])
    return _no_worse(metric, own, n, other, rival, max_worse)


def _no_worse(
    metric: Statistic, own: float | None, n: int, other: float | None, whose: str, max_worse: str | float | None
) -> Criterion:
    needed = no_worse_than(metric, other or 0, max_worse or 0)
    if other is None:
        return Criterion(metric.name, own, f"no worse than {whose}, but that is undefined", False, n=n)
    limits = " and ".join(f"{bound.relation} {bound.limit:.6g}" for bound in needed.bounds)
    slack = f" {'-' if metric.best == 'highest' else '+'} {max_worse}" if max_worse else ""
    passed = own is not None and all(bound.holds(own) for bound in needed.bounds)
    return Criterion(metric.name, own, f"{limits} ({whose}{slack})", passed, n=n)


def _earlier_scores(question: Question, version: Version) -> dict[str | None, float | None]:
    """By group, on the samples before the selection, and otherwise selected as it is."""
    selection, revision = question.selection, question.state.revision
    if selection.since is None and selection.last is None:
        raise GofError(
            "--against earlier needs samples before the selection. Select the later ones with --last or --since."
        )
    for period in PERIODS.keys() & set(selection.by) - {"season"}:
        raise GofError(
            f"No {period} has earlier samples of its own, so --by {period} cannot go with --against earlier."
        )
    start = max(selection.span(revision).first, window.first if (window := question.scope.window) else NO_TIME)
    before = replace(selection, since=None, last=None, until=revision.time_of(start - 1))
    scope = replace(question, selection=before).scope
    scores = scope.values_by_group(version.members, question.rank_by.metric)
    return {group.name: score for group, score in zip(scope.groups, scores, strict=True)}


def _subject(question: Question, version: Version, rival: str | None) -> str:
    samples, revision = question.scope.each_sample, question.state.revision
    window = counted(len(samples), "sample")
    if len(times := samples.time[samples.time != NO_TIME]):
        window += f" from {revision.time_text(int(times.min()))} to {revision.time_text(int(times.max()))}"
    if words := question.selection_in_words():
        window += f" ({'; '.join(words)})"
    return f"{version.label} in {question.state.name}{f' against {rival}' if rival else ''}, on {window}"
