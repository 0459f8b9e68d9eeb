"""`history`, `timeline` and `datasets`."""

from collections.abc import Iterable
from dataclasses import fields
from itertools import groupby

from gof_tracker.clock import instant
from gof_tracker.query.question import Question
from gof_tracker.query.ranking import boards
from gof_tracker.records import Dataset, HistoryEntry, Lead, Score
from gof_tracker.rows import Rows
from gof_tracker.standings.selection import Contest
from gof_tracker.storage.board import Change, stored_changes
from gof_tracker.storage.snapshots import history_rows
from gof_tracker.storage.versions import count_versions, versions_at


def history(question: Question) -> Rows[HistoryEntry]:
    state = question.state
    names = [field.name for field in fields(HistoryEntry)]
    columns = dict(Rows.from_tuples(dict, names[1:], history_rows(question.session, state, question.field)).columns)
    columns["recorded_at"] = list(map(instant, columns["recorded_at"]))
    columns["new_best"] = list(map(bool, columns["new_best"]))
    return Rows(
        HistoryEntry, {"dataset": [state.name] * len(columns["model"]), **columns}, names[:-1], state.settings.unit
    )


def timeline(question: Question) -> Rows[Lead]:
    session, state = question.session, question.state
    changes: dict[str | None, list[Change]]
    if question.selection.is_whole and question.contest == Contest():
        changes = {None: stored_changes(session, state)}
    else:
        from gof_tracker.standings.replay import replay

        changes = replay(session, state, question.selection, question.contest, question.field)
    versions = versions_at(
        session, state, {change.version_id for each in changes.values() for change in each if change.version_id}
    )
    leads = []
    for group, each in changes.items():
        for change in _as_seen(each):
            winner = versions.get(change.version_id or 0)
            model, version = (winner.model, winner.version) if winner else (None, None)
            leads.append(Lead(instant(change.holds_from), model, version, change.rmse, change.cause, group))
    return Rows.of(Lead, leads, state.settings.unit)


def _as_seen(changes: list[Change]) -> list[Change]:
    """Of the changes at one time, a query sees only the last."""
    seen: list[Change] = []
    for _, together in groupby(changes, key=lambda change: change.holds_from):
        *_, last = together
        if last.version_id != (seen[-1].version_id if seen else None):
            seen.append(last)
    return seen


def datasets(questions: Iterable[Question]) -> Rows[Dataset]:
    found = []
    for question in questions:
        session, state = question.session, question.state
        revision, winner = (state.revision, next(iter(boards(question, 1, only_challengers=True)[0].ranked), None))
        lead = (winner.version.label, Score(*winner.statistics).rmse) if winner else (None, None)
        counts = (revision.n_samples, revision.n_censored, count_versions(session, state))
        found.append(Dataset(state.name, revision.number, *counts, revision.settings.unit, *lead))
    return Rows.of(Dataset, found)
