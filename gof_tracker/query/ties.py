"""Which ranked versions cannot be told from the best."""

from typing import NamedTuple

import numpy as np

from gof_tracker import limits
from gof_tracker.errors import GofError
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
    return question.contest.metric.name in _POWERS


def tied_versions(question: Question, board: Board, top: int | None) -> Ties:
    """Among all ranked versions or, where they are too many, among the `top`."""
    metric, group, lines = question.contest.metric.name, board.group or question.scope, board.ranked
    if not can_test(question):
        raise GofError(f"--ties tests a mean loss, which {metric} is not. Use --metric {', '.join(_POWERS)}.")
    if len(lines) < 2:
        return Ties({}, f"only {lines[0].version.label} is ranked" if lines else None)
    if top is not None and len(lines) > limits.TIE_VERSIONS:
        lines = lines[:top]
    limits.at_most(len(lines), limits.TIE_VERSIONS, "The number of versions for --ties", "Use --top or --model.")
    basis = covered_by(group, board.verdict.shapers)
    observed = group.observed[basis]
    scale = lines[0].value("max_error") or 1.0

    def loss_of(position: int) -> Floats:
        pairs = group.pairs(lines[position].version.members)
        with np.errstate(over="ignore"):  # a version that far out is ruled out whatever its exact loss
            size = np.minimum(np.abs(pairs.predicted[basis[pairs.row]] - observed) / scale, 1e50)
        return size ** _POWERS[metric]

    design = design_of(group.samples.site[basis], group.samples.time[basis])
    p_values = membership_p_values(loss_of, len(lines), design)
    if p_values is None:
        return Ties({}, too_little(design))
    return Ties({line.version.id: bool(p >= LEVEL) for line, p in zip(lines, p_values, strict=True)})
