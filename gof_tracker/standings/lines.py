"""From places in a ranking to the lines of a board, and to the record of winners."""

from collections.abc import Iterable, Mapping

from gof_tracker.evaluation.basis import Place, Rule
from gof_tracker.evaluation.ranking import Ranking
from gof_tracker.evaluation.statistics import RMSE
from gof_tracker.storage.board import Change, Line
from gof_tracker.storage.state import State
from gof_tracker.storage.versions import Version


def lines_of(rule: Rule, ranking: Ranking, places: Iterable[Place], versions: Mapping[int, Version]) -> list[Line]:
    lines, winner = [], ranking.winner
    for place in places:
        entrant, overlap = place.entrant, None
        if winner and place.key is None and entrant.moments.n and rule.metric.of(entrant.moments) is not None:
            overlap = rule.overlap(entrant, winner.entrant, ranking.basis)
        lines.append(Line(versions[entrant.id], place.key, entrant.moments.n, overlap, place.statistics()))
    return lines


def change_to(ranking: Ranking, state: State, cause: str) -> Change:
    winner = ranking.winner
    rmse = RMSE.of(winner.moments) if winner else None
    return Change(state.event, state.holds_from, cause, ranking.verdict.winner, rmse)
