"""The sign test that allows for serial correlation, for whichever result is held to the acceptable ranges."""

from gof_tracker.evaluation.arrays import Pairs
from gof_tracker.evaluation.judging.requirements import fails_sign_test
from gof_tracker.evaluation.ranking.verdict import Place
from gof_tracker.query.boards import Board
from gof_tracker.query.question import Question
from gof_tracker.results.records import Score, score_fields
from gof_tracker.standings.group import Group


def needs_serial_p(group: Group, score: Score) -> bool:
    return bool(group.state.revision.times or group.state.revision.axis) and fails_sign_test(score.sign_p, score.sign_z)


def serial_p(group: Group, pairs: Pairs) -> float | None:
    from gof_tracker.evaluation.judging.bias import serial_p_of

    return serial_p_of(group.scorer, pairs)


def serial_p_on_board(question: Question, board: Board, place: Place) -> float | None:
    group = board.group or question.scope
    is_needed = needs_serial_p(group, Score(**score_fields(place.statistics)))
    return serial_p(group, board.pairs_of(group, place)) if is_needed else None
