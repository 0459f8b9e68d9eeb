"""`best` and `leaderboard`."""

from collections.abc import Iterable
from typing import Any

from gof_tracker.common.errors import GofError
from gof_tracker.common.words import listing
from gof_tracker.evaluation.ranking.verdict import Place
from gof_tracker.query.boards import Board, about, boards
from gof_tracker.query.columns import with_columns
from gof_tracker.query.question import Question
from gof_tracker.query.reasons import nothing_to_rank, why_no_winner, why_unranked
from gof_tracker.results.records import Best, Standing, score_fields
from gof_tracker.results.rows import Rows

_ADVISED = 3  # challengers; each piece of advice costs a ranking


def best(question: Question) -> Best:
    (board,) = boards(question, 1, only_challengers=True)
    if not board.ranked:
        raise nothing_to_rank(question)
    return winner_of(question, board)


def best_by_group(question: Question) -> Rows[Best]:
    """Of each that has one."""
    found = boards(question, 1, only_challengers=True)
    winners = Rows.of(Best, [winner_of(question, each) for each in found if each.ranked], question.unit)
    if not winners:
        raise nothing_to_rank(question)
    winners.notes = _obstacles(question, found)
    return winners


def winner_of(question: Question, board: Board) -> Best:
    place, challenger = board.ranked[0], next((place for place in board.unranked if place.beats_winner), None)
    note = challenger and why_unranked(question, board, challenger, advise=True)
    return Best(
        **about(question.state, question.counts(board.group), place.version, place.n_covered),
        **score_fields(place.statistics, question.scoring),
        rank=1,
        note=challenger and f"{challenger.version.label} is not ranked: it {note}",
        group=board.name,
        metric=question.rank_by.metric.name,
        unit=question.unit,
        n_dropped=board.verdict.n_dropped,
        challenger=challenger.version.label if challenger else None,
        pooled=question.pooled(board.group),
        counted=question.counted,
        among=list(question.rank_by.models) or None,
    )


def _obstacles(question: Question, found: list[Board]) -> list[str]:
    blocked = [board for board in found if board.verdict.obstacle]
    notes = [why_no_winner(question, board) for board in blocked[:1]]
    if len(blocked) > 1:
        notes.append(f"There is no winner in {listing(board.name for board in blocked[1:])} either.")
    return notes


def require_some(top: int | None) -> None:
    if top is not None and top < 1:
        raise GofError(f"--top {top} would show nothing. Give 1 or more.")


def leaderboard(question: Question, top: int | None, ties: bool, full: bool, columns: list[str]) -> Rows[Standing]:
    require_some(top)
    if ties and question.rank_by.pairwise:
        raise GofError("--ties needs samples that all versions share, and --pairwise has none. Give one of them.")
    found = boards(question, None if ties else top)
    rows = standings_of(question, found, top)
    shown = [(board, place) for board in found for place in _places(board, top)]
    if full:
        from gof_tracker.query.judging.bias import serial_p_on_board

        p_values = [serial_p_on_board(question, board, place) for board, place in shown]
        if any(p is not None for p in p_values):
            _add_column(rows, "sign_p_serial", p_values)
    if ties:
        from gof_tracker.query.judging.ties import tied_versions

        tested = {board.name: tied_versions(question, board, top) for board in found}
        _add_column(rows, "tied", [tested[board.name].tied.get(place.version.id) for board, place in shown])
        rows.notes = [*rows.notes, *_untested({name: ties.reason for name, ties in tested.items()})]
    return with_columns(question, rows, [place.version for _, place in shown], columns) if columns else rows


def _untested(reasons: dict[str | None, str | None]) -> Iterable[str]:
    for reason in dict.fromkeys(filter(None, reasons.values())):
        groups = [name for name, why in reasons.items() if name and why == reason]
        yield f"Ties could not be tested{f' in {listing(groups)}' if groups else ''}: {reason}."


def _places(board: Board, top: int | None) -> list[Place]:
    return (board.ranked + board.unranked)[:top]


def _add_column(rows: Rows[Standing], name: str, values: list[Any]) -> None:
    rows.columns, rows.names = {**rows.columns, name: values}, [*rows.names, name]


def standings_of(question: Question, found: list[Board], top: int | None, advise: bool = True) -> Rows[Standing]:
    standings = [standing for board in found for standing in _standings(question, board, top, advise)]
    rows = Rows.of(Standing, standings, question.unit)
    rows.pooled, rows.notes = question.rows_are_pooled(), _obstacles(question, found)
    return rows


def _standings(question: Question, board: Board, top: int | None, advise: bool) -> Iterable[Standing]:
    counts, advised = question.counts(board.group), [place for place in board.unranked if place.beats_winner][:_ADVISED]
    rank, key = None, None
    for position, place in enumerate(_places(board, top), 1):
        note = None
        if place.sort_key is None:
            rank, note = None, why_unranked(question, board, place, advise=advise and place in advised)
        elif place.sort_key != key:
            rank, key = position, place.sort_key
        start = about(question.state, counts, place.version, place.n_covered)
        yield Standing(
            **start, **score_fields(place.statistics, question.scoring), rank=rank, note=note, group=board.name
        )
