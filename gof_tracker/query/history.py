"""`history`, `timeline` and `datasets`."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from gof_tracker.common.clock import instant
from gof_tracker.query.boards import about, boards
from gof_tracker.query.question import Question
from gof_tracker.results.records import DatasetSummary, HistoryEntry, TimelineEntry
from gof_tracker.results.rows import Rows
from gof_tracker.standings.selection import RankBy, Selection
from gof_tracker.storage.rankings import WinnerChange, stored_changes
from gof_tracker.storage.snapshots import history_columns
from gof_tracker.storage.versions import count_versions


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
    """No snapshot holds a model's versions joined, so the log is replayed. A row for each change of its pairs."""
    from gof_tracker.evaluation.scorer import GroupedPairs
    from gof_tracker.standings.replay import Entrants, steps

    models = Entrants(per_model=True)
    changed = [
        (step.group.state, after)
        for step in steps(question.session, question.state, Selection(), question.version_ids)
        for before, after in models.follow(step)
        if after and (before is None or (after.moments, after.digest) != (before.moments, before.digest))
    ]
    won = {(entry.since, entry.model) for entry in timeline(replace(question, rank_by=RankBy(per_model=True)))}
    scores = GroupedPairs.summed([entrant.moments for _, entrant in changed]).statistics()
    for (state, entrant), statistics in zip(changed, scores, strict=True):
        start = about(
            state, state.revision.counts, entrant.version._replace(recorded_at=state.holds_from), entrant.n_covered
        )
        yield HistoryEntry(**start, **statistics, new_best=(start["recorded_at"], start["model"]) in won)


def timeline(question: Question) -> Rows[TimelineEntry]:
    session, state = question.session, question.state
    changes: dict[str | None, list[WinnerChange]]
    if question.selection.is_whole and question.rank_by == RankBy():
        changes = {None: stored_changes(session, state)}
    else:
        from gof_tracker.standings.replay import replay

        changes = replay(session, state, question.selection, question.rank_by, question.version_ids)
    entries = [_entry(change, group) for group, of_group in changes.items() for change in _as_seen(of_group)]
    return Rows.of(TimelineEntry, entries, state.settings.unit)


def _as_seen(changes: list[WinnerChange]) -> Iterator[WinnerChange]:
    """Of the changes at one time, a query sees only the last."""
    label = None
    for change in {change.holds_from: change for change in changes}.values():
        if label != (label := change.winner.label if change.winner else None):
            yield change


def _entry(change: WinnerChange, group: str | None) -> TimelineEntry:
    entry = TimelineEntry(instant(change.holds_from), None, None, change.rmse, change.cause, group)
    if winner := change.winner:
        entry.model, entry.version, entry.n_versions = winner.model, winner.name, winner.n_versions
    return entry


def datasets(questions: Iterable[Question]) -> Rows[DatasetSummary]:
    return Rows.of(DatasetSummary, list(map(_summary, questions)))


def _summary(question: Question) -> DatasetSummary:
    (board,) = boards(question, 1, only_challengers=True)
    revision, winner = question.state.revision, next(iter(board.ranked), None)
    return DatasetSummary(
        dataset=question.state.name,
        revision=revision.number,
        n_samples=revision.n_samples,
        n_censored=revision.n_censored,
        n_versions=count_versions(question.session, question.state),
        unit=revision.settings.unit,
        best=winner and winner.version.label,
        rmse=winner and winner.statistics["rmse"],
    )
