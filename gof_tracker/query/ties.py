"""Which ranked versions cannot be told from the best."""

import numpy as np

from gof_tracker import limits
from gof_tracker.errors import GofError
from gof_tracker.evaluation.arrays import Floats
from gof_tracker.evaluation.confidence_set import membership_p_values
from gof_tracker.evaluation.significance import LEVEL, degrees_of_freedom, design_of, too_little
from gof_tracker.evaluation.statistics import STATISTICS
from gof_tracker.notices import log
from gof_tracker.query.question import Question
from gof_tracker.query.ranking import Board
from gof_tracker.standings.lines import rule_for

# The metrics that order versions as a mean loss does, with the power of the error that is the loss.
_POWERS = {"rmse": 2, "mse": 2, "nse": 2, "rsr": 2, "mae": 1}
_MAX_ERROR = list(STATISTICS).index("max_error")


def tied_versions(question: Question, board: Board, top: int | None) -> dict[int, bool]:
    """Among all ranked versions or, where they are too many, among the `top`."""
    metric, group, lines = question.contest.metric.name, board.group, board.ranked
    if metric not in _POWERS:
        raise GofError(f"--ties tests a mean loss, which {metric} is not. Use --metric {', '.join(_POWERS)}.")
    if not lines or group is None or board.basis is None:
        return {}
    if top is not None and len(lines) > limits.TIE_VERSIONS:
        lines = lines[:top]
    limits.at_most(
        len(lines), limits.TIE_VERSIONS, "The number of versions for --ties", "Use --top or --model."
    )
    basis = rule_for(group, question.contest).mask(board.basis)
    observed = group.observed[basis]
    scale = lines[0].statistics[_MAX_ERROR] or 1.0

    def loss_of(position: int) -> Floats:
        pairs = group.pairs(lines[position].version.id)
        with np.errstate(over="ignore"):  # a version that far out is ruled out whatever its exact loss
            size = np.minimum(np.abs(pairs.predicted[basis[pairs.row]] - observed) / scale, 1e50)
        return size ** _POWERS[metric]  # type: ignore[no-any-return]

    design = design_of(group.samples.site[basis], group.samples.time[basis])
    if len(lines) > 1 and not degrees_of_freedom(np.zeros(design.n_units), design):
        log.info(
            f"No version{f' in {group.name}' if group.name else ''} can be ruled out: {too_little(design)}."
        )
    p_values = membership_p_values(loss_of, len(lines), design)
    return {line.version.id: bool(p >= LEVEL) for line, p in zip(lines, p_values, strict=True)}
