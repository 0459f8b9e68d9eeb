"""Which ranked versions cannot be told from the best."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gof_tracker.common import limits
from gof_tracker.common.errors import GofError
from gof_tracker.evaluation.arrays import Floats, Pairs
from gof_tracker.evaluation.judging.confidence_set import membership_p_values
from gof_tracker.evaluation.judging.significance import LEVEL, design_of, signed_rank_test, too_little
from gof_tracker.evaluation.scoring.across import differences
from gof_tracker.evaluation.statistics.statistic import Loss, Statistic
from gof_tracker.evaluation.statistics.table import STATISTICS
from gof_tracker.query.boards import Board
from gof_tracker.query.question import Question
from gof_tracker.standings.group import Group


class Ties(NamedTuple):
    """By version id. Empty where no test could run, with the reason if anything is ranked."""

    tied: dict[int, bool]
    reason: str | None = None


def can_test(question: Question) -> bool:
    return bool(question.rank_by.metric.loss or question.selection.scoring.across)


def require_test(question: Question, who: str) -> None:
    if not can_test(question):
        losses = ", ".join(name for name, each in STATISTICS.items() if each.loss)
        raise GofError(
            f"{who} tests a mean loss, which {question.rank_by.metric.name} is not. Use --metric {losses};"
            " or test its scores in several groups, with --across."
        )


def tied_versions(question: Question, board: Board, top: int | None) -> Ties:
    """Among all ranked versions or, where they are too many, among the `top`."""
    metric, group, places = question.rank_by.metric, board.group or question.scope, board.ranked
    require_test(question, "--ties")
    if len(places) < 2:
        return Ties({}, f"only {places[0].version.label} is ranked" if places else None)
    if top is not None and len(places) > limits.TIE_VERSIONS:
        places = places[:top]
    limits.at_most(len(places), limits.TIE_VERSIONS, "The number of versions for --ties", "Use --top or --model.")

    def pairs_of(position: int) -> Pairs:
        return group.pairs_on(board.verdict.shared_by, places[position].version.members)

    if metric.loss and not group.scoring.across:
        tied = _in_confidence_set(group, metric.loss, pairs_of, len(places))
    else:
        tied = _no_worse_across(group, metric, pairs_of, len(places))
    if isinstance(tied, str):
        return Ties({}, tied)
    return Ties({place.version.id: is_tied for place, is_tied in zip(places, tied, strict=True)})


def _in_confidence_set(group: Group, loss: Loss, pairs_of: Callable[[int], Pairs], k: int) -> list[bool] | str:
    """For each of the k versions, or why there is no test."""
    leader = group.scorer.pooled(pairs_of(0))
    scale = np.abs(leader.errors_for(loss)).max() or 1.0

    def loss_of(position: int) -> Floats:
        errors = group.scorer.pooled(pairs_of(position)).errors_for(loss)
        with np.errstate(over="ignore"):  # a version that far out is ruled out whatever its exact loss
            sizes: Floats = np.minimum(np.abs(errors) / scale, 1e50)
        return sizes**loss.power

    design = design_of(*group.scorer.whereabouts(leader))
    p_values = membership_p_values(loss_of, k, design)
    return too_little(design) if p_values is None else (p_values >= LEVEL).tolist()


def _no_worse_across(group: Group, metric: Statistic, pairs_of: Callable[[int], Pairs], k: int) -> list[bool] | str:
    """Each is tested against the leader. Any of the others could have led, so the level is shared among them."""
    leader, tied = group.scores(pairs_of(0)).shortfalls(metric), [True]
    for position in range(1, k):
        test = signed_rank_test(differences(group.scores(pairs_of(position)).shortfalls(metric), leader))
        if test.p_value is None:
            return str(test.reason)
        tied.append(not test.a_loses_more or test.p_value * (k - 1) >= LEVEL)
    return tied
