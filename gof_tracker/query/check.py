"""`check`: pass or fail."""

from dataclasses import replace

import numpy as np

from gof_tracker.common.clock import END, NO_TIME
from gof_tracker.common.errors import GofError
from gof_tracker.common.words import counted, rounded
from gof_tracker.evaluation.arrays import Ints, Mask, Pairs, shared
from gof_tracker.evaluation.coverage import least_variation, reaches, variation_shares
from gof_tracker.evaluation.entrant import Version
from gof_tracker.evaluation.requirements import (
    ACCEPTABLE,
    COMPARATIVE,
    Requirement,
    no_worse_than,
    require_one_meaning,
)
from gof_tracker.evaluation.span import Span
from gof_tracker.evaluation.statistic import Statistic, Statistics
from gof_tracker.evaluation.statistics import RMSE, STORED
from gof_tracker.query.bias import serial_p
from gof_tracker.query.boards import own_statistics
from gof_tracker.query.first_deployment import FIRST_DEPLOYMENT, is_first_deployment
from gof_tracker.query.question import Question
from gof_tracker.query.references import require_two, resolve
from gof_tracker.results.records import Checks, Criterion
from gof_tracker.standings.group import Group

_ANY_TIME = Span(NO_TIME, END)  # also none


def check(
    question: Question,
    reference: str,
    typed: list[Requirement],
    against: str | None,
    max_worse: str | float | None,
    allow_first: bool,
) -> Checks:
    is_first = allow_first and is_first_deployment(question, against)
    rival = None if against is None or is_first else resolve(question, against, exact_for="--against")
    version, metric = resolve(question, reference), question.rank_by.metric
    if rival is not None:
        require_two(version, rival)
    elif max_worse is not None and not is_first:
        raise GofError("--max-worse needs a version to compare with. Name it with --against.")
    _require_each_option_used(
        question, typed, is_ranked="@best" in (reference.strip(), against), has_rival=bool(against)
    )
    usual = [rule for rule in ACCEPTABLE.values() if not (rule.is_sign_test and question.selection.scoring.weight)]
    required = typed if typed or rival else usual
    criteria, covered = [], True
    for group, statistics in zip(question.scope.groups, own_statistics(question, version), strict=True):
        for rule in typed:
            require_one_meaning(rule, statistics)
        rows, sides = _required(group, version, statistics, required), _sides(group, version, rival)
        rows += [_against(group, metric, sides, rival.label, max_worse or 0)] if rival else []
        rows.append(coverage := _coverage(question, group, sides[0].row))
        criteria += [replace(row, group=group.name) for row in rows]
        covered &= coverage.passed
    checks = Checks.of(Criterion, criteria)
    checks.subject, checks.pooled = _subject(question, version, rival), question.rows_are_pooled()
    checks.notes = [] if covered else [_fitting_window(question, version, rival)]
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


def _sides(group: Group, version: Version, rival: Version | None) -> tuple[Pairs, ...]:
    """The version's pairs; with a rival, those of both on the samples that they share."""
    pairs = group.pairs(version.members)
    return shared(pairs, group.pairs(rival.members)) if rival else (pairs,)


def _against(
    group: Group, metric: Statistic, sides: tuple[Pairs, ...], rival: str, max_worse: str | float
) -> Criterion:
    own_scores, other_scores = map(group.scores, sides)
    (own,), (other,), (n,) = own_scores.values(metric), other_scores.values(metric), own_scores.values(STORED["n"])
    needed = no_worse_than(metric, other or 0, max_worse)
    if other is None:
        return Criterion(metric.name, own, f"no worse than {rival}, which has none on shared samples", False, n=n)
    limits = " and ".join(f"{bound.relation} {bound.limit:.6g}" for bound in needed.bounds)
    slack = f" {'-' if metric.best == 'highest' else '+'} {max_worse}" if max_worse else ""
    passed = own is not None and all(bound.holds(own) for bound in needed.bounds)
    return Criterion(metric.name, own, f"{limits} ({rival}{slack})", passed, n=n)


def _coverage(question: Question, group: Group, paired: Ints, span: Span = _ANY_TIME) -> Criterion:
    """As in a ranking, enough samples will not do if they are only the calm ones."""
    expected = _scorable_within(group, span)
    paired, n_expected = paired[expected[paired]], int(np.count_nonzero(expected))
    least, n = group.rule(question.rank_by).min_coverage, len(paired)
    value = n / n_expected if n_expected else None
    needed, passed = f">= {least:g}", value is not None and reaches(value, least)
    if passed and n < n_expected:
        variation = float(variation_shares(group.observed, expected)[paired].sum())
        if not reaches(variation, least_variation(least)):
            needed += f", with {least_variation(least):.0%} of the observed variation (it has {variation:.0%})"
            passed = False
    return Criterion("coverage", value, needed, passed, n=n)


def _scorable_within(group: Group, span: Span) -> Mask:
    return span.holds(group.samples.time) & ~np.isnan(group.observed)


def _fitting_window(question: Question, version: Version, rival: Version | None) -> str:
    scope, revision = question.scope, question.state.revision
    times = scope.samples.time[_sides(scope, version, rival)[0].row]
    who = f"{version.label} and {rival.label} both pair" if rival else f"{version.label} pairs"
    note = f"{who} {len(times):,} of the {counted(scope.n_scorable, 'sample')} that can be scored."
    if not len(times := times[times != NO_TIME]):
        return note
    span = Span(int(times.min()), int(times.max()))
    window = f"--since {revision.time_text(span.first)} --until {revision.time_text(span.last)}"
    groups = [group for group in scope.groups if _scorable_within(group, span).any()]
    if all(_coverage(question, group, _sides(group, version, rival)[0].row, span) for group in groups):
        return f"{note} To judge that period alone, give {window}."
    return f"{note} Even within {window}, the coverage falls short."


def _subject(question: Question, version: Version, rival: Version | None) -> str:
    samples, revision = question.scope.samples, question.state.revision
    window = counted(len(samples), "sample")
    if len(times := samples.time[samples.time != NO_TIME]):
        window += f" from {revision.time_text(int(times.min()))} to {revision.time_text(int(times.max()))}"
    if words := question.selection_in_words():
        window += f" ({'; '.join(words)})"
    return f"{version.label} in {question.state.name}{f' against {rival.label}' if rival else ''}, on {window}"
