"""`compare`: two versions on the samples that both cover."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from gof_tracker.common.errors import GofError
from gof_tracker.evaluation.arrays import Floats, Ints, Pairs, several_sites, shared
from gof_tracker.evaluation.judging.significance import Design, Test, design_of, paired_test, signed_rank_test
from gof_tracker.evaluation.ranking.entrant import Version
from gof_tracker.evaluation.scoring.across import differences
from gof_tracker.evaluation.statistics.formulas import OVERFLOW
from gof_tracker.evaluation.statistics.scores import GroupedPairs
from gof_tracker.evaluation.statistics.statistic import Statistic
from gof_tracker.query.boards import with_relative
from gof_tracker.query.judging.bias import needs_serial_p, serial_p
from gof_tracker.query.judging.ties import require_test
from gof_tracker.query.levels import on_levels_of
from gof_tracker.query.pairs import SampleNames
from gof_tracker.query.question import Question
from gof_tracker.query.references import require_two
from gof_tracker.results.records import Comparison, Move, Score, score_fields
from gof_tracker.results.rows import Rows
from gof_tracker.standings.group import Group
from gof_tracker.standings.statistics import statistics_of
from gof_tracker.storage.runs import definition_of

_MOVES = 5


@dataclass
class _Side:
    """A version within one group, on the pairs that it shares with the other."""

    version: Version
    score: Score
    pairs: Pairs
    scored: GroupedPairs


def compare(question: Question, a: Version, b: Version) -> list[Comparison]:
    require_two(a, b)
    require_test(question, "compare")
    question = on_levels_of(question, [a, b])
    both = [definition_of(question.session, question.state, version).listed() for version in (a, b)]
    values = {name: [side.get(name) for side in both] for name in sorted(both[0] | both[1])}
    differing = {name: sides for name, sides in values.items() if sides[0] != sides[1]}
    scope = question.scope
    on_a, on_b = shared(scope.pairs(a.members), scope.pairs(b.members))
    if not len(on_a):
        raise GofError(
            f"{a.label} and {b.label} share no samples, so they cannot be compared. See `gof show` for each."
        )
    names, found = SampleNames(question), []
    for group, *scores in zip(scope.groups, _scores(question, a, on_a), _scores(question, b, on_b), strict=True):
        pairs = shared(group.pairs(a.members), group.pairs(b.members))
        sides = [_side(group, *each) for each in zip((a, b), scores, pairs, strict=True)]
        found.append(_within(question, group, names, differing, *sides))
    return found


def _scores(question: Question, version: Version, pairs: Pairs) -> list[Score]:
    by_group = with_relative(question, version, statistics_of(question.scope, question.rank_by, version.members, pairs))
    return [Score(**score_fields(statistics)) for statistics in by_group]


def _side(group: Group, version: Version, score: Score, pairs: Pairs) -> _Side:
    score.sign_p_serial = serial_p(group, pairs) if needs_serial_p(group, score) else None
    return _Side(version, score, pairs, group.scorer.by_part(pairs))


def _within(
    question: Question, group: Group, names: SampleNames, params: dict[str, list[str | None]], a: _Side, b: _Side
) -> Comparison:
    metric, is_across = question.rank_by.metric, bool(group.scoring.across)
    score_a, score_b = getattr(a.score, metric.name), getattr(b.score, metric.name)
    site, time, sample = group.scorer.whereabouts(a.scored)
    worse = None  # by how much a is, in each part or else at each site
    if is_across or several_sites(site):
        by_part = (side.scored if is_across else side.scored.regrouped(site) for side in (a, b))
        worse = differences(*(each.shortfalls(metric) for each in by_part))
    if is_across and worse is not None:
        test, method = signed_rank_test(worse), "Wilcoxon signed-rank test"
    else:
        design = design_of(site, time, sample)
        test, method = _test_of_loss(metric, a, b, design), design.method
    return Comparison(
        dataset=group.state.name,
        a=a.version.label,
        b=b.version.label,
        n=a.score.n,
        rmse_a=a.score.rmse,
        rmse_b=b.score.rmse,
        difference=None if score_a is None or score_b is None else score_a - score_b,
        ci_low=test.ci_low,
        ci_high=test.ci_high,
        statistic=test.statistic,
        p_value=test.p_value,
        verdict=test.verdict,
        method=method,
        reason=test.reason,
        unit=question.unit,
        pooled=several_sites(site) and "site" not in group.scoring.across,
        statistics_a=a.score,
        statistics_b=b.score,
        params=params,
        moved_most=_moved_most(group, names, a.scored, b.scored),
        group=group.name,
        counted=question.counted,
        metric=metric.name,
        score_a=score_a,
        score_b=score_b,
        wins_a=None if worse is None else int(np.count_nonzero(worse < 0)),
        wins_b=None if worse is None else int(np.count_nonzero(worse > 0)),
        n_groups=None if worse is None else int(np.count_nonzero(~np.isnan(worse))),
        scoring=question.scoring,
    )


def _test_of_loss(metric: Statistic, a: _Side, b: _Side, design: Design) -> Test:
    assert metric.loss is not None
    if not len(a.pairs):
        return Test(reason="they share no samples")
    for side in (a, b):
        if (
            getattr(side.score, metric.name) is None
            and (why := side.scored.reasons([metric])[0][metric.name]) != OVERFLOW
        ):
            return Test(reason=f"{side.version.label} has no {metric.name}, as {why}")
    errors_a, errors_b = a.scored.errors_for(metric.loss), b.scored.errors_for(metric.loss)
    test = paired_test(errors_a, errors_b, design, metric.loss.power, metric.loss.root)
    if metric.best == "highest" and test.ci_low is not None and test.ci_high is not None:
        return replace(test, ci_low=0 - test.ci_high, ci_high=0 - test.ci_low)
    return test


def _moved_most(group: Group, names: SampleNames, a: GroupedPairs, b: GroupedPairs) -> Rows[Move]:
    """A mean goes under its first sample."""
    with np.errstate(over="ignore", invalid="ignore"):
        most = _largest(np.abs(a.error**2 - b.error**2))
    values = {"observed": a.observed, "predicted_a": a.predicted, "predicted_b": b.predicted}
    columns = {name: pa.array(column[most], from_pandas=True) for name, column in values.items()}
    samples = group.samples[a.rows[most]]
    return Rows(Move, names.of(samples) | names.along_axis(samples) | columns)


def _largest(sizes: Floats) -> Ints:
    """Where the few largest are, in order, without zeros."""
    few = np.argpartition(-sizes, _MOVES)[:_MOVES] if len(sizes) > _MOVES else np.arange(len(sizes))
    return np.array(sorted((at for at in few if sizes[at] != 0), key=lambda at: (-sizes[at], at)), np.int64)
