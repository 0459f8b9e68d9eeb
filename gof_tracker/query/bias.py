"""The sign test that allows for serial correlation, for whichever result is held to the acceptable ranges."""

from gof_tracker.evaluation.arrays import Pairs
from gof_tracker.evaluation.requirements import fails_sign_test
from gof_tracker.evaluation.source import covered_by
from gof_tracker.evaluation.verdict import Place
from gof_tracker.query.boards import Board
from gof_tracker.query.question import Question
from gof_tracker.results.records import Score
from gof_tracker.standings.scope import Group


def serial_p(group: Group, pairs: Pairs) -> float | None:
    from gof_tracker.evaluation.bias import serial_sign_p

    site, time = group.samples.site[pairs.row], group.samples.time[pairs.row]
    return serial_sign_p(group.observed[pairs.row], pairs.predicted, site, time)


def needs_serial_p(group: Group, score: Score) -> bool:
    return bool(group.state.revision.times) and fails_sign_test(score.sign_p, score.sign_z)


def serial_p_on_board(question: Question, board: Board, place: Place) -> float | None:
    """On the samples that the place's statistics are of: the basis, or if it is unranked its own."""
    group = board.group or question.scope
    if not needs_serial_p(group, Score(**place.statistics)):
        return None
    pairs = group.pairs(place.version.members)
    if place.sort_key is not None:
        pairs = pairs[covered_by(group, board.verdict.shared_by)[pairs.row]]
    return serial_p(group, pairs)
