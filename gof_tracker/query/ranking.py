"""`best` and `leaderboard`."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

from gof_tracker.clock import instant
from gof_tracker.errors import GofError, unknown
from gof_tracker.query.question import Question
from gof_tracker.records import Best, Standing
from gof_tracker.rows import Rows
from gof_tracker.standings.selection import Contest
from gof_tracker.storage import board as stored
from gof_tracker.storage.board import Line
from gof_tracker.storage.versions import Version, archived, definitions, versions_at

if TYPE_CHECKING:
    from gof_tracker.standings.scope import Group


@dataclass(frozen=True)
class Board:
    """The ranking of one group. The stored one has no `group`."""

    ranked: list[Line]
    unranked: list[Line]
    shapers: tuple[int, ...]  # the basis is what all of these cover
    n_dropped: int
    group: "Group | None" = None


def boards(question: Question, top: int | None = None, only_challengers: bool = False) -> list[Board]:
    session, state = question.session, question.state
    if not (question.is_now and question.selection.is_whole and question.contest == Contest()):
        return _ranked_afresh(question, top, only_challengers)
    ranked, unranked = (
        stored.ranked_lines(session, state, top),
        stored.unranked_lines(session, state, only_challengers),
    )
    return [Board(ranked, unranked, *stored.stored_basis(session, state)[:2])]


def _ranked_afresh(question: Question, top: int | None, only_challengers: bool) -> list[Board]:
    from gof_tracker.standings.lines import lines_of, rule_for

    session, state = question.session, question.state
    resting = archived(session, state)
    field = list(versions_at(session, state, question.field).keys() - resting) if resting else question.field
    found = []
    for group, entrants in zip(question.scope.groups, question.entrants(field), strict=True):
        rule = rule_for(group, question.contest)
        basis = rule.basis(entrants)
        places = rule.places(entrants, basis)
        ranked = [place for place in places if place.key is not None][:top]
        shown = ranked + [place for place in places if place.key is None]
        lines = lines_of(group, rule, basis, shown, versions_at(session, state, [place.entrant.id for place in shown]))
        unranked = [line for line in lines[len(ranked) :] if line.beats_winner or not only_challengers]
        found.append(Board(lines[: len(ranked)], unranked, basis.shapers, basis.n_dropped, group))
    return found


def about(question: Question, counts: tuple[int, int, int], version: Version, n_own: int) -> tuple[Any, ...]:
    """The fields that start every row about a version."""
    state, (n_samples, n_censored, n_scorable) = question.state, counts
    coverage = n_own / n_scorable if n_scorable else None
    recorded_at = instant(version.recorded_at)
    return (
        state.name,
        version.model,
        version.version,
        state.revision.number,
        recorded_at,
        n_samples,
        n_censored,
        coverage,
    )


def best(question: Question) -> list[Best]:
    """The winner of each group that has one."""
    winners = [winner_of(question, board) for board in boards(question, 1, only_challengers=True) if board.ranked]
    if not winners:
        raise nothing_to_rank(question)
    return winners


def winner_of(question: Question, board: Board) -> Best:
    line, challenger = board.ranked[0], next((line for line in board.unranked if line.beats_winner), None)
    return Best(  # type: ignore[misc]
        *about(question, question.counts(board.group), line.version, line.n_own),
        *line.statistics,
        rank=1,
        note=challenger and f"{challenger.version.label} is not ranked: it {challenger.note}",
        group=board.group.name if board.group else None,
        metric=question.contest.metric.name,
        unit=question.state.settings.unit,
        n_dropped=board.n_dropped,
        challenger=challenger.version.label if challenger else None,
        pooled=question.pooled(board.group),
    )


def nothing_to_rank(question: Question) -> GofError:
    unranked = [line for board in boards(question.ungrouped()) for line in board.unranked]
    if unranked:
        line = max(unranked, key=lambda line: line.n_own)
        cause = f"{line.version.label} {line.note}. `gof show` says why samples are unpaired."
    else:
        cause = "it had no version then." if question.as_of else "it has no version, or all are archived."
    return GofError(f"Nothing in {question.state.name!r} can be ranked by {question.contest.metric.name}: {cause}")


def leaderboard(question: Question, top: int | None, ties: bool, columns: list[str]) -> Rows[Standing]:
    if top is not None and top < 1:
        raise GofError(f"--top {top} would show nothing. Give 1 or more.")
    standings: list[tuple[Any, ...]] = []
    ids: list[int] = []
    for board in boards(question, None if ties else top):
        tied: dict[int, bool] = {}
        if ties:
            from gof_tracker.query.ties import tied_versions

            tied = tied_versions(question, board, top)
        standings += _standings(question, board, top, tied)
        ids += [line.version.id for line in (board.ranked + board.unranked)[:top]]
    rows = _as_rows(question, standings, ties)
    rows.pooled = question.rows_are_pooled()
    return _with_columns(question, rows, ids, columns) if columns else rows


def standings_of(question: Question, board: Board, top: int) -> Rows[Standing]:
    return _as_rows(question, list(_standings(question, board, top, {})), ties=False)


def _standings(question: Question, board: Board, top: int | None, tied: dict[int, bool]) -> Iterator[tuple[Any, ...]]:
    counts, group = question.counts(board.group), board.group.name if board.group else None
    rank, key = 0, None
    for position, line in enumerate((board.ranked + board.unranked)[:top], 1):
        if line.sort_key != key:
            rank, key = position, line.sort_key
        place = (None if line.sort_key is None else rank, line.note, group, tied.get(line.version.id))
        yield *about(question, counts, line.version, line.n_own), *line.statistics, *place


def _as_rows(question: Question, standings: list[tuple[Any, ...]], ties: bool) -> Rows[Standing]:
    names = [field.name for field in fields(Standing)]
    shown = names[:-2] + ["group"] * bool(question.selection.by) + ["tied"] * ties
    return Rows(Standing, Rows.from_tuples(Standing, names, standings).columns, shown, question.state.settings.unit)


def _with_columns(question: Question, rows: Rows[Standing], ids: list[int], wanted: list[str]) -> Rows[Standing]:
    """Show the chosen fields and params. A param that has a field's name is `params.NAME`."""
    defined = definitions(question.session, question.state, question.field)
    params = sorted({name for values, _ in defined.values() for name in values})
    columns = dict(rows.columns)
    names: list[str] = [name for name in ("group", "rank", "model", "version") if name in rows.names]
    for name in (part.strip() for entry in wanted for part in entry.split(",") if part.strip()):
        if name.lower() in rows.names:
            name = name.lower()
        elif name == "params":
            columns[name] = [defined[id][0] for id in ids]
        elif (param := name.removeprefix("params.")) in params:
            columns[name] = [defined[id][0].get(param) for id in ids]
        else:
            raise unknown("column", name, [*params, "params", *rows.names])
        names.append(name)
    rows.columns, rows.names = columns, list(dict.fromkeys(names + ["tied"] * ("tied" in rows.names)))
    return rows
