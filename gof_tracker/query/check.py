"""`check`: pass or fail."""

from dataclasses import replace

import numpy as np

from gof_tracker.common.clock import END, NO_TIME
from gof_tracker.common.errors import GofError
from gof_tracker.common.words import counted, rounded
from gof_tracker.evaluation.arrays import Ints, Mask, shared
from gof_tracker.evaluation.coverage import least_variation, reaches, variation_shares
from gof_tracker.evaluation.entrant import Version
from gof_tracker.evaluation.requirements import (
    ACCEPTABLE,
    Bound,
    Requirement,
    allowed_rmse,
    require_one_meaning,
    requirement,
)
from gof_tracker.evaluation.source import grouped
from gof_tracker.evaluation.span import Span
from gof_tracker.evaluation.statistics import RMSE, Statistics
from gof_tracker.query.bias import serial_p
from gof_tracker.query.question import Question
from gof_tracker.query.references import require_two
from gof_tracker.results.records import Checks, Criterion
from gof_tracker.standings.scope import Group

_ANY_TIME = Span(NO_TIME, END)  # also none


def check(
    question: Question, version: Version, require: list[str], against: Version | None, max_worse: str | float | None
) -> Checks:
    if against is not None:
        require_two(version, against)
    elif max_worse is not None:
        raise GofError("--max-worse needs a version to compare with. Name it with --against.")
    typed = [requirement(text) for text in require]
    required = typed if typed or against else list(ACCEPTABLE.values())
    criteria, covered = [], True
    for group, statistics in zip(question.scope.groups, question.scores(version).statistics(), strict=True):
        for rule in typed:
            require_one_meaning(rule, statistics)
        rows = _required(group, version, statistics, required)
        rows += [_against(group, version, against, max_worse or 0)] if against else []
        rows.append(coverage := _coverage(question, group, _paired(group, version, against)))
        criteria += [replace(row, group=group.name) for row in rows]
        covered &= coverage.passed
    checks = Checks.of(Criterion, criteria)
    checks.subject, checks.pooled = _subject(question, version, against), question.rows_are_pooled()
    checks.notes = [] if covered else [_fitting_window(question, version, against)]
    return checks


def _required(group: Group, version: Version, statistics: Statistics, required: list[Requirement]) -> list[Criterion]:
    values = [(rule, statistics[rule.metric.name]) for rule in required]
    seems_biased = any(rule.is_sign_test and not rule.met_by(value) for rule, value in values)
    p = serial_p(group, group.pairs(version.members)) if seems_biased else None
    rows = []
    for rule, value in values:
        needed = str(rule)
        if not rule.met_by(value) and (serial := rule.serial_value(p)) is not None:
            needed += f" (it is {rounded(serial, 3)} allowing for serial correlation)"
        rows.append(Criterion(rule.metric.name, value, needed, rule.met_by(value, p), n=statistics["n"]))
    return rows


def _against(group: Group, version: Version, rival: Version, max_worse: str | float) -> Criterion:
    sides = shared(group.pairs(version.members), group.pairs(rival.members))
    (own,), (other,) = (grouped(group, side).values(RMSE) for side in sides)
    n = len(sides[0])
    needed = Bound("<=", allowed_rmse(other or 0, max_worse))
    if other is None:
        return Criterion("rmse", own, f"<= that of {rival.label}, which has none on shared samples", False, n=n)
    slack = f" + {max_worse}" if max_worse else ""
    passed = own is not None and needed.holds(own)
    return Criterion("rmse", own, f"<= {needed.limit:.6g} ({rival.label}{slack})", passed, n=n)


def _paired(group: Group, version: Version, rival: Version | None) -> Ints:
    pairs = group.pairs(version.members)
    return (shared(pairs, group.pairs(rival.members))[0] if rival else pairs).row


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
    times = scope.samples.time[_paired(scope, version, rival)]
    who = f"{version.label} and {rival.label} both pair" if rival else f"{version.label} pairs"
    note = f"{who} {len(times):,} of the {counted(scope.n_scorable, 'sample')} that can be scored."
    if not len(times := times[times != NO_TIME]):
        return note
    span = Span(int(times.min()), int(times.max()))
    window = f"--since {revision.time_text(span.first)} --until {revision.time_text(span.last)}"
    groups = [group for group in scope.groups if _scorable_within(group, span).any()]
    if all(_coverage(question, group, _paired(group, version, rival), span) for group in groups):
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
