"""`compare`: two versions on the samples that both cover."""

import numpy as np
import pyarrow as pa

from gof_tracker.errors import GofError
from gof_tracker.evaluation.arrays import Pairs, several_sites, shared
from gof_tracker.evaluation.moments import moments_of
from gof_tracker.evaluation.significance import Test, design_of, paired_test
from gof_tracker.evaluation.statistics import all_statistics
from gof_tracker.query.bias import needs_serial_p, serial_p
from gof_tracker.query.pairs import identities
from gof_tracker.query.question import Question
from gof_tracker.query.references import require_two
from gof_tracker.records import Comparison, Move, Score
from gof_tracker.rows import Rows
from gof_tracker.standings.scope import Group
from gof_tracker.storage.versions import Version, definitions, shared_definition

_MOVES = 5


def compare(question: Question, a: Version, b: Version) -> list[Comparison]:
    require_two(a, b)
    defined = definitions(question.session, question.state, [*a.members, *b.members])
    both = [shared_definition(version, defined).listed() for version in (a, b)]
    values = {name: [side.get(name) for side in both] for name in sorted(both[0] | both[1])}
    differing = {name: sides for name, sides in values.items() if sides[0] != sides[1]}
    found = [_within(question, group, a, b, differing) for group in question.scope.groups]
    if not any(comparison.n for comparison in found):
        raise GofError(
            f"{a.label} and {b.label} share no samples, so they cannot be compared. See `gof show` for each."
        )
    return found


def _score(group: Group, pairs: Pairs) -> Score:
    score = Score(*all_statistics(moments_of(group.observed[pairs.row], pairs.predicted)))
    score.sign_p_serial = serial_p(group, pairs) if needs_serial_p(group, score) else None
    return score


def _within(
    question: Question, group: Group, a: Version, b: Version, params: dict[str, list[str | None]]
) -> Comparison:
    pairs_a, pairs_b = shared(group.pairs(a.members), group.pairs(b.members))
    rows = pairs_a.row
    observed, site = group.observed[rows], group.samples.site[rows]
    score_a, score_b = _score(group, pairs_a), _score(group, pairs_b)
    design = design_of(site, group.samples.time[rows])
    with np.errstate(over="ignore", invalid="ignore"):
        error_a, error_b = pairs_a.predicted - observed, pairs_b.predicted - observed
        moved = np.abs(error_a**2 - error_b**2)
    test = paired_test(error_a, error_b, design) if len(rows) else Test(reason="they share no samples")
    most = np.argpartition(-moved, _MOVES)[:_MOVES] if len(moved) > _MOVES else np.arange(len(moved))
    most = np.array(sorted((at for at in most if moved[at] != 0), key=lambda at: (-moved[at], at)), np.int64)
    values = {"observed": observed, "predicted_a": pairs_a.predicted, "predicted_b": pairs_b.predicted}
    moves = identities(question, group.samples[rows[most]]) | {
        name: pa.array(column[most]) for name, column in values.items()
    }
    return Comparison(
        dataset=question.state.name,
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
        unit=question.state.settings.unit,
        pooled=several_sites(site),
        statistics_a=score_a,
        statistics_b=score_b,
        params=params,
        moved_most=Rows(Move, moves),
        group=group.name,
    )
