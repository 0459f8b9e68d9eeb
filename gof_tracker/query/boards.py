"""The ranking that a question asks for: the stored one where that will do, else one worked out afresh."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from gof_tracker.clock import instant
from gof_tracker.evaluation.verdict import Verdict
from gof_tracker.query.question import Question
from gof_tracker.standings.selection import Contest
from gof_tracker.storage import board as stored
from gof_tracker.storage.board import Line
from gof_tracker.storage.versions import Version, versions_at

if TYPE_CHECKING:
    from gof_tracker.evaluation.entrant import Entrant
    from gof_tracker.standings.scope import Group


@dataclass(frozen=True)
class Board:
    """The ranking of one group. The stored one has no `group`."""

    ranked: list[Line]
    unranked: list[Line]
    verdict: Verdict
    group: "Group | None" = None

    @property
    def name(self) -> str | None:
        return self.group.name if self.group else None


def boards(question: Question, top: int | None = None, only_challengers: bool = False) -> list[Board]:
    session, state = question.session, question.state
    if question.is_now and question.selection.is_whole and question.contest == Contest():
        ranked = stored.ranked_lines(session, state, top)
        unranked = stored.unranked_lines(session, state, only_challengers)
        found = [Board(ranked, unranked, stored.stored_verdict(session, state))]
    else:
        found = _ranked_afresh(question, top, only_challengers)
    return [_in_recorded_order(board) if board.verdict.obstacle else board for board in found]


def _in_recorded_order(board: Board) -> Board:
    """An order by scores on different samples would pass for a ranking."""
    return replace(board, unranked=sorted(board.unranked, key=lambda line: line.version.id))


def _ranked_afresh(question: Question, top: int | None, only_challengers: bool) -> list[Board]:
    from gof_tracker.evaluation.ranking import rank
    from gof_tracker.standings.lines import lines_of

    found = []
    for group, entrants in zip(question.scope.groups, _entrants(question), strict=True):
        rule = group.rule(question.contest)
        ranking = rank(rule, entrants)
        ranked = [place for place in ranking.places if place.key is not None][:top]
        shown = ranked + [place for place in ranking.places if place.key is None]
        lines = lines_of(rule, ranking, shown, _versions(question, [place.entrant.id for place in shown]))
        unranked = [line for line in lines[len(ranked) :] if line.beats_winner or not only_challengers]
        found.append(Board(lines[: len(ranked)], unranked, ranking.verdict, group))
    return found


def _has_snapshots(question: Question) -> bool:
    return question.selection.is_whole and not question.contest.per_model


def _entrants(question: Question) -> list[list["Entrant"]]:
    from gof_tracker.standings.upkeep import active_entrants

    if _has_snapshots(question):
        return [active_entrants(question.session, question.state, question.field)]
    return question.entrants(question.contestants)


def _versions(question: Question, ids: list[int]) -> dict[int, Version]:
    if _has_snapshots(question):  # the winner of thousands needs only its own name
        return versions_at(question.session, question.state, ids)
    return {version.id: version for version in question.contestants}


class About(NamedTuple):
    """The fields that start every row about a version."""

    dataset: str
    model: str
    version: str | None
    revision: int
    recorded_at: datetime
    n_samples: int
    n_censored: int
    coverage: float | None


def about(question: Question, counts: tuple[int, int, int], version: Version, n_own: int) -> About:
    name, revision = question.state.name, question.state.revision.number
    n_samples, n_censored, n_scorable = counts
    coverage = n_own / n_scorable if n_scorable else None
    recorded_at = instant(version.recorded_at)
    return About(name, version.model, version.version, revision, recorded_at, n_samples, n_censored, coverage)
