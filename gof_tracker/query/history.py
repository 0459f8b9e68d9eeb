"""`history` and `timeline`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from gof_tracker.common.clock import instant
from gof_tracker.evaluation.judging.requirements import COMPARATIVE
from gof_tracker.evaluation.statistics.statistic import Statistics
from gof_tracker.query.boards import about
from gof_tracker.query.question import Question
from gof_tracker.results.records import HistoryEntry, TimelineEntry, score_fields
from gof_tracker.results.rows import Rows
from gof_tracker.standings.selection import RankBy
from gof_tracker.storage.rankings import WinnerChange, stored_changes
from gof_tracker.storage.snapshots import history_columns


def history(question: Question) -> Rows[HistoryEntry]:
    state, unit = question.state, question.state.settings.unit
    if question.rank_by.per_model:
        rows = Rows.of(HistoryEntry, list(_joined_history(question)), unit)
    else:
        columns = history_columns(question.session, state, question.version_ids)
        columns["recorded_at"] = list(map(instant, columns["recorded_at"]))
        rows = Rows(HistoryEntry, {"dataset": [state.name] * len(columns["model"]), **columns}, unit=unit)
    rows.names.remove("new_best")
    return rows


def _joined_history(question: Question) -> Iterator[HistoryEntry]:
    won = {(entry.since, entry.model) for entry in timeline(replace(question, rank_by=RankBy(per_model=True)))}
    return (replace(entry, new_best=(entry.recorded_at, entry.model) in won) for entry in _replayed(question))


def scores_over_time(question: Question) -> Iterable[HistoryEntry]:
    """As `history`, but of the selected samples and as the options score them."""
    rank_by = question.rank_by
    in_snapshots = question.selection.is_whole and not (rank_by.per_model or rank_by.baseline or rank_by.further)
    return history(question) if in_snapshots else _replayed(question)


def _replayed(question: Question) -> Iterator[HistoryEntry]:
    """What no snapshot holds: a row for each change of an entrant's scores."""
    from gof_tracker.standings.replay.steps import steps
    from gof_tracker.standings.replay.timelines import Entrants
    from gof_tracker.standings.statistics import entrant_statistics

    rank_by = question.rank_by
    last: dict[str, object] = {}
    entrants = Entrants(rank_by.per_model)
    for step in steps(question.session, question.state, question.selection, rank_by, question.version_ids):
        group, state = step.group, step.group.state
        for entrant in filter(None, (difference.after for difference in entrants.follow(step))):
            statistics = entrant_statistics(group, rank_by, entrant)
            if last.get(entrant.version.label) != (now := (entrant.digest, statistics)):
                last[entrant.version.label] = now
                version = entrant.version._replace(recorded_at=state.holds_from)
                start = about(state, group.counts, version, entrant.n_covered)
                yield HistoryEntry(**start, **score_fields(statistics))


def timeline(question: Question) -> Rows[TimelineEntry]:
    session, state = question.session, question.state
    changes: Mapping[str | None, Sequence[tuple[WinnerChange, Statistics]]]
    if question.selection.is_whole and question.rank_by == RankBy():
        changes = {None: [(change, {}) for change in stored_changes(session, state)]}
    else:
        from gof_tracker.standings.replay.timelines import replay

        changes = replay(session, state, question.selection, question.rank_by, question.version_ids)
    entries = [_entry(question, *each, group) for group, of_group in changes.items() for each in _as_seen(of_group)]
    return Rows.of(TimelineEntry, entries, question.unit)


def _as_seen(changes: Sequence[tuple[WinnerChange, Statistics]]) -> Iterator[tuple[WinnerChange, Statistics]]:
    """Of the changes at one time, a query sees only the last."""
    label = None
    for change, statistics in {each[0].holds_from: each for each in changes}.values():
        if label != (label := change.winner.label if change.winner else None):
            yield change, statistics


def _entry(question: Question, change: WinnerChange, statistics: Statistics, group: str | None) -> TimelineEntry:
    metric = question.rank_by.metric.name
    further = {name: statistics[name] for name in (metric, *COMPARATIVE) if name in statistics and name != "rmse"}
    entry = TimelineEntry(
        instant(change.holds_from),
        None,
        None,
        change.rmse,
        change.cause,
        group,
        further=further,
        scoring="; ".join(question.options_in_words()) or None,
    )
    if winner := change.winner:
        entry.model, entry.version, entry.n_versions = winner.model, winner.name, winner.n_versions
    return entry
