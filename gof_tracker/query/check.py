"""`check`: pass or fail."""

import numpy as np

from gof_tracker.clock import BEGINNING, END, NO_TIME
from gof_tracker.errors import GofError
from gof_tracker.evaluation.arrays import shared
from gof_tracker.evaluation.moments import moments_of
from gof_tracker.evaluation.requirements import ACCEPTABLE, Requirement, allowance, requirement
from gof_tracker.evaluation.statistics import RMSE
from gof_tracker.query.question import Question
from gof_tracker.records import Checks, Criterion
from gof_tracker.rows import Rows
from gof_tracker.standings.lines import rule_for
from gof_tracker.standings.scope import Group, Scope
from gof_tracker.storage.series import predictions_at, window_of
from gof_tracker.storage.versions import Version


def check(
    question: Question, version: Version, require: list[str], against: Version | None, max_worse: str | float | None
) -> Checks:
    if max_worse is not None and against is None:
        raise GofError("--max-worse needs a version to compare with. Name it with --against.")
    required = [requirement(text) for text in require] if require or against else list(ACCEPTABLE.values())
    span = _time_span(question, version)
    criteria = []
    for group, (entrant,) in zip(question.scope.groups, question.entrants([version.id]), strict=True):
        values = [(each, each.metric.of(entrant.moments)) for each in required]
        rows = [Criterion(each.metric.name, value, str(each), each.met_by(value)) for each, value in values]
        rows += [_against(group, version, against, max_worse or 0)] if against else []
        rows.append(_coverage(question, group, version, span))
        for row in rows:
            row.group = group.name
        criteria += rows
    table = Rows.of(Criterion, criteria)
    checks = Checks(Criterion, table.columns, table.names)
    checks.pooled = question.rows_are_pooled()
    return checks


def _against(group: Group, version: Version, rival: Version, max_worse: str | float) -> Criterion:
    share, amount = allowance(max_worse)
    sides = shared(group.pairs(version.id), group.pairs(rival.id))
    own, other = (RMSE.of(moments_of(group.observed[side.row], side.predicted)) for side in sides)
    if other is None:
        return Criterion("rmse", own, f"<= that of {rival.label}, which has none on shared samples", False)
    needed = Requirement(RMSE, "<=", other * (1 + share) + amount)
    slack = f" + {max_worse}" if share or amount else ""
    return Criterion("rmse", own, f"<= {needed.limit:.6g} ({rival.label}{slack})", needed.met_by(own))


def _time_span(question: Question, version: Version) -> tuple[int, int]:
    """From the version's first prediction to its last, whatever is selected."""
    session, state = question.session, question.state
    if state.revision.keyed_by_time:
        return window_of(predictions_at(session, state, version.id))
    if not state.revision.times:
        return NO_TIME, END
    whole = Scope(session, state)
    times = whole.samples.time[whole.pairs(version.id).row]
    times = times[times != NO_TIME]
    return (int(times.min()), int(times.max())) if len(times) else (BEGINNING, END)


def _coverage(question: Question, group: Group, version: Version, span: tuple[int, int]) -> Criterion:
    time, paired = group.samples.time, group.pairs(version.id).row
    expected = ((time >= span[0]) & (time <= span[1]) | (time == NO_TIME)) & ~np.isnan(group.observed)
    expected[paired] = True  # also those just outside the span, within the tolerance
    value = len(paired) / int(expected.sum()) if expected.any() else None
    least = rule_for(group, question.contest).min_coverage
    return Criterion("coverage", value, f">= {least:g}", value is not None and value >= least - 1e-12)
