"""`compare`: two versions on the samples that both cover."""

import numpy as np
import pyarrow as pa

from gof_tracker.common.errors import GofError
from gof_tracker.evaluation.arrays import Floats, Ints, several_sites, shared
from gof_tracker.evaluation.entrant import Version
from gof_tracker.evaluation.scorer import GroupedPairs
from gof_tracker.evaluation.significance import Test, design_of, paired_test
from gof_tracker.query.bias import needs_serial_p, serial_p
from gof_tracker.query.pairs import SampleNames
from gof_tracker.query.question import Question
from gof_tracker.query.references import require_two
from gof_tracker.results.records import Comparison, Move, Score
from gof_tracker.results.rows import Rows
from gof_tracker.standings.scope import Group
from gof_tracker.storage.runs import definition_of

_MOVES = 5


def compare(question: Question, a: Version, b: Version) -> list[Comparison]:
    require_two(a, b)
    both = [definition_of(question.session, question.state, version).listed() for version in (a, b)]
    values = {name: [side.get(name) for side in both] for name in sorted(both[0] | both[1])}
    differing = {name: sides for name, sides in values.items() if sides[0] != sides[1]}
    sides = shared(question.scope.pairs(a.members), question.scope.pairs(b.members))
    if not len(sides[0]):
        raise GofError(
            f"{a.label} and {b.label} share no samples, so they cannot be compared. See `gof show` for each."
        )
    scope = question.scope
    sizes, observed = scope.sizes(sides[0]), scope.observed[sides[0].row]
    scores_a, scores_b = (GroupedPairs(observed, side.predicted, sizes).statistics() for side in sides)
    names = SampleNames(question)
    return [
        _within(names, group, a, b, Score(**score_a), Score(**score_b), differing)
        for group, score_a, score_b in zip(scope.groups, scores_a, scores_b, strict=True)
    ]


def _within(
    names: SampleNames,
    group: Group,
    a: Version,
    b: Version,
    score_a: Score,
    score_b: Score,
    params: dict[str, list[str | None]],
) -> Comparison:
    pairs_a, pairs_b = shared(group.pairs(a.members), group.pairs(b.members))
    for score, pairs in ((score_a, pairs_a), (score_b, pairs_b)):
        score.sign_p_serial = serial_p(group, pairs) if needs_serial_p(group, score) else None
    rows = pairs_a.row
    observed, site = group.observed[rows], group.samples.site[rows]
    design = design_of(site, group.samples.time[rows])
    with np.errstate(over="ignore", invalid="ignore"):
        error_a, error_b = pairs_a.predicted - observed, pairs_b.predicted - observed
        most = _largest(np.abs(error_a**2 - error_b**2))
    test = paired_test(error_a, error_b, design) if len(rows) else Test(reason="they share no samples")
    values = {"observed": observed, "predicted_a": pairs_a.predicted, "predicted_b": pairs_b.predicted}
    moves = names.of(group.samples[rows[most]]) | {name: pa.array(column[most]) for name, column in values.items()}
    return Comparison(
        dataset=group.state.name,
        a=a.label,
        b=b.label,
        n=len(rows),
        rmse_a=score_a.rmse,
        rmse_b=score_b.rmse,
        difference=None if score_a.rmse is None or score_b.rmse is None else score_a.rmse - score_b.rmse,
        ci_low=test.ci_low,
        ci_high=test.ci_high,
        statistic=test.statistic,
        p_value=test.p_value,
        verdict=test.verdict,
        method=design.method,
        reason=test.reason,
        unit=group.state.settings.unit,
        pooled=several_sites(site),
        statistics_a=score_a,
        statistics_b=score_b,
        params=params,
        moved_most=Rows(Move, moves),
        group=group.name,
    )


def _largest(sizes: Floats) -> Ints:
    """Where the few largest are, in order, without zeros."""
    few = np.argpartition(-sizes, _MOVES)[:_MOVES] if len(sizes) > _MOVES else np.arange(len(sizes))
    return np.array(sorted((at for at in few if sizes[at] != 0), key=lambda at: (-sizes[at], at)), np.int64)
