"""Which ranked versions cannot be told from the best."""

from typing import NamedTuple

import numpy as np

from gof_tracker.common import limits
from gof_tracker.common.errors import GofError
from gof_tracker.evaluation.arrays import Floats
from gof_tracker.evaluation.confidence_set import membership_p_values
from gof_tracker.evaluation.significance import LEVEL, design_of, too_little
from gof_tracker.evaluation.source import covered_by
from gof_tracker.query.boards import Board
from gof_tracker.query.question import Question

# The metrics that order versions as a mean loss does, with the power of the error that is the loss.
_POWERS = {"rmse": 2, "mse": 2, "nse": 2, "rsr": 2, "mae": 1}


class Ties(NamedTuple):
    """By version id. Empty where no test could run, with the reason if anything is ranked."""

    tied: dict[int, bool]
    reason: str | None = None


def can_test(question: Question) -> bool:
    return question.rank_by.metric.name in _POWERS


def tied_versions(question: Question, board: Board, top: int | None) -> Ties:
    """Among all ranked versions or, where they are too many, among the `top`."""
    metric, group, places = question.rank_by.metric.name, board.group or question.scope, board.ranked
    if not can_test(question):
        raise GofError(f"--ties tests a mean loss, which {metric} is not. Use --metric {', '.join(_POWERS)}.")
    if len(places) < 2:
        return Ties({}, f"only {places[0].version.label} is ranked" if places else None)
    if top is not None and len(places) > limits.TIE_VERSIONS:
        places = places[:top]
    limits.at_most(len(places), limits.TIE_VERSIONS, "The number of versions for --ties", "Use --top or --model.")
    basis = covered_by(group, board.verdict.shared_by)
    observed = group.observed[basis]
    scale = places[0].statistics["max_error"] or 1.0

    def loss_of(position: int) -> Floats:
        pairs = group.pairs(places[position].version.members)
        with np.errstate(over="ignore"):  # a version that far out is ruled out whatever its exact loss
            size = np.minimum(np.abs(pairs.predicted[basis[pairs.row]] - observed) / scale, 1e50)
        return size ** _POWERS[metric]

    design = design_of(group.samples.site[basis], group.samples.time[basis])
    p_values = membership_p_values(loss_of, len(places), design)
    if p_values is None:
        return Ties({}, too_little(design))
    return Ties({place.version.id: bool(p >= LEVEL) for place, p in zip(places, p_values, strict=True)})
